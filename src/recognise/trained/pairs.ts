import { compose, invert, scaling } from '../../geometry/transform.ts';
import { compareReliefs, rigidVariation } from '../../retrieve/compare-reliefs.ts';
import { pairWith, type Relief, reliefsOn } from '../../retrieve/relief.ts';
import type { Surface } from '../../surface/surface.ts';
import { measurePair } from './head.ts';
import type { TrainingPair } from './training.ts';

/** A training scan that probes are paired with. */
export interface Reference {
  identity: number;
  relief: Relief;
  surface(): Surface;
}

/** Pairs of each kind for one probe. */
const PAIRS = 2;

/**
 * Pairs a probe with other scans of its identity, and with the impostors that it resembles most.
 * `references` must not hold the scan that the probe was drawn from.
 */
export function trainingPairs(
  template: Surface,
  probe: Surface,
  identity: number,
  references: Reference[],
): TrainingPair[] {
  const [relief] = reliefsOn(template, probe);
  if (!relief) return [];
  const heights = references.map((reference) => reference.relief.heights);
  const { gaps } = compareReliefs(relief.heights, heights, rigidVariation(template));
  const ranked = references.map((reference, i) => ({ ...reference, gap: gaps[i] })).sort((a, b) => a.gap - b.gap);
  const genuine = ranked.filter((reference) => reference.identity === identity);
  const impostors = ranked.filter((reference) => reference.identity !== identity);
  // The least alike of its own scans teaches the most about how one object varies.
  const chosen = [...genuine.filter((_, i) => i === 0 || i === genuine.length - 1), ...impostors.slice(0, PAIRS)];
  return chosen.flatMap((reference) => {
    const pair = pairWith(reference.surface(), probe);
    if (!pair) return [];
    const start = compose(invert(reference.relief.onto), relief.onto, scaling(1 / pair.ratio));
    return [
      { ...measurePair(template, pair, start, reference.relief), identity, genuine: reference.identity === identity },
    ];
  });
}
