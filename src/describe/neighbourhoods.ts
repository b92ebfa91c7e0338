import { CUBE_ROTATIONS } from '../geometry/frames.ts';
import { buildTree } from '../geometry/neighbours.ts';
import { fitPatches } from '../geometry/normals.ts';
import { compose, IDENTITY, movePoints, ontoAxes, type Transform } from '../geometry/transform.ts';
import { ballMoments } from '../kernels/cloud.ts';
import { patchRadius, SPREAD_POINTS } from './cloud.ts';
import { layerFrame } from './layer-frame.ts';
import type { PoseMode } from './method.ts';

/** In root mean square radii: the size of a limb, and of a body part. */
const BALL_RADII = [0.25, 0.5];
/** A patch this rough for its radius is half plane, half clutter. */
const HALF_FLAT = 0.2;
const FEWEST_IN_PATCH = 6;

/** Unit-sized points and their local geometry, along the axes of the shape's frame. */
export interface Neighbourhoods {
  /** The turn that took the cloud onto those axes. */
  frame: Transform;
  points: Float32Array;
  normals: Float32Array;
  /** From 0 to 1: how far each normal can be trusted. */
  flatness: Float32Array;
  centres: Float32Array;
  /** For each radius, nine moments for each centre, as `ballMoments` gives them. */
  balls: { radius: number; moments: Float32Array }[];
}

/** `cloud` comes from `evenPoints`. */
export function measureNeighbourhoods(cloud: Float32Array, pose: PoseMode): Neighbourhoods {
  const tree = buildTree(cloud);
  const patch = { radius: patchRadius(tree, cloud), minPoints: FEWEST_IN_PATCH };
  const { normals, roughness, radii } = fitPatches(tree, cloud, patch);
  const frame = pose === 'any' ? nearestToGiven(ontoAxes(layerFrame(cloud, normals))) : IDENTITY;
  const points = movePoints(cloud, frame);
  const centres = points.subarray(0, 3 * SPREAD_POINTS);
  const { nodes } = buildTree(points);
  return {
    frame,
    points,
    normals: movePoints(normals, frame),
    flatness: roughness.map((rough, i) => 1 / (1 + ((rough / radii[i] / HALF_FLAT) ** 2) ** 2)),
    centres,
    balls: BALL_RADII.map((radius) => ({ radius, moments: ballMoments(nodes, centres, radius) })),
  };
}

/** Names the frame's axes after the file's own, so that training can tell when a data set stands upright. */
function nearestToGiven(frame: Transform): Transform {
  const agreement = (turn: Transform): number =>
    [0, 1, 2].reduce(
      (sum, k) => sum + turn[4 * k] * frame[k] + turn[4 * k + 1] * frame[4 + k] + turn[4 * k + 2] * frame[8 + k],
      0,
    );
  return compose(
    CUBE_ROTATIONS.reduce((best, turn) => (agreement(turn) > agreement(best) ? turn : best)),
    frame,
  );
}
