import { areaVectors, lengthAt } from '../geometry/measure.ts';
import type { Shape } from '../geometry/shape.ts';
import { viewOf } from './source.ts';
import { FACET_BYTES, HEADER_BYTES } from './stl.ts';

/** Any multiple of 64 is allowed. NumPy would take 128, so this tells our files from a user's own. */
const NPY_HEADER_BYTES = 256;

function withHeader(header: string, dataBytes: number): Uint8Array {
  const bytes = new Uint8Array(header.length + dataBytes);
  for (let i = 0; i < header.length; i++) bytes[i] = header.charCodeAt(i);
  return bytes;
}

export interface PlyOptions {
  /** Red, green and blue for each point. */
  colours?: Uint8Array;
  /** A value for each point, under each of these names. */
  scalars?: { names: string[]; values: Float32Array };
  /** The command that writes it, which may then replace it. */
  origin?: string;
}

function plyHeader({ positions, triangles, unit }: Shape, { colours, scalars, origin }: PlyOptions): string {
  return [
    'ply',
    'format binary_little_endian 1.0',
    ...(origin ? [`comment shapeprint ${origin}`] : []),
    ...(unit ? [`comment unit ${unit}`] : []),
    `element vertex ${positions.length / 3}`,
    ...['x', 'y', 'z'].map((axis) => `property ${positions.BYTES_PER_ELEMENT === 4 ? 'float' : 'double'} ${axis}`),
    ...(colours ? ['red', 'green', 'blue'].map((channel) => `property uchar ${channel}`) : []),
    ...(scalars?.names ?? []).map((name) => `property float ${name}`),
    ...(triangles ? [`element face ${triangles.length / 3}`, 'property list uchar int vertex_indices'] : []),
    'end_header\n',
  ].join('\n');
}

/** The file that `encodePly` makes, in pieces. A cloud's points are not copied. */
export function plyPieces(shape: Shape, origin: string): Uint8Array[] {
  if (shape.triangles) return [encodePly(shape, { origin })];
  const { buffer, byteOffset, byteLength } = shape.positions;
  return [withHeader(plyHeader(shape, { origin }), 0), new Uint8Array(buffer, byteOffset, byteLength)];
}

/** A binary PLY file in the precision of the positions. */
export function encodePly(shape: Shape, options: PlyOptions = {}): Uint8Array {
  const [{ positions, triangles }, { colours, scalars }] = [shape, options];
  const size = positions.BYTES_PER_ELEMENT;
  const points = positions.length / 3;
  const faces = (triangles?.length ?? 0) / 3;
  const names = scalars?.names ?? [];
  const header = plyHeader(shape, options);
  const bytes = withHeader(header, 3 * points * (size + (colours ? 1 : 0)) + 4 * names.length * points + 13 * faces);
  const view = viewOf(bytes);
  let at = header.length;
  for (let i = 0; i < positions.length; i += 3) {
    for (let k = 0; k < 3; k++, at += size) {
      if (size === 4) view.setFloat32(at, positions[i + k], true);
      else view.setFloat64(at, positions[i + k], true);
    }
    for (let k = 0; colours && k < 3; k++) bytes[at++] = colours[i + k];
    for (let k = 0; scalars && k < names.length; k++, at += 4) view.setFloat32(at, scalars.values[i / 3], true);
  }
  for (let t = 0; triangles && t < triangles.length; t += 3) {
    bytes[at++] = 3;
    for (let k = 0; k < 3; k++, at += 4) view.setUint32(at, triangles[t + k], true);
  }
  return bytes;
}

/** A binary STL file. The format holds float32 only. */
export function encodeStl({ positions, triangles }: Shape): Uint8Array {
  if (!triangles) throw new TypeError('An STL file holds a mesh, and this shape has no triangles.');
  const count = triangles.length / 3;
  const bytes = withHeader('shapeprint'.padEnd(HEADER_BYTES), count * FACET_BYTES);
  const view = viewOf(bytes);
  view.setUint32(HEADER_BYTES - 4, count, true);
  const normals = areaVectors(positions, triangles);
  for (let t = 0; t < count; t++) {
    const area = lengthAt(normals, t) || 1;
    for (let k = 0, at = HEADER_BYTES + t * FACET_BYTES; k < 3; k++, at += 4) {
      view.setFloat32(at, normals[3 * t + k] / area, true);
      for (let corner = 0; corner < 3; corner++) {
        view.setFloat32(at + 12 * (corner + 1), positions[3 * triangles[3 * t + corner] + k], true);
      }
    }
  }
  return bytes;
}

/** A float32 NPY file with one row for each of `rows`, which are of one length. */
export function encodeNpy(rows: ArrayLike<number>[]): Uint8Array {
  const columns = rows[0]?.length ?? 0;
  const prefix = '\x93NUMPY\x01\x00..';
  const text = `${prefix}{'descr': '<f4', 'fortran_order': False, 'shape': (${rows.length}, ${columns}), }`;
  const header = `${text.padEnd(NPY_HEADER_BYTES - 1)}\n`;
  const bytes = withHeader(header, 4 * rows.length * columns);
  viewOf(bytes).setUint16(prefix.length - 2, header.length - prefix.length, true);
  const values = new Float32Array(bytes.buffer, header.length);
  for (const [i, row] of rows.entries()) values.set(row, i * columns);
  return bytes;
}
