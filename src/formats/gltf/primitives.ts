import type { Shape } from '../../geometry/shape.ts';
import type { Transform } from '../../geometry/transform.ts';
import { checkIndices, FaceList, separateTriangles } from '../parsing/faces.ts';
import { type Accessors, normalise } from './accessors.ts';
import { type Influences, morphed, skinned } from './deform.ts';
import type { Gltf, Primitive } from './document.ts';

const [POINTS, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN] = [0, 4, 5, 6];

/** What a node does to its mesh's vertices. */
export interface Deformation {
  /** One for each morph target. */
  weights?: number[];
  /** For each joint, from the mesh's coordinates to the scene's. */
  joints?: Transform[];
}

function connect(corners: ArrayLike<number>, mode: number): FaceList {
  const faces = new FaceList(mode === TRIANGLES ? Math.floor(corners.length / 3) : corners.length);
  for (let i = 2; i < corners.length; i += mode === TRIANGLES ? 3 : 1) {
    const flipped = mode === TRIANGLE_STRIP && i % 2 === 1;
    faces.addCorner(corners[mode === TRIANGLE_FAN ? 0 : flipped ? i - 1 : i - 2]);
    faces.addCorner(corners[flipped ? i - 2 : i - 1]);
    faces.addCorner(corners[i]);
    faces.endFace();
  }
  return faces;
}

/** A primitive's points or triangles; nothing for lines. */
export async function readPrimitive(
  json: Gltf,
  accessors: Accessors,
  primitive: Primitive,
  { weights = [], joints }: Deformation,
): Promise<Shape | undefined> {
  const { mode = TRIANGLES, indices, attributes, targets = [], extensions } = primitive;
  if (attributes.POSITION === undefined || ![POINTS, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN].includes(mode))
    return undefined;
  const needed = Object.keys(attributes).filter(
    (name) => name === 'POSITION' || (joints && /^(JOINTS|WEIGHTS)_/.test(name)),
  );
  const draco = extensions?.KHR_draco_mesh_compression;
  const decoded =
    draco &&
    (await (await import('./draco.ts')).decodeDraco(await accessors.view(draco.bufferView), draco.attributes, needed));
  const read = async (name: string, size: 3 | 4) => {
    const values = decoded?.values.get(name);
    if (values) normalise(values, json.accessors[attributes[name]]);
    return values ?? accessors.read(attributes[name], size);
  };

  let positions = await read('POSITION', 3);
  for (const [i, { POSITION }] of targets.entries()) {
    if (weights[i] && POSITION !== undefined)
      positions = morphed(positions, await accessors.read(POSITION, 3), weights[i]);
  }
  if (joints) {
    const sets: Influences[] = [];
    for (let i = 0; `JOINTS_${i}` in attributes; i++)
      sets.push({ joints: await read(`JOINTS_${i}`, 4), weights: await read(`WEIGHTS_${i}`, 4) });
    positions = skinned(positions, sets, joints);
  }

  if (decoded) {
    checkIndices(decoded.triangles, positions.length / 3);
    return { positions, triangles: decoded.triangles };
  }
  const corners = indices === undefined ? undefined : await accessors.read(indices, 1);
  if (mode !== POINTS) return connect(corners ?? separateTriangles(positions.length / 3), mode).finish(positions);
  if (!corners) return { positions };
  checkIndices(Uint32Array.from(corners), positions.length / 3);
  return {
    positions: new Float64Array(3 * corners.length).map((_, i) => positions[3 * corners[Math.floor(i / 3)] + (i % 3)]),
  };
}
