// Simulated scanners with the faults seen in real scans. Faults are in pixels, and are drawn afresh for each scan.
import { bounds } from '../../src/geometry/measure.ts';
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

/** A surface steeper than this, in depth for each pixel, returns nothing. */
const STEEPEST = 4;

const OCCLUDED_SHARE = 0.4;

/** The depths of a mesh about the origin, from a camera `range` pixels away along -z. Infinity is the background. */
function render({ positions, triangles }, width, range) {
  const depths = new Float32Array(width ** 2).fill(Infinity);
  const isSteep = new Uint8Array(width ** 2);
  const project = (corner) => {
    const [x, y, z] = positions.subarray(3 * corner, 3 * corner + 3);
    const gain = range / (range + z);
    return [width / 2 + gain * x, width / 2 + gain * y, gain * z];
  };
  for (let t = 0; t < triangles.length; t += 3) {
    const [a, b, c] = Array.from(triangles.subarray(t, t + 3), project);
    const side = (p, q, x, y) => (q[0] - p[0]) * (y - p[1]) - (q[1] - p[1]) * (x - p[0]);
    const area = side(a, b, c[0], c[1]);
    const depthAt = (x, y) => (side(b, c, x, y) * a[2] + side(c, a, x, y) * b[2] + side(a, b, x, y) * c[2]) / area;
    const steep = Math.hypot(depthAt(1, 0) - depthAt(0, 0), depthAt(0, 1) - depthAt(0, 0)) > STEEPEST;
    const [left, top] = [0, 1].map((k) => Math.ceil(Math.min(a[k], b[k], c[k])));
    const [right, bottom] = [0, 1].map((k) => Math.max(a[k], b[k], c[k]));
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        if (!(side(b, c, x, y) / area >= 0 && side(c, a, x, y) / area >= 0 && side(a, b, x, y) / area >= 0)) continue;
        const depth = depthAt(x, y) / (1 - depthAt(x, y) / range);
        if (depth >= depths[y * width + x]) continue;
        depths[y * width + x] = depth;
        isSteep[y * width + x] = steep;
      }
    }
  }
  return { depths, isSteep };
}

/** Blurs along rows and then columns, among pixels whose depths are within `jump` of each other. */
function blurred(image, width, sigma, jump = Infinity) {
  const reach = Math.ceil(2 * sigma);
  const weights = Array.from({ length: reach + 1 }, (_, k) => Math.exp(-(k * k) / (2 * sigma * sigma)));
  const along = (source, step) =>
    source.map((own, i) => {
      if (own === Infinity) return own;
      let [sum, total] = [0, 0];
      for (let k = -reach; k <= reach; k++) {
        if (!(Math.abs(source[i + k * step] - own) < jump)) continue;
        sum += weights[Math.abs(k)] * source[i + k * step];
        total += weights[Math.abs(k)];
      }
      return sum / total;
    });
  return sigma ? along(along(image, 1), width) : image;
}

/** Noise of unit deviation that neighbours share over about `reach` pixels. */
function swell(reach, random) {
  const waves = Array.from({ length: 10 }, () => [gaussian(random) / reach, gaussian(random) / reach, 7 * random()]);
  return (x, y) => waves.reduce((sum, [u, v, phase]) => sum + Math.sin(u * x + v * y + phase), 0) / Math.sqrt(5);
}

/** One view of a mesh that is measured in pixels, about the origin. */
function photograph(mesh, width, range, faults, random) {
  const { blur = 0, jump = 12, white = 0, ripple = 0, warp = 0, stairs = 0, holes = 0, spikes = 0, backdrop } = faults;
  const { depths, isSteep } = render(mesh, width, range);
  const scene = depths.map((depth, i) => Math.min(depth, backdrop?.((i % width) - width / 2) ?? Infinity));
  const smooth = blurred(scene, width, blur, jump);
  const [fine, broad, gaps, shift] = [2.5, 22, 6, 5].map((reach) => swell(reach, random));
  const points = [];
  for (let i = 0; i < depths.length; i++) {
    const [x, y] = [(i % width) - width / 2, Math.floor(i / width) - width / 2];
    // A matcher of image windows takes some depths from a neighbouring pixel.
    const from = faults.jitter && scene[i] < Infinity ? i + Math.round(faults.jitter * shift(x, y)) : i;
    if (depths[from] === Infinity || (isSteep[from] && !backdrop) || (holes && gaps(x, y) > 1 / holes)) continue;
    if (faults.isHidden?.(x, y, smooth[from])) continue;
    let depth = smooth[from] + white * gaussian(random) + (ripple && ripple * fine(x, y) + warp * broad(x, y));
    if (random() < spikes) depth += 15 * gaussian(random);
    if (stairs) depth = stairs * Math.round(depth / stairs);
    if (Number.isFinite(depth)) points.push(x * (1 + depth / range), y * (1 + depth / range), depth);
  }
  return points;
}

/** The mesh about the origin and `pixels` across, and the size of a pixel. */
function staged(mesh, pixels) {
  const { min, max } = bounds(mesh.positions);
  const pixel = Math.hypot(...max.map((high, k) => high - min[k])) / pixels;
  const centring = translation(min.map((low, k) => -(low + max[k]) / 2));
  return { posed: moveShape(mesh, compose(scaling(1 / pixel), centring)), pixel };
}

const between = (random, low, high) => low * (high / low) ** random();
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

/** One view. Part of the object may be hidden or lost in the cropping, and half of the clouds have been moved. */
function oneView(mesh, pixels, faults, random) {
  const { posed, pixel } = staged(mesh, pixels);
  const range = pixels * between(random, 1.5, 8);
  const slope = between(random, 0.2, 1.5);
  let behind = -Infinity;
  for (let i = 0; i < posed.positions.length; i += 3) {
    behind = Math.max(behind, posed.positions[i + 2] - slope * posed.positions[i]);
  }
  const backdrop = faults.bleeds ? (x) => behind + slope * x : undefined;
  const [angle, cut] = [7 * random(), random() < OCCLUDED_SHARE ? pixels * (0.05 + 0.25 * random()) : Infinity];
  // Cropping the table away takes the foot of the object with it.
  const foot = faults.blur ? pixels * 0.12 * random() * Math.hypot(1, slope) : 0;
  const isHidden = (x, y, depth) =>
    x * Math.cos(angle) + y * Math.sin(angle) + (0.7 * x * y) / pixels > cut || depth > behind + slope * x - foot;
  const points = photograph(posed, Math.ceil(1.6 * pixels), range, { ...faults, isHidden, backdrop }, random);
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
