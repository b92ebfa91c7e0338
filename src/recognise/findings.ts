import { type Judge, scoreOf } from '../compare/decide.ts';
import type { Comparison } from '../compare/fit.ts';
import { atBestSize } from '../compare/size.ts';
import { inBestPose, verdictOn } from '../compare/verdict.ts';
import { EFFORT, searchPoses } from '../register/align.ts';
import type { Entry } from '../retrieve/shortlist.ts';
import type { Template } from '../retrieve/template.ts';
import { perSurface } from '../surface/derived.ts';
import { mirrorSurface } from '../surface/surface.ts';
import type { Lead } from './leads.ts';

/** A verdict on one enrolled id. */
export interface Finding extends Comparison {
  id: string;
}

/** A reflection gets a verdict from this rough score up, and is reported if its odds are this many times better. */
const MIRROR = { roughScore: 0.6, advantage: 3 };

const RESIZED_ROUGH_SCORE = 0.8;

const byOdds = (findings: Finding[]): Finding[] => findings.toSorted((a, b) => a.odds - b.odds);

/** The best finding of each id, best first. */
export function onePerId(findings: Finding[]): Finding[] {
  const ids = new Set<string>();
  return byOdds(findings).filter(({ id }) => !ids.has(id) && ids.add(id));
}

const judgeFor = ({ relief }: Entry, template?: Template): Judge | undefined => relief && template?.head?.judge(relief);

/** A lead that returns in a wider shortlist is not judged again. */
const firstFindings = new WeakMap<Lead, Finding>();
const finalFindings = new WeakMap<Lead, Finding>();

/** Measures and decides on each lead. Those of the best `wanted` ids get every pose that `verify` would try. */
export function findingsOn(leads: Lead[], wanted: number, template?: Template): Finding[] {
  const firstOf = (lead: Lead): Finding =>
    firstFindings.getOrInsertComputed(lead, ({ pair, poses, entry, scale }) => ({
      ...verdictOn(pair, poses, judgeFor(entry, template)),
      id: entry.id,
      scale,
      mirrored: false,
    }));
  const finalOf = (lead: Lead): Finding =>
    finalFindings.getOrInsertComputed(lead, () => ({
      ...firstOf(lead),
      ...inBestPose(firstOf(lead), { judge: judgeFor(lead.entry, template), isPlaced: lead.onto !== undefined }),
    }));
  const ranked = leads.toSorted((a, b) => firstOf(a).odds - firstOf(b).odds);
  const listed = [...new Set(ranked.map(({ entry }) => entry.id))].slice(0, wanted);
  return onePerId(ranked.filter(({ entry }) => listed.includes(entry.id)).map(finalOf));
}

const mirrorOf = perSurface(mirrorSurface);

/** The fit of the probe's mirror image, with the finding's own score, if only that would pass; else the finding. */
export function mirrorIfBetter(finding: Finding, threshold: number): Finding {
  const pair = { ...finding.pair, probe: mirrorOf(finding.pair.probe) };
  const poses = searchPoses(pair, EFFORT.quick);
  if (poses[0].score < MIRROR.roughScore) return finding;
  const verdict = inBestPose(verdictOn(pair, poses));
  const isMirrored = scoreOf(verdict.odds) >= threshold && MIRROR.advantage * verdict.odds < finding.odds;
  return isMirrored ? { ...finding, ...verdict, odds: finding.odds, mirrored: true } : finding;
}

/** The factor at which a whole probe would pass for a whole reference of another size, if there is one. */
export function scaleToPass({ pair, scale }: Finding, threshold: number): number | undefined {
  if (pair.probe.open || pair.reference.open) return undefined;
  const alike = { ...pair, ratio: 1 };
  const poses = searchPoses(alike, EFFORT.quick);
  if (poses[0].score < RESIZED_ROUGH_SCORE) return undefined;
  const { odds, pair: resized } = atBestSize(verdictOn(alike, poses));
  return scoreOf(odds) >= threshold ? Number(((scale * resized.ratio) / pair.ratio).toPrecision(4)) : undefined;
}
