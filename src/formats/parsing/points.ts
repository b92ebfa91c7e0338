import { LEAST_POINT_BYTES } from '../../kernels/text.ts';
import { checkLimit, LIMITS } from '../limits.ts';
import type { Scanner } from './scanner.ts';

const FIRST_CAPACITY = 3 * 4096;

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

  addAll(values: Float64Array): void {
    if (this.length + values.length > this.values.length) this.grow(values.length / 3);
    this.values.set(values, this.length);
    this.length += values.length;
  }

  /** Sizes the array for the whole file at the rate seen so far, so that it grows once: unused pages cost nothing. */
  private grow(added = 1): void {
    checkLimit('points', this.count + added, 'or more points');
    const expected = ((this.count + added) * this.scanner.source.size) / this.scanner.offset;
    const wider = new Float64Array(3 * Math.min(Math.ceil(1.5 * expected) + 1, LIMITS.points));
    wider.set(this.values.subarray(0, this.length));
    this.values = wider;
  }

  finish(): Float64Array {
    return trimmed(this.values, this.length);
  }
}
