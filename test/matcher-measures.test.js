import assert from 'node:assert/strict';
import { test } from 'node:test';
import { thresholdForFar } from '../dist/evaluate/calibrate.js';
import { wilsonInterval } from '../dist/evaluate/intervals.js';
import { measureMatcher } from '../dist/evaluate/matcher.js';
import { gaussian, seededRandom } from '../dist/geometry/random.js';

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
  const { threshold, far } = thresholdForFar(bells(ids, ids, seededRandom(1)), ids, 0.01);
  const fresh = share(scoresOf(bells(ids, [...ids, ...ids], seededRandom(2)), false), (score) => score >= threshold);
  assert.ok(far <= 0.01 && fresh <= 0.01 && fresh > 0.005, `${far}, then ${fresh}`);
});

test('calibration says how many pairs a rate needs, and when no threshold gives it', () => {
  const ids = idsUpTo(10);
  assert.throws(() => thresholdForFar(bells(ids, ids, seededRandom()), ids, 0.001), /at least 3838 .* give 90/);
  assert.throws(
    () =>
      thresholdForFar(
        ids.map((truth) => trial(truth, ids, () => 1)),
        ids,
        0.1,
      ),
    /no threshold/,
  );
});
