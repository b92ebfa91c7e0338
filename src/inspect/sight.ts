import { dotAt, lengthAt } from '../geometry/measure.ts';
import { nearest, type Tree } from '../geometry/neighbours.ts';
import { fitPatches } from '../geometry/normals.ts';
import { gatherPoints, gatherValues, indicesWhere } from '../geometry/sample.ts';
import { castRays, normalsAt } from '../geometry/triangle-tree.ts';
import type { Gauge } from './gauge.ts';
import { lifted, type Marks, someMarks } from './marks.ts';
import { buriedMarks } from './solid.ts';

// What a cloud says of the reference's surface. Where it has no points the surface is unseen, unless the scanner saw
// through to something that lies in the reference's material. Then it is missing.

/** A cloud on a gauge. */
export interface Laid {
  gauge: Gauge;
  cloud: Tree;
  deviations: Float32Array;
  /** The nearest triangle of each point. */
  places: Uint32Array;
  /** A point shows the surface this far round it. */
  reach: number;
  resolution: number;
}

export interface Sight {
  /** The deviation of the point that shows each outside mark; NaN if none does. */
  deviations: Float32Array;
  /** The points nearest to each mark. */
  nearby: Int32Array;
  /** The share that the scanner shows of what faces the same way as normal `i`. */
  shownShare(normals: Float32Array, i: number): number;
}

const NEARBY = 5;
/** Cosines: between faces that look opposite ways, and between lines that count as one. */
const [OPPOSITE, ALONG] = [-0.5, 0.8];
/** The scanner looked from a side if it shows this share of what faces that way. */
const LOOKED = 0.25;
/** A patch lies round a place if its centre is within this share of its radius. */
const SURROUNDING = 0.45;

/** In resolutions: real scanners err by this much at a face that they see at a slant. */
const SLANTED = 3;

const shallowOf = ({ reach, resolution }: Laid): number => Math.min(reach, SLANTED * resolution);

/** One of the 26 ways that a face can look. */
const sideOf = (normals: Float32Array, i: number): number =>
  13 + 9 * Math.round(normals[3 * i]) + 3 * Math.round(normals[3 * i + 1]) + Math.round(normals[3 * i + 2]);

const depthUnder = ({ points, normals }: Marks, i: number, cloud: Tree, point: number): number =>
  dotAt(points, i, normals) - dotAt(cloud.points, point, normals, i);

export function sightOf({ gauge, cloud, deviations, places, reach }: Laid): Sight {
  const { outside, isClosed, tree } = gauge;
  const { indices, distances } = nearest(cloud, outside.points, NEARBY);
  const faces = normalsAt(
    tree,
    new Uint32Array(indices).map((point) => places[point]),
  );
  const shown = new Float32Array(indices.length / NEARBY).fill(Number.NaN);
  const [all, seen] = [new Uint32Array(27), new Uint32Array(27)];
  for (let i = 0; i < shown.length; i++) {
    for (let n = NEARBY * i; n < NEARBY * (i + 1) && Number.isNaN(shown[i]); n++) {
      const depth = Math.abs(depthUnder(outside, i, cloud, indices[n]));
      const isOver =
        distances[n] ** 2 - depth ** 2 <= reach ** 2 && depth <= Math.abs(deviations[indices[n]]) + reach / 2;
      if (isOver && !(isClosed && dotAt(faces, n, outside.normals, i) < OPPOSITE)) shown[i] = deviations[indices[n]];
    }
    all[sideOf(outside.normals, i)]++;
    if (!Number.isNaN(shown[i])) seen[sideOf(outside.normals, i)]++;
  }
  const shownShare = (normals: Float32Array, i: number) => seen[sideOf(normals, i)] / (all[sideOf(normals, i)] || 1);
  return { deviations: shown, nearby: indices, shownShare };
}

/** 1 for each place that has the cloud's points all round it. */
function intact({ cloud, reach }: Laid, places: Float32Array): Uint8Array {
  const { indices } = nearest(cloud, places, 1, reach);
  const near = indicesWhere(indices.length, (i) => indices[i] >= 0);
  const { offsets, radii } = fitPatches(cloud, gatherPoints(places, near), { minPoints: 12 });
  const flags = new Uint8Array(indices.length);
  for (const [n, i] of near.entries()) flags[i] = Number(lengthAt(offsets, n) < SURROUNDING * radii[n]);
  return flags;
}

/**
 * The floor of a deep pocket is nearest to the far face of its wall. If that face is still there, or the scanner never
 * looked at it, this measures the `sunken` points from the face that they were cut from instead.
 */
export function measureFromOwnSide(laid: Laid, { shownShare }: Sight, sunken: Uint32Array): void {
  const { gauge, cloud, deviations, places } = laid;
  const own = {
    points: gatherPoints(cloud.points, sunken),
    normals: normalsAt(
      gauge.tree,
      sunken.map((i) => places[i]),
    ),
  };
  const isIntact = intact(laid, lifted(own, gatherValues(deviations, sunken).map(Math.abs)));
  const doubted = indicesWhere(
    sunken.length,
    (n) => -deviations[sunken[n]] > shallowOf(laid) && (isIntact[n] === 1 || shownShare(own.normals, n) <= LOOKED),
  );
  const { points, normals } = someMarks(own, doubted);
  const away = { points, normals: normals.map((part) => -part) };
  const patches = fitPatches(cloud, points);
  const exits = castRays(gauge.tree, points, away.normals);
  const faces = normalsAt(gauge.tree, exits.places);
  const lengths = exits.distances.map((length) => (Number.isFinite(length) ? length : 0));
  const isShut = intact(laid, lifted(away, lengths));
  for (const [k, n] of doubted.entries()) {
    const isFloor = Math.abs(dotAt(patches.normals, k, normals)) > ALONG && dotAt(faces, k, away.normals) > ALONG;
    // A view shows a little of two opposite sides at a slant, and has then looked into a pocket in neither.
    const isLookedInto = shownShare(faces, k) > LOOKED + (isIntact[n] ? 0 : 2 * shownShare(normals, k));
    if (!isFloor || lengths[k] === 0 || isShut[k] || !isLookedInto) continue;
    deviations[sunken[n]] = -lengths[k];
    places[sunken[n]] = exits.places[k];
  }
}

/** The outside marks under which the scanner saw the part's surface: how deep, and at which point. */
export function missingMarks(laid: Laid, { nearby, shownShare }: Sight) {
  const { gauge, cloud, deviations, places, reach, resolution } = laid;
  const { outside, tree } = gauge;
  const isUnder = (i: number, point: number): boolean => {
    const depth = depthUnder(outside, i, cloud, point);
    const square = dotAt(outside.points, i, outside.points) + dotAt(cloud.points, point, cloud.points);
    return (
      depth > resolution + reach &&
      depth ** 2 > ALONG ** 2 * (square - 2 * dotAt(outside.points, i, cloud.points, point))
    );
  };
  const middle = (i: number): number => nearby[NEARBY * i + (NEARBY >> 1)];
  const open = indicesWhere(
    nearby.length / NEARBY,
    (i) => isUnder(i, middle(i)) && shownShare(outside.normals, i) > LOOKED,
  );
  const under = new Uint32Array(NEARBY * open.length).map(
    (_, n) => nearby[NEARBY * open[(n / NEARBY) | 0] + (n % NEARBY)],
  );
  const faces = {
    points: gatherPoints(cloud.points, under),
    normals: normalsAt(
      tree,
      under.map((point) => places[point]),
    ),
  };
  // A point that lies level with its nearest face, and only just under it, is that face, scanned a little low.
  const { normals: own } = fitPatches(cloud, faces.points);
  const lifts = new Float32Array(under.length).map((_, k) =>
    Math.abs(dotAt(own, k, faces.normals)) > ALONG ? shallowOf(laid) : 0,
  );
  const isSunken = buriedMarks(gauge, { ...faces, points: lifted(faces, lifts) }, resolution);
  const found = { marks: [] as number[], depths: [] as number[], points: [] as number[] };
  for (const [n, i] of open.entries()) {
    const depths: number[] = [];
    for (let k = NEARBY * n; k < NEARBY * (n + 1); k++) {
      // A point that is measured from the opposite face says nothing of this one, unless that face is buried.
      const isOpposite = dotAt(faces.normals, k, outside.normals, i) < OPPOSITE && deviations[under[k]] < -resolution;
      if (isSunken[k] && !isOpposite && isUnder(i, under[k])) depths.push(depthUnder(outside, i, cloud, under[k]));
    }
    if (depths.length < NEARBY - 1) continue;
    found.marks.push(i);
    found.depths.push(depths.sort((a, b) => a - b)[1]);
    found.points.push(middle(i));
  }
  return found;
}
