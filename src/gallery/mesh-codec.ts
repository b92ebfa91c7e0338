// A stored mesh is a list of pieces: a JSON header, then its positions, then the step from each triangle's corner to
// the next. All but the header are deflated. Nothing is rounded or reordered.
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import { ShapeprintError } from '../errors.ts';
import type { Shape, Unit } from '../geometry/shape.ts';

const VERSION = 1;

/** A mesh may take 3.6 GB, but SQLite holds 1 GB in a value, and PostgreSQL's driver reads 256 MB. */
const PIECE_BYTES = 4 * 2 ** 20;

interface Header {
  version: number;
  precision: 32 | 64;
  coordinates: number;
  corners: number;
  unit?: Unit;
}

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) => new Uint8Array(buffer, byteOffset, byteLength);

function* deflated(values: ArrayBufferView): Generator<Uint8Array> {
  const bytes = bytesOf(values);
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    yield deflateRawSync(bytes.subarray(at, at + PIECE_BYTES), { level: constants.Z_BEST_SPEED });
  }
}

/** Undefined for a cloud. */
export function encodeMesh({ positions, triangles, unit }: Shape): Uint8Array[] | undefined {
  if (!triangles) return undefined;
  const precision = positions instanceof Float32Array ? 32 : 64;
  const header: Header = {
    version: VERSION,
    precision,
    coordinates: positions.length,
    corners: triangles.length,
    unit,
  };
  // Steps repeat where indices do not. One that falls wraps round, and back again when it is added.
  const steps = triangles.map((corner, i) => (i > 0 ? corner - triangles[i - 1] : corner));
  return [new TextEncoder().encode(JSON.stringify(header)), ...deflated(positions), ...deflated(steps)];
}

/** `source` is what messages call the mesh's gallery. */
export function decodeMesh([header, ...pieces]: Uint8Array[], source: string): Shape {
  const { version, precision, coordinates, corners, unit }: Header = JSON.parse(new TextDecoder().decode(header));
  if (version > VERSION) {
    throw new ShapeprintError('bad-gallery', `${source}: a newer shapeprint stored this mesh. Upgrade to read it.`);
  }
  const positions = precision === 32 ? new Float32Array(coordinates) : new Float64Array(coordinates);
  const triangles = new Uint32Array(corners);
  let next = 0;
  for (const bytes of [bytesOf(positions), bytesOf(triangles)]) {
    for (let at = 0; at < bytes.length; ) {
      const piece = inflateRawSync(pieces[next++]);
      bytes.set(piece, at);
      at += piece.length;
    }
  }
  for (let i = 1; i < corners; i++) triangles[i] += triangles[i - 1];
  return { positions, triangles, ...(unit && { unit }) };
}
