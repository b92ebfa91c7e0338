import { type Judge, scoreOf } from '../compare/decide.js';
import type { Comparison } from '../compare/fit.js';
import { inBestPose, verdictOn } from '../compare/verdict.js';
import { EFFORT, searchPoses } from '../register/align.js';
import type { Entry } from '../retrieve/shortlist.js';
import type { Template } from '../retrieve/template.js';
import { perSurface } from '../surface/derived.js';
import { mirrorSurface } from '../surface/surface.js';
import type { Lead } from './leads.js';

/** A verdict on one enrolled id. */
export interface Finding extends Comparison {
  id: string;
}

/** A reflection gets a verdict from this rough score up, and is reported if its odds are this many times better. */
const MIRROR = { roughScore: 0.6, advantage: 3 };

export const byOdds = (findings: Finding[]): Finding[] => findings.toSorted((a, b) => a.odds - b.odds);

/** The best finding of each id, best first. */
export function onePerId(findings: Finding[]): Finding[] {
  const ids = new Set<string>();
  return byOdds(findings).filter(({ id }) => !ids.has(id) && ids.add(id));
}

const judgeFor = ({ field }: Entry, template?: Template): Judge | undefined => field && template?.head?.judge(field);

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
      ...inBestPose(firstOf(lead), judgeFor(lead.entry, template)),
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
