import type { Positions } from '../../geometry/shape.ts';
import { packRecords } from '../../kernels/reading.ts';
import { checkLimit } from '../limits.ts';
import { roomFor, type Source, viewOf } from '../source.ts';
import { cutShort, endsEarly } from './faults.ts';

/** Small enough to stay in the processor's cache between being read and being parsed. */
export const WINDOW_BYTES = 2 ** 18;

export interface NumberType {
  bytes: number;
  get(view: DataView, at: number, littleEndian: boolean): number;
}

/** By NumPy's names: signed, unsigned or float, then the size in bytes. */
export const NUMBER_TYPES: Record<string, NumberType> = {
  i1: { bytes: 1, get: (view, at) => view.getInt8(at) },
  u1: { bytes: 1, get: (view, at) => view.getUint8(at) },
  i2: { bytes: 2, get: (view, at, little) => view.getInt16(at, little) },
  u2: { bytes: 2, get: (view, at, little) => view.getUint16(at, little) },
  i4: { bytes: 4, get: (view, at, little) => view.getInt32(at, little) },
  u4: { bytes: 4, get: (view, at, little) => view.getUint32(at, little) },
  i8: { bytes: 8, get: (view, at, little) => Number(view.getBigInt64(at, little)) },
  u8: { bytes: 8, get: (view, at, little) => Number(view.getBigUint64(at, little)) },
  f2: { bytes: 2, get: (view, at, little) => view.getFloat16(at, little) },
  f4: { bytes: 4, get: (view, at, little) => view.getFloat32(at, little) },
  f8: { bytes: 8, get: (view, at, little) => view.getFloat64(at, little) },
};

/** A view that slides over a source. */
export class ByteWindow {
  view: DataView;
  private bytes: Uint8Array;
  private start = 0;
  private end = 0;

  private readonly source: Source;

  constructor(source: Source) {
    this.source = source;
    this.bytes = source.bytes ?? new Uint8Array(Math.min(source.size, WINDOW_BYTES));
    this.view = viewOf(this.bytes);
    if (source.bytes) this.end = source.size;
  }

  /** Where in `view` the `length` bytes from `offset` are. At most `WINDOW_BYTES` may be asked for. */
  locate(offset: number, length: number): number {
    if (offset < this.start || offset + length > this.end) this.slideTo(offset, length);
    return offset - this.start;
  }

  /** The `length` bytes from `offset`, good until the window next moves. */
  take(offset: number, length: number): Uint8Array {
    const at = this.locate(offset, length);
    return this.bytes.subarray(at, at + length);
  }

  private slideTo(offset: number, length: number): void {
    if (offset + length > this.source.size) throw cutShort('the file ends before its data does');
    this.start = offset;
    this.end = Math.min(this.source.size, offset + this.bytes.length);
    this.source.copyTo(this.bytes.subarray(0, this.end - offset), offset);
  }
}

/** Fills `target` with the first `bytes` bytes of each of the records that start at `offset`. */
export function readRecordStarts(
  source: Source,
  offset: number,
  stride: number,
  bytes: number,
  target: Positions,
): void {
  const packed = new Uint8Array(target.buffer, target.byteOffset, target.byteLength);
  if (stride === bytes) {
    source.copyTo(packed, offset);
    return;
  }
  const window = new ByteWindow(source);
  const count = packed.length / bytes;
  const batch = Math.max(1, Math.floor(WINDOW_BYTES / stride));
  for (let first = 0; first < count; first += batch) {
    const rows = Math.min(batch, count - first);
    const records = window.take(offset + first * stride, (rows - 1) * stride + bytes);
    packRecords(records, stride, bytes, packed.subarray(first * bytes, (first + rows) * bytes));
  }
}

/** One coordinate of all points: where its first value is, and the bytes from each value to the next. */
export interface Column {
  type: NumberType;
  offset: number;
  stride: number;
}

function copyColumn(
  view: DataView,
  from: number,
  { type, stride }: Column,
  littleEndian: boolean,
  positions: Positions,
  first: number,
  end: number,
): void {
  // The two usual types get loops of their own, in which the engine inlines the read.
  if (type === NUMBER_TYPES.f4) {
    for (let i = first, at = from; i < end; i += 3, at += stride) positions[i] = view.getFloat32(at, littleEndian);
  } else if (type === NUMBER_TYPES.f8) {
    for (let i = first, at = from; i < end; i += 3, at += stride) positions[i] = view.getFloat64(at, littleEndian);
  } else {
    for (let i = first, at = from; i < end; i += 3, at += stride) positions[i] = type.get(view, at, littleEndian);
  }
}

/** Gathers `count` points from their x, y and z columns, as float32 only where the file holds float32. */
export function readColumns(source: Source, count: number, columns: Column[], littleEndian = true): Positions {
  const held = Math.min(
    ...columns.map(({ type, offset, stride }) => Math.floor((source.size - offset - type.bytes) / stride) + 1),
  );
  if (held < count) throw endsEarly(count, 'points', held);
  checkLimit('points', count);

  const narrow = columns.every(({ type }) => type === NUMBER_TYPES.f4);
  const own = narrow ? NUMBER_TYPES.f4 : NUMBER_TYPES.f8;
  const room = roomFor(source, 3 * count * own.bytes);
  const positions = narrow ? new Float32Array(room) : new Float64Array(room);
  const [x] = columns;
  const adjacent = columns.every(
    ({ type, offset, stride }, k) => type === own && stride === x.stride && offset === x.offset + k * own.bytes,
  );
  if (adjacent && littleEndian) {
    readRecordStarts(source, x.offset, x.stride, 3 * own.bytes, positions);
    return positions;
  }

  const window = new ByteWindow(source);
  const widest = Math.max(...columns.map(({ stride }) => stride));
  const batch = Math.max(1, Math.floor(WINDOW_BYTES / widest) - 1);
  for (let first = 0; first < count; first += batch) {
    const rows = Math.min(batch, count - first);
    columns.forEach((column, k) => {
      const at = window.locate(column.offset + first * column.stride, (rows - 1) * column.stride + column.type.bytes);
      copyColumn(window.view, at, column, littleEndian, positions, 3 * first + k, 3 * (first + rows));
    });
  }
  return positions;
}
