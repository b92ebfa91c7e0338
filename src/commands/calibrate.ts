import { ShapeprintError } from '../errors.ts';
import { type Calibration, thresholdForFar } from '../evaluate/calibrate.ts';
import type { Trial } from '../evaluate/trials.ts';
import { runTrials } from '../node/evaluation/trials.ts';
import type { Sources } from '../node/files/inputs.ts';
import { findLabelled, type LabelOptions } from '../node/files/labels.ts';
import { matcherOf } from '../node/galleries/matcher.ts';
import { openGallery, openSearch } from '../node/galleries/open.ts';
import { orThrow } from '../results.ts';
import type { IdentifyOptions } from './identify.ts';

/** The candidates first listed for each scan, and the factor by which a list that proves too short is lengthened. */
const FIRST_DEPTH = 5;
const DEEPENING = 4;

export interface CalibrateOptions extends Omit<IdentifyOptions, 'top' | 'ownScore'>, LabelOptions {
  /** The false accept rate to stay under: the share of pairs of a scan and a wrong id that may match. */
  far: number;
}

/** Sets a gallery's threshold from labelled scans that are not in it. A bad file leaves the threshold as it was. */
export async function calibrate(sources: Sources, options: CalibrateOptions): Promise<Calibration> {
  const { far, onWarning } = options;
  if (!(far > 0 && far < 1)) throw new ShapeprintError('bad-option', '--far must be between 0 and 1, such as 0.001.');
  const gallery = await openGallery(options);
  const ids = (await gallery.identities()).map(({ id }) => id);
  const { method, defaultThreshold: usual } = await matcherOf(await openSearch(options), {});
  let inputs = await findLabelled(sources, { ...options, method });
  let trials: Trial[] = [];
  for (let top = FIRST_DEPTH + Math.floor(DEEPENING * far * ids.length); ; top *= DEEPENING) {
    const run = await runTrials(inputs, { ...options, top });
    run.failures.forEach(orThrow);
    const redone = new Set(inputs.map(({ file }) => file));
    trials = [...trials.filter(({ file }) => !redone.has(file)), ...run.trials];
    const calibration = thresholdForFar(trials, ids, far, usual);
    // Where even a scan's last candidate passes, ids further down might too, and would go uncounted.
    const cutShort = trials.filter(
      ({ candidates }) => candidates.length < ids.length && (candidates.at(-1)?.score ?? 0) >= calibration.threshold,
    );
    const files = new Set(cutShort.map(({ file }) => file));
    inputs = inputs.filter(({ file }) => files.has(file));
    if (inputs.length > 0 && top < ids.length) continue;
    await gallery.setThreshold(calibration.threshold === usual ? null : calibration.threshold);
    if (calibration.threshold < usual) {
      onWarning?.(`This threshold is below the default of ${usual}, so more strangers will get a name.`);
    }
    return calibration;
  }
}

/** Returns a gallery to the default threshold. */
export async function resetCalibration(options: IdentifyOptions = {}): Promise<Pick<Calibration, 'threshold'>> {
  await (await openGallery(options)).setThreshold(null);
  return { threshold: (await matcherOf(await openSearch(options), {})).defaultThreshold };
}
