import { checkLimit, LIMITS } from '../limits.ts';
import type { Scanner } from './scanner.ts';

const FIRST_CAPACITY = 3 * 4096;
/** A point takes at least this much text: three digits, each with a separator. */
export const LEAST_POINT_BYTES = 6;

/** The filled part of an array, copied only if that frees much memory. */
export const trimmed = <T extends Float64Array | Uint32Array>(array: T, length: number): T =>
  (length > 0.5 * array.length ? array.subarray(0, length) : array.slice(0, length)) as T;

/** Collects the points of a text file that does not say how many it has. */
export class PointList {
  private values: Float64Array;
  private length = 0;

  private readonly scanner: Scanner;

  constructor(scanner: Scanner) {
    this.scanner = scanner;
    this.values = new Float64Array(Math.min(FIRST_CAPACITY, 3 * Math.ceil(scanner.source.size / LEAST_POINT_BYTES)));
  }

  get count(): number {
    return this.length / 3;
  }

  add(x: number, y: number, z: number): void {
    if (this.length === this.values.length) this.grow();
    const { values, length } = this;
    values[length] = x;
    values[length + 1] = y;
    values[length + 2] = z;
    this.length = length + 3;
  }

  /** Sizes the array for the whole file at the rate seen so far, so that it grows once: unused pages cost nothing. */
  private grow(): void {
    checkLimit('points', this.count + 1, 'or more points');
    const expected = (this.count * this.scanner.source.size) / this.scanner.offset;
    const wider = new Float64Array(3 * Math.min(Math.ceil(1.5 * expected) + 1, LIMITS.points));
    wider.set(this.values);
    this.values = wider;
  }

  finish(): Float64Array {
    return trimmed(this.values, this.length);
  }
}
