import { type MatcherMeasures, measureMatcher } from '../../evaluate/matcher.ts';
import { matcherReport, type Origin } from '../../evaluate/report.ts';
import { matchScore, type Trial } from '../../evaluate/trials.ts';
import type { Failure } from '../../results.ts';
import { csvRow } from '../files/csv.ts';
import type { Input, Sources } from '../files/inputs.ts';
import { findLabelled, type LabelOptions } from '../files/labels.ts';
import { checkOutputs } from '../files/outputs.ts';
import { originOf, type ReportOptions, writeReport } from '../files/report.ts';
import { writeAtomically } from '../files/write.ts';
import { matcherOf } from '../galleries/matcher.ts';
import { openGallery, openSearch } from '../galleries/open.ts';
import { runTrials, type TrialOptions } from './trials.ts';

/** Each candidate costs an alignment. Those below the tenth are nearly always the easy impostors. */
const DEFAULT_TOP = 10;
/** Scores that need no alignment cost next to nothing, so only memory limits them. */
const OWN_SCORE_TOP = 500;

export interface MatcherEvaluationOptions extends TrialOptions, LabelOptions, ReportOptions {
  /** A CSV file to write, with the score of every pair that was compared. */
  scores?: string;
}

export interface MatcherEvaluation extends MatcherMeasures {
  /** The probes that could not be used, and are in no measure. */
  failures: Failure[];
}

/** Measures how well a gallery recognises labelled probes. One whose id is not enrolled is a stranger. */
export async function evaluateMatcher(sources: Sources, options: MatcherEvaluationOptions): Promise<MatcherEvaluation> {
  const { method } = await matcherOf(await openSearch(options), options);
  return measureGallery(await findLabelled(sources, { ...options, method }, 'test'), options);
}

/** `about` is what the report names in place of the gallery. */
export async function measureGallery(
  inputs: Input[],
  options: MatcherEvaluationOptions,
  about?: Origin,
): Promise<MatcherEvaluation> {
  const { scores, report, seed, onWarning } = options;
  const gallery = await openGallery(options);
  const ids = (await gallery.identities()).map(({ id }) => id);
  const { aligns, method } = await matcherOf(await openSearch(options), options);
  const { top = aligns ? DEFAULT_TOP : OWN_SCORE_TOP } = options;
  checkOutputs({ 'table of scores': scores, 'evaluation report': report }, inputs, options);
  const { trials, failures } = await runTrials(inputs, { ...options, top });
  const measures = measureMatcher(trials, ids, { threshold: trials[0].threshold, top, seed });
  if (measures.genuinePairs === 0) {
    onWarning?.(`No probe has an enrolled id (the first is "${trials[0].truth}"), so all count as strangers.`);
  }
  if (scores !== undefined) await writeAtomically(scores, scoreRows(trials));
  if (report !== undefined) {
    const origin = originOf(inputs, about ?? { Gallery: gallery.name, Method: method });
    await writeReport(report, { ...matcherReport(trials, ids, measures), origin }, failures);
  }
  return { ...measures, failures };
}

function* scoreRows(trials: Trial[]): Generator<string> {
  yield csvRow(['file', 'truth', 'id', 'genuine', 'rank', 'score']);
  for (const { file, truth, candidates } of trials) {
    yield candidates
      .map((each, i) => csvRow([file, truth, each.id, Number(each.id === truth), i + 1, matchScore(each)]))
      .join('');
  }
}
