import { dotAt } from '../geometry/measure.ts';
import { indicesWhere } from '../geometry/sample.ts';
import { kernels, output, scratch } from '../kernels/runtime.ts';
import type { Oriented } from '../surface/deviation.ts';
import { discsAt, type Image, inPixels } from './image.ts';
import { type Quarry, spreadOut } from './quarry.ts';
import { pixelsWhere } from './regions.ts';

// Pairs of a scene's points vote for the poses that lay a like pair of some model's on them (Drost et al. 2010).

/** The anchors of all quarries that share a spacing, and their pairs by key. Lengths are in spacings. */
export interface Poll extends Oriented {
  quarries: Quarry[];
  spacing: number;
  modelStarts: Uint32Array;
  keyStarts: Uint32Array;
  ballots: Uint32Array;
}

/** The parts of an image that vote. */
export interface Electorate {
  /** A pair lies within one of these. */
  regions: Uint32Array[];
  /** For each pixel, the width of its lump. */
  lumpWidths: Float32Array;
}

/** At least as many as kernels/votes.ts has. */
const KEYS = 2 ** 15;
/** Pairs on one plane are nearly all alike. A key that more pairs of one model share is dropped. */
const COMMONEST = 300;
/** At most this share of the scene's points are voters, and this many for each poll. */
const VOTERS = { share: 1 / 2, most: 1000 };
/** A point is this much less likely to vote if its lump is wider than the models, or under this many spacings. */
const MISFIT = { weight: 0.03, spacings: 5 };
/** Each voter names this many models for each tenfold of their number. */
const MODELS_PER_VOTER = 3;
const LEAST_VOTES = 6;
const FEWEST_POINTS = 15;
/** How many votes a voter casts, for each model. */
const VOTES = 4000;
/** In pixels: a finer spacing would sample nothing but the noise. */
const FINEST = 1.1;
/** Pixels are taken at least this many to a spacing. */
const PIXELS_PER_SPACING = 3.5;

function joined(arrays: Float32Array[]): Float32Array {
  const all = new Float32Array(arrays.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const array of arrays) {
    all.set(array, at);
    at += array.length;
  }
  return all;
}

/** Where each of some lists of points starts among them all, and where the last ends. */
function startsOf(lists: Oriented[]): Uint32Array {
  const starts = new Uint32Array(lists.length + 1);
  for (const [i, { points }] of lists.entries()) starts[i + 1] = starts[i] + points.length / 3;
  return starts;
}

const inSpacings = (lists: Oriented[], spacing: number): Oriented => ({
  points: joined(lists.map(({ points }) => points)).map((part) => part / spacing),
  normals: joined(lists.map(({ normals }) => normals)),
});

export function pollOf(quarries: Quarry[]): Poll {
  const anchors = quarries.map((quarry) => quarry.anchors);
  const [{ spacing }, modelStarts] = [anchors[0], startsOf(anchors)];
  const all = inSpacings(anchors, spacing);
  const keyStarts = new Uint32Array(KEYS + 2);
  const most = Math.max(...anchors.map(({ masks }) => masks.length)) ** 2;
  const [keys, ballots] = [new Uint16Array(most), new Uint32Array(most)];
  const lists = anchors.map(({ normals, masks }, model) => {
    const own = [
      all.points.subarray(3 * modelStarts[model], 3 * modelStarts[model + 1]),
      normals,
      masks,
      masks.length,
    ] as const;
    const room = [output(keys.subarray(0, masks.length ** 2)), output(ballots.subarray(0, masks.length ** 2))] as const;
    const count = kernels.listPairs(...own, modelStarts[model], COMMONEST, scratch(4 * KEYS), ...room);
    for (let i = 0; i < count; i++) keyStarts[keys[i] + 2]++;
    return { keys: keys.slice(0, count), ballots: ballots.slice(0, count) };
  });
  for (let key = 1; key < keyStarts.length; key++) keyStarts[key] += keyStarts[key - 1];
  const sorted = new Uint32Array(keyStarts[KEYS + 1]);
  for (const list of lists)
    for (let i = 0; i < list.keys.length; i++) sorted[keyStarts[list.keys[i] + 1]++] = list.ballots[i];
  return { quarries, spacing, ...all, modelStarts, keyStarts, ballots: sorted };
}

/** Points of a region about `spacing` apart, where the image is sharp enough. */
function sampleRegion(image: Image, region: Uint32Array, spacing: number): Oriented & { pixels: Uint32Array } {
  const { pixels, width, normals } = image;
  const chosen = pixelsWhere(region, (i) => {
    const across = inPixels(image, spacing, pixels[4 * i + 2]);
    const stride = Math.ceil(across / PIXELS_PER_SPACING) | 0;
    return (
      across > FINEST &&
      (i % width) % stride === 0 &&
      ((i / width) | 0) % stride === 0 &&
      dotAt(normals, i, normals) > 0
    );
  });
  const { kept, ...spread } = spreadOut(discsAt(image, chosen), spacing);
  return { ...spread, pixels: kept.map((i) => chosen[i]) };
}

/** An even choice of points, in proportion to their weights if there are too many. */
function votersBy(weights: Float32Array): Uint32Array {
  let gain = VOTERS.most / weights.reduce((sum, weight) => sum + weight, 0);
  const chanceOf = (weight: number): number => Math.min(VOTERS.share, gain * weight);
  for (let round = 0; round < 4; round++) gain *= VOTERS.most / weights.reduce((sum, each) => sum + chanceOf(each), 0);
  let sum = 0;
  return indicesWhere(weights.length, (i) => {
    const before = Math.floor(sum);
    sum += chanceOf(weights[i]);
    return Math.floor(sum) > before;
  });
}

/** For each quarry of a poll, the poses that were voted for, twelve numbers each. */
export function castVotes(poll: Poll, image: Image, { regions, lumpWidths }: Electorate): Float32Array[] {
  const { quarries, spacing, modelStarts } = poll;
  const parts = regions
    .map((region) => sampleRegion(image, region, spacing))
    .filter(({ pixels }) => pixels.length >= FEWEST_POINTS);
  const widest = 2 * Math.max(...quarries.map(({ reach }) => reach));
  // A depth camera's error grows with the square of the range, so nearer points are worth far more.
  const weightOf = (i: number): number =>
    inPixels(image, spacing, image.pixels[4 * i + 2]) ** 4 *
    (lumpWidths[i] > widest || lumpWidths[i] < MISFIT.spacings * spacing ? MISFIT.weight : 1);
  const voters = votersBy(joined(parts.map(({ pixels }) => Float32Array.from(pixels, weightOf))));
  const wanted = Math.ceil(MODELS_PER_VOTER * Math.log10(1 + quarries.length));
  const models = new Int32Array(voters.length * wanted);
  const poses = new Float32Array(12 * models.length);
  const { points, normals } = inSpacings(parts, spacing);
  const voting = [points, normals, startsOf(parts), voters, voters.length, VOTES * quarries.length] as const;
  const table = [poll.keyStarts, poll.ballots, poll.points, poll.normals, modelStarts, quarries.length] as const;
  const work = [scratch(32 * modelStarts[quarries.length] + 1), scratch(4 * quarries.length)] as const;
  kernels.castVotes(...voting, ...table, wanted, LEAST_VOTES, ...work, output(models), output(poses));
  for (let at = 3; at < poses.length; at += 4) poses[at] *= spacing;
  const byModel = Map.groupBy(models.keys(), (at) => models[at]);
  return quarries.map((_, model) =>
    joined((byModel.get(model) ?? []).map((at) => poses.subarray(12 * at, 12 * at + 12))),
  );
}
