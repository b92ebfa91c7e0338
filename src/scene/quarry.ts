import { dotAt, lengthAt } from '../geometry/measure.ts';
import { nearest, spatialOrder, thin, treeInOrder } from '../geometry/neighbours.ts';
import { evenIndices, gatherPoints, indicesWhere } from '../geometry/sample.ts';
import { dot } from '../geometry/transform.ts';
import { countBits, SIGHT_LINES, visibility } from '../geometry/visibility.ts';
import type { Entry } from '../retrieve/shortlist.ts';
import type { Oriented } from '../surface/deviation.ts';
import { coarsen, type Surface } from '../surface/surface.ts';

/** Points of a model's outside, about its centre and in the scene's units, with normals that point out. */
export interface Skin extends Oriented {
  /** The directions that see each point. */
  masks: Uint32Array;
  spacing: number;
}

/** An entry as it is sought in a scene. */
export interface Quarry {
  entry: Entry;
  /** The factor from the scene's units to the entry's. */
  scale: number;
  /** The root mean square distance from its centre, and the greatest. */
  radius: number;
  reach: number;
  skin: Skin;
  /** The few hundred points that vote. Quarries of about one size share a spacing, and so a table. */
  anchors: Skin;
}

/** The direction of each bit of a mask, from the model towards the camera. */
export const DIRECTIONS = Float32Array.from(SIGHT_LINES.flatMap((line) => [...line, ...line.map((part) => -part)]));

const SKIN_POINTS = 2500;
const ANCHORS = 400;
const SPACINGS_PER_OCTAVE = 2;
/** A point that fewer directions see is deep in a hollow, or shows through a gap between discs. */
const MIN_SIGHTINGS = 3;

/** In spacings. */
const LIFT = 0.3;
/** A normal is the mean of this many, within this many spacings and this cosine of it. */
const SMOOTHING = { neighbours: 16, reach: 0.45, cosine: 0.5 };

/** Each side of a disc that can be seen, so that both sides of a thin wall count. */
function skinOf(surface: Surface, radius: number): Skin {
  const coarse = coarsen(surface, SKIN_POINTS);
  const seen = visibility(coarse);
  const line = surface.viewpoint?.range === Infinity ? undefined : surface.viewpoint?.line;
  const normals = new Float32Array(6 * seen.length);
  const masks = new Uint32Array(2 * seen.length);
  for (let i = 0; i < seen.length; i++) {
    let front = 0;
    for (let bit = 0; bit < 2 * SIGHT_LINES.length; bit += 2) {
      front |= (dotAt(coarse.normals, i, DIRECTIONS, bit) > 0 ? 1 : 2) << bit;
    }
    const facing = line ? dot(line, coarse.normals.subarray(3 * i, 3 * i + 3)) : 0;
    masks[2 * i] = facing >= 0 ? seen[i] & front : 0;
    masks[2 * i + 1] = facing <= 0 ? seen[i] & ~front : 0;
    for (let k = 0; k < 3; k++) {
      normals[6 * i + k] = coarse.normals[3 * i + k];
      normals[6 * i + 3 + k] = -coarse.normals[3 * i + k];
    }
  }
  const kept = indicesWhere(masks.length, (i) => countBits(masks[i]) >= MIN_SIGHTINGS && coarse.exposure[i >> 1] > 0);
  return {
    points: gatherPoints(
      coarse.points,
      kept.map((i) => i >> 1),
    ).map((part) => part * radius),
    normals: gatherPoints(normals, kept),
    masks: kept.map((i) => masks[i]),
    spacing: coarse.spacing * radius,
  };
}

/**
 * Points about `spacing` apart, with the mean normal of their face round them. Each is placed a little way out along
 * its normal meanwhile, so that every face keeps some.
 */
export function spreadOut({ points, normals }: Oriented, spacing: number): Oriented & { kept: Uint32Array } {
  const lifted = new Float32Array(points.length);
  for (let i = 0; i < lifted.length; i++) lifted[i] = points[i] + LIFT * spacing * normals[i];
  const order = spatialOrder(lifted);
  const tree = treeInOrder(gatherPoints(lifted, order));
  const chosen = thin(tree, spacing);
  const kept = chosen.map((i) => order[i]);
  const { indices } = nearest(tree, gatherPoints(tree.points, chosen), SMOOTHING.neighbours, SMOOTHING.reach * spacing);
  const means = new Float32Array(3 * kept.length);
  for (let i = 0; i < kept.length; i++) {
    for (let at = SMOOTHING.neighbours * i; at < SMOOTHING.neighbours * (i + 1) && indices[at] >= 0; at++) {
      const other = order[indices[at]];
      if (dotAt(normals, kept[i], normals, other) < SMOOTHING.cosine) continue;
      for (let k = 0; k < 3; k++) means[3 * i + k] += normals[3 * other + k];
    }
    const length = lengthAt(means, i);
    for (let k = 0; k < 3; k++) means[3 * i + k] /= length;
  }
  return { points: gatherPoints(points, kept), normals: means, kept };
}

export function quarryOf(entry: Entry, surface: Surface, scale: number): Quarry {
  const radius = surface.radius / scale;
  const skin = skinOf(surface, radius);
  const count = skin.masks.length;
  const ideal = skin.spacing * Math.sqrt(Math.max(count, ANCHORS) / ANCHORS);
  const spacing = 2 ** (Math.round(SPACINGS_PER_OCTAVE * Math.log2(ideal)) / SPACINGS_PER_OCTAVE);
  const reach = evenIndices(count, count).reduce((most, i) => Math.max(most, lengthAt(skin.points, i)), 0);
  const { kept, ...anchors } = spreadOut(skin, spacing);
  return { entry, scale, radius, reach, skin, anchors: { ...anchors, masks: kept.map((i) => skin.masks[i]), spacing } };
}
