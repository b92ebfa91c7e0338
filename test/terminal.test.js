import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { progressLine } from '../src/cli/progress.ts';
import { Table } from '../src/cli/table.ts';
import { widthOf } from '../src/cli/text.ts';

const COLUMNS = { file: ([file]) => file, points: ([, points]) => points, id: ([, , id]) => id };
const linesOf = (rows, window) => new Table(COLUMNS, window).whole(rows).trimEnd().split('\n');
const LONG = ['scans/of the second day/left-hand-bracket-revision-7.ply', 1234567, 'bracket'];

test('wide characters, accents and emoji keep the columns', () => {
  assert.deepEqual(
    linesOf(
      [
        ['歯車.stl', 1, 'a'],
        ['e\u0301crou', 2, 'b'],
        ['👩‍🔧.ply', 3, 'c'],
      ],
      Infinity,
    ),
    ['file      points  id', '歯車.stl  1       a', 'e\u0301crou     2       b', '👩‍🔧.ply    3       c'],
  );
});

test('a long name is wrapped within its column in a window, and never in a pipe', () => {
  assert.deepEqual(linesOf([LONG, ['a.ply', 5, 'a']], 40), [
    'file                    points   id',
    'scans/of the second     1234567  bracket',
    'day/left-hand-bracket-',
    'revision-7.ply',
    'a.ply                   5        a',
  ]);
  assert.equal(linesOf([LONG], Infinity)[1], LONG.join('  '));
});

test('no window is overrun, and no character is lost', () => {
  for (let window = 24; window < 80; window++) {
    const lines = linesOf([LONG, ['歯車'.repeat(20), 1, 'b']], window);
    assert.ok(lines.every((line) => widthOf(line) <= window) && lines.some((line) => line.includes('1234567')));
    assert.equal(lines.join('').match(/歯|車/g).length, 40);
  }
  assert.deepEqual(linesOf([['a-long-name.ply', 5, null]], 24), ['file    a-long-name.ply', 'points  5']);
});

test('a late row that moves a column comes under new headings', () => {
  const table = new Table(COLUMNS, 80);
  table.whole([['a.ply', 5, 'a']]);
  assert.equal(table.add(['b.ply', 6, 'longer']), 'b.ply  6       longer\n');
  assert.equal(table.add(['longer.ply', 7, 'c']), '\nfile        points  id\nlonger.ply  7       c\n');
});

test('the progress line fits any window, and keeps the time that is left', () => {
  const progress = { stage: 'training', done: 1, total: 4, note: 'epoch 10 of 40, loss 0.123' };
  for (let window = 18; window < 100; window++) {
    const line = progressLine(progress, 3900, window);
    assert.ok(widthOf(line) < window && line.includes('1 h 5 min left'), line);
  }
});

test('the bar stays below the results, and keeps its estimate while a count stands still', () => {
  const script = `
    process.stderr.isTTY = true;
    let now = 1000;
    performance.now = () => now;
    const { reporting, warn } = await import('${import.meta.resolve('../src/cli/output.ts')}');
    for (const done of [0, 1, 1]) {
      reporting({}).onProgress({ stage: 'work', done, total: 4 });
      now += 1000;
    }
    warn('a line');`;
  const { stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' });
  assert.match(stderr.replaceAll('\r\x1b[K', '|'), /\|a line\nwork █{6}░{18} 1\/4, 6 s left\|$/);
});
