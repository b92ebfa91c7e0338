import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seededRandom } from '../src/geometry/random.ts';
import { asMatrix, zeros } from '../src/kernels/matrix.ts';
import { trainNetworks } from '../src/learn/backpropagate.ts';
import { randomNetwork, runNetwork } from '../src/learn/network.ts';
import { pairLoss, poseLoss } from '../src/learn/scores.ts';
import { startState, trainEpoch } from '../src/learn/trainer.ts';
import { assertClose, normals, slopesOf } from './slopes.js';

test('the trainer takes the steps of AdamW, with a warm-up and a cosine', async () => {
  const state = startState(Float32Array.of(1, -2, 0.5));
  const schedule = { epochs: 4, stepsPerEpoch: 5, learningRate: 0.1, weightDecay: 0.3 };
  const differentiate = (gradient) => {
    gradient.set(state.parameters.map((value) => value ** 3));
    return Float32Array.of(1, 3);
  };
  for (let epoch = 0; epoch < 4; epoch++) await trainEpoch(state, schedule, epoch, differentiate);
  const wanted = [1, -2, 0.5].map((value) => {
    for (let [step, mean, square] = [1, 0, 0]; step <= 20; step++) {
      const rate = step <= 3 ? (0.1 * (step - 0.5)) / 3 : 0.05 + 0.05 * Math.cos((Math.PI * (step - 3.5)) / 17);
      [mean, square] = [0.9 * mean + 0.1 * value ** 3, 0.99 * square + 0.01 * value ** 6];
      value -= rate * (mean / (1 - 0.9 ** step) / Math.sqrt(square / (1 - 0.99 ** step)) + 0.3 * value);
    }
    return value;
  });
  assertClose(state.parameters, wanted, 1e-4);
  assert.deepEqual([...state.progress], [20, 2]);
});

test("each loss's slopes are those of finite differences (seed 1)", () => {
  const random = seededRandom(1);
  const targets = asMatrix(new Float32Array(6).map(random), 3);
  for (const [outputs, loss] of [
    [normals(8, 3, random), (logits) => poseLoss(logits, targets, 0.4)],
    [normals(6, 1, random), pairLoss],
  ]) {
    assertClose(
      loss(outputs)[1].values,
      slopesOf(() => loss(outputs)[0], outputs.values),
      1e-3,
    );
  }
});

test('a step moves every weight against its slope, and gives the slopes of the inputs (seed 2)', async () => {
  const random = seededRandom(2);
  const [start, inputs, ofInputs] = [randomNetwork([5, 7, 6, 1], random), normals(10, 5, random), zeros(10, 5)];
  for (const { biases } of start) biases.fill(0.3);
  function step(run) {
    const { outputs, back } = run(inputs);
    const [loss, slopes] = pairLoss(outputs);
    back(slopes, ofInputs);
    return loss;
  }
  const schedule = { epochs: 1, stepsPerEpoch: 1, learningRate: 0.01, weightDecay: 0 };
  const [trained] = await trainNetworks([start], { ...schedule, random, step });
  const loss = () => pairLoss(runNetwork(start, inputs))[0];
  assertClose(ofInputs.values, slopesOf(loss, inputs.values), 1e-4);
  const numbers = (network) => network.flatMap(({ weights, biases }) => [weights.values, biases]);
  const moves = numbers(start).flatMap((values, k) =>
    Array.from(slopesOf(loss, values), (slope, i) => ({ slope, move: numbers(trained)[k][i] - values[i] })),
  );
  const clear = moves.filter(({ slope }) => Math.abs(slope) > 1e-3);
  assert.ok(clear.length > 50 && clear.every(({ slope, move }) => slope * move < 0));
});
