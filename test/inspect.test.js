import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encodePly, encodeStl } from '../src/formats/encode.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { moveShape, scaling } from '../src/geometry/transform.ts';
import { enroll, verify } from '../src/index.ts';
import { bruteDistance, cornersOf } from './brute-force.js';
import { folderWith, shapeprint } from './cli.js';
import { cloudOf, pointsOf } from './scans.js';
import { needsShared, shared } from './shared.js';
import { blocks, box, cylinder, gridMesh, joined, posed, sampled, stretched } from './solids.js';

const near = (found, wanted, within) =>
  assert.ok(
    Math.hypot(...[found].flat().map((part, k) => part - [wanted].flat()[k])) <= within,
    `${found} for ${wanted}`,
  );

/** A slab of 60 by 40 by 5 with a boss off its centre, in millimetres, with boxes added to it or cut from it. */
const slab = ({ add = [], cut = [] } = {}) => blocks([[0, 0, 0, 60, 40, 5], [5, 5, 5, 15, 12, 12], ...add], cut);
const design = slab();

function scanOf(mesh, { count = 40_000, noise = 0.02, keep = () => true, extra = [] } = {}) {
  const random = seededRandom(5);
  const points = pointsOf(sampled(mesh, count, 3)).filter(keep);
  return posed(cloudOf([...points.map((point) => point.map((part) => part + noise * gaussian(random))), ...extra]), 4);
}

const inspect = (probe, options, reference = design) => verify(probe, reference, { tolerance: 0.2, ...options });

test('spikes pass, and a pin of their height fails, with its place, size and area', async () => {
  const extra = Array.from({ length: 30 }, (_, i) => [20 + ((7 * i) % 38), 3 + ((11 * i) % 35), 6]);
  const good = await inspect(scanOf(design, { extra }));
  assert.deepEqual([good.match, good.regions, good.signed, good.notes], [true, [], true, []]);
  assert.ok(good.coverage > 0.99 && good.p95 <= good.max && good.max < good.resolution && good.resolution < 0.1);
  const { reason, max, regions } = await inspect(scanOf(slab({ add: [[40, 20, 5, 42, 22, 6]] }), { extra }));
  assert.deepEqual(
    [reason, regions.map(({ kind }) => kind), max],
    ['out-of-tolerance', ['excess'], regions[0].deviation],
  );
  near(max, 1, 0.05);
  near(regions[0].centre, [41, 21, 5.6], 0.3);
  near(regions[0].area, 10.4, 3.5);
});

test('a pocket is measured from its own side of a thin wall, from above alone too', async () => {
  const fromAbove = ([, , z]) => z > 0.01;
  for (const [side, keep] of [[10], [2.5], [10, fromAbove]]) {
    const { regions } = await inspect(scanOf(slab({ cut: [[30, 15, 2, 30 + side, 15 + side, 6]] }), { keep }), {
      tolerance: 2.5,
    });
    assert.deepEqual(
      regions.map(({ kind }) => kind),
      ['missing'],
    );
    near(regions[0].deviation, -3, 0.05);
  }
  const shallow = await inspect(scanOf(slab({ cut: [[30, 15, 4.4, 40, 25, 6]] }), { keep: fromAbove }), {
    tolerance: 0.8,
  });
  assert.ok(shallow.match && shallow.coverage < 0.7);
  near(shallow.max, 0.6, 0.05);
});

test('a missing rib counts at its full height, also where the model only stands it on its base', async () => {
  for (const ribbed of [slab({ add: [[20, 30, 5, 50, 32, 13]] }), joined(design, box([30, 2, 8], [20, 30, 5]))]) {
    for (const probe of [scanOf(design), posed(design, 2)]) {
      const { regions } = await inspect(probe, {}, ribbed);
      assert.deepEqual(
        regions.map(({ kind }) => kind),
        ['missing'],
      );
      near(regions[0].deviation, -8, 0.05);
      near(regions[0].centre, [35, 31, 9], 2);
    }
    assert.equal(
      (await inspect(posed(slab({ add: [[20, 30, 5, 50, 32, 13]] }), 3), { tolerance: 0.01 }, ribbed)).match,
      true,
    );
  }
});

test('the two ends of a hole that was not drilled are one region', async () => {
  const { regions } = await inspect(scanOf(design), {}, slab({ cut: [[40, 20, -1, 42, 22, 6]] }));
  assert.deepEqual(
    regions.map(({ kind }) => kind),
    ['excess'],
  );
  near(regions[0].centre, [41, 21, 2.5], 0.5);
});

test('a whole face that stands off does not pull the fit halfway', async () => {
  const thick = slab({ add: [[0, 0, -0.6, 60, 40, 0]] });
  for (const probe of [scanOf(thick), posed(thick, 1)])
    near((await inspect(probe, { tolerance: 0.45 })).max, 0.6, 0.06);
});

test('a moved mesh passes at a thousandth, however it is wound or turned', async () => {
  const flipped = (mesh, every) => ({
    ...mesh,
    triangles: mesh.triangles.map((corner, i, all) => (Math.floor(i / 3) % every ? corner : all[i + 2 - 2 * (i % 3)])),
  });
  const pinned = slab({ add: [[40, 20, 5, 42, 22, 6]] });
  for (const reference of [flipped(design, 1), flipped(design, 3)]) {
    assert.equal((await inspect(posed(design, 6), { tolerance: 0.001 }, reference)).match, true);
    near((await inspect(posed(pinned, 6), {}, reference)).regions[0].deviation, 1, 0.001);
  }
  const shaft = cylinder(24, 5, 300);
  assert.equal((await inspect(posed(shaft, 7), { tolerance: 0.001 }, shaft)).match, true);
});

test('a feature too small for the matcher still says which way round a part goes', async () => {
  const plate = blocks([
    [0, 0, 0, 60, 40, 5],
    [50, 30, 5, 51.5, 31.5, 5.6],
  ]);
  for (const seed of [1, 2, 3]) assert.equal((await inspect(posed(scanOf(plate), seed), {}, plate)).match, true);
});

test('only a change of units explains a size, and it is reported', async () => {
  const dented = scanOf(slab({ cut: [[30, 15, 4.4, 35, 20, 6]] }));
  const inMetres = await inspect(moveShape(dented, scaling(0.001)));
  assert.deepEqual([inMetres.reason, inMetres.scale, inMetres.guessedScale], ['out-of-tolerance', 1000, 1000]);
  near(inMetres.regions[0].deviation, -0.6, 0.05);
  const stated = await inspect(stretched(design, 0.1), { unit: 'centimeter', referenceUnit: 'millimeter' });
  assert.deepEqual([stated.match, stated.scale, stated.guessedScale], [true, 10, undefined]);
  for (const factor of [0.01, 1.02]) {
    const { match, scale, hint } = await inspect(stretched(design, factor));
    assert.deepEqual([match, scale], [false, 1]);
    near(hint.scale * factor, 1, 0.002);
  }
  assert.equal((await inspect(stretched(design, -1, 1, 1))).reason, 'mirrored');
});

test('too small a share of the part, or too coarse a scan, does not pass', async () => {
  const corner = scanOf(design, { keep: ([x, y]) => x < 22 && y < 18 });
  const scrap = await inspect(corner);
  assert.deepEqual([scrap.reason, scrap.regions], ['too-little-seen', []]);
  assert.match(scrap.notes[0], /25% is needed/);
  assert.equal((await inspect(corner, { minCoverage: 0.1 })).match, true);
  const coarse = await inspect(scanOf(design, { noise: 0.1 }));
  assert.equal(coarse.reason, 'too-little-seen');
  assert.match(coarse.notes[0], /finer than the resolution/);
});

test('a cloud or an open mesh serves as a reference, and the result says what that costs', async () => {
  const [cloud, pinned] = [sampled(design, 40_000, 9), slab({ add: [[40, 20, 5, 44, 24, 7]] })];
  const good = await inspect(scanOf(design), { tolerance: 0.8 }, cloud);
  assert.ok(good.match && !good.signed && good.resolution > 0.15);
  assert.match(good.notes.join(), /resolution is coarser/);
  near((await inspect(scanOf(pinned), { tolerance: 0.8 }, cloud)).max, 2, 0.1);

  const sheet = (width, dip) =>
    gridMesh(60, 40, (u, v) => {
      const [x, y] = [width * u, 40 * v];
      return [
        x,
        y,
        4 * Math.sin(x / 7) * Math.cos(y / 9 + x / 40) - dip * Math.exp(-((x - 30) ** 2 + (y - 20) ** 2) / 20),
      ];
    });
  const dented = await inspect(scanOf(sheet(66, 0.8)), {}, sheet(60, 0));
  assert.deepEqual([dented.signed, dented.regions.length], [false, 1]);
  near(dented.max, 0.75, 0.1);
  assert.match(dented.notes.join(), /past the reference's edge.*open mesh/);
});

test('bad options and a reference without area are refused by name', async () => {
  for (const options of [{ tolerance: -1 }, { tolerance: Number.NaN }, { tolerance: '1' }, { minCoverage: 25 }]) {
    await assert.rejects(inspect(design, options), { code: 'bad-option' });
  }
  await assert.rejects(verify(design, design, { minCoverage: 0.5 }), /needs a tolerance/);
  assert.match((await inspect(design, {}, stretched(design, 1, 0, 0))).error.message, /^#1: .*no area/);
});

const dentedScan = scanOf(slab({ cut: [[30, 15, 4.4, 35, 20, 6]] }), { count: 20_000 });
const folder = folderWith({
  'design.stl': encodeStl(design),
  'scans/<b>dent.ply': encodePly(dentedScan),
  'scans/more/good.ply': encodePly(scanOf(design, { count: 20_000 })),
  'mixed/good.stl': encodeStl(design),
  'mixed/broken.ply': 'ply\n',
});
const run = (...args) => shapeprint(['verify', ...args, '--tolerance', '0.2'], folder);

test("the map holds each point's exact distance in the file's order, and an enrolled id gives the same", async () => {
  const [deviation, gallery] = [join(folder, 'map.ply'), join(folder, 'parts.db')];
  const result = await verify(dentedScan, join(folder, 'design.stl'), { tolerance: 0.2, deviation });
  const bytes = readFileSync(deviation);
  const [header] = bytes.toString('latin1').split(/(?<=end_header\n)/);
  assert.match(header, /uchar blue\nproperty float quality\nproperty float scalar_deviation\n/);
  const [placed, corners] = [pointsOf(moveShape(dentedScan, result.transform.slice(0, 12))), cornersOf(design)];
  const values = placed.map((_, i) => bytes.readFloatLE(header.length + 23 * i + 19));
  for (let i = 0; i < placed.length; i += 41) near(Math.abs(values[i]), bruteDistance(placed[i], corners), 2e-5);
  assert.ok(Math.min(...values) < -0.6 && Math.max(...values) < 0.1);
  near(result.p95, values.map(Math.abs).sort((a, b) => a - b)[Math.round(0.95 * (values.length - 1))], 1e-6);

  await enroll(join(folder, 'design.stl'), { gallery });
  const enrolled = await verify(dentedScan, { id: 'design' }, { tolerance: 0.2, gallery });
  near([enrolled.max, enrolled.resolution], [result.max, result.resolution], 0.002);
});

test('a folder gives a line, a report and a map for each scan, a summary and an exit status', () => {
  const { status, lines, stderr } = run('scans', 'design.stl', '--json', '--report', 'out', '--deviation', 'out');
  assert.deepEqual([status, lines.map(({ match }) => match), stderr], [1, [false, true], '1 passed, 1 failed.\n']);
  assert.ok(existsSync(join(folder, 'out/more/good.ply.deviation.ply')));
  const page = readFileSync(join(folder, 'out/<b>dent.ply.html'), 'utf8');
  for (const text of [
    'Out of tolerance',
    '&lt;b>dent.ply',
    hash('sha256', encodeStl(design)),
    'alt="Region 1"',
    '<svg',
  ]) {
    assert.ok(page.includes(text), text);
  }
  assert.equal(run('scans/more', 'design.stl').status, 0);
  const mixed = run('mixed', 'design.stl');
  assert.deepEqual([mixed.status, /1 passed, 0 failed, 1 could not be used/.test(mixed.stderr)], [2, true]);
  assert.match(run('scans/<b>dent.ply', 'design.stl').stdout, /\n1 +missing +-0\.6/);
  assert.match(run('scans/<b>dent.ply', 'design.stl', '--report', 'design.stl').stderr, /this is an input/);
});

test('a real scan that is a little low at a slant has no pocket there', needsShared, async () => {
  for (const name of ['bun045', 'bun315']) {
    const [scan, model] = [name, 'bun_zipper'].map((file) => shared(`data/bunny/${file}.ply`));
    assert.ok((await verify(scan, model, { tolerance: 0.0008 })).max < 0.003, name);
  }
});
