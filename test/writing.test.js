import assert from 'node:assert/strict';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { csvRow } from '../src/node/files/csv.ts';
import { writeAtomically } from '../src/node/files/write.ts';
import { folderWith } from './cli.js';

test('a write that fails midway leaves the old file and nothing else', async () => {
  const folder = folderWith({ model: 'old' });
  async function* chunks() {
    yield 'half';
    throw new Error('lost');
  }
  await assert.rejects(writeAtomically(join(folder, 'model'), chunks()), /lost/);
  assert.deepEqual([readdirSync(folder), readFileSync(join(folder, 'model'), 'utf8')], [['model'], 'old']);
});

test('a private file stays private when it is replaced', async () => {
  const path = join(folderWith({ model: 'old' }), 'model');
  chmodSync(path, 0o600);
  await writeAtomically(path, ['ne', Buffer.from('w')]);
  assert.deepEqual([statSync(path).mode & 0o777, readFileSync(path, 'utf8')], [0o600, 'new']);
});

test('a path that cannot be written is named', async () => {
  const folder = folderWith({ file: '' });
  for (const path of [folder, join(folder, 'file/below')]) {
    await assert.rejects(
      writeAtomically(path, 'x'),
      ({ code, message }) => code === 'write-failed' && message.startsWith(path),
    );
  }
});

test('CSV keeps text as text and numbers as numbers', () => {
  assert.equal(csvRow(['=1+1', 'a,"b"', -1.5, true, '@x\ny']), `"'=1+1","a,""b""",-1.5,true,"'@x\ny"\n`);
});
