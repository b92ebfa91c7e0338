import type { Shape } from '../geometry/shape.ts';
import { checkLimit } from './limits.ts';
import { arraysHoldShapes, type NumberArray, readArrays, stridesOf } from './parsing/arrays.ts';
import { NUMBER_TYPES } from './parsing/binary.ts';
import { malformed } from './parsing/faults.ts';
import { decodeText, type ReadBeside, readBytes, readStart, type Source, viewOf } from './source.ts';

/** A field of a record: its name (after an optional title), its type, and the shape of a sub-array. */
const FIELD = /\((?:\('[^']*', *)?'([^']*)'\)?, *'([<>|=])([a-zA-Z])(\d*)[^']*'(?:, *\(([\d, ]*)\))?\)/g;

const lengths = (text = ''): number[] => (text.match(/\d+/g) ?? []).map(Number);
const product = (values: number[]): number => values.reduce((a, b) => a * b, 1);

function readDescription(source: Source): { text: string; end: number } {
  if (decodeText(readStart(source, 6).subarray(1)) !== 'NUMPY')
    throw malformed('it does not start as an NPY file does.');
  const view = viewOf(readBytes(source, 6, 6));
  const [start, length] = view.getUint8(0) === 1 ? [10, view.getUint16(2, true)] : [12, view.getUint32(2, true)];
  checkLimit('npyHeaderBytes', length, 'bytes of header');
  return { text: decodeText(readBytes(source, start, length)).replaceAll('"', "'"), end: start + length };
}

/** The coordinates within a record: fields named x, y and z, or one field of three values. */
function parseRecord(description: string) {
  let bytes = 0;
  const fields = Array.from(description.matchAll(FIELD), ([, name, order, kind, size, shape]) => {
    const field = { name: name.toLowerCase(), order, type: NUMBER_TYPES[kind + size], offset: bytes, shape };
    bytes += Number(size) * (kind === 'U' ? 4 : 1) * product(lengths(shape));
    // Python objects are stored as a pickle, which is never run.
    if (kind === 'O') bytes = Number.NaN;
    return field;
  }).filter(({ type }) => type);
  const vector = fields.find(({ name, shape }) => /^(xyz|pos|position|points?)$/.test(name) && lengths(shape)[0] === 3);
  const axes = ['x', 'y', 'z'].flatMap((axis, k) =>
    vector
      ? { ...vector, offset: vector.offset + k * vector.type.bytes }
      : (fields.find(({ name }) => name === axis) ?? []),
  );
  return axes.length === 3 && bytes > 0 ? { axes, bytes } : undefined;
}

/** The file's array, or nothing if it is not one of numbers. */
export function parseNpy(source: Source, name = ''): NumberArray[] {
  const { text, end } = readDescription(source);
  const dimensions = /'shape': *\(([\d, L]*)\)/.exec(text);
  const description = /'descr': *(?:'([<>|=]?)([^']*)'|\[(.*)\])/s.exec(text);
  if (!dimensions || !description) throw malformed('its NPY header is damaged.');
  const shape = lengths(dimensions[1]);
  const common = { name, offset: end, source: () => source };
  const [, order, code, record] = description;
  if (record === undefined) {
    if (!Object.hasOwn(NUMBER_TYPES, code)) return [];
    const type = NUMBER_TYPES[code];
    const strides = stridesOf(shape, type.bytes, /'fortran_order': *True/.test(text));
    return [{ ...common, shape, type, strides, littleEndian: order !== '>' }];
  }
  // Records within records would throw the offsets off.
  const packing = /, *\[/.test(record) ? undefined : parseRecord(record);
  if (!packing) return [];
  const [{ type, order: first }] = packing.axes;
  return [
    {
      ...common,
      shape: [product(shape)],
      type,
      strides: [packing.bytes],
      littleEndian: first !== '>',
      fields: packing.axes,
    },
  ];
}

export const read = (source: Source, readBeside: ReadBeside): Shape[] => readArrays(parseNpy(source), readBeside);

export const holdsShapes = (source: Source): boolean => arraysHoldShapes(parseNpy(source));
