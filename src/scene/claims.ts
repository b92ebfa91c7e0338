import { scoreOf } from '../compare/decide.ts';
import { type Verdict, verdictOn } from '../compare/verdict.ts';
import { NAMING_ODDS } from '../recognise/identify.ts';
import { type CutOut, cutOut, motionFor, pixelsOn } from './cut-out.ts';
import type { Hunt } from './hunt.ts';
import type { Image } from './image.ts';
import { overrunOf } from './overrun.ts';
import { leftoverIn, maskOf, type Parts } from './regions.ts';
import { byMerit, meanOver, sightByRetrieval, sightingsOn } from './search.ts';
import type { Sighting } from './sightings.ts';

// Each pixel has one owner. The best sighting claims those on its model, and gets the verdict of `identify` on them.

/** A sighting that has passed, and the pixels that it owns. */
export interface Claim extends Verdict {
  sighting: Sighting;
  pixels: Uint32Array;
  /** Another id fits as well. */
  isAmbiguous: boolean;
}

const LEAST_MERIT = 0.16;
const FEWEST_PIXELS = 150;
/** A sighting is passed over if this share of it is owned, or its pixels have been tried this often. */
const SPENT = { owned: 0.3, tries: 2.5 };
/** The search ends after this many failures in a row. */
const PATIENCE = 16;
/**
 * The odds are even at this overrun, at this share hidden, and at this evidence: the support times the radius in pixels.
 * An object whose grip is well under `grip` is plain, as a rod or a slab is, and fits by chance in more places.
 * Less of it may be hidden, and it needs more evidence.
 */
const LIMITS = { overrun: 0.19, hidden: 0.75, evidence: 4.2, grip: 0.05 };
/** Even a plane is held by its outline. */
const LEAST_FIRMNESS = 0.25;
/** An edge counts by `least` with nothing left over, and in full from `telling` on. A lump's leftover counts up to `most`. */
const LEFTOVER = { least: 0.35, telling: 0.2, most: 0.5, gain: 1.2 };
const RIVALS = { most: 4, merit: 0.6 };
/** Among this many models the votes are spread too thin to name every look-alike. */
const CROWDED = 100;

/** A cut-out is chosen to fit, so the scene must also show that the object ends there, and enough of it. */
function sceneOdds(overrun: number, { visible, support, pixelRadius }: Sighting, { grip }: Verdict): number {
  const firmness = Math.max(grip / (grip + LIMITS.grip), LEAST_FIRMNESS);
  const doubts = [
    overrun / LIMITS.overrun,
    (1 - visible) / (LIMITS.hidden * firmness),
    LIMITS.evidence / (support * pixelRadius * firmness),
  ];
  return doubts.reduce((sum, doubt) => sum + doubt ** 4, 0);
}

export class Claims {
  readonly passed: Claim[] = [];
  private readonly isOwned: Uint8Array;
  /** The pixels that retrieval has been through. */
  readonly isRetrieved: Uint8Array;
  private readonly tries: Uint8Array;
  private readonly image: Image;
  private readonly hunt: Hunt;
  private readonly parts: Parts;
  private readonly threshold: number;

  constructor(image: Image, hunt: Hunt, parts: Parts, threshold: number) {
    [this.isOwned, this.isRetrieved, this.tries] = [0, 1, 2].map(() => new Uint8Array(image.width * image.height));
    this.image = image;
    this.hunt = hunt;
    this.parts = parts;
    this.threshold = threshold;
  }

  /** Tries sightings, best first. */
  async settle(sightings: Sighting[]): Promise<void> {
    let failures = 0;
    for (const sighting of sightings) {
      if (sighting.merit < LEAST_MERIT || failures === PATIENCE) return;
      if (meanOver(sighting, this.isOwned) > SPENT.owned || meanOver(sighting, this.tries) > SPENT.tries) continue;
      const claim = await this.claimFor(sighting, sightings);
      failures = claim ? 0 : failures + 1;
      if (!claim) continue;
      this.passed.push(claim);
      for (const i of claim.pixels) this.isOwned[i] = 1;
    }
  }

  private async judge(cut: CutOut, sighting: Sighting): Promise<Verdict & { sighting: Sighting }> {
    const { quarry, pose } = sighting;
    const [reference] = await this.hunt.load([quarry.entry.key]);
    const pair = { ...cut, reference, ratio: cut.probe.radius / quarry.radius };
    return { ...verdictOn(pair, [{ motion: motionFor(cut.probe, quarry, pose), score: 1 }]), sighting };
  }

  /** An edge that runs on says little if nothing lies beyond it, and much if the same lump goes on far. */
  private overrunOf(pixels: Uint32Array, { stride }: Sighting): number {
    const { image, parts, isOwned } = this;
    const isOn = maskOf(image, pixels);
    const edge = overrunOf(image, pixels, (i) => isOn[i] === 1, 1, stride, isOwned);
    const [joined, lump] = [parts.apart, parts.lumps].map((regions) => leftoverIn(regions, pixels, isOn, isOwned));
    return Math.max(
      edge * Math.min(1, LEFTOVER.least + joined / LEFTOVER.telling),
      LEFTOVER.gain * Math.sqrt(edge * Math.min(lump, LEFTOVER.most)),
    );
  }

  private async claimFor(sighting: Sighting, all: Sighting[]): Promise<Claim | undefined> {
    const { image, hunt, threshold } = this;
    const [reference] = await hunt.load([sighting.quarry.entry.key]);
    const pixels = pixelsOn(image, sighting, reference, this.isOwned);
    for (const i of pixels) this.tries[i]++;
    const overrun = this.overrunOf(pixels, sighting);
    if (pixels.length < FEWEST_PIXELS || overrun > LIMITS.overrun) return undefined;
    const cut = cutOut(image, pixels);
    const verdicts = [await this.judge(cut, sighting)];
    const oddsOf = (verdict: (typeof verdicts)[0]): number =>
      verdict.odds + sceneOdds(overrun, verdict.sighting, verdict);
    // A look-alike may yet pass where this one nearly does.
    if (scoreOf(oddsOf(verdicts[0]) / 2) < threshold) return undefined;

    const needsMore = hunt.quarries.length > CROWDED && meanOver(sighting, this.isRetrieved) < 0.8;
    const others = [...all, ...(needsMore ? await sightByRetrieval(image, hunt, cut.probe, []) : [])]
      .filter(
        ({ merit, quarry }) => merit > RIVALS.merit * sighting.merit && quarry.entry.id !== sighting.quarry.entry.id,
      )
      .sort(byMerit);
    for (const rival of sightingsOn(image, pixels, others).take(RIVALS.most))
      verdicts.push(await this.judge(cut, rival));
    const [first, second] = verdicts.sort((a, b) => a.odds - b.odds);
    const isAmbiguous = second !== undefined && second.odds < NAMING_ODDS * first.odds;
    const odds = oddsOf(first);
    return scoreOf(odds) >= threshold ? { ...first, odds, pixels, isAmbiguous } : undefined;
  }
}
