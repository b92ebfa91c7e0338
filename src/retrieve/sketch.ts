import { COLUMNS, ROWS, ROWS_PER_OCTAVE, sharesOf, sizeOf } from './signature.ts';

// A sketch is a signature made short, and measured in lengths instead of radii, so that a plain dot product compares
// two. Its bands of distance wrap round. Each turn has signs of its own, so shapes of other sizes do not correlate.

const BANDS = 5;
const BANDS_PER_OCTAVE = 2;
/** A multiple of the 16 bytes that the kernel takes at once. */
export const SKETCH_LENGTH = 16 * Math.ceil((BANDS * COLUMNS) / 16);
/** Rare kinds of pair say most about an object, and a view changes the shares of the common ones. */
const COMPRESSION = 0.25;
/** The length of every sketch, at which its parts just fit in bytes. */
export const NORM = 500;

/** 32 well-mixed bits. */
export function hashOf(number: number): number {
  const mixed = Math.imul(number + 99_991, 0x9e3779b1);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return again ^ (again >>> 13);
}

const signOf = (turn: number, column: number): number => (hashOf(turn * COLUMNS + column) & 1024 ? 1 : -1);

/** The sketch of a surface at `scale` times its size. */
export function sketchOf(signature: Uint8Array, scale = 1): Int8Array {
  const shares = sharesOf(signature);
  const placeOf = (row: number): number =>
    BANDS_PER_OCTAVE * (Math.log2(scale * sizeOf(signature).radius) - row / ROWS_PER_OCTAVE);
  const lowest = Math.floor(placeOf(ROWS - 1));
  const bands = new Float64Array(COLUMNS * (Math.floor(placeOf(0)) + 2 - lowest));
  for (let row = 0; row < ROWS; row++) {
    const place = placeOf(row) - lowest;
    const band = Math.floor(place);
    for (let column = 0; column < COLUMNS; column++) {
      bands[band * COLUMNS + column] += (band + 1 - place) * shares[row * COLUMNS + column];
      bands[(band + 1) * COLUMNS + column] += (place - band) * shares[row * COLUMNS + column];
    }
  }
  const wrapped = new Float64Array(SKETCH_LENGTH);
  bands.forEach((share, at) => {
    const [band, column] = [lowest + Math.floor(at / COLUMNS), at % COLUMNS];
    const turn = Math.floor(band / BANDS);
    wrapped[(band - turn * BANDS) * COLUMNS + column] += signOf(turn, column) * share ** COMPRESSION;
  });
  return asSketch(wrapped);
}

/** At most `SKETCH_LENGTH` numbers, scaled to the length of every sketch. */
export function asSketch(parts: Float64Array): Int8Array {
  const length = Math.hypot(...parts) || 1;
  const sketch = new Int8Array(SKETCH_LENGTH);
  sketch.set(parts.map((part) => Math.max(-127, Math.min(127, Math.round((NORM * part) / length)))));
  return sketch;
}

/**
 * Bytes of length `norm`, rounded up or down so as to keep that length. Among near twins, plain rounding would favour
 * those that it happened to lengthen.
 */
export function roundedEvenly(parts: Float64Array, norm: number): Int8Array {
  const factor = norm / (Math.hypot(...parts) || 1);
  let owed = 0;
  return Int8Array.from(parts, (part) => {
    owed += (factor * part) ** 2;
    const below = Math.min(126, Math.floor(Math.abs(factor * part)));
    const size = owed > below ** 2 + below + 0.5 ? below + 1 : below;
    owed -= size ** 2;
    return Math.sign(part) * size;
  });
}

/** The sketch with half of what it shares with a `crowd` taken out, so that it finds what the crowd would hide. */
export function awayFrom(sketch: Int8Array, crowd: Int8Array[]): Int8Array {
  const mean = Float64Array.from(sketch, (_, i) => crowd.reduce((sum, other) => sum + other[i], 0) / crowd.length);
  const shared = mean.reduce((sum, part, i) => sum + part * sketch[i], 0) / NORM ** 2;
  return asSketch(mean.map((part, i) => sketch[i] - (shared * part) / 2));
}
