import { Vector3 } from 'three';
import type { Picture } from '../../src/picture/discs.ts';

export const SPOKES = 8;
/** Discs whose normals are further apart than about 30° meet at an edge. */
const SAME_FACE = 0.87;
/** In disc radii: how far away a disc may be and still cut another. */
const REACH = 1.8;
/** Cells along each axis of the grid that finds neighbours. Further ones wrap around, which costs only time. */
const CELLS = 1024;

/** For each disc, the discs near it that lie on another face. */
function acrossEdges(centres: Vector3[], normals: Vector3[], radii: Float32Array): number[][] {
  const size = REACH * radii.toSorted((a, b) => a - b)[radii.length >> 1];
  const keys = centres.map(({ x, y, z }) => [x, y, z].reduce((key, part) => key * CELLS + Math.floor(part / size), 0));
  const grid = new Map<number, number[]>();
  keys.forEach((key, disc) => void (grid.get(key)?.push(disc) ?? grid.set(key, [disc])));
  const steps = [-1, 0, 1];
  const around = steps.flatMap((x) => steps.flatMap((y) => steps.map((z) => (x * CELLS + y) * CELLS + z)));
  return keys.map((key, disc) => {
    const found: number[] = [];
    for (const step of around) {
      for (const other of grid.get(key + step) ?? []) {
        if (Math.abs(normals[disc].dot(normals[other])) < SAME_FACE) found.push(other);
      }
    }
    return found;
  });
}

/** Each disc's centre and then its corners, cut back where it would stick out through a neighbour, so edges stay sharp. */
export function rimsOf(picture: Picture): Float32Array {
  const { radii } = picture;
  const vectors = (flat: Float32Array) => Array.from(radii, (_, disc) => new Vector3().fromArray(flat, 3 * disc));
  const [centres, normals] = [vectors(picture.points), vectors(picture.normals).map((normal) => normal.normalize())];
  const rims = new Float32Array(3 * (SPOKES + 1) * radii.length);
  const [spoke, offset, corner] = [0, 1, 2].map(() => new Vector3());
  acrossEdges(centres, normals, radii).forEach((others, disc) => {
    const [centre, normal, start] = [centres[disc], normals[disc], 3 * (SPOKES + 1) * disc];
    centre.toArray(rims, start);
    (Math.abs(normal.x) < 0.7 ? spoke.set(1, 0, 0) : spoke.set(0, 1, 0)).cross(normal).setLength(radii[disc]);
    for (let k = 1; k <= SPOKES; k++) {
      spoke.applyAxisAngle(normal, (2 * Math.PI) / SPOKES);
      let share = 1;
      for (const other of others) {
        const crossing = offset.subVectors(centres[other], centre).dot(normals[other]) / spoke.dot(normals[other]);
        if (!(crossing > 0 && crossing < share)) continue;
        if (offset.addScaledVector(spoke, -crossing).length() < radii[other]) share = crossing;
      }
      corner
        .copy(centre)
        .addScaledVector(spoke, share)
        .toArray(rims, start + 3 * k);
    }
  });
  return rims;
}
