import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { defaultDevice, init } from '@jax-js/jax';
import { encodePly } from '../src/formats/encode.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { classify, describe, evaluate, train } from '../src/index.ts';
import { packSearchWeights, poolForward } from '../src/kernels/layers.ts';
import { asMatrix, multiply } from '../src/kernels/matrix.ts';
import { decodeModel } from '../src/learn/model-file.ts';
import { SOLO } from '../src/learn/team.ts';
import { architectureOf, dropoutWidths, randomWeights } from '../src/published/pointnet/architecture.ts';
import { differentiateWithJax } from '../src/published/pointnet/autodiff.ts';
import { differentiateOnCpu } from '../src/published/pointnet/network.ts';
import { CLI, folderWith, shapeprint } from './cli.js';
import { familyShape } from './families.js';

const normals = (count, random) => new Float32Array(count).map(() => gaussian(random));

function relativeError(found, wanted) {
  const squares = (values) => values.reduce((sum, value) => sum + value * value, 0);
  return Math.sqrt(squares(found.map((value, i) => value - wanted[i])) / squares(wanted));
}

for (const points of [1, 37, 2051]) {
  test(`the pooled search finds each channel's extreme among ${points} points`, () => {
    const random = seededRandom(points);
    const [depth, width] = [128, 192];
    const inputs = asMatrix(normals(points * depth, random), depth);
    const norm = new Float32Array(3 * depth).fill(1, depth, 2 * depth);
    const [weights, gains] = [asMatrix(normals(width * depth, random), depth), normals(width, random)];
    const [packed, sums, winners] = [(width * depth) / 2, width, width].map((length) => new Float32Array(length));
    packSearchWeights(weights, gains, packed);
    poolForward({ ...inputs, norm }, { weights, gains, packed }, { sums, winners });
    const active = { ...inputs, values: inputs.values.map((value) => Math.max(0, value)) };
    const all = multiply(weights, active, { transposeB: true }).values;
    for (const [channel, gain] of gains.entries()) {
      const extreme = Math[gain < 0 ? 'min' : 'max'](...all.subarray(channel * points, (channel + 1) * points));
      assert.ok(Math.abs(sums[channel] - extreme) < 1e-4, `channel ${channel}`);
    }
  });
}

test('the hand-written gradients are those of plain autodiff, with negative gains too (seed 3)', async () => {
  const random = seededRandom(3);
  const [clouds, points, classes] = [6, 53, 5];
  const architecture = architectureOf(classes);
  const weights = randomWeights(classes, random);
  for (const { kind, weights: first, gains, shifts, outputs } of architecture.layers) {
    const shake = (start, end, by) => {
      for (let i = start; i < end; i++) weights.parameters[i] += by * gaussian(random);
    };
    shake(gains, shifts, 0.8);
    shake(shifts, shifts + outputs, 0.1);
    if (kind === 'plain') shake(first, gains, 0.01);
  }
  const drawBatch = () => ({
    clouds: asMatrix(
      normals(3 * clouds * points, random).map(
        (value, i) => value * (1 + Math.sin((i % 3) + 7 * Math.floor(i / 3 / points)) / 2),
      ),
      3 * points,
    ),
    targets: asMatrix(
      new Float32Array(clouds * classes).map((_, i) => Number(i % classes === Math.floor(i / classes) % classes)),
      classes,
    ),
    masks: dropoutWidths(architecture).map((width) =>
      new Float32Array(clouds * width).map(() => (random() < 0.3 ? 0 : 1.4)),
    ),
  });
  const findings = async (differentiate, batch) => {
    const [gradient, statistics] = [weights.parameters, weights.statistics].map(
      ({ length }) => new Float32Array(length),
    );
    const into = { gradient, statistics, losses: new Float32Array(clouds) };
    await differentiate(weights, batch, into);
    return into;
  };
  await init('wasm');
  defaultDevice('wasm');
  const withJax = differentiateWithJax(architecture);
  const spans = architecture.layers.flatMap(({ weights: first, gains, shifts, outputs }) => [
    [first, gains],
    [gains, shifts + outputs],
  ]);
  const worst = [];
  for (const batch of [drawBatch(), drawBatch(), drawBatch()]) {
    const [fast, plain] = [await findings(differentiateOnCpu(SOLO), batch), await findings(withJax, batch)];
    assert.ok(relativeError(fast.losses, plain.losses) < 1e-4);
    assert.ok(relativeError(fast.statistics, plain.statistics) < 1e-4);
    const errors = spans.map((span) =>
      relativeError(fast.gradient.subarray(...span), plain.gradient.subarray(...span)),
    );
    worst.push(Math.max(...errors));
  }
  // Now and then, rounding puts the two on opposite sides of a ReLU's kink or of a tie for a maximum.
  const [, median, largest] = worst.sort((a, b) => a - b);
  assert.ok(median < 1e-3 && largest < 0.1, `errors of ${worst}`);
});

const LABELS = ['box', 'cone', 'ring'];
const family = (count, seed) =>
  LABELS.flatMap((label) => Array.from({ length: count }, (_, i) => familyShape(label, seed + i, { upright: true })));

const familyFolder = (count) =>
  folderWith(
    Object.fromEntries(family(count, 0).map((shape, i) => [`shapes/${shape.label}/${i}.ply`, encodePly(shape)])),
  );

test('PointNet learns to classify, and describes by its second-last dense layer', async () => {
  const model = join(folderWith(), 'shapes.model');
  const notes = [];
  const onProgress = ({ note }) => notes.push(note);
  await train(family(11, 0), { out: model, method: 'pointnet', pose: 'aligned', points: 48, epochs: 90, onProgress });
  assert.match(notes.findLast(Boolean), /epoch 90 of 90, loss \d/);
  const { accuracy } = await evaluate(family(10, 100), { model });
  assert.ok(accuracy >= 0.9, `accuracy ${accuracy}`);
  const cone = familyShape('cone', 200, { upright: true });
  assert.equal((await classify(cone, { model }))[0].top[0].label, 'cone');
  assert.equal((await describe(cone, { model }))[0].vector.length, 256);
  await assert.rejects(async () => await describe(cone, { method: 'pointnet' }), /only once it is trained/);
});

const TRAIN = ['train', 'shapes', '--method', 'pointnet', '--points', '32'];

test('a killed run resumes, on any number of threads, to the very same model', async () => {
  const folder = familyFolder(3);
  const run = (out, ...more) => [...TRAIN, '--epochs', '8', '--out', out, ...more];
  assert.equal(shapeprint(run('whole', '--threads', '1'), folder).status, 0);

  const killed = spawn(process.execPath, [CLI, ...run('resumed', '--threads', '2')], { cwd: folder, stdio: 'ignore' });
  const ended = once(killed, 'exit');
  while (!existsSync(join(folder, 'resumed.checkpoint')) && killed.exitCode === null) await sleep(2);
  killed.kill('SIGKILL');
  await ended;
  const other = shapeprint(run('resumed', '--seed', '2'), folder);
  assert.equal(other.status, 2);
  assert.match(other.stderr, /resumed\.checkpoint: this is an unfinished run with other shapes or options/);
  assert.match(shapeprint(run('resumed', '--threads', '3'), folder).stderr, /resuming after epoch \d of 8/);
  assert.ok(readFileSync(join(folder, 'resumed')).equals(readFileSync(join(folder, 'whole'))));
  assert.ok(!existsSync(join(folder, 'resumed.checkpoint')));
});

test('--device gpu follows the same training curve as the CPU', (context) => {
  const folder = familyFolder(3);
  const runs = ['cpu', 'gpu'].map((device) => ({
    device,
    ...shapeprint([...TRAIN, '--epochs', '2', '--device', device, '--out', device], folder),
  }));
  if (runs[1].stderr.includes('no WebGPU adapter')) return context.skip('needs a WebGPU adapter, as .ci/run installs');
  const [cpu, gpu] = runs.map(({ device, status, stderr }) => {
    assert.equal(status, 0, stderr);
    return decodeModel(readFileSync(join(folder, device)), device).history[0].map(({ loss }) => loss);
  });
  assert.ok(Math.abs(gpu[0] - cpu[0]) < 1e-3, `${gpu} against ${cpu}`);
  assert.ok(Math.abs(gpu[1] - cpu[1]) < 0.05 * cpu[1], `${gpu} against ${cpu}`);
});

test('--device gpu says so when there is no adapter', () => {
  const cwd = familyFolder(2);
  const env = { ...process.env, VK_ICD_FILENAMES: join(cwd, 'none.json') };
  const args = [CLI, ...TRAIN, '--device', 'gpu', '--out', 'model'];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8' });
  assert.equal(status, 2);
  assert.match(stderr, /found no WebGPU adapter/);
});
