// Fits the numbers of the decision to generated scans, and writes src/compare/limits.ts. It takes about six minutes.
// Usage: npm run fit -- [--pairs FILE]
// --pairs keeps the measured pairs in a file, and reads them from it if it is there.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { decide } from '../../src/compare/decide.ts';
import { measureTrials } from './trials.js';

const OUTPUT = new URL('../../src/compare/limits.ts', import.meta.url);

/** Round first guesses, which the fit is free to leave. */
const GUESSES = {
  median: 4,
  bulk: 4,
  tail: 3,
  peak: 4,
  coarseness: 0.1,
  missing: 0.1,
  hidden: 0.3,
  grip: 0.02,
  pierced: 0.1,
  bare: 0.05,
  errorOnSheet: 0.5,
};
/** These are known to work on real faces, with hands and glasses, which no generator stands in for. */
const KNOWN = {
  clutter: 0.5,
  overlap: 0.35,
  missingFromSheet: 0.85,
  softGap: 0.009,
  gapOfNoise: 0.42,
  softTilt: 0.18,
  tiltOfNoise: 0.08,
  drift: 0.0004,
  driftOfNoise: 0.055,
};
const START = { ...GUESSES, ...KNOWN };
/** How many errors it costs to move a number from its start by a factor of e. */
const holdOn = (name) => (name in KNOWN ? 300 : 2);

/**
 * `impostor` is what accepting a probe's hardest impostor costs, against 1 for refusing its own object. Each generated
 * object has near misses, which few real ones have. An error is counted softly, over odds of about 1 + 1 / `sharpness`.
 */
const SETS = {
  solids: { impostor: 2, sharpness: 1.5 },
  // A depth camera cannot tell many of the near misses.
  blurred: { impostor: 0.6, sharpness: 1.5 },
  views: { impostor: 1.5, sharpness: 2 },
  faces: { impostor: 4, sharpness: 8 },
};

function errorsOf({ set, kind, own, hardest }) {
  const { impostor, sharpness } = SETS[set === 'solids' && ['pattern', 'stereo'].includes(kind) ? 'blurred' : set];
  return 1 / (1 + own ** -sharpness) + impostor / (1 + hardest ** sharpness);
}

function outcomes(trials, limits) {
  const oddsOf = (summary) => decide(summary, Infinity, limits).odds;
  return trials.map(({ own, impostors, ...trial }) => ({
    ...trial,
    own: oddsOf(own),
    hardest: Math.min(1e9, ...impostors.map(oddsOf)),
  }));
}

function lossOf(trials, limits) {
  const drift = Object.keys(START).map((name) => holdOn(name) * Math.log(limits[name] / START[name]) ** 2);
  return [...drift, ...outcomes(trials, limits).map(errorsOf)].reduce((sum, part) => sum + part);
}

/** Tries each number up and down, in ever smaller steps. */
function fit(trials) {
  let [limits, loss] = [START, lossOf(trials, START)];
  for (let step = 1.3; step > 1.005; ) {
    const before = loss;
    for (const name of Object.keys(limits)) {
      for (const factor of [step, 1 / step]) {
        const tried = { ...limits, [name]: factor * limits[name] };
        const triedLoss = lossOf(trials, tried);
        if (triedLoss < loss) [limits, loss] = [tried, triedLoss];
      }
    }
    if (loss === before) step = Math.sqrt(step);
  }
  return limits;
}

const { pairs } = parseArgs({ options: { pairs: { type: 'string' } } }).values;
const trials = pairs && existsSync(pairs) ? JSON.parse(readFileSync(pairs, 'utf8')) : await measureTrials();
if (pairs) writeFileSync(pairs, JSON.stringify(trials));
const limits = fit(trials);
const lines = Object.entries(limits).map(([name, limit]) => `  ${name}: ${Number(limit.toPrecision(3))},\n`);
writeFileSync(OUTPUT, readFileSync(OUTPUT, 'utf8').replace(/\{\n.*\}/s, `{\n${lines.join('')}}`));
console.table(
  Object.entries(Object.groupBy(outcomes(trials, limits), ({ set, kind }) => `${set}, ${kind}`)).map(
    ([probes, all]) => ({
      probes,
      count: all.length,
      'own object accepted': all.filter(({ own }) => own <= 1).length,
      'an impostor accepted': all.filter(({ hardest }) => hardest <= 1).length,
    }),
  ),
);
