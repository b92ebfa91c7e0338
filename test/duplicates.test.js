import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { encodePly, encodeStl } from '../src/formats/encode.ts';
import { randomIndices, seededRandom } from '../src/geometry/random.ts';
import { gatherPoints } from '../src/geometry/sample.ts';
import { duplicates } from '../src/index.ts';
import { folderWith, shapeprint } from './cli.js';
import {
  blocks,
  box,
  cylinder,
  gridMesh,
  joined,
  posed,
  sampled,
  sphere,
  stretched,
  subdivided,
  turned,
} from './solids.js';

/** No reflection or turn takes it onto itself. */
const bracket = joined(box([40, 20, 4]), box([6, 8, 15], [0, 0, 4]), box([5, 5, 6], [25, 15, 4]));

/** Each group as text: the place of each shape, and its relation to the first. */
async function groupsOf(shapes, options) {
  const groups = await duplicates(shapes, { threads: 1, ...options });
  return groups.map(({ files: [first, ...rest] }) =>
    [first.file, ...rest.map(({ file, relation }) => `${file} ${relation}`)].join(', '),
  );
}

const reordered = ({ positions, triangles }) => ({ positions, triangles: triangles.toReversed() });

test('names each relation, and the scale onto the first file', async () => {
  const copies = [
    reordered(bracket),
    posed(reordered(bracket), 1),
    posed(subdivided(bracket), 2),
    posed(stretched(bracket, 1 / 25.4), 3),
    posed(stretched(subdivided(bracket), -2, 2, 2), 4),
  ];
  const [{ files }, ...others] = await duplicates([bracket, ...copies]);
  assert.deepEqual(others, []);
  assert.deepEqual(
    files.map(({ relation, scale }) => `${relation} ${scale}`),
    ['identical 1', 'identical 1', 'moved 1', 'remeshed 1', 'rescaled 25.4', 'mirrored 0.5'],
  );
});

test('stated units are not a change of size, and equal numbers in other units are', async () => {
  const [inMetres, mistaken] = [stretched(bracket, 0.001), bracket].map((shape) => ({ ...shape, unit: 'meter' }));
  const [{ files }] = await duplicates([{ ...bracket, unit: 'millimeter' }, inMetres, mistaken]);
  assert.deepEqual(
    files.map(({ relation, scale }) => `${relation} ${scale}`),
    ['identical 1', 'identical 1000', 'rescaled 1'],
  );
});

test('the mirror image of a symmetric part is only moved', async () => {
  const tee = joined(box([30, 10, 5]), box([6, 10, 20], [12, 0, 5]));
  assert.deepEqual(await groupsOf([tee, posed(stretched(tee, -1, 1, 1), 1)]), ['#0, #1 moved']);
});

for (const [name, shape] of Object.entries({
  sphere: sphere(32),
  cube: box([1, 1, 1]),
  rod: cylinder(24, 1, 200),
  plane: gridMesh(3, 2, (u, v) => [3 * u, 2 * v, 0]),
  triangle: { positions: Float64Array.of(0, 0, 0, 4, 0, 0, 0, 3, 0), triangles: Uint32Array.of(0, 1, 2) },
})) {
  test(`finds the copies of a ${name}`, async () => {
    const shapes = [shape, posed(reordered(shape), 1), posed(subdivided(shape), 2), posed(stretched(shape, 3), 3)];
    assert.deepEqual(await groupsOf(shapes), ['#0, #1 moved, #2 remeshed, #3 rescaled']);
  });
}

test('a curved part may be cut into other facets, but a prism is not a cylinder', async () => {
  const shapes = [48, 96, 8, 12].map((sides) => posed(cylinder(sides, 10, 30), sides));
  assert.deepEqual(await groupsOf(shapes), ['#0, #1 remeshed']);
});

test('parts that differ by 1% in one dimension stay apart', async () => {
  for (const shape of [bracket, cylinder(24, 1, 100), box([50, 40, 2])]) {
    const variants = [shape, stretched(shape, 1.01, 1, 1), stretched(shape, 1, 1, 1.01)];
    assert.deepEqual(await groupsOf(variants.map(posed)), []);
  }
});

test('a tiny feature keeps parts apart, and is found on a part that is otherwise symmetric', async () => {
  const plate = box([60, 40, 10]);
  const [pimpled, elsewhere] = [10, 13].map((x) => joined(plate, box([0.5, 0.5, 0.4], [x, 8, 10])));
  const remeshed = [1, 2, 3].map((seed) => posed(subdivided(pimpled), seed));
  assert.deepEqual(await groupsOf([plate, pimpled, posed(elsewhere, 4), ...remeshed]), [
    '#1, #3 remeshed, #4 remeshed, #5 remeshed',
  ]);
});

test('a small feature on a long or flat part is a difference, also beside a shallow bend', async () => {
  const shaft = (cut) => blocks([[0, 0, 0, 2000, 20, 20]], cut);
  const sheet = (x) => blocks([[0, 0, 0, 600, 400, 2]], [[x, 50, -1, x + 1, 51, 3]]);
  const tapered = turned(16, [
    [0, 0],
    [10, 0],
    [10, 100],
    [7, 120],
    [0, 120],
  ]);
  for (const [one, other] of [
    [shaft(), shaft([[100, 8, 19.7, 110, 12, 21]])],
    [sheet(100), sheet(100.3)],
    [tapered, joined(tapered, box([0.3, 0.1, 2], [9.85, -0.05, 50]))],
  ]) {
    assert.deepEqual(await groupsOf([one, posed(other, 1), posed(subdivided(other), 2)]), ['#1, #2 remeshed']);
  }
});

test('two sparse samplings of a thin-walled part are grouped, but not with a look-alike', async () => {
  const tray = (x) =>
    blocks(
      [
        [0, 0, 0, 40, 24, 10],
        [x, 8, 10, x + 6, 14, 14],
      ],
      [[1.2, 1.2, -1, 38.8, 22.8, 8.8]],
    );
  const drawn = (mesh, seed) => {
    const { positions } = sampled(mesh, 100_000, seed);
    return posed({ positions: gatherPoints(positions, randomIndices(100_000, 2048, seededRandom(seed))) }, seed);
  };
  assert.deepEqual(await groupsOf([drawn(tray(5), 1), drawn(tray(12), 2), drawn(tray(5), 3)]), ['#0, #2 remeshed']);
});

test('small steps do not add up to a group', async () => {
  const steps = Array.from({ length: 12 }, (_, i) => stretched(bracket, 1 + 0.0001 * i, 1, 1));
  const groups = await duplicates(steps, { threads: 1 });
  assert.ok(groups.length > 1);
  for (const { files } of groups) assert.ok(files.length < 10);
});

test('a part is not grouped with a fragment of it', async () => {
  const holed = { ...bracket, triangles: bracket.triangles.subarray(0, -12) };
  const { positions } = sampled(bracket, 30000, 1);
  const cropped = { positions: positions.filter((_, i) => positions[i - (i % 3)] < 38) };
  assert.deepEqual(await groupsOf([bracket, holed, cropped]), []);
});

test('points sampled from a mesh are that mesh, at any size and in either order', async () => {
  const [cloud, other] = [1, 2].map((seed) => posed(sampled(bracket, 20000, seed), seed));
  const shapes = [cloud, bracket, posed(cloud, 3), stretched(other, 10), stretched(other, -1, 1, 1)];
  const [{ files }, ...others] = await duplicates(shapes, { threads: 1 });
  assert.deepEqual(others, []);
  assert.deepEqual(
    files.map(({ relation, scale }) => `${relation} ${scale.toFixed(3)}`),
    ['identical 1.000', 'remeshed 1.000', 'moved 1.000', 'rescaled 0.100', 'mirrored 1.000'],
  );
});

test('sparse clouds of one surface are grouped, and of a slightly different one are not', async () => {
  const lumpy = (swelling) =>
    gridMesh(48, 24, (u, v) => {
      const [around, down] = [2 * Math.PI * u, Math.PI * v];
      const ring = Math.sin(down) * (1 + 0.2 * Math.sin(around + 2 * down) + swelling * Math.cos(5 * around));
      return [
        1.5 * ring * Math.cos(around),
        ring * Math.sin(around),
        0.7 * Math.cos(down) + 0.2 * ring * Math.cos(around) ** 3,
      ];
    });
  const clouds = [0, 0, 0.02].map((swelling, seed) => posed(sampled(lumpy(swelling), 2048, seed), seed));
  assert.deepEqual(await groupsOf(clouds), ['#0, #1 remeshed']);
  assert.deepEqual(await groupsOf([lumpy(0), ...clouds.slice(1)]), ['#0, #1 remeshed']);
});

test('a cloud never joins two meshes that differ', async () => {
  const pimpled = joined(bracket, box([0.3, 0.3, 0.3], [15, 8, 4]));
  const groups = await duplicates([sampled(bracket, 20000, 1), bracket, pimpled], { threads: 1 });
  assert.deepEqual(
    groups.map(({ files }) => files.length),
    [2],
  );
});

test('many copies of one part take one comparison each, and threads change nothing', async () => {
  const shapes = Array.from({ length: 40 }, (_, seed) => posed(bracket, seed));
  let comparisons = 0;
  const onProgress = ({ stage }) => (comparisons += Number(stage !== 'measuring'));
  const alone = await duplicates(shapes, { threads: 1, onProgress });
  assert.deepEqual(
    alone.map(({ files }) => files.length),
    [40],
  );
  assert.equal(comparisons, 39);
  assert.deepEqual(await duplicates(shapes, { threads: 2 }), alone);
});

test('the command reports bad files, changes none, and takes no file for a copy of itself', () => {
  const files = {
    'a.stl': encodeStl(bracket),
    'b.ply': encodePly(posed(bracket, 1)),
    'broken.stl': encodeStl(bracket).subarray(0, 200),
    'lone.stl': encodeStl(box([1, 2, 3])),
  };
  const folder = folderWith(files);
  symlinkSync('lone.stl', join(folder, 'link.stl'));
  const { status, lines } = shapeprint(['duplicates', '.', 'lone.stl', '--json'], folder);
  assert.equal(status, 2);
  assert.deepEqual(
    lines.map(({ error }) => error?.code),
    ['truncated', undefined],
  );
  assert.deepEqual(lines[1].files, [
    { file: './a.stl', relation: 'identical', scale: 1 },
    { file: './b.ply', relation: 'moved', scale: 1 },
  ]);
  for (const [name, bytes] of Object.entries(files)) assert.ok(readFileSync(join(folder, name)).equals(bytes));
  assert.match(shapeprint(['duplicates', 'a.stl', 'b.ply'], folder).stdout, /1 +b\.ply +moved +1/);
  assert.match(shapeprint(['duplicates', 'a.stl', 'lone.stl'], folder).stderr, /2 files, skipped 0. No two files/);
  const { stderr } = shapeprint(['duplicates', 'a.stl', 'broken.stl'], folder);
  assert.match(stderr, /Compared 1 file, skipped 1 .*the skipped files may/);
});
