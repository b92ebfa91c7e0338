import assert from 'node:assert/strict';
import { test } from 'node:test';
import { thresholdForFar } from '../src/evaluate/calibrate.ts';
import { wilsonInterval } from '../src/evaluate/intervals.ts';
import { measureMatcher } from '../src/evaluate/matcher.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';

const THRESHOLD = 0.5;
const near = (actual, expected, margin = 1e-9) =>
  assert.ok(Math.abs(actual - expected) <= margin, `${actual} is not ${expected}`);
const idsUpTo = (count) => Array.from({ length: count }, (_, i) => `id${i}`);
const share = (values, holds) => values.filter(holds).length / values.length;
const measure = (trials, ids) => measureMatcher(trials, ids, { threshold: THRESHOLD, top: 20 });

function trial(truth, ids, scoreOf) {
  const candidates = ids.map((id) => ({ id, score: scoreOf(id), mirrored: false })).sort((a, b) => b.score - a.score);
  return {
    file: truth,
    truth,
    candidates,
    ambiguous: false,
    named: candidates[0].score >= THRESHOLD ? candidates[0].id : null,
  };
}

const scoresOf = (trials, genuine) =>
  trials.flatMap(({ truth, candidates }) =>
    candidates.filter(({ id }) => (id === truth) === genuine).map(({ score }) => score),
  );

/** Two overlapping bells, whose equal error rate is 10.56%. */
const bells = (ids, truths, random, round = (score) => score) =>
  truths.map((truth) =>
    trial(truth, ids, (id) => round(Math.min(1, Math.max(0, (id === truth ? 0.6 : 0.35) + 0.1 * gaussian(random))))),
  );

for (const seed of [1, 2, 3]) {
  test(`the measures agree with counting pair by pair, with ties and strangers (seed ${seed})`, () => {
    const ids = idsUpTo(25);
    const trials = bells(ids, [...idsUpTo(30), ...ids], seededRandom(seed), (score) => Math.round(50 * score) / 50);
    const [genuine, impostors] = [scoresOf(trials, true), scoresOf(trials, false)];
    const far = (at) => share(impostors, (score) => score >= at);
    const frr = (at) => share(genuine, (score) => score < at);
    const members = trials.filter(({ truth }) => ids.includes(truth));
    const found = measure(trials, ids);

    assert.deepEqual([found.genuinePairs, found.impostorPairs, found.strangers], [genuine.length, impostors.length, 5]);
    const wins = genuine.flatMap((mine) => impostors.map((other) => (1 + Math.sign(mine - other)) / 2));
    near(found.auc, wins.reduce((sum, win) => sum + win) / wins.length);
    for (const row of found.byThreshold) {
      near(row.far.value, far(row.threshold));
      near(row.frr.value, frr(row.threshold));
    }
    near(found.frrAtFar1Percent, Math.min(...genuine.filter((at) => far(at) <= 0.01).map(frr)));
    for (const { rank, value } of found.cmc) {
      near(
        value,
        share(members, ({ truth, candidates }) => candidates.slice(0, rank).some(({ id }) => id === truth)),
      );
    }
    const hits = genuine.length * (1 - frr(THRESHOLD));
    near(found.precision, hits / (hits + impostors.length * far(THRESHOLD)));
    near(found.f1, (2 * found.precision * found.recall) / (found.precision + found.recall));
    near(
      found.named,
      share(members, ({ truth, named }) => named === truth),
    );
    near(found.named + found.misnamed + found.ambiguous + found.unknown, 1);
    near(
      found.strangersNamed,
      share(trials.slice(25, 30), ({ named }) => named !== null),
    );
    for (const [name, [low, high]] of Object.entries(found.intervals))
      assert.ok(low <= found[name] && found[name] <= high, name);
  });
}

test('the equal error rate is that of the distributions, and 0 when they are apart', () => {
  const ids = idsUpTo(5);
  near(measure(bells(ids, Array(400).fill(ids).flat(), seededRandom()), ids).eer, 0.1056, 0.012);
  const apart = measure(
    ids.map((truth) => trial(truth, ids, (id) => (id === truth ? 0.9 : 0.1))),
    ids,
  );
  assert.deepEqual([apart.eer, apart.auc, apart.rank1], [0, 1, 1]);
  assert.ok(apart.intervals.rank1[0] < 0.6, 'five probes prove little');
  assert.deepEqual([apart.frrAtFar1Percent, apart.strangersNamed], [null, null]);
});

test('a pair that missed the shortlist, or fits as a mirror image, scores 0', () => {
  const candidates = [{ id: 'a', score: 0.9, mirrored: true }];
  const found = measure([{ file: 'x', truth: 'b', named: null, ambiguous: false, candidates }], ['a', 'b', 'c']);
  assert.deepEqual([found.far, found.frr, found.auc, found.impostorPairs, found.comparedPairs], [0, 1, 0.5, 2, 1]);
});

test('more scans of the same few identities do not narrow an interval', () => {
  const ids = idsUpTo(10);
  const trials = Array(50)
    .fill(ids)
    .flat()
    .map((truth) => trial(truth, ids, (id) => (id === truth && id > 'id2' ? 0.9 : id === 'id9' ? 0.2 : 0.1)));
  const { rank1, intervals } = measure(trials, ids);
  near(rank1, 0.7);
  assert.ok(intervals.rank1[1] - intervals.rank1[0] > 0.4);
});

test("Wilson's interval is symmetric and ends where the score test does", () => {
  const [low, high] = wilsonInterval(81, 263);
  for (const end of [low, high]) near(Math.abs(81 / 263 - end) / Math.sqrt((end * (1 - end)) / 263), 1.96, 1e-3);
  near(wilsonInterval(182, 263)[1], 1 - low);
});

test('a calibrated threshold holds its rate on new scans', () => {
  const ids = idsUpTo(100);
  const { threshold, far } = thresholdForFar(bells(ids, ids, seededRandom(1)), ids, 0.01, THRESHOLD);
  const fresh = share(scoresOf(bells(ids, [...ids, ...ids], seededRandom(2)), false), (score) => score >= threshold);
  assert.ok(far <= 0.01 && fresh <= 0.01 && fresh > 0.005, `${far}, then ${fresh}`);
});

test('calibration says how many pairs a rate needs, and when no threshold gives it', () => {
  const ids = idsUpTo(10);
  assert.throws(
    () => thresholdForFar(bells(ids, ids, seededRandom()), ids, 0.001, THRESHOLD),
    /at least 3838 .* give 90/,
  );
  assert.throws(
    () =>
      thresholdForFar(
        ids.map((truth) => trial(truth, ids, () => 1)),
        ids,
        0.1,
        THRESHOLD,
      ),
    /no threshold/,
  );
});

/** One probe for each of `truths`, whose own id scores `own(i)`, the next id `hardest(i)` and all others 0.001. */
function calibrated({ ids, truths = ids, own, hardest = () => 0.01, far = 0.05 }) {
  const trials = truths.map((truth, i) => {
    const next = ids[(ids.indexOf(truth) + 1) % ids.length];
    return trial(truth, ids, (id) => (id === truth ? own(i) : id === next ? hardest(i) : 0.001));
  });
  return thresholdForFar(trials, ids, far, THRESHOLD);
}

test('a few identities keep the default, however many pairs and scans they give', () => {
  const ids = idsUpTo(24);
  for (const repeats of [1, 50]) {
    const { threshold, frr, reason } = calibrated({
      ids,
      truths: Array(repeats).fill(ids.slice(0, 7)).flat(),
      own: () => 0.3,
    });
    assert.deepEqual([threshold, frr], [THRESHOLD, 1]);
    assert.match(reason, /at least 73 identities, and these show 7\./);
  }
});

test('enough identities lower the threshold, as far as the weakest match that it gains', () => {
  const own = (i) => [0.4, 0.3, 0.005][i] ?? 0.9;
  assert.equal(calibrated({ ids: idsUpTo(72), own }).threshold, THRESHOLD);
  const { threshold, far, frr, reason } = calibrated({ ids: idsUpTo(73), own });
  assert.deepEqual([threshold, far, reason], [0.3, 0, null]);
  near(frr, 1 / 73);
});

test('the default stays when a lower threshold gains nothing', () => {
  const { threshold, reason } = calibrated({ ids: idsUpTo(100), own: () => 0.9 });
  assert.equal(threshold, THRESHOLD);
  assert.match(reason, /matches more/);
});

test('easy impostors do not outvote near misses', () => {
  // Of 200 identities, Wilson's interval allows three to be mistaken at 5%. By pairs it would allow all.
  const withNearMisses = (count) =>
    calibrated({ ids: idsUpTo(200), own: (i) => [0.45, 0.3][i] ?? 0.9, hardest: (i) => (i < count ? 0.4 : 0.01) });
  assert.deepEqual(
    [3, 4].map((count) => withNearMisses(count).threshold),
    [0.3, 0.45],
  );
});

test('a few identities are enough to raise the threshold', () => {
  const { threshold, far, reason } = calibrated({ ids: idsUpTo(10), own: () => 0.9, hardest: () => 0.7 });
  near(threshold, 0.8);
  assert.deepEqual([far, reason], [0, null]);
});
