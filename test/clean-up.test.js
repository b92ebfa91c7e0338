import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import test from 'node:test';
import { centredOf, matchInAnyOrder } from '../src/duplicates/centred.ts';
import { cloudInvariants, meshInvariants } from '../src/duplicates/moments.ts';
import { kinFinder } from '../src/duplicates/proportions.ts';
import { encodePly, encodeStl } from '../src/formats/encode.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { moveShape, rotationAbout, translation } from '../src/geometry/transform.ts';
import { duplicates, enroll, similar } from '../src/index.ts';
import { folderWith, shapeprint } from './cli.js';
import { torus } from './sample-files.js';
import { blocks, box, joined, posed, sampled, stretched, subdivided } from './solids.js';

const partWith = (...more) => blocks([[0, 0, 0, 40, 20, 4], [0, 0, 4, 6, 8, 19], [25, 15, 4, 30, 20, 10], ...more]);
const part = partWith();
const pinned = partWith([15, 8, 4, 17, 10, 5]);
const mirrored = stretched(part, -1, 1, 1);
const sparesOf = ({ spare }) => spare.map(({ file, copyOf }) => `${file} of ${copyOf}`).sort();

test('keeps the finest sound mesh, and offers only true copies for removal', async () => {
  const finer = subdivided(part);
  const unsound = {
    ...subdivided(finer),
    triangles: subdivided(finer).triangles.map((corner, i, all) => (i < 3 ? all[2 - i] : corner)),
  };
  const shapes = [
    part,
    posed(finer, 1),
    unsound,
    stretched(part, 1 / 25.4),
    mirrored,
    stretched(part, 2),
    posed(mirrored, 2),
    sampled(part, 20_000, 1),
  ];
  const [group, ...rest] = await duplicates(shapes, { threads: 1 });
  assert.deepEqual([group.files.length, group.keep, rest], [8, '#1', []]);
  assert.deepEqual(sparesOf(group), ['#0 of #1', '#2 of #1', '#3 of #1', '#6 of #4']);
  assert.ok(group.resolution > 0.5 && group.resolution < 5);

  const mistaken = [
    { ...part, unit: 'millimeter' },
    { ...stretched(part, 25.4), unit: 'millimeter' },
  ];
  assert.deepEqual((await duplicates(mistaken))[0].spare, []);
});

test('a cloud that comes first does not make two mirror images spare', async () => {
  const [{ spare, keep }] = await duplicates([sampled(part, 20_000, 1), part, mirrored], { threads: 1 });
  assert.deepEqual([spare, keep], [[], '#1']);
});

test('a build plate is said to contain its parts, but not their mirror images', async () => {
  const placed = (mesh, i) => moveShape(moveShape(mesh, rotationAbout([0, 0, 1], i)), translation([120 * i, 0, 0]));
  const plate = joined(...[part, part, mirrored, part, box([5, 6, 7])].map(placed));
  assert.deepEqual(await duplicates([plate, posed(part, 1), pinned]), [{ plate: '#0', contains: '#1', count: 3 }]);
});

test('revisions say how much changed and where, and leave out copies and other parts', async () => {
  const other = blocks([
    [0, 0, 0, 37, 22, 6],
    [0, 0, 6, 6, 8, 19],
    [22, 17, 6, 30, 22, 10],
  ]);
  const [group, revision, ...rest] = await duplicates([part, posed(part, 1), posed(pinned, 2), other], {
    revisions: true,
  });
  assert.deepEqual([group.files.length, revision.revisions, rest], [2, ['#0', '#2'], []]);
  const [{ kind, centre }] = revision.regions;
  assert.deepEqual([kind, centre.map(Math.round).slice(0, 2), revision.max.toFixed(3)], ['excess', [16, 9], '1.000']);
  assert.ok(revision.changed > 0.001 && revision.changed < 0.005);
});

const files = {
  'parts/=a.stl': encodeStl(part),
  'parts/b.ply': encodePly(posed(subdivided(part), 1)),
  'parts/left.stl': encodeStl(mirrored),
  'parts/pinned.stl': encodeStl(pinned),
  'parts/notes.txt': 'Print in PETG.',
};

test('the sheet and the report say what to do, and names stay text', () => {
  const folder = folderWith(files);
  const args = ['duplicates', '=a.stl', '.', '--revisions', '--no-cache', '--csv', '../c.csv', '--report', '../c.html'];
  const { stdout, stderr } = shapeprint(args, join(folder, 'parts'));
  assert.match(stdout, /=a\.stl.* spare\n.*b\.ply.* keep\n.*left\.stl.* mirror image\n/);
  assert.match(stderr, /Compared 4 files, skipped 1 .* 1 spare file/);
  const rows = readFileSync(join(folder, 'c.csv'), 'utf8').split('\n');
  assert.equal(rows[1], `1,"'=a.stl",,identical,1,spare,./b.ply,${files['parts/=a.stl'].length},`);
  assert.match(rows.at(-2), /pinned\.stl,,revision,,check,.*changed, by up to 1/);
  assert.match(readFileSync(join(folder, 'c.html'), 'utf8'), /mirror image.*of revisions.*<img/s);
  assert.equal(shapeprint(['duplicates', 'parts', '--csv', 'c.csv', '--no-cache'], folder).status, 0);
  assert.match(shapeprint(['duplicates', 'parts', '--csv', 'parts/notes.txt'], folder).stderr, /--force/);
});

test('files are compared with a gallery, whose entries are never spare nor grouped alone', async () => {
  const against = join(folderWith(), 'parts.db');
  const cube = box([9, 8, 7]);
  const entries = { part, pinned, cube, turned: posed(cube, 1), scan: sampled(box([30, 9, 5]), 20_000, 1) };
  await enroll(
    Object.entries(entries).map(([label, shape]) => ({ ...shape, label })),
    { gallery: against },
  );
  const groups = await duplicates([posed(subdivided(part), 3), box([1, 2, 9]), posed(box([30, 9, 5]), 2)], { against });
  assert.deepEqual(
    groups.map(({ files: found, keep, spare }) => [found.map(({ file, id }) => id ?? file), keep, spare]),
    [
      [['part', '#0'], '#0', []],
      [['scan', '#2'], '#2', []],
    ],
  );
  await assert.rejects(Promise.resolve(duplicates(part, { against: `${against}x` })), /parts\.dbx/);
});

test('a second run redoes only what is new, and a changed file or a damaged cache changes no answer', async () => {
  const folder = folderWith(files);
  const [parts, cache] = [join(folder, 'parts'), join(folder, 'cache')];
  async function run() {
    let steps = 0;
    const [{ files: found }] = await duplicates(parts, { cache, threads: 1, onProgress: () => steps++ });
    return { steps, names: found.map(({ file }) => basename(file)) };
  }
  const first = await run();
  assert.deepEqual(await run(), { ...first, steps: 0 });
  writeFileSync(join(parts, 'left.stl'), encodeStl(box([1, 2, 3])));
  const changed = await run();
  assert.deepEqual(changed.names, ['=a.stl', 'b.ply']);
  assert.ok(changed.steps < first.steps / 2);
  const store = join(cache, readdirSync(cache)[0]);
  writeFileSync(store, Buffer.alloc(statSync(store).size, 7));
  for (let i = 0; i < 2; i++) assert.deepEqual((await run()).names, changed.names);
  assert.equal((await run()).steps, 0);
});

test('a large mesh is confirmed corner by corner, and one moved vertex keeps it apart', async () => {
  const large = stretched(torus(320), 1, 1.3, 1);
  const copies = [
    large,
    { ...large, positions: Float32Array.from(large.positions) },
    posed(large, 1),
    stretched(posed(large, 2), 2),
  ];
  const [{ files: found }] = await duplicates(copies, { threads: 1 });
  assert.deepEqual(
    found.map(({ relation, scale }) => `${relation} ${scale}`),
    ['identical 1', 'identical 1', 'moved 1', 'rescaled 0.5'],
  );
  const spiked = { ...large, positions: large.positions.with(3002, large.positions[3002] + 1) };
  assert.deepEqual(await duplicates([large, spiked], { threads: 1 }), []);
});

test('the same triangles match in any order, and other triangles on the same vertices do not', () => {
  const mesh = stretched(torus(12), 1, 1.3, 1);
  const matches = (triangles) =>
    matchInAnyOrder(centredOf({ ...mesh, triangles }), translation([0, 0, 0]), centredOf(mesh), 0.01);
  assert.ok(matches(mesh.triangles.toReversed()));
  const [a, b, c, ...next] = mesh.triangles.subarray(0, 6);
  const across = next.find((corner) => ![a, b, c].includes(corner));
  const [p, q] = next.filter((corner) => corner !== across);
  const alone = [a, b, c].find((corner) => !next.includes(corner));
  const rest = mesh.triangles.subarray(6);
  assert.ok(!matches(Uint32Array.of(alone, p, across, across, q, alone, ...rest)), 'a square cut the other way');
  assert.ok(!matches(Uint32Array.of(a, b, c, a, b, c, ...rest)), 'one triangle twice, and another missing');
});

test('moments about any point are those of a dense sampling about its centre', () => {
  const { positions, triangles } = moveShape(part, translation([1e6, -50, 3]));
  const { moments, origin, radius, facing } = meshInvariants(positions, triangles);
  const points = sampled({ positions, triangles }, 200_000, 1).positions.map(
    (value, i) => (value - origin[i % 3]) / radius,
  );
  const sampledOnes = cloudInvariants(Float32Array.from(points));
  let fourth = 0;
  for (let i = 0; i < points.length; i += 3)
    fourth += (3 * Math.hypot(...points.subarray(i, i + 3)) ** 4) / points.length;
  const gaps = [
    sampledOnes.radius - 1,
    ...sampledOnes.origin,
    facing,
    moments[3] - fourth ** 0.25,
    ...moments.map((moment, i) => moment - sampledOnes.moments[i]),
  ];
  assert.ok(
    gaps.every((gap) => Math.abs(gap) < 1e-3),
    String(gaps),
  );
});

test('the nearest in proportion are those of a full search (seed 1)', () => {
  const random = seededRandom(1);
  const all = Array.from({ length: 400 }, () => ({ moments: [0, 1, 2, 3, 4].map(() => 0.15 * random()), radius: 1 }));
  const find = kinFinder(all, 'copy');
  for (const [end, own] of all.entries()) {
    const gapsTo = (place) => own.moments.map((moment, i) => Math.abs(moment - all[place].moments[i]));
    const total = (place) => gapsTo(place).reduce((sum, gap) => sum + gap);
    const near = [...all.keys()].filter((place) => place < end && gapsTo(place).every((gap) => gap <= 0.07));
    assert.deepEqual(find(own, end, 5), near.sort((a, b) => total(a) - total(b)).slice(0, 5));
  }
});

test('similar prefers the same size only if asked, in stated units', async () => {
  const gallery = join(folderWith(), 'parts.db');
  const entries = [
    { ...stretched(part, 2), label: 'twice', unit: 'millimeter' },
    { ...stretched(partWith([15, 8, 4, 22, 14, 12]), 0.1), label: 'fits', unit: 'centimeter' },
  ];
  await enroll(entries, { gallery });
  const firstOf = async (size) => (await similar(part, { gallery, size, unit: 'millimeter' }))[0].candidates[0].id;
  assert.deepEqual([await firstOf(false), await firstOf(true)], ['twice', 'fits']);
});
