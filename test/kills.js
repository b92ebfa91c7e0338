import assert from 'node:assert/strict';
import { existsSync, watch } from 'node:fs';
import { dirname } from 'node:path';
import { gallery } from '../src/index.ts';
import { startShapeprint } from './cli.js';

/** A little longer than one part takes to enroll. */
const SPAN_MS = 60;

/**
 * Kills an `enroll` of `folder`'s parts at a moment drawn from `random`, and checks that the gallery is sound and holds
 * all that it held or that was printed. Half the kills of a file's writer are timed by its journal, to land in a commit.
 */
export async function killEnroll(folder, options, random) {
  const isFile = !options.gallery.startsWith('postgres:');
  const exists = () => !isFile || existsSync(options.gallery);
  const held = async () => (exists() ? (await gallery.list(options)).map(({ id }) => id) : []);
  const before = await held();
  const [atCommit, delay, skipped] = [random() < 0.5 && isFile, random(), Math.floor(3 * random())];
  const { child, ended } = startShapeprint(['enroll', 'parts', '--threads', '1', '--gallery', options.gallery], folder);
  const kill = () => child.kill('SIGKILL');
  let changes = 0;
  const watcher = atCommit && watch(dirname(options.gallery), () => changes++ === Math.floor(80 * delay) && kill());
  let added = 0;
  child.stdout.on('data', (text) => {
    if (!atCommit && text.includes('"added":true') && added++ === skipped) setTimeout(kill, SPAN_MS * delay);
  });
  const { status, lines } = await ended;
  if (watcher) watcher.close();
  const inCommit = existsSync(`${options.gallery}-journal`);
  const after = await held();
  assert.deepEqual(
    [...before, ...lines.map(({ id }) => id)].filter((id) => !after.includes(id)),
    [],
  );
  if (exists()) assert.deepEqual(await gallery.check(options), { ok: true, scans: after.length, damage: [] });
  return { killed: status === null, inCommit };
}
