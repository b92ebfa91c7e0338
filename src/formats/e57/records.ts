// A scan's records: each of their values has a stream of packed bits, and packets carry a piece of every stream.
import { ByteWindow } from '../parsing/binary.ts';
import { malformed, quote, unsupported } from '../parsing/faults.ts';
import type { XmlElement } from '../parsing/xml.ts';
import { readBytes, type Source, viewOf } from '../source.ts';
import { logicalOffset } from './pages.ts';

const SECTION = { id: 1, bytes: 32, lengthAt: 8, dataAt: 16 };
const DATA_PACKET = 1;
const PACKET_BYTES = 2 ** 16;
/** Type, flags, length and the number of streams. */
const PACKET_HEADER_BYTES = 6;
/** A value is read in whole words, which may reach this far past its end. */
const SLACK_BYTES = 16;

const damaged = () => malformed('its points are damaged.');

function wholeNumber(text: string): bigint {
  if (!/^\s*[+-]?\d{1,20}\s*$/.test(text)) throw malformed(`it has ${quote(text)} where a whole number belongs.`);
  return BigInt(text);
}

/** How many bits a value has, and how to read the one that starts at a given bit. */
function codecOf({ name, attributes }: XmlElement): { bits: number; valueAt(view: DataView, bit: number): number } {
  const { type, precision, minimum = `${-(2n ** 63n)}`, maximum = `${2n ** 63n - 1n}` } = attributes;
  if (type === 'Float' && precision === 'single')
    return { bits: 32, valueAt: (view, bit) => view.getFloat32(bit >> 3, true) };
  if (type === 'Float') return { bits: 64, valueAt: (view, bit) => view.getFloat64(bit >> 3, true) };
  if (type !== 'Integer' && type !== 'ScaledInteger') throw unsupported(`its ${quote(name)} is not a number.`);
  const [scale, offset] = [Number(attributes.scale ?? 1), Number(attributes.offset ?? 0)];
  const least = wholeNumber(minimum);
  const range = wholeNumber(maximum) - least;
  const bits = range === 0n ? 0 : range.toString(2).length;
  if (range < 0n || bits > 64) throw malformed(`its ${quote(name)} has an impossible range.`);
  const [first, mask] = [Number(least), 2 ** bits - 1];
  const narrow = (view: DataView, bit: number): number => {
    const word =
      (view.getInt32(bit >> 3, true) >>> (bit & 7)) | ((view.getUint8((bit >> 3) + 4) << 1) << (31 - (bit & 7)));
    return (first + ((word & mask) >>> 0)) * scale + offset;
  };
  const wide = (view: DataView, bit: number): number => {
    const word = view.getBigUint64(bit >> 3, true) | (BigInt(view.getUint8((bit >> 3) + 8)) << 64n);
    return Number(least + BigInt.asUintN(bits, word >> BigInt(bit & 7))) * scale + offset;
  };
  return { bits, valueAt: bits <= 32 ? narrow : wide };
}

/** Unpacks one value of every record into each `step`th place of `target`, as the pieces of its stream come. */
export class ValueStream {
  private readonly bytes = new Uint8Array(PACKET_BYTES + 2 * SLACK_BYTES);
  private readonly view = viewOf(this.bytes);
  /** The bytes that are left from the last piece, and the first bit among them that has not been read. */
  private held = 0;
  private bit = 0;
  private written = 0;

  private readonly codec: ReturnType<typeof codecOf>;
  private readonly target: Float64Array | Uint8Array;
  private readonly step: number;

  constructor(element: XmlElement, target: Float64Array | Uint8Array, step = 1) {
    [this.codec, this.target, this.step] = [codecOf(element), target, step];
    // A value that is always the same takes no bits.
    this.add(new Uint8Array());
  }

  get isComplete(): boolean {
    return this.written >= this.target.length;
  }

  add(piece: Uint8Array): void {
    if (this.isComplete) return;
    const { bytes, view, target, step } = this;
    const { bits, valueAt } = this.codec;
    bytes.set(piece, this.held);
    const filled = this.held + piece.length;
    let { bit, written } = this;
    for (; written < target.length && bit + bits <= 8 * filled; bit += bits, written += step) {
      target[written] = valueAt(view, bit);
    }
    bytes.copyWithin(0, bit >> 3, filled);
    [this.held, this.bit, this.written] = [filled - (bit >> 3), bit & 7, written];
  }
}

/** Feeds the packets of the section at `fileOffset` to `streams`, which has a gap for each value that is not wanted. */
export function readPackets(data: Source, fileOffset: number, streams: (ValueStream | undefined)[]): void {
  const start = logicalOffset(fileOffset);
  const section = viewOf(readBytes(data, start, SECTION.bytes));
  if (section.getUint8(0) !== SECTION.id) throw damaged();
  const end = start + Number(section.getBigUint64(SECTION.lengthAt, true));
  const window = new ByteWindow(data);
  let at = logicalOffset(Number(section.getBigUint64(SECTION.dataAt, true)));
  while (streams.some((stream) => stream && !stream.isComplete)) {
    if (at >= end) throw malformed('a scan has fewer points than its header says.');
    const packet = window.take(at, viewOf(window.take(at, 4)).getUint16(2, true) + 1);
    at += packet.length;
    // The other kinds are an index and padding.
    if (packet[0] !== DATA_PACKET) continue;
    const view = viewOf(packet);
    let from = PACKET_HEADER_BYTES + 2 * streams.length;
    if (from > packet.length || view.getUint16(4, true) !== streams.length) throw damaged();
    for (const [i, stream] of streams.entries()) {
      const to = from + view.getUint16(PACKET_HEADER_BYTES + 2 * i, true);
      if (to > packet.length) throw damaged();
      stream?.add(packet.subarray(from, to));
      from = to;
    }
  }
}
