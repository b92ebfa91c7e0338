// The CLI lets V8 widen the kernels by an experimental flag. Here they are all optimised from their first call.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { WIDE_FLAG } from '../src/cli/engine.ts';
import { encodePly } from '../src/formats/encode.ts';
import { describe, train } from '../src/index.ts';
import { CLI, folderWith } from './cli.js';
import { familyShape } from './families.js';

const whereWidened = { skip: !WIDE_FLAG && 'the CLI does not widen the kernels on this engine' };

function optimised(...args) {
  const { NODE_TEST_CONTEXT: _, ...env } = process.env;
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--no-liftoff', ...args], { env, encoding: 'utf8' });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

const ORACLES = {
  matrix: '.',
  neighbours: '.',
  'cloud-kernels': '.',
  'plain-text': '.',
  strays: 'doubtful',
  'matching-kernels': '.',
  'triangle-tree': '.',
  readers: 'read back|LZF',
  describe: 'published equations|keeps its numbers',
  pointnet: 'pooled search|hand-written',
};

for (const [name, pattern] of Object.entries(ORACLES)) {
  test(`widened kernels pass the oracles of ${name}`, whereWidened, () => {
    const file = join(import.meta.dirname, `${name}.test.js`);
    assert.match(optimised(WIDE_FLAG, '--test-reporter=tap', `--test-name-pattern=${pattern}`, file), /^# pass [1-9]/m);
  });
}

const shapes = ['box', 'cone'].flatMap((label) => [0, 1, 2].map((seed) => familyShape(label, seed)));
const folder = folderWith(Object.fromEntries(shapes.map((shape, i) => [`${shape.label}/${i}.ply`, encodePly(shape)])));

for (const method of ['elm', 'field']) {
  test(`the CLI's ${method} vectors are the library's, bit for bit`, whereWidened, async () => {
    const lines = optimised(CLI, 'describe', folder, '--method', method, '--json').trim().split('\n');
    assert.deepEqual(
      lines.map((line) => Float32Array.from(JSON.parse(line).vector)),
      (await describe(folder, { method })).map(({ vector }) => vector),
    );
  });
}

test("the CLI's PointNet is the library's, bit for bit", whereWidened, async () => {
  const [wide, narrow] = ['wide', 'narrow'].map((name) => join(folderWith(), name));
  optimised(CLI, 'train', folder, '--method', 'pointnet', '--points', '100', '--epochs', '2', '--out', wide);
  await train(folder, { method: 'pointnet', points: 100, epochs: 2, out: narrow });
  assert.ok(readFileSync(wide).equals(readFileSync(narrow)));
});
