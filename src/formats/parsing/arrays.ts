import type { Positions, Shape } from '../../geometry/shape.ts';
import { checkLimit, POSE_ROWS } from '../limits.ts';
import { decodeText, type ReadBeside, readBytes, type Source, viewOf } from '../source.ts';
import { NUMBER_TYPES, type NumberType, readColumns } from './binary.ts';
import { FaceList } from './faces.ts';
import { malformed, quote, unsupported } from './faults.ts';

/** Position, normal, colour and a few more. Wider rows are features, not points. */
const MOST_COLUMNS = 12;

/** In order of preference. */
const POINT_NAMES = [/^(points?|xyz|vertices|verts|pos|positions?|coords?|coordinates)$/i, /^(pcd?|.*clouds?|data)$/i];
const OTHER_NAMES = /normal|colou?r|rgb|face|triangle|label|feature/i;

/** An array of a NumPy or HDF5 file. */
export interface NumberArray {
  name: string;
  shape: number[];
  type: NumberType;
  littleEndian: boolean;
  /** The bytes from one value to the next, along each axis. */
  strides: number[];
  /** Where the first value is. */
  offset: number;
  source(): Source;
  /** For an array of strings, which can only be labels: its values. */
  texts?(): string[];
  /** For an array of records: its fields x, y and z. */
  fields?: Axis[];
}

interface Axis {
  type: NumberType;
  offset: number;
  littleEndian: boolean;
}

/** A number in a record, or `count` of them side by side. */
export interface RecordMember extends Axis {
  name: string;
  count: number;
}

/** The coordinates within a record: members named x, y and z, or one member of three values. */
export function axesOf(members: RecordMember[]): Axis[] | undefined {
  const vector = members.find(({ name, count }) => /^(xyz|pos|position|points?)$/i.test(name) && count === 3);
  const axes = ['x', 'y', 'z'].flatMap((axis, k) =>
    vector
      ? { ...vector, offset: vector.offset + k * vector.type.bytes }
      : (members.find(({ name, count }) => name.toLowerCase() === axis && count === 1) ?? []),
  );
  return axes.length === 3 && axes.every(({ littleEndian }) => littleEndian === axes[0].littleEndian)
    ? axes
    : undefined;
}

/** How to find the points in an array of records of `bytes` bytes each. */
export function asRecords(axes: Axis[], shape: number[], bytes: number) {
  const [{ type, littleEndian }] = axes;
  return { shape: [product(shape)], strides: [bytes], type, littleEndian, fields: axes };
}

export const product = (values: number[] = []): number => values.reduce((a, b) => a * b, 1);

export function stridesOf(shape: number[], itemBytes: number, columnMajor = false): number[] {
  const inner = (axis: number) => (columnMajor ? shape.slice(0, axis) : shape.slice(axis + 1));
  return shape.map((_, axis) => product(inner(axis)) * itemBytes);
}

/** Which axes run over the points and over their coordinates, if the array is N×3, 3×N or a batch of those. */
function pointAxes({ shape, type, fields, texts }: NumberArray): [number, number] | undefined {
  if (texts) return undefined;
  if (fields) return [0, 1];
  const last = shape.length - 1;
  // Three axes of bytes are a picture.
  if (last < 1 || last > 2 || (last === 2 && type === NUMBER_TYPES.u1)) return undefined;
  if (shape[last] >= 3 && shape[last] <= MOST_COLUMNS) return [last - 1, last];
  return shape[last - 1] === 3 && shape[last] > MOST_COLUMNS ? [last, last - 1] : undefined;
}

function readClouds(array: NumberArray): Positions[] {
  const { shape, strides, type, fields, littleEndian } = array;
  const [along, across] = pointAxes(array) as [number, number];
  const clouds = shape.length === 3 ? shape[0] : 1;
  checkLimit('parts', clouds, 'shapes');
  checkLimit('points', clouds * shape[along]);
  const source = array.source();
  return Array.from({ length: clouds }, (_, cloud) => {
    const columns = [0, 1, 2].map((k) => ({
      type: fields?.[k].type ?? type,
      offset: array.offset + cloud * strides[0] + (fields?.[k].offset ?? k * strides[across]),
      stride: strides[along],
    }));
    return readColumns(source, shape[along], columns, littleEndian);
  });
}

/** Gives the value at a row and column of a small array. */
function valuesOf({ source, offset, strides, type, littleEndian, shape }: NumberArray) {
  const bytes = product(shape) * type.bytes;
  const view = viewOf(readBytes(source(), offset, bytes));
  return (row: number, column = 0) => type.get(view, row * strides[0] + column * (strides[1] ?? 0), littleEndian);
}

const named = (arrays: NumberArray[], pattern: RegExp) => arrays.filter(({ name }) => pattern.test(name));

function pointArrays(arrays: NumberArray[]): NumberArray[] {
  const possible = arrays.filter(pointAxes);
  const preferred = POINT_NAMES.map((pattern) => named(possible, pattern)).find(({ length }) => length > 0);
  return preferred ?? possible.filter(({ name }) => !OTHER_NAMES.test(name));
}

/** Whether the arrays are points, and not labels, features or a pose. */
export const arraysHoldShapes = (arrays: NumberArray[]): boolean =>
  pointArrays(arrays).some((array) => array.shape[(pointAxes(array) as number[])[0]] > POSE_ROWS);

function withFaces(positions: Positions, array: NumberArray): Shape {
  const [count, corners] = array.shape;
  checkLimit('triangles', count * (corners - 2));
  const valueAt = valuesOf(array);
  const faces = new FaceList(count);
  for (let face = 0; face < count; face++) {
    for (let corner = 0; corner < corners; corner++) faces.addCorner(valueAt(face, corner));
    faces.endFace();
  }
  return faces.finish(positions);
}

function withLabels(clouds: Positions[], array: NumberArray, classNames?: string[]): Shape[] {
  const valueAt = valuesOf(array);
  return clouds.map((positions, i) => {
    const label = classNames ? classNames[valueAt(i)] : String(valueAt(i));
    if (!label) throw malformed(`it has the label ${valueAt(i)}, which has no line in the shape_names.txt beside it.`);
    return { positions, label };
  });
}

/** Finds the points among a file's arrays, and the faces or class numbers that go with them. */
export function readArrays(arrays: NumberArray[], readBeside: ReadBeside): Shape[] {
  const found = pointArrays(arrays);
  if (found.length !== 1) {
    const listed = (found.length > 0 ? found : arrays).slice(0, 5);
    const held = listed.map(({ name, shape }) => `${name && `${quote(name)} `}(${shape.join('×')})`).join(', ');
    if (found.length > 1) throw unsupported(`any of its arrays ${held} could be the points. Name one "points".`);
    throw unsupported(`it holds no N×3 array of points${held && `, only ${held}`}.`);
  }
  const clouds = readClouds(found[0]);
  if (found[0].shape.length < 3) {
    const faces = named(arrays, /^(faces|triangles)$/i).find(({ shape }) => shape.length === 2 && shape[1] >= 3);
    return [faces ? withFaces(clouds[0], faces) : { positions: clouds[0] }];
  }
  const labels = named(arrays, /^labels?$/i).find(
    ({ shape }) => shape[0] === clouds.length && product(shape) === shape[0],
  );
  if (!labels) return clouds.map((positions) => ({ positions }));
  const texts = labels.texts?.();
  if (texts) return clouds.map((positions, i) => ({ positions, label: texts[i].trim() || undefined }));
  const names = readBeside('shape_names.txt');
  return withLabels(
    clouds,
    labels,
    names &&
      decodeText(names)
        .trim()
        .split(/\r\n|\r|\n/)
        .map((name) => name.trim()),
  );
}
