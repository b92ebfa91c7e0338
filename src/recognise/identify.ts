import { type Fit, fitOf } from '../compare/fit.js';
import type { Index } from '../retrieve/shortlist.js';
import type { Probe } from '../surface/table.js';
import { DEFAULT_TOP, type MatchOptions, passes, type Recognition, recognise } from './recognise.js';

/** A Siamese matcher that is judged on its own score aligns nothing, and gives only `score` and `mirrored`. */
export interface Candidate extends Pick<Fit, 'score' | 'mirrored'>, Partial<Omit<Fit, 'score' | 'mirrored'>> {
  id: string;
}

export interface Identification extends Omit<Recognition, 'findings'> {
  /** Null when nothing fits well enough, or when several fit equally. */
  id: string | null;
  ambiguous: boolean;
  /** Best first, one for each id. */
  candidates: Candidate[];
}

/** The lead in cost that a name needs over the next: more, the worse it fits itself. */
const NAMING_MARGIN = { least: 0.12, share: 0.4 };

/** Finds which entry a probe shows. */
export async function identifyProbe(probe: Probe, index: Index, options: MatchOptions = {}): Promise<Identification> {
  const { findings, ...outcome } = await recognise(probe, index, options);
  const [first, second] = findings;
  const isKnown = passes(first, outcome.threshold);
  const ambiguous =
    isKnown &&
    second !== undefined &&
    second.cost - first.cost < NAMING_MARGIN.least + NAMING_MARGIN.share * first.cost;
  const candidates = findings
    .slice(0, options.top ?? DEFAULT_TOP)
    .map((finding) => ({ id: finding.id, ...fitOf(finding) }));
  return { id: isKnown && !ambiguous ? first.id : null, ambiguous, ...outcome, candidates };
}
