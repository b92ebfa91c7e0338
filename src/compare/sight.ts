import { principalFrame } from '../geometry/frames.ts';
import { dotAt } from '../geometry/measure.ts';
import { evenIndices, gatherPoints, indicesWhere } from '../geometry/sample.ts';
import { invert, type Transform } from '../geometry/transform.ts';
import { countBits, SIGHT_LINES, visibility } from '../geometry/visibility.ts';
import type { Pair } from '../register/align.ts';
import { perSurface, sightMasksOf } from '../surface/derived.ts';
import { deviationsFrom, gatherDiscs, moveDiscs, type Oriented } from '../surface/deviation.ts';
import type { Surface } from '../surface/surface.ts';
import { depthImage, inPerspective, type Viewpoint } from '../surface/viewpoint.ts';

// The reference measured against the scan: what the scanner should have seen of it, and did not.

export interface Sight {
  /** The share of the reference's outside that the scan shows. */
  coverage: number;
  /** Of what faced the scanner, the share that the scan does not show. It may have been hidden, or cropped away. */
  missing: number;
  /** Of the same, the share that stands where the scanner saw through to something behind. That cannot be. */
  pierced: number;
  /**
   * Of the same, the share that the scanner saw through to a face inside the model. Models are often solids pushed
   * into each other, so a scan that lacks a boss still lies on the face under it, and only this shows the lack.
   */
  bare: number;
  /** How firmly what the scan shows holds it in place, from 0 to 1/3. A plane or a prism can slide, and has none. */
  grip: number;
}

const SAMPLES = { solid: 2500, sheet: 400 };
const TOUCHED_SAMPLES = 400;
/** The cosine of the steepest tilt at which a view is sure to show a face, though its direction is only estimated. */
const MIN_FACING = 0.45;
/** A direction may have been one of a scan's if it sees this much of what the best direction sees of the scan. */
const PLAUSIBLE = 0.7;
/** It surely was if the scan lacks no more than this of what it sees. */
const SURELY_USED = 0.15;
/** A disc was in sight if this many such directions see it. */
const WITNESSES = 3;

/** Some discs of the reference, in the probe's coordinates. */
interface Sample extends Oriented {
  discs: Uint32Array;
  isMissing: Uint8Array;
}

/** Which of a sample faced the scanner, and whether it saw past one. */
interface Expectation {
  expected: Uint32Array;
  missing: number;
  isSeenPast(i: number): boolean;
}

const shareOf = (some: Uint32Array, holds: (i: number) => unknown): number =>
  some.reduce((sum, i) => sum + (holds(i) ? 1 : 0), 0) / (some.length || 1);

/**
 * `onto` takes the probe's surface onto the reference's, where each of its discs lies on one of `touched`.
 * A disc of the reference is shown if the probe comes within `reach` of it.
 */
export function measureSight(pair: Pair, onto: Transform, touched: Uint32Array, reach: number): Sight {
  const { probe, reference, ratio } = pair;
  const back = invert(onto);
  const discs = evenIndices(reference.cover.length, SAMPLES[reference.open ? 'sheet' : 'solid']).filter(
    (i) => reference.exposure[i] > 0,
  );
  const placed = moveDiscs(gatherDiscs(reference, discs), back);
  const found = deviationsFrom(probe, placed, reach / ratio);
  const isMissing = new Uint8Array(discs.length).map((_, i) =>
    Number(
      (found.gaps[i] - probe.roughness[found.discs[i]]) * ratio >
        Math.max(reach, ratio * probe.spacing) + 2 * reference.roughness[discs[i]],
    ),
  );
  const coverage =
    1 -
    shareOf(
      discs.map((_, i) => i),
      (i) => isMissing[i],
    );
  if (reference.open) return { coverage, missing: 1 - coverage, pierced: 0, bare: 0, grip: 0 };

  const sample = { ...placed, discs, isMissing };
  const some = evenIndices(touched.length, TOUCHED_SAMPLES).map((i) => touched[i]);
  const { expected, missing, isSeenPast } = probe.viewpoint
    ? fromViewpoint(pair, sample, some, back, reach)
    : fromSeveralSides(reference, sample, some);
  // The edge of a scan frays, and may just as well be that of a hole in it.
  const isPierced = (i: number): boolean => isMissing[i] === 1 && !probe.boundary[found.discs[i]] && isSeenPast(i);
  const pierced = expected.filter(isPierced);
  const bare = pierced.filter((i) => reference.exposure[touched[found.discs[i]]] === 0);
  const count = expected.length || 1;
  return {
    coverage,
    missing,
    pierced: pierced.length / count,
    bare: bare.length / count,
    grip: gripOf(gatherPoints(reference.normals, some)),
  };
}

/** The mean square of some normals along the direction that they face least. */
function gripOf(normals: Float32Array): number {
  const loosest = Float32Array.from(principalFrame(normals, [0, 0, 0])[2]);
  const count = normals.length / 3;
  return Array.from({ length: count }, (_, i) => dotAt(normals, i, loosest, 0) ** 2 / count).reduce((a, b) => a + b);
}

/** A scan from several sides does not say which. Those of the thirty directions that it shows best stand for them. */
function fromSeveralSides(reference: Surface, { discs, isMissing }: Sample, touched: Uint32Array): Expectation {
  const masks = sightMasksOf(reference);
  const directions = Array.from({ length: 2 * SIGHT_LINES.length }, (_, bit) => {
    let [seen, lacking] = [0, 0];
    for (let i = 0; i < discs.length; i++) {
      const sees = (masks[discs[i]] >>> bit) & 1;
      seen += sees;
      lacking += sees & isMissing[i];
    }
    return { bit, missing: seen ? lacking / seen : 1, explains: shareOf(touched, (disc) => (masks[disc] >>> bit) & 1) };
  });
  const most = Math.max(...directions.map(({ explains }) => explains));
  const plausible = directions.filter(({ explains }) => explains >= PLAUSIBLE * most);
  const used = directions.reduce((mask, { bit, missing }) => mask | (Number(missing < SURELY_USED) << bit), 0);
  return {
    expected: indicesWhere(discs.length, (i) => countBits(masks[discs[i]] & used) >= WITNESSES),
    missing: Math.min(...plausible.map(({ missing }) => missing)),
    isSeenPast: () => true,
  };
}

/** A view's depth image from its viewpoint, and from the opposite side. */
const imagesOf = perSurface((probe: Surface) => {
  const { line, range } = probe.viewpoint as Viewpoint;
  return [1, -1].map((side) => depthImage(probe, { line: [side * line[0], side * line[1], side * line[2]], range }));
});

function fromViewpoint(pair: Pair, sample: Sample, touched: Uint32Array, back: Transform, reach: number): Expectation {
  const { probe, reference, ratio } = pair;
  const viewpoint = probe.viewpoint as Viewpoint;
  const { points, normals } = moveDiscs(reference, back);
  const masks = visibility({ points: inPerspective(points, viewpoint), normals, spacing: reference.spacing / ratio }, [
    viewpoint.line,
  ]);
  // At an unknown range, the scanner stood on the side from which the reference shows what the scan shows.
  const [front, rear] = [1, 2].map((bit) => shareOf(touched, (disc) => masks[disc] & bit));
  const side = Number(viewpoint.range === Infinity && rear > front);
  const line = Float32Array.from(viewpoint.line);
  const leads = (pair.leadsOverScene ?? imagesOf(probe)[side])(sample.points);
  const isHidden = (i: number): boolean =>
    pair.leadsOverScene !== undefined && sample.isMissing[i] === 1 && leads[i] * ratio < reach;
  const expected = indicesWhere(
    sample.discs.length,
    (i) =>
      ((masks[sample.discs[i]] >> side) & 1) === 1 &&
      Math.abs(dotAt(sample.normals, i, line, 0)) > MIN_FACING &&
      !isHidden(i),
  );
  return {
    expected,
    missing: expected.length ? shareOf(expected, (i) => sample.isMissing[i]) : 1,
    isSeenPast: (i) => leads[i] * ratio > reach,
  };
}
