import type { Positions, Shape } from '../geometry/shape.ts';
import { unpackLzf, unpackLzfPoints } from '../kernels/reading.ts';
import { checkLimit } from './limits.ts';
import { NUMBER_TYPES, readColumns } from './parsing/binary.ts';
import { malformed, parseCount, quote, unsupported } from './parsing/faults.ts';
import { readHeader } from './parsing/header.ts';
import { organisedCloud } from './parsing/organised.ts';
import { readRows } from './parsing/rows.ts';
import { Scanner } from './parsing/scanner.ts';
import { decodeText, memorySource, readBytes, readStart, roomFor, type Source, viewOf } from './source.ts';

/** LZF's longest copy gives 264 bytes for 3. */
const BEST_LZF_RATIO = 88;
/** Up to here the kernel gathers the points too. Its memory never shrinks, and would hold them twice. */
const GATHERED_BYTES = 2 ** 26;

interface Channel {
  name: string;
  type: string;
  size: number;
  count: number;
}

function typeOf({ type, size }: Channel) {
  const found = NUMBER_TYPES[`${type}${size}`];
  if (!found) throw unsupported(`its coordinates have the unknown type ${quote(`${type}${size}`)}.`);
  return found;
}

const bytesOf = (channels: Channel[]): number => channels.reduce((sum, { size, count }) => sum + size * count, 0);

/** Compressed data holds all values of one field, then all of the next. */
function readCompressed(
  source: Source,
  start: number,
  count: number,
  allChannels: Channel[],
  axes: Channel[],
): Positions {
  const sizes = viewOf(readBytes(source, start, 8));
  const packed = readBytes(source, start + 8, sizes.getUint32(0, true));
  const unpackedBytes = sizes.getUint32(4, true);
  // PCL leaves padding out of the compressed data; other writers keep it.
  const channels =
    unpackedBytes === count * bytesOf(allChannels) ? allChannels : allChannels.filter(({ name }) => name !== '_');
  if (unpackedBytes !== count * bytesOf(channels) || unpackedBytes > BEST_LZF_RATIO * packed.length) {
    throw malformed('the size of its compressed data does not agree with its header.');
  }
  checkLimit('points', count);
  checkLimit('unpackedBytes', unpackedBytes + packed.length, 'bytes to unpack');
  const places = axes.map((axis) => channels.indexOf(axis));
  const columns = axes.map((axis, k) => ({
    type: typeOf(axis),
    offset: count * bytesOf(channels.slice(0, places[k])),
    stride: bytesOf([axis]),
  }));
  if (
    columns.every(({ type, stride }) => type === NUMBER_TYPES.f4 && stride === type.bytes) &&
    unpackedBytes <= GATHERED_BYTES
  ) {
    const positions = new Float32Array(roomFor(source, 12 * count));
    if (
      unpackLzfPoints(
        packed,
        columns.map(({ offset }) => offset),
        positions,
      )
    )
      return positions;
  } else {
    const unpacked = unpackLzf(packed, count * bytesOf(channels.slice(0, Math.max(...places) + 1)));
    if (unpacked) return readColumns(memorySource(unpacked), count, columns);
  }
  throw malformed('its compressed data is damaged.');
}

function parseChannels(header: Map<string, string[]>): Channel[] {
  return (header.get('fields') ?? header.get('columns') ?? []).map((name, i) => ({
    name,
    type: header.get('type')?.[i] ?? 'f',
    size: parseCount(header.get('size')?.[i] ?? '4', 'bytes in a field'),
    count: parseCount(header.get('count')?.[i] ?? '1', 'values in a field'),
  }));
}

function countPoints(header: Map<string, string[]>): number {
  if (header.has('points')) return parseCount(header.get('points')?.[0], 'points');
  return parseCount(header.get('width')?.[0], 'columns') * parseCount(header.get('height')?.[0] ?? '1', 'rows');
}

export function read(source: Source): Shape[] {
  if (!/^\s*(#|version|fields|columns)/i.test(decodeText(readStart(source, 64)))) {
    throw malformed('it does not start with a PCD header.');
  }
  const { lines, end } = readHeader(source, 'DATA');
  const header = new Map<string, string[]>();
  for (const words of lines) header.set(words[0], words.slice(1));
  const channels = parseChannels(header);
  const count = countPoints(header);
  const axes = ['x', 'y', 'z']
    .map((axis) => channels.find(({ name, count }) => name === axis && count > 0))
    .filter((axis) => axis !== undefined);
  if (axes.length < 3) throw unsupported('its points do not have all of the fields x, y and z.');
  const before = (axis: Channel) => channels.slice(0, channels.indexOf(axis));
  const width = Number(header.get('width')?.[0]);
  const isOrganised = width * Number(header.get('height')?.[0]) === count;
  const cloudOf = (positions: Positions) => [isOrganised ? organisedCloud(positions, width) : { positions }];

  const encoding = header.get('data')?.[0] ?? '';
  if (encoding === 'binary_compressed') return cloudOf(readCompressed(source, end, count, channels, axes));
  if (encoding === 'binary') {
    const stride = bytesOf(channels);
    const columns = axes.map((axis) => ({ type: typeOf(axis), offset: end + bytesOf(before(axis)), stride }));
    return cloudOf(readColumns(source, count, columns));
  }
  if (encoding !== 'ascii') throw malformed(`the header gives the unknown encoding ${quote(encoding)}.`);
  const columns = axes.map((axis) => before(axis).reduce((sum, channel) => sum + channel.count, 0));
  checkLimit('headerBytes', Math.max(...columns), 'values in front of a coordinate');
  return cloudOf(readRows(new Scanner(source, end), count, columns));
}
