// Fields over a shape's bounding box. Stretching the box to a cube puts the legs, tops and backs of a class in the
// same cells whatever its proportions, which are kept beside the fields.
import { trimmedBox } from '../geometry/box.ts';
import { buildTree, nearest } from '../geometry/neighbours.ts';
import { compose, movePoints, scaling, translation, type Vector } from '../geometry/transform.ts';
import { splat } from '../kernels/cloud.ts';
import type { GridShape } from './cube-symmetry.ts';
import type { Neighbourhoods } from './neighbourhoods.ts';

/** The share of points left outside each face of the box, so that a stray one does not move it. */
const TRIMMED = 0.005;
/** In box sides: how fast the distance field fades. Far from the surface it says little. */
const FADE = 0.15;
/** A node with one part in this many of the surface is mostly occupied. */
const OCCUPIED = 1500;

export interface Box extends Neighbourhoods {
  sides: Vector;
  /** The points and the centres, with the box stretched to the unit cube. */
  stretched: Float32Array;
  stretchedCentres: Float32Array;
  /** For each point, the shares of its area that face x, y and z, then that area. */
  facing: Float32Array;
}

interface BoxField extends GridShape {
  /** Evens out how much the fields vary between shapes. */
  weight: number;
  sample(box: Box, size: number): Float32Array;
}

export const BOX_FIELDS: BoxField[] = [
  { size: 2, channels: 3, weight: 0.18, sample: proportions },
  { size: 8, channels: 1, weight: 0.055, sample: nearness },
  { size: 6, channels: 3, weight: 0.52, sample: (box, size) => rootShares(splat(box.stretched, box.facing, size)) },
  { size: 6, channels: 3, weight: 0.51, sample: facingUnstretched },
  { size: 8, channels: 3, weight: 0.019, sample: enclosure },
  { size: 4, channels: 3, weight: 2.8, sample: (box, size) => edges(box, size, 0) },
  { size: 4, channels: 3, weight: 2.35, sample: (box, size) => edges(box, size, 1) },
];

export function sampleBoxFields(box: Box): Float32Array[] {
  return BOX_FIELDS.map(({ size, weight, sample }) => {
    const grid = sample(box, size);
    for (let i = 0; i < grid.length; i++) grid[i] *= weight;
    return grid;
  });
}

export function boxRound(local: Neighbourhoods): Box {
  const { points, normals, flatness, centres } = local;
  const { sides, stretch } = trimmedBox(points, TRIMMED);
  const area = 1 / flatness.length;
  const facing = new Float32Array(4 * flatness.length).fill(area);
  for (let i = 0; i < flatness.length; i++) {
    for (let k = 0; k < 3; k++) facing[4 * i + k] *= flatness[i] * normals[3 * i + k] ** 2 + (1 - flatness[i]) / 3;
  }
  return {
    ...local,
    sides,
    stretched: movePoints(points, stretch),
    stretchedCentres: movePoints(centres, stretch),
    facing,
  };
}

/** The first three of a grid's four sums, channel by channel. Roots give thin parts a say beside large faces. */
function rootShares(sums: Float32Array): Float32Array {
  const nodes = sums.length / 4;
  const grid = new Float32Array(3 * nodes);
  for (let k = 0; k < 3; k++) for (let i = 0; i < nodes; i++) grid[k * nodes + i] = Math.sqrt(sums[4 * i + k]);
  return grid;
}

function proportions({ sides }: Box, size: number): Float32Array {
  return new Float32Array(3 * size ** 3).map((_, i) => Math.log(sides[Math.floor(i / size ** 3)]));
}

/** The distance field, fading from one at the surface. */
function nearness({ stretched }: Box, size: number): Float32Array {
  const probes = new Float32Array(3 * size ** 3);
  for (let x = 0, at = 0; x < size; x++) {
    for (let y = 0; y < size; y++) {
      for (let z = 0; z < size; z++) {
        probes[at++] = x / (size - 1);
        probes[at++] = y / (size - 1);
        probes[at++] = z / (size - 1);
      }
    }
  }
  return nearest(buildTree(stretched), probes).distances.map((distance) => Math.exp(-distance / FADE));
}

/** Which way the surface faces, with the shape in its true proportions. */
function facingUnstretched({ stretched, facing, sides }: Box, size: number): Float32Array {
  const [x, y, z] = sides.map((side) => side / Math.max(...sides));
  const restore = compose(translation([0.5, 0.5, 0.5]), scaling(x, y, z), translation([-0.5, -0.5, -0.5]));
  return rootShares(splat(movePoints(stretched, restore), facing, size));
}

/** Whether there is surface on both sides of a node along each axis: solid, as far as an unsigned cloud can tell. */
function enclosure({ stretched, facing }: Box, size: number): Float32Array {
  const sums = splat(stretched, facing, size);
  const nodes = size ** 3;
  const occupied = new Float32Array(nodes).map((_, i) => 1 - Math.exp(-OCCUPIED * sums[4 * i + 3]));
  const grid = new Float32Array(3 * nodes);
  for (let axis = 0, step = size * size; axis < 3; axis++, step /= size) {
    for (let line = 0; line < size * size; line++) {
      const first = (line % step) + Math.floor(line / step) * step * size;
      const last = first + (size - 1) * step;
      for (let at = first, most = 0; at <= last; at += step) {
        most = Math.max(most, occupied[at]);
        grid[axis * nodes + at] = most;
      }
      for (let at = last, most = 0; at >= first; at -= step) {
        most = Math.max(most, occupied[at]);
        grid[axis * nodes + at] = Math.min(most, grid[axis * nodes + at]);
      }
    }
  }
  return grid;
}

/** How lopsided neighbourhoods are along each axis, which marks rims, corners and the ends of legs. */
function edges({ stretchedCentres, balls }: Box, size: number, ball: number): Float32Array {
  const { radius, moments } = balls[ball];
  const count = stretchedCentres.length / 3;
  const weights = new Float32Array(4 * count);
  for (let i = 0; i < count; i++) {
    for (let k = 0; k < 3; k++) weights[4 * i + k] = (moments[9 * i + k] / radius) ** 2 / count;
  }
  return rootShares(splat(stretchedCentres, weights, size));
}
