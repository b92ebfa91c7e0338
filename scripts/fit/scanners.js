// Simulated scanners with the faults seen in real scans. Faults are in pixels, and are drawn afresh for each scan.
import { between, croppedView, photograph, staged } from '../../src/geometry/camera.ts';
import { gaussian } from '../../src/geometry/random.ts';
import { sampleShape } from '../../src/geometry/sample.ts';
import {
  compose,
  invert,
  movePoints,
  moveShape,
  randomRotation,
  rotationAbout,
  scaling,
  translation,
} from '../../src/geometry/transform.ts';
import { SIGHT_LINES } from '../../src/geometry/visibility.ts';

const anywhere = (random) => compose(translation([0, 1, 2].map(() => 200 * gaussian(random))), randomRotation(random));
const cloud = (points, transform) => ({ positions: movePoints(Float32Array.from(points), transform) });

/** Views from all round or from one half, which line up to within `drift`. */
function manyViews(mesh, pixels, lines, faults, random) {
  const { posed, pixel } = staged(mesh, pixels);
  const points = lines.flatMap(([x, y, z]) => {
    const turn = compose(rotationAbout([0, 1, 0], -Math.acos(z)), rotationAbout([0, 0, 1], -Math.atan2(y, x)));
    const view = photograph(moveShape(posed, turn), Math.ceil(1.2 * pixels), 20 * pixels, faults, random);
    const drift = translation([0, 1, 2].map(() => faults.drift * gaussian(random)));
    return Array.from(cloud(view, compose(drift, invert(turn))).positions);
  });
  return cloud(points, compose(anywhere(random), scaling(pixel * (1 + 0.0005 * gaussian(random)))));
}

/** One view. Half of the clouds have been moved. */
function oneView(mesh, pixels, faults, random) {
  const { points, pixel, range } = croppedView(mesh, pixels, faults, random);
  const gain = scaling(pixel * (1 + faults.gain * gaussian(random)));
  return cloud(points, compose(...(random() < 0.5 ? [anywhere(random)] : []), gain, translation([0, 0, range])));
}

const everyOther = (lines, first) => lines.filter((_, i) => i % 2 === first);

export const SCANNERS = {
  metrology(mesh, random) {
    const lines = [...everyOther(SIGHT_LINES, 0), ...everyOther(SIGHT_LINES, 1).map((line) => line.map((x) => -x))];
    const faults = { white: between(random, 0.04, 0.3), blur: random() < 0.5 ? 0 : 0.5, spikes: 0.002, drift: 0.02 };
    return manyViews(mesh, between(random, 120, 220), lines, faults, random);
  },
  handheld(mesh, random) {
    const lines = everyOther(SIGHT_LINES, 0).slice(1 + Math.floor(4 * random()));
    const errors = { ripple: between(random, 0.05, 0.2), warp: between(random, 0.05, 0.25), white: 0.07, drift: 0.15 };
    return manyViews(
      mesh,
      between(random, 130, 240),
      lines,
      { ...errors, blur: between(random, 0.7, 1.5), holes: 0.45 },
      random,
    );
  },
  laser(mesh, random) {
    const faults = { white: between(random, 0.1, 0.5), ripple: 0.04, warp: 0.1, spikes: 0.002, gain: 0.001 };
    return oneView(mesh, between(random, 130, 260), faults, random);
  },
  /** Projects a pattern: steps in depth, ragged edges and holes. */
  pattern(mesh, random) {
    const faults = {
      blur: between(random, 0.8, 2),
      ripple: between(random, 0.15, 0.6),
      warp: between(random, 0.3, 1),
      white: 0.08,
    };
    const rest = { stairs: 1.8 * random(), jitter: 1.3 * random(), holes: 0.55, gain: 0.006 };
    return oneView(mesh, between(random, 55, 220), { ...faults, ...rest }, random);
  },
  /** Matches two images: smooth, with edges that melt into the table behind and small holes that close. */
  stereo(mesh, random) {
    const faults = { blur: between(random, 1.8, 4), jump: between(random, 10, 30), ripple: between(random, 0.08, 0.3) };
    const rest = { warp: between(random, 0.2, 0.6), stairs: 1.1 * random(), bleeds: true, gain: 0.01 };
    return oneView(mesh, between(random, 60, 200), { ...faults, ...rest }, random);
  },
  /** No scanner: points drawn from the mesh, as in data sets for learning. */
  sampler(mesh, random) {
    const { points } = sampleShape(mesh, Math.round(between(random, 1500, 20000)), random);
    const noise = random() < 0.5 ? 0 : between(random, 0.01, 0.1);
    return cloud(
      points.map((part) => part + noise * gaussian(random)),
      anywhere(random),
    );
  },
};
