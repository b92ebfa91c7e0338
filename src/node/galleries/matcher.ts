import { DEFAULT_THRESHOLD } from '../../compare/decide.ts';
import type { Measurement } from '../../compare/measure.ts';
import { ShapeprintError } from '../../errors.ts';
import type { MatcherFile } from '../../gallery/model.ts';
import type { Search } from '../../gallery/search.ts';
import type { Shape, Unit } from '../../geometry/shape.ts';
import { overlayOf } from '../../picture/overlay.ts';
import { type Identification, identifyProbe } from '../../recognise/identify.ts';
import { type ToleranceOptions, type Verification, verifyProbe } from '../../recognise/verify.ts';
import { encodeSurface } from '../../surface/codec.ts';
import { type Probe, prepareProbe, prepareReference, type Reference as Stored } from '../../surface/readings.ts';

export interface MatcherOptions extends ToleranceOptions {
  /** The reference's unit, if it states none and `unit` is not its own. */
  referenceUnit?: Unit;
  /** An HTML file to write: the inspection report. */
  report?: string;
  seed?: number;
  /** How many candidates to list; 5 by default. */
  top?: number;
  /** Gives each candidate an `overlay`: the discs that the page draws. */
  overlay?: boolean;
  /** Lets the score of a published method's model decide, with no geometric verdict. */
  ownScore?: boolean;
  /** A PLY file to write: the probe on the reference, with each point's deviation. */
  deviation?: string;
}

/** A matcher that aligns nothing gives only the fields that are always there. */
export type Verdict = Pick<Verification, 'match' | 'threshold' | 'score' | 'mirrored'> & Partial<Verification>;

/** How shapes are stored and compared: by their surfaces, unless a gallery's model brings another way. */
export interface Matcher<Reference = unknown, Reading = object> {
  /** The method of that model, which decides the files to take. */
  method?: string;
  aligns: boolean;
  /** Holds until the gallery is calibrated. */
  defaultThreshold: number;
  /** The keys of the scans that its model learned from. */
  trainedOn(): Promise<string[] | undefined>;
  /** What a gallery keeps of a shape. */
  store(shape: Shape): { surface: Uint8Array; code?: Uint8Array };
  /** Reads what a search of the gallery needs. `only` narrows the search to some ids. */
  identifier(only?: Set<string>): Promise<(shape: Shape) => Identification | Promise<Identification>>;
  enrolled(id: string): Promise<Reference[]>;
  reference(shape: Shape): Reference;
  probe(shape: Shape): Reading;
  verify(probe: Reading, references: Reference[]): Promise<Verdict>;
}

/** The matcher of a gallery, or of the model that it is about to be given. Two files need no gallery. */
export async function matcherOf(search: Search | undefined, options: MatcherOptions, given?: MatcherFile) {
  const bySurface: Matcher = surfaceMatcher(search, options);
  if (given ? given.name !== 'model' : await search?.siamese()) {
    return (await import('../../published/node/matcher.ts')).matcherOver(bySurface, search as Search, options, given);
  }
  if (!options.ownScore) return bySurface;
  throw new ShapeprintError(
    'bad-option',
    '--own-score needs a gallery whose model is of the pointnet, elm or landmarks method.',
  );
}

/** A scan that lies on some model with more of itself than this is of one object. */
const SCENE_OVERLAP = 0.7;

function surfaceMatcher(lender: Search | undefined, options: MatcherOptions): Matcher<Stored, Probe> {
  const { seed, top, overlay, tolerance, minCoverage, referenceUnit } = options;
  const [search, threshold] = [lender as Search, lender?.threshold];
  const probe = (shape: Shape) => prepareProbe(shape, { seed });
  const reference = (shape: Shape) => prepareReference(shape, { seed });
  return {
    aligns: true,
    defaultThreshold: DEFAULT_THRESHOLD,
    trainedOn: async () => (await search.model())?.trainedOn,
    store: (shape) => ({ surface: encodeSurface(reference(shape)) }),
    async identifier(only) {
      const whole = await (only ? search.index() : search.searchIndex());
      const index = only ? { ...whole, entries: whole.entries.filter(({ id }) => only.has(id)) } : whole;
      const draw = overlay ? (measured: Measurement) => ({ overlay: overlayOf(measured) }) : undefined;
      return async (shape) => {
        const readings = probe(shape);
        const found = await identifyProbe(readings, index, { top, threshold, draw });
        const mayBeScene = found.id === null && (found.candidates[0]?.overlap ?? 0) < SCENE_OVERLAP && readings[0].open;
        const several = mayBeScene && (await import('../../scene/several.ts')).holdsSeveral(shape);
        return { ...found, ...(several && { several }) };
      };
    },
    async enrolled(id) {
      const keys = await search.gallery.keysOf(id);
      const found: Stored[] = [];
      for (const [i, surface] of (await search.load(keys)).entries()) {
        const [mesh, unit] = [await search.gallery.mesh(keys[i]), surface.unit ?? referenceUnit];
        found.push(mesh || unit !== surface.unit ? { ...surface, mesh, unit } : surface);
      }
      return found;
    },
    reference,
    probe,
    verify: async (readings, surfaces) =>
      verifyProbe(readings, surfaces, { threshold, tolerance, minCoverage, template: await lender?.model() }),
  };
}
