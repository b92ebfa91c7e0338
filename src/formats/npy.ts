import type { Shape } from '../geometry/shape.ts';
import { checkLimit } from './limits.ts';
import {
  arraysHoldShapes,
  asRecords,
  axesOf,
  type NumberArray,
  product,
  readArrays,
  stridesOf,
} from './parsing/arrays.ts';
import { NUMBER_TYPES } from './parsing/binary.ts';
import { malformed, unsupported } from './parsing/faults.ts';
import { decodeText, type ReadBeside, readBytes, readStart, type Source, viewOf } from './source.ts';

/** A field of a record: its name (after an optional title), its type, and the shape of a sub-array. */
const FIELD = /\((?:\('[^']*', *)?'([^']*)'\)?, *'([<>|=])([a-zA-Z])(\d*)[^']*'(?:, *\(([\d, ]*)\))?\)/g;

const lengths = (text = ''): number[] => (text.match(/\d+/g) ?? []).map(Number);

function readDescription(source: Source): { text: string; end: number } {
  if (decodeText(readStart(source, 6).subarray(1)) !== 'NUMPY')
    throw malformed('it does not start as an NPY file does.');
  const view = viewOf(readBytes(source, 6, 6));
  const [start, length] = view.getUint8(0) === 1 ? [10, view.getUint16(2, true)] : [12, view.getUint32(2, true)];
  checkLimit('npyHeaderBytes', length, 'bytes of header');
  return { text: decodeText(readBytes(source, start, length)).replaceAll('"', "'"), end: start + length };
}

function parseRecord(description: string) {
  let bytes = 0;
  const members = Array.from(description.matchAll(FIELD), ([, name, order, kind, size, shape]) => {
    const count = product(lengths(shape));
    const member = { name, littleEndian: order !== '>', type: NUMBER_TYPES[kind + size], offset: bytes, count };
    bytes += Number(size) * (kind === 'U' ? 4 : 1) * count;
    // Python objects are stored as a pickle, which is never run.
    if (kind === 'O') bytes = Number.NaN;
    return member;
  });
  return { axes: bytes > 0 ? axesOf(members.filter(({ type }) => type)) : undefined, bytes };
}

/** Strings of one width, padded with zeros: bytes (`S`), or 32-bit code points (`U`). */
function readTexts(source: Source, offset: number, count: number, code: string, littleEndian: boolean): string[] {
  const width = Number(code.slice(1)) * (code[0] === 'U' ? 4 : 1);
  checkLimit('headerBytes', width, 'bytes in a label');
  return Array.from({ length: count }, (_, i) => {
    const bytes = readBytes(source, offset + i * width, width);
    if (code[0] === 'S') return decodeText(bytes);
    const points = Array.from({ length: width / 4 }, (_, k) => viewOf(bytes).getUint32(4 * k, littleEndian));
    if (points.some((point) => point > 0x10ffff)) throw malformed('a label is not text.');
    return points.map((point) => String.fromCodePoint(point)).join('');
  }).map((text) => text.split('\0', 1)[0]);
}

/** The file's array, or nothing if it holds neither numbers nor text. */
export function parseNpy(source: Source, name = ''): NumberArray[] {
  const { text, end } = readDescription(source);
  const dimensions = /'shape': *\(([\d, L]*)\)/.exec(text);
  const description = /'descr': *(?:'([<>|=]?)([^']*)'|\[(.*)\])/s.exec(text);
  if (!dimensions || !description) throw malformed('its NPY header is damaged.');
  const shape = lengths(dimensions[1]);
  const common = { name, offset: end, source: () => source };
  const [, order, code, record] = description;
  const littleEndian = order !== '>';
  if (record !== undefined) {
    const { axes, bytes } = parseRecord(record);
    // Records within records would throw the offsets off.
    return axes && !/, *\[/.test(record) ? [{ ...common, ...asRecords(axes, shape, bytes) }] : [];
  }
  if (Object.hasOwn(NUMBER_TYPES, code)) {
    const type = NUMBER_TYPES[code];
    const strides = stridesOf(shape, type.bytes, /'fortran_order': *True/.test(text));
    return [{ ...common, shape, type, strides, littleEndian }];
  }
  if (!/^([SU]\d+|O\d*)$/.test(code)) return [];
  const texts = () => {
    if (code[0] !== 'O') return readTexts(source, end, product(shape), code, littleEndian);
    throw unsupported('its labels are Python objects, which are never loaded. Save them with astype(str).');
  };
  return [{ ...common, shape, type: NUMBER_TYPES.u1, strides: [], littleEndian, texts }];
}

export const read = (source: Source, readBeside: ReadBeside): Shape[] => readArrays(parseNpy(source), readBeside);

export const holdsShapes = (source: Source): boolean => arraysHoldShapes(parseNpy(source));
