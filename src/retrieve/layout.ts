import { trimmedBox } from '../geometry/box.ts';
import { CUBE_ROTATIONS } from '../geometry/frames.ts';
import { evenIndices, gatherPoints } from '../geometry/sample.ts';
import { compose, movePoints, type Transform, translation, type Vector } from '../geometry/transform.ts';
import { splat } from '../kernels/cloud.ts';
import { boxesOf } from '../register/starts.ts';
import type { Surface } from '../surface/surface.ts';
import { asSketch } from './sketch.ts';

// A layout says where in its own box a surface lies. A signature cannot tell apart the members of a family that have
// the same features in other places, and a layout can. It is stored and searched as a sketch is.

/** Nodes along each axis: the most that fit in a sketch. */
const NODES = 7;
const MIDDLE = (NODES - 1) / 2;
const BOX_SAMPLES = 3000;
/** The share of the discs left outside each face of the box, so that a stray one does not move it. */
const TRIMMED = 0.002;
/** A probe's side that is at least this share of the one before it may be the longer on the object itself. */
const NEARLY_EQUAL = 0.85;

interface Grid {
  /** Four sums a node, of which the first is used. */
  sums: Float32Array;
  sides: Vector;
}

/** The visible area round each node once the box is stretched to a cube, which makes much of a thin part's walls. */
function gridOf(surface: Surface): Grid {
  const [{ axes }] = boxesOf(surface);
  const [points, normals] = [surface.points, surface.normals].map((triples) => movePoints(triples, axes));
  const sample = evenIndices(surface.exposure.length, BOX_SAMPLES);
  const { sides, stretch } = trimmedBox(gatherPoints(points, sample), TRIMMED);
  const [x, y, z] = sides;
  const areas = new Float32Array(4 * surface.exposure.length);
  for (let i = 0; i < surface.exposure.length; i++) {
    const square = (x * normals[3 * i]) ** 2 + (y * normals[3 * i + 1]) ** 2 + (z * normals[3 * i + 2]) ** 2;
    if (surface.exposure[i] > 0) areas[4 * i] = Math.sqrt(square);
  }
  return { sums: splat(movePoints(points, stretch), areas, NODES), sides };
}

/** The turns of a box that put its sides in order, the longest first, as far as `share` can tell. */
const orderingTurns = ({ sides }: Grid, share: number): Transform[] =>
  CUBE_ROTATIONS.filter((turn) => {
    const [x, y, z] = movePoints(Float64Array.from(sides), turn).map(Math.abs);
    return x >= share * y && y >= share * z;
  });

const NODE_PLACES = new Float32Array(3 * NODES ** 3).map(
  (_, i) => (Math.floor(i / 3 / NODES ** (2 - (i % 3))) % NODES) - MIDDLE,
);

function turnedLayout({ sums }: Grid, turn: Transform): Int8Array {
  const places = movePoints(NODE_PLACES, compose(translation([MIDDLE, MIDDLE, MIDDLE]), turn));
  const roots = new Float64Array(NODES ** 3);
  for (let i = 0; i < roots.length; i++) {
    roots[(places[3 * i] * NODES + places[3 * i + 1]) * NODES + places[3 * i + 2]] = Math.sqrt(sums[4 * i]);
  }
  return asSketch(roots);
}

/** The layout to store. */
export function layoutOf(surface: Surface): Int8Array {
  const grid = gridOf(surface);
  return turnedLayout(grid, orderingTurns(grid, 1)[0]);
}

/** A probe's layout in each way round that its object's may have been stored: 4 as a rule, and 24 for a cube. */
export function possibleLayouts(probe: Surface): Int8Array[] {
  const grid = gridOf(probe);
  return orderingTurns(grid, NEARLY_EQUAL).map((turn) => turnedLayout(grid, turn));
}
