import { compose, type Transform } from '../../geometry/transform.ts';
import { asMatrix } from '../../kernels/matrix.ts';
import { type Network, runNetwork } from '../../learn/network.ts';
import { type Pair, placement, posesNear } from '../../register/align.ts';
import { compareReliefs, type Variation } from '../../retrieve/compare-reliefs.ts';
import { type Relief, sampleRelief } from '../../retrieve/relief.ts';
import type { Surface } from '../../surface/surface.ts';

/**
 * A Siamese head over reliefs. Both sides pass through one linear layer, which takes out the ways in which scans of
 * one object differ. A dense layer turns the size of what is left into the log-odds that they are one object.
 */
export interface Head {
  variation: Variation;
  /** From a pair's features to the logarithm of its cost. The score, 1 / (1 + cost), is then a sigmoid. */
  network: Network;
}

/** What a head is told of a pair. */
export interface PairMeasures {
  /** The probe's heights less the reference's, on the template. */
  difference: Float32Array;
  /** How well the two lie on each other, slopes included, from 0 to 1. */
  agreement: number;
  noise: number;
}

export function measurePair(template: Surface, pair: Pair, start: Transform, reference: Relief): PairMeasures {
  const [{ motion, score }] = posesNear(pair, start);
  const { heights } = sampleRelief(template, pair.probe, compose(reference.onto, placement(pair, motion)));
  return {
    difference: heights.map((height, i) => height - reference.heights[i]),
    agreement: score,
    noise: Math.hypot(pair.probe.noise * pair.ratio, pair.reference.noise),
  };
}

export const FEATURE_COUNT = 4;
/** Keeps the logarithms finite, and a flawless pair within the range that training saw. */
const FLOOR = { gap: 0.2, noise: 0.002, agreement: 0.02 };

export function pairFeatures({ difference, agreement, noise }: PairMeasures, variation: Variation): number[] {
  const { gaps, amounts } = compareReliefs(difference, [new Float32Array(difference.length)], variation);
  const effort = amounts.values.reduce((sum, amount) => sum + amount ** 2, 0) / amounts.columns;
  return [gaps[0] + FLOOR.gap, 1 + effort, agreement + FLOOR.agreement, noise + FLOOR.noise].map(Math.log);
}

export function headOdds({ variation, network }: Head, measures: PairMeasures): number {
  const features = asMatrix(Float32Array.from(pairFeatures(measures, variation)), FEATURE_COUNT);
  return Math.exp(runNetwork(network, features).values[0]);
}
