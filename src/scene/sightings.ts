import { indicesWhere } from '../geometry/sample.ts';
import type { Transform } from '../geometry/transform.ts';
import { inPlace, kernels, output } from '../kernels/runtime.ts';
import { type Image, inPixels, TOLERANCE } from './image.ts';
import { overrunOf } from './overrun.ts';
import { DIRECTIONS, type Quarry, type Skin } from './quarry.ts';

// Poses against the depth image: a model cannot stand in front of what was measured, and it ends where that does.

/** The states of kernels/projection.ts. */
const [AWAY, SHOWN, HIDDEN] = [0, 1, 2];

/** A pose that the image bears out at a glance. */
export interface Guess {
  quarry: Quarry;
  /** From the quarry's centred coordinates to the camera's. */
  pose: Transform;
  /** The share of what faces the camera that the scene shows, less a charge for what cannot be there. */
  support: number;
  /** The same, less a charge for what lies just outside the model. */
  promise: number;
}

/** A pose that has been held against the image point by point. */
export interface Sighting extends Guess {
  /** The pixel of each of the skin's points, or -1, and those of the points that the scene shows. */
  pixels: Int32Array;
  shown: Uint32Array;
  /** The share of the model's outline that is in sight. */
  visible: number;
  /** How far the scene may lie from the model, and that doubled, in pixels. */
  tolerance: number;
  stride: number;
  pixelRadius: number;
  /** Higher for one that explains more of the scene, and better. */
  merit: number;
}

/** In radii: a scan and a model agree no better than this. */
const NARROWEST = 0.03;
const CHARGES = { pierced: 2, outside: 1.5 };
const LEAST_SUPPORT = 0.15;
/** Steps of alignment, and the first one's tolerance in the anchors' spacings. */
const ROUNDS = {
  first: { steps: 5, wide: 0.7 },
  second: { steps: 8, wide: 0.8 },
  last: { steps: 2, wide: 0 },
};
/** A symmetric model has many poses in one place. */
const POSES_PER_PLACE = 3;
/** In radii, or in the entries of a rotation: poses that differ by less are the same. */
const SAME = 0.25;
/** In the skin's spacings: a cell this wide nearly always holds one of its points. */
const CELL = 1.7;
/** Merit grows with this power of the radius, in units of this many pixels. */
const SIZE = { power: 0.4, pixels: 30 };

const modelOf = ({ points, normals, masks }: Skin) => [DIRECTIONS, points, normals, masks, masks.length] as const;

function lay(
  image: Image,
  quarry: Quarry,
  skin: Skin,
  poses: Float32Array,
  { steps, wide }: typeof ROUNDS.first,
): Guess[] {
  const scores = new Float32Array(poses.length / 3);
  const schedule = [steps, wide * quarry.anchors.spacing, NARROWEST * quarry.radius] as const;
  kernels.layOnImage(image.packed, ...modelOf(skin), inPlace(poses), poses.length / 12, ...schedule, output(scores));
  return Array.from({ length: poses.length / 12 }, (_, i) => {
    const facing = scores[4 * i] + 1;
    const support = (scores[4 * i + 1] - CHARGES.pierced * scores[4 * i + 2]) / facing;
    const promise = support - (CHARGES.outside * scores[4 * i + 3]) / facing;
    return { quarry, pose: poses.subarray(12 * i, 12 * i + 12), support, promise };
  });
}

const isSamePlace = ({ pose: a, quarry }: Guess, { pose: b }: Guess): boolean =>
  (a[3] - b[3]) ** 2 + (a[7] - b[7]) ** 2 + (a[11] - b[11]) ** 2 < (SAME * quarry.radius) ** 2;

const isSameTurn = ({ pose: a }: Guess, { pose: b }: Guess): boolean =>
  [0, 1, 2, 4, 5, 6, 8, 9, 10].every((i) => Math.abs(a[i] - b[i]) < SAME);

export const byPromise = (a: Guess, b: Guess): number => b.promise - a.promise;

/** Settles the poses that were voted for, and keeps the different ones that the image supports. */
export function guessesFrom(image: Image, quarry: Quarry, poses: Float32Array): Guess[] {
  const kept: Guess[] = [];
  const settled = lay(image, quarry, quarry.anchors, poses, ROUNDS.first);
  for (const guess of settled.filter(({ support }) => support > LEAST_SUPPORT).sort(byPromise)) {
    const there = kept.filter((other) => isSamePlace(guess, other));
    if (there.length < POSES_PER_PLACE && !there.some((other) => isSameTurn(guess, other))) kept.push(guess);
  }
  return kept;
}

/** Settles a pose on all of the skin, unless it is settled already, and holds its outline against the image. */
export function sight(image: Image, quarry: Quarry, rough: Transform, isSettled = false): Sighting {
  const { skin, radius, anchors } = quarry;
  const pose = Float32Array.from(rough);
  if (!isSettled) lay(image, quarry, anchors, pose, ROUNDS.second);
  const [guess] = lay(image, quarry, skin, pose, { ...ROUNDS.last, ...(isSettled && { steps: 0 }) });
  const [states, pixels] = [new Uint8Array(skin.masks.length), new Int32Array(skin.masks.length)];
  kernels.projectOnImage(image.packed, ...modelOf(skin), pose, NARROWEST * radius, output(states), output(pixels));
  const [shown, hidden, away] = [SHOWN, HIDDEN, AWAY].map((state) =>
    indicesWhere(states.length, (i) => states[i] === state),
  );
  for (let at = 0; at < shown.length; at++) shown[at] = pixels[shown[at]];
  const depth = pose[11];
  const tolerance = Math.max(NARROWEST * radius, TOLERANCE / inPixels(image, 1, depth));
  const stride = Math.round(inPixels(image, 2 * tolerance, depth));
  const overrun = roughOverrun(image, shown, Math.ceil(inPixels(image, CELL * skin.spacing, depth)), stride);
  const pixelRadius = inPixels(image, radius, depth);
  const merit = guess.support * (1 - overrun) ** 2 * (pixelRadius / SIZE.pixels) ** SIZE.power;
  return {
    ...guess,
    pixels,
    shown,
    visible: 1 - hidden.length / (states.length - away.length),
    tolerance,
    stride,
    pixelRadius,
    merit,
  };
}

/** The overrun of scattered pixels, each of which stands for a cell. */
function roughOverrun(image: Image, shown: Uint32Array, cell: number, stride: number): number {
  if (shown.length === 0) return 1;
  const { width, height } = image;
  const columns = Math.ceil(width / cell);
  const cellOf = (i: number): number => (((i % width) / cell) | 0) + columns * ((i / width / cell) | 0);
  const isCovered = new Uint8Array(columns * Math.ceil(height / cell));
  for (let at = 0; at < shown.length; at++) isCovered[cellOf(shown[at])] = 1;
  return overrunOf(image, shown, (i) => isCovered[cellOf(i)] === 1, cell, Math.round(1.5 * stride + cell));
}
