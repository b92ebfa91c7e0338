import { dotAt } from '../geometry/measure.ts';
import { invert, scaleOf, type Transform } from '../geometry/transform.ts';
import { EFFORT, loosePoses, type Pair, placement } from '../register/align.ts';
import { deviationsFrom, isPastEdge, moveDiscs } from '../surface/deviation.ts';
import { isPlausible, scaleBetween } from '../surface/scale.ts';
import type { Surface } from '../surface/surface.ts';

/** A scan laid on a template. Lengths are in the template's radii. */
export interface Relief {
  /** From the scan's surface coordinates to the template's, scale included. */
  onto: Transform;
  /** How far the scan lies along the normal of each of the template's discs; NaN where it was not seen. */
  heights: Float32Array;
}

/** A scan resembles a template if it scores this on it. A stored relief needs more, as every later search relies on it. */
const RESEMBLES = { probe: 0.36, stored: 0.46 };
/** Poses that score within this of the best may each be the right one. */
const CONTENDING = 0.03;
const MAX_HEIGHT = 0.2;
/** The cosine past which the scan slopes too steeply against the template for a height to mean anything. */
const MIN_COSINE = 0.55;
const HEIGHT_STEPS = 32000 / MAX_HEIGHT;
const UNSEEN_STEP = -32768;

export function pairWith(reference: Surface, probe: Surface, guess = 1): Pair | undefined {
  const ratio = (probe.radius * (scaleBetween(probe, reference, guess) ?? 0)) / reference.radius;
  return isPlausible(ratio, probe.open) ? { probe, reference, ratio } : undefined;
}

/** The scan's relief in each pose in which it resembles the template, the best first. */
export function reliefsOn(template: Surface, scan: Surface, guess = 1, least = RESEMBLES.probe): Relief[] {
  const pair = pairWith(template, scan, guess);
  if (!pair) return [];
  const poses = loosePoses(pair, EFFORT.careful);
  return poses
    .filter(({ score }) => score >= Math.max(least, poses[0].score - CONTENDING))
    .map(({ motion }) => sampleRelief(template, scan, placement(pair, motion)));
}

export function sampleRelief(template: Surface, scan: Surface, onto: Transform): Relief {
  const queries = moveDiscs(template, invert(onto));
  const found = deviationsFrom(scan, queries, Infinity);
  const scale = scaleOf(onto);
  const heights = found.heights.map((over, i) => {
    const cosine = dotAt(queries.normals, i, scan.normals, found.discs[i]);
    const height = (-over * scale) / cosine;
    const isSeen = Math.abs(cosine) > MIN_COSINE && Math.abs(height) < MAX_HEIGHT && !isPastEdge(scan, found, i);
    return isSeen ? height : Number.NaN;
  });
  return { onto, heights };
}

/** What a gallery stores of a scan's relief; undefined if it does not resemble the template. */
export function storedRelief(template: Surface, scan: Surface): Uint8Array | undefined {
  const [relief] = reliefsOn(template, scan, 1, RESEMBLES.stored);
  return relief && encodeRelief(relief);
}

/** Twelve float32 for the pose, then an int16 for each height. */
function encodeRelief({ onto, heights }: Relief): Uint8Array {
  const bytes = new Uint8Array(48 + 2 * heights.length);
  new Float32Array(bytes.buffer, 0, 12).set(onto);
  new Int16Array(bytes.buffer, 48).set(
    heights.map((x) => (Number.isNaN(x) ? UNSEEN_STEP : Math.round(x * HEIGHT_STEPS))),
  );
  return bytes;
}

export function decodeRelief(bytes: Uint8Array): Relief {
  const { buffer } = new Uint8Array(bytes);
  const heights = new Float32Array(new Int16Array(buffer, 48));
  for (let i = 0; i < heights.length; i++)
    heights[i] = heights[i] === UNSEEN_STEP ? Number.NaN : heights[i] / HEIGHT_STEPS;
  return { onto: new Float32Array(buffer, 0, 12), heights };
}
