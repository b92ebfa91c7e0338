import { encode } from 'fast-png';
import { bounds, dotAt } from '../geometry/measure.ts';
import { nearest, spatialOrder, treeInOrder } from '../geometry/neighbours.ts';
import { gatherPoints, gatherValues, indicesWhere } from '../geometry/sample.ts';
import {
  compose,
  invert,
  movePoints,
  normalised,
  type Transform,
  translation,
  type Vector,
} from '../geometry/transform.ts';
import { castRays, normalsAt, repeated, type TriangleTree } from '../geometry/triangle-tree.ts';
import { lifted } from '../inspect/marks.ts';
import type { Field } from '../inspect/survey.ts';
import { writeColour } from './scale.ts';

// A model in the colours of its deviations. Flaws are drawn where they lie, and show faintly through what hides them.

export interface Scene {
  tree: TriangleTree;
  /** Deviations on the model's surface. */
  surface: Field;
  flaws: Field[];
  /** The radius at which a flaw's point is drawn. */
  dot: number;
  /** The deviation at which the colours end. */
  span: number;
}

export interface Camera {
  /** Turns the scene to face a viewer on the z axis. */
  turn: Transform;
  centre: Vector;
  /** The length that the picture's width takes in. */
  breadth: number;
  width: number;
  height: number;
}

const LIGHT = Float32Array.from(normalised([-0.35, 0.6, 0.72]));
const SHADOW = 0.45;
const HIDDEN_OPACITY = 0.3;
const FILL = 0.9;

/** A camera that takes in all of `points`. */
export function cameraOn(points: Float32Array, turn: Transform, width: number, height: number): Camera {
  const { min, max } = bounds(movePoints(points, turn));
  const centre = [
    ...movePoints(
      Float32Array.from(min, (low, k) => (low + max[k]) / 2),
      invert(turn),
    ),
  ] as Vector;
  return {
    turn,
    centre,
    breadth: Math.max(max[0] - min[0], ((max[1] - min[1]) * width) / height) / FILL,
    width,
    height,
  };
}

/** Gives PNGs of a scene, clear where there is nothing. */
export function painterOf({ tree, surface, flaws, dot, span }: Scene): (camera: Camera) => Uint8Array {
  const order = spatialOrder(surface.points);
  const marks = treeInOrder(gatherPoints(surface.points, order));
  const shares = gatherValues(surface.deviations, order).map((deviation) =>
    Math.max(-1, Math.min(1, deviation / span)),
  );
  const box = bounds(surface.points);
  const range = 2 * Math.hypot(...box.min, ...box.max);
  return ({ turn, centre, breadth, width, height }) => {
    const pixel = breadth / width;
    const onto = compose(turn, invert(translation(centre)));
    const grid = new Float32Array(3 * width * height);
    for (let i = 0; i < width * height; i++) {
      grid[3 * i] = ((i % width) - width / 2) * pixel;
      grid[3 * i + 1] = (height / 2 - Math.floor(i / width)) * pixel;
      grid[3 * i + 2] = range;
    }
    const rays = {
      points: movePoints(grid, invert(onto)),
      normals: repeated([-turn[8], -turn[9], -turn[10]], width * height),
    };
    const { distances, places } = castRays(tree, rays.points, rays.normals);
    const hits = indicesWhere(distances.length, (i) => distances[i] < Infinity);
    const { indices } = nearest(marks, gatherPoints(lifted(rays, distances), hits));
    const normals = movePoints(
      normalsAt(
        tree,
        hits.map((i) => places[i]),
      ),
      turn,
    );
    const data = new Uint8Array(4 * distances.length);
    for (const [n, i] of hits.entries()) {
      const light = SHADOW + (1 - SHADOW) * Math.max(0, Math.sign(normals[3 * n + 2]) * dotAt(normals, n, LIGHT, 0));
      writeColour(shares[indices[n]], data, 4 * i);
      for (let k = 0; k < 3; k++) data[4 * i + k] *= light;
      data[4 * i + 3] = 255;
    }

    const [signs, nearness] = [new Int8Array(distances.length), new Float32Array(distances.length).fill(-Infinity)];
    const radius = Math.max(1.2, dot / pixel);
    for (const { points, deviations } of flaws) {
      const placed = movePoints(points, onto);
      for (let n = 0; n < deviations.length; n++) {
        const [x, y] = [placed[3 * n] / pixel + width / 2, height / 2 - placed[3 * n + 1] / pixel];
        // A sunken flaw is drawn at the surface that it was measured from.
        const z = placed[3 * n + 2] + 2 * dot + Math.max(0, -1.5 * deviations[n]);
        for (let row = Math.max(0, Math.ceil(y - radius)); row <= y + radius && row < height; row++) {
          for (let column = Math.max(0, Math.ceil(x - radius)); column <= x + radius && column < width; column++) {
            const at = row * width + column;
            if ((column - x) ** 2 + (row - y) ** 2 > radius ** 2 || z <= nearness[at]) continue;
            nearness[at] = z;
            signs[at] = Math.sign(deviations[n]);
          }
        }
      }
    }
    const colour = new Uint8Array(3);
    for (const i of indicesWhere(signs.length, (at) => signs[at] !== 0)) {
      const opacity = nearness[i] > range - distances[i] ? 1 : HIDDEN_OPACITY;
      writeColour(2 * signs[i], colour, 0);
      for (let k = 0; k < 3; k++) data[4 * i + k] += opacity * (colour[k] - data[4 * i + k]);
      data[4 * i + 3] = 255;
    }
    return encode({ width, height, channels: 4, data });
  };
}
