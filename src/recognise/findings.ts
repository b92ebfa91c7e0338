import type { Comparison } from '../compare/fit.js';
import { contrast, judge, mend, scoreOf, type Verdict } from '../compare/verdict.js';
import { headCost, measurePair } from '../published/head.js';
import { EFFORT, searchPoses } from '../register/align.js';
import { perSurface } from '../register/target.js';
import { decodeField } from '../retrieve/field.js';
import type { Lead } from '../retrieve/shortlist.js';
import type { Template } from '../retrieve/template.js';
import { coarsen, mirrorSurface } from '../surface/surface.js';

/** A verdict on one enrolled id. */
export interface Finding extends Comparison {
  id: string;
}

export interface WeighOptions {
  /** How many ids to give a verdict on at least. */
  top: number;
  template?: Template;
  /** Scores each pair on its own, as `verify` would, without weighing candidates against each other. */
  pairwise?: boolean;
}

/** Leads whose promise is within this of the best all get a verdict, since a small feature may decide. */
const PROMISE_MARGIN = 0.035;
const MAX_FINALISTS = 14;
/** A lead with less than this share of the best promise only fills the list, so a coarse copy of the probe judges it. */
const HOPELESS = 0.7;
const COARSE_DISCS = 1000;
const MAX_MENDED = 5;
/** Verdicts within this cost of the best are rivals, and are contrasted with it. */
const RIVAL_MARGIN = 0.8;
/** A reflection gets a verdict from this rough score up, and is reported if it costs this much less. */
const MIRROR = { roughScore: 0.7, margin: 0.4 };

/** A head charges at most this many times what the geometry would: one that saw few scans must not veto a close fit. */
const HEAD_CEILING = 4;

/** A lead that returns in a wider shortlist is not judged again. */
const judged = new WeakMap<Lead, Finding>();
const mended = new WeakSet<Finding>();

const coarseOf = perSurface((surface) => coarsen(surface, COARSE_DISCS));

const byCost = (findings: Finding[]): Finding[] => findings.toSorted((a, b) => a.cost - b.cost);

/** Gives verdicts on the leads that could win, and on enough others to list `top` ids. One for each id, best first. */
export function weighLeads(leads: Lead[], { top, template, pairwise }: WeighOptions): Finding[] {
  const ids = new Set<string>();
  const finalists = leads.filter(({ entry: { id }, promise }, rank) => {
    const contends = rank < MAX_FINALISTS && promise >= leads[0].promise - PROMISE_MARGIN;
    return (contends || (ids.size < Math.max(top, 2) && !ids.has(id))) && ids.add(id);
  });
  const findingOf = (lead: Lead): Finding => {
    const isHopeless = !pairwise && lead !== leads[0] && lead.promise < HOPELESS * leads[0].promise;
    const pair = isHopeless ? { ...lead.pair, probe: coarseOf(lead.pair.probe) } : lead.pair;
    return judged.get(lead) ?? record(lead, judge(pair, lead.poses), template);
  };
  for (const lead of finalists.toSorted((a, b) => findingOf(a).cost - findingOf(b).cost).slice(0, MAX_MENDED)) {
    const finding = findingOf(lead);
    const better = mended.has(finding) || finding.pair !== lead.pair ? finding : mend(finding);
    mended.add(better === finding ? finding : record(lead, better, template));
  }
  const ranked = byCost(finalists.map(findingOf));
  const distinct = ranked.filter(({ id }, rank) => ranked.findIndex((other) => other.id === id) === rank);
  const isRival = ({ cost, pair }: Finding): boolean =>
    !pairwise && cost < distinct[0].cost + RIVAL_MARGIN && pair.probe === distinct[0].pair.probe;
  return byCost([...contrast(distinct.filter(isRival)), ...distinct.filter((finding) => !isRival(finding))]);
}

/** A trained head judges the general likeness in place of the geometry, where the entry is of its kind. */
function record(lead: Lead, verdict: Verdict, template?: Template): Finding {
  const { entry, scale } = lead;
  const finding = { ...verdict, id: entry.id, scale, mirrored: false };
  if (template?.head && entry.field) {
    const measures = measurePair(template.surface, verdict.pair, verdict.motion, decodeField(entry.field));
    finding.unlikeness = Math.min(headCost(template.head, measures), HEAD_CEILING * verdict.unlikeness);
    finding.cost += finding.unlikeness - verdict.unlikeness;
  }
  judged.set(lead, finding);
  return finding;
}

const mirrorOf = perSurface(mirrorSurface);

/** The fit of the probe's mirror image, with the finding's own score, if only that would pass; else the finding. */
export function mirrorIfBetter(finding: Finding, threshold: number): Finding {
  const pair = { ...finding.pair, probe: mirrorOf(finding.pair.probe) };
  const poses = searchPoses(pair, EFFORT.quick);
  if (poses[0].score < MIRROR.roughScore) return finding;
  const verdict = mend(judge(pair, poses));
  const isMirrored = scoreOf(verdict.cost) >= threshold && verdict.cost < finding.cost - MIRROR.margin;
  return isMirrored ? { ...finding, ...verdict, cost: finding.cost, mirrored: true } : finding;
}
