/** What the matcher made of one probe whose true id is known. */
export interface Trial {
  file: string;
  /** The true id. A probe whose id is not enrolled is a stranger. */
  truth: string;
  /** The name that `identify` gave. */
  named: string | null;
  ambiguous: boolean;
  /** The ids that were compared, best first. */
  candidates: { id: string; score: number; mirrored: boolean }[];
}

/** A mirror image is no match, however well it fits. */
export const matchScore = ({ score, mirrored }: Trial['candidates'][number]): number => (mirrored ? 0 : score);

/** Trials with their identities numbered, the enrolled first, and their scored pairs from highest to lowest. */
export interface Pairs {
  identities: number;
  enrolled: number;
  /** Each trial's true identity. */
  truths: number[];
  /** The pairs that score above 0. Every other pair of a probe and an enrolled id scores 0. */
  scored: { score: number; truth: number; claim: number }[];
}

export function pairUp(trials: Trial[], enrolledIds: string[]): Pairs {
  const ids = new Set([...enrolledIds, ...trials.map(({ truth }) => truth)]);
  const numbers = new Map([...ids].map((id, number) => [id, number]));
  const truths = trials.map(({ truth }) => numbers.get(truth) as number);
  const scored = trials
    .flatMap(({ candidates }, i) =>
      candidates.map((each) => ({ score: matchScore(each), truth: truths[i], claim: numbers.get(each.id) as number })),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  return { identities: ids.size, enrolled: enrolledIds.length, truths, scored };
}
