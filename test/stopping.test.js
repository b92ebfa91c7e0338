import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encodePly } from '../src/formats/encode.ts';
import { augment, clean, describe, duplicates, info, train, verify } from '../src/index.ts';
import { mapInOrder } from '../src/node/threads/pool.ts';
import { results } from '../src/results.ts';
import { folderWith } from './cli.js';
import { torus } from './sample-files.js';
import { busy, wait } from './tasks.js';

/** Far longer than a test may take. */
const FOR_EVER_MS = 600_000;
const ENOUGH = new Error('enough');
const never = () => new AbortController().signal;

test('a signal stops one long item, and the next call gets a sound thread', {
  timeout: 60_000,
}, async () => {
  const stop = new AbortController();
  const onProgress = () => setTimeout(() => stop.abort(ENOUGH), 50);
  await assert.rejects(
    async () => results(mapInOrder(wait(undefined, ''), [1, FOR_EVER_MS], { signal: stop.signal, onProgress })),
    ENOUGH,
  );
  const [[first], [second]] = [
    await results(mapInOrder(wait(undefined, ''), [1], { signal: never() })),
    await results(mapInOrder(wait(undefined, ''), [1], { signal: never() })),
  ];
  assert.deepEqual([second.threadId > 0, second], [true, first]);
});

test('a long function is heard in order, and stopped by its signal or by a listener that throws', {
  timeout: 60_000,
}, async () => {
  const heard = [];
  const listeners = { onWarning: (text) => heard.push(text), onProgress: ({ done }) => heard.push(done) };
  assert.ok((await busy(1, { ...listeners, signal: never() })) > 0);
  assert.deepEqual(heard, ['starting', 0, 1]);
  const stop = new AbortController();
  await assert.rejects(busy(FOR_EVER_MS, { signal: stop.signal, onProgress: () => stop.abort(ENOUGH) }), ENOUGH);
  await assert.rejects(busy(FOR_EVER_MS, { signal: never(), onProgress: () => assert.fail(ENOUGH) }), ENOUGH);
});

const scans = folderWith(
  Object.fromEntries(['a/0', 'a/1', 'b/2', 'b/3'].map((name, i) => [`${name}.ply`, encodePly(torus(20 + i))])),
);
const scan = join(scans, 'a/0.ply');
const out = folderWith();

for (const [name, call] of Object.entries({
  info: (options) => info([scans, 'missing.ply'], options),
  clean: (options) => clean(scan, { out, ...options }),
  describe: (options) => describe(torus(20), options),
  duplicates: (options) => duplicates(scans, options),
  verify: (options) => verify(scan, torus(20), options),
  train: async (options) =>
    (await train(scans, { out: join(out, 'model'), epochs: 1, subsamples: 0, cache: false, ...options })).validation,
})) {
  test(`${name} gives the same result with a signal, and none once it is aborted`, async () => {
    assert.deepEqual(await call({ signal: never() }), await call({}));
    await assert.rejects(async () => call({ signal: AbortSignal.abort(ENOUGH) }), ENOUGH);
  });
}

test('work that is stopped while it writes leaves whole files only', async () => {
  const folder = folderWith({ 'ring/.keep': '' });
  const stop = new AbortController();
  const watcher = watch(join(folder, 'ring'), () => stop.abort(ENOUGH));
  const shape = { positions: torus(1000).positions, label: 'ring' };
  await assert.rejects(async () => augment(shape, { out: folder, signal: stop.signal }), ENOUGH);
  watcher.close();
  assert.deepEqual(
    readdirSync(join(folder, 'ring')).filter((name) => name.endsWith('.part')),
    [],
  );
  assert.ok(!existsSync(join(folder, 'ring/#0-21.ply')));
});

test('a thread that waits for the next call does not keep the process alive', () => {
  const script = `
    const { info } = await import('${import.meta.resolve('../src/index.ts')}');
    await info(new Float32Array(9), { signal: new AbortController().signal });
    setTimeout(() => process.exit(1), 5000).unref();`;
  assert.equal(spawnSync(process.execPath, ['--input-type=module', '-e', script]).status, 0);
});
