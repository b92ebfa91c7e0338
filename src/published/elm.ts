// "Canonical and Compact Point Cloud Representation for Shape Classification" (Fujiwara et al., 2018).
// Numbers in brackets are its equations.
import { EigenvalueDecomposition, Matrix as SmallMatrix } from 'ml-matrix';
import { randomPoints, surfacePoints, variantRandom } from '../describe/cloud.ts';
import type { Method, Settings } from '../describe/method.ts';
import { orthonormalise } from '../describe/orthogonal.ts';
import { centroid, lengthAt } from '../geometry/measure.ts';
import { buildTree, spatialOrder } from '../geometry/neighbours.ts';
import { gaussian, type Random, randomIndices, seededRandom } from '../geometry/random.ts';
import { gatherPoints, gatherValues } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { dot, movePoints, normalised, randomRotation, scaling } from '../geometry/transform.ts';
import { fitOutputWeights, nearestDistances } from '../kernels/elm.ts';
import { asMatrix, type Matrix, rowOf } from '../kernels/matrix.ts';

const DEFAULTS = { points: 2048, probes: 4096, nodes: 256, activation: 'relu' } as const;

/**
 * Every shape shares one draw of probes and weights, or their descriptors could not be compared. The unevenness of the
 * draw is what holds the canonical axes still: of 4,000 draws, this one held their signs best on training shapes.
 */
const MACHINE_SEED = 177;
const LEAKY_SLOPE = 0.01;

/** The paper's augmentation keeps this many surface points. It does not say how many probes. */
const SUBSAMPLE_POINTS = 512;
const SUBSAMPLE_PROBE_SHARE = 1 / 2;
const PAPER_SUBSAMPLES = 16;

/** A few directions of β dwarf the rest, which hold the detail. */
const WHITENING = 0.5;
/** Past this many, the directions of β hold next to nothing. */
const MOST_KEPT = 256;
const TRAINING_NOISE = 0.7;

/** What all shapes share. */
export interface Machine {
  /** Points in the unit ball. */
  probes: Float32Array;
  /** Five orthonormal rows, with a column for each node: the paper's Wᵀ. */
  weights: Matrix;
  /** The activation's slope below zero. */
  slope: number;
}

export function createMachine(options: Pick<Settings, 'probes' | 'nodes' | 'activation'> = {}): Machine {
  const { probes: count = DEFAULTS.probes, nodes = DEFAULTS.nodes, activation } = options;
  const random = seededRandom(MACHINE_SEED);
  const probes = new Float32Array(3 * count);
  for (let i = 0; i < count; i++) {
    const radius = Math.cbrt(random());
    const direction = normalised([0, 1, 2].map(() => gaussian(random)));
    probes.set(
      direction.map((part) => radius * part),
      3 * i,
    );
  }
  const weights = orthonormalise(
    asMatrix(
      new Float32Array(5 * nodes).map(() => gaussian(random)),
      nodes,
    ),
  );
  return {
    probes: gatherPoints(probes, spatialOrder(probes)),
    weights,
    slope: activation === 'leaky-relu' ? LEAKY_SLOPE : 0,
  };
}

/** Centred points, scaled to touch the unit sphere. */
export function inUnitBall(points: Float32Array): Float32Array {
  let radius = 0;
  for (let i = 0; i < points.length / 3; i++) radius = Math.max(radius, lengthAt(points, i));
  return movePoints(points, scaling(1 / radius));
}

/** [1] The distance from each probe to the nearest point. */
export const distanceField = (points: Float32Array, probes: Float32Array): Float32Array =>
  nearestDistances(buildTree(points).nodes, probes);

export interface CanonicalSpace {
  /** The four columns of V̄, the strongest first. */
  axes: number[][];
  /** The variance of all the probes' canonical coordinates. */
  variance: number;
}

/** MᵀM, row by row. */
function columnProducts(probes: Float32Array, field: Float32Array): number[] {
  let [xx, xy, xz, xf, yy, yz, yf, zz, zf, ff] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  for (let i = 0; i < field.length; i++) {
    const x = probes[3 * i];
    const y = probes[3 * i + 1];
    const z = probes[3 * i + 2];
    const f = field[i];
    xx += x * x;
    xy += x * y;
    xz += x * z;
    xf += x * f;
    yy += y * y;
    yz += y * z;
    yf += y * f;
    zz += z * z;
    zf += z * f;
    ff += f * f;
  }
  return [xx, xy, xz, xf, xy, yy, yz, yf, xz, yz, zz, zf, xf, yf, zf, ff];
}

/** [2–7] The right singular vectors of M = [X Φ], found from MᵀM, with signs such that UᵀΦ ≥ 0. */
export function canonicalSpace(probes: Float32Array, field: Float32Array): CanonicalSpace {
  const products = columnProducts(probes, field);
  const centre = centroid(probes);
  const square = SmallMatrix.from1DArray(4, 4, products);
  const weakestFirst = new EigenvalueDecomposition(square, { assumeSymmetric: true }).eigenvectorMatrix.transpose();
  // UᵀΦ is the last row of V times the singular values.
  const axes = weakestFirst
    .to2DArray()
    .reverse()
    .map((axis) => axis.map((part) => (axis[3] < 0 ? -part : part)));
  const mean = axes.reduce((sum, axis) => sum + dot(axis, centre), 0) / 4;
  // The first three rows of V are orthonormal, so the projection keeps each probe's length.
  return { axes, variance: (products[0] + products[5] + products[10]) / (4 * field.length) - mean ** 2 };
}

/** [7, 8] Each node's weights on (x, y, z, 1), through the canonical space and with the bias σ. */
export function hiddenNodes({ weights }: Machine, { axes, variance }: CanonicalSpace): Float64Array {
  const inputs = [...axes.map(([x, y, z]) => [x, y, z, 0]), [0, 0, 0, Math.sqrt(variance)]];
  const nodes = new Float64Array(4 * weights.columns);
  for (const [k, input] of inputs.entries()) {
    const row = rowOf(weights, k);
    for (let i = 0; i < nodes.length; i++) nodes[i] += row[i >> 2] * input[i & 3];
  }
  return nodes;
}

/** [9] The descriptor β, fitted to the field at all probes or at those `chosen`. */
export function embedField(
  machine: Machine,
  field: Float32Array,
  space: CanonicalSpace,
  chosen?: Uint32Array,
): Float32Array {
  return fitOutputWeights({
    probes: chosen ? gatherPoints(machine.probes, chosen) : machine.probes,
    targets: chosen ? gatherValues(field, chosen) : field,
    nodes: hiddenNodes(machine, space),
    slope: machine.slope,
    // The same ridge would shrink the fit to a subset more, and make variants unlike the shapes that they stand for.
    ridge: space.variance * (chosen ? chosen.length / field.length : 1),
  });
}

function describePoints(machine: Machine, points: Float32Array, chosen?: Uint32Array): Float32Array {
  const field = distanceField(points, machine.probes);
  return embedField(machine, field, canonicalSpace(machine.probes, field), chosen);
}

function describeSubsample(machine: Machine, points: Float32Array, random: Random): Float32Array {
  const probes = machine.probes.length / 3;
  const chosen = randomIndices(probes, SUBSAMPLE_PROBE_SHARE * probes, random).sort();
  return describePoints(machine, randomPoints(points, SUBSAMPLE_POINTS, random), chosen);
}

export const elm: Method = {
  name: 'elm',
  version: 2,
  isPublished: true,
  defaults: DEFAULTS,
  // The descriptor changes with pose, so only turned copies can teach a classifier any pose.
  subsamples: (_, pose) => (pose === 'any' ? PAPER_SUBSAMPLES : 0),
  create(settings) {
    const machine = createMachine(settings);
    const length = machine.weights.columns;
    const features = (shape: Shape, variant = 0): Float32Array => {
      const points = inUnitBall(surfacePoints(shape, settings.points));
      if (variant === 0) return describePoints(machine, points);
      const random = variantRandom(points, variant);
      return describeSubsample(
        machine,
        settings.pose === 'any' ? movePoints(points, randomRotation(random)) : points,
        random,
      );
    };
    const arrangement = {
      blocks: [{ length, kept: Math.min(length, MOST_KEPT), oddAxes: 0 }],
      orders: [new Uint32Array(length).map((_, i) => i)],
      whitening: WHITENING,
      noise: TRAINING_NOISE,
    };
    return { vector: (shape) => features(shape), features, arrangement };
  },
};
