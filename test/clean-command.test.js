import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encodePly } from '../src/formats/encode.ts';
import { readShape } from '../src/node/files/read.ts';
import { folderWith, shapeprint } from './cli.js';

const SIDE = 80;
const SPIKES = [500, 2222, 4100];
const height = (x, y) => 8 * Math.sin(x / 15) * Math.cos(y / 20);

function rangeScan() {
  const points = Array.from({ length: SIDE ** 2 }, (_, i) => {
    const [x, y] = [i % SIDE, Math.floor(i / SIDE)];
    return [x, y, height(x, y) + (SPIKES.includes(i) ? 12 : 0)];
  });
  return encodePly({ positions: Float32Array.from(points.flat()) });
}

async function worstError(path) {
  const { positions: p } = await readShape(path);
  return p.reduce(
    (worst, z, i) => (i % 3 === 2 ? Math.max(worst, Math.abs(z - height(p[i - 2], p[i - 1]))) : worst),
    0,
  );
}

test('clean drops spikes by default, and flattens them with a window', async () => {
  const folder = folderWith({ 'in/ann/a.ply': rangeScan() });
  const [dropped] = shapeprint(['clean', 'in', '--out', 'out', '--json'], folder).lines;
  assert.equal(dropped.out, 'out/ann/a.ply');
  assert.ok(dropped.strays >= SPIKES.length && dropped.points > 0.98 * SIDE ** 2);
  assert.ok((await worstError(join(folder, dropped.out))) < 0.01);
  const [flattened] = shapeprint(['clean', 'in', '--out', 'flat.ply', '--window', '5', '--json'], folder).lines;
  assert.deepEqual([flattened.points, flattened.spikes], [SIDE ** 2, SPIKES.length]);
  assert.ok((await worstError(join(folder, 'flat.ply'))) < 0.5);
});

test('clean never writes over its input, nor PLY under another extension', () => {
  const folder = folderWith({ 'in/a.ply': rangeScan() });
  for (const out of ['in', 'in/../in/a.ply', 'a.stl'])
    assert.equal(shapeprint(['clean', 'in', '--out', out], folder).status, 2);
  assert.ok(readFileSync(join(folder, 'in/a.ply')).equals(rangeScan()));
});
