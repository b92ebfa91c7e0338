import { CUBE_ROTATIONS, normalFrame, principalFrame } from '../geometry/frames.ts';
import { type Bounds, bounds, centroid } from '../geometry/measure.ts';
import { evenIndices, gatherPoints } from '../geometry/sample.ts';
import {
  compose,
  invert,
  movePoints,
  ontoAxes,
  rotationAbout,
  type Transform,
  translation,
  type Vector,
} from '../geometry/transform.ts';
import { perSurface } from '../surface/derived.ts';
import type { Surface } from '../surface/surface.ts';
import { reliableDiscs } from './target.ts';

// Starting poses that follow from the shapes' own axes.

const FRAME_SAMPLES = 1500;
/** Steps of a turn about an axis: fine enough for alignment to find the nearest tooth of a gear. */
const SPIN_STEPS = 24;

interface Box extends Bounds {
  /** From the surface's coordinates to the box's. */
  axes: Transform;
}

/** The surface's boxes along its normals, which suits machined shapes, and along its principal axes. */
export const boxesOf = perSurface((surface): Box[] => {
  const reliable = reliableDiscs(surface);
  const chosen = evenIndices(reliable.length, FRAME_SAMPLES).map((i) => reliable[i]);
  const points = gatherPoints(surface.points, evenIndices(surface.cover.length, 2 * FRAME_SAMPLES));
  return [normalFrame(gatherPoints(surface.normals, chosen)), principalFrame(points)].map((frame) => {
    const axes = ontoAxes(frame);
    return { axes, ...bounds(movePoints(points, axes)) };
  });
});

const centreOf = ({ min, max }: Bounds): Vector => centroid(Float64Array.of(...min, ...max));

/** Lays the probe's box on the reference's in every way: centre on centre, and for a sheet, corner on corner too. */
export function boxStarts(probe: Surface, reference: Surface, ratio: number): Transform[] {
  const places = [[0.5, 0.5, 0.5]];
  if (probe.open || reference.open) for (let i = 0; i < 8; i++) places.push([i & 1, (i >> 1) & 1, i >> 2]);
  return boxesOf(probe).flatMap((own, kind) => {
    const { axes, min, max } = boxesOf(reference)[kind];
    const back = invert(axes);
    const corners = Float32Array.from([...own.min, ...own.max], (part) => part * ratio);
    return CUBE_ROTATIONS.flatMap((turn) => {
      const turned = bounds(movePoints(corners, turn));
      if (turned.max.some((high, k) => high - turned.min[k] > 1.3 * (max[k] - min[k]) + 0.3)) return [];
      const oriented = compose(turn, own.axes);
      return places.map((place) => {
        const shift = place.map((at, k) => (1 - at) * (min[k] - turned.min[k]) + at * (max[k] - turned.max[k]));
        return compose(back, translation(shift as Vector), oriented);
      });
    });
  });
}

/** Shifts along the reference's axes, both ways, by each of `lengths`. */
export function slides(reference: Surface, lengths: number[]): Transform[] {
  const [{ axes }] = boxesOf(reference);
  const signed = lengths.flatMap((length) => [length, -length]);
  return [0, 4, 8].flatMap((row) =>
    signed.map((by) => translation([by * axes[row], by * axes[row + 1], by * axes[row + 2]])),
  );
}

/** Each of `turns` about the centre of the reference's box, and about its own centre along its principal axes. */
const turnsOf = (reference: Surface, turns: Transform[]): Transform[] =>
  boxesOf(reference).flatMap((box, kind) => {
    const intoBox = compose(invert(translation(kind === 0 ? centreOf(box) : [0, 0, 0])), box.axes);
    return turns.map((turn) => compose(invert(intoBox), turn, intoBox));
  });

const axisAlong = (k: number): Vector => [Number(k === 0), Number(k === 1), Number(k === 2)];

/** The steps of a turn about each axis, each also upside down, less the quarter turns. */
const SPINS = [0, 1, 2].flatMap((k) =>
  Array.from({ length: SPIN_STEPS }, (_, step) => step)
    .filter((step) => step % (SPIN_STEPS / 4) !== 0)
    .map((step) => rotationAbout(axisAlong(k), (2 * Math.PI * step) / SPIN_STEPS))
    .flatMap((spin) => [spin, compose(rotationAbout(axisAlong((k + 1) % 3), Math.PI), spin)]),
);

// Motions that may take the reference nearly onto itself. A pose that almost fits is often one of these from right.
export const quarterTurns = perSurface((reference) => turnsOf(reference, CUBE_ROTATIONS.slice(1)));
export const spins = perSurface((reference) => turnsOf(reference, SPINS));
