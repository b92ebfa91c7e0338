import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Matrix, SingularValueDecomposition, solve } from 'ml-matrix';
import { mirrorSign } from '../src/describe/cube-symmetry.ts';
import { encodePly } from '../src/formats/encode.ts';
import { centroid } from '../src/geometry/measure.ts';
import { randomIndices, seededRandom } from '../src/geometry/random.ts';
import { gatherPoints } from '../src/geometry/sample.ts';
import { moveShape, ontoAxes, randomRotation, scaling, translation } from '../src/geometry/transform.ts';
import { describe, reconstructField } from '../src/index.ts';
import { createDescriber, methodSettings } from '../src/methods.ts';
import { createMachine } from '../src/published/elm.ts';
import { folderWith, shapeprint } from './cli.js';
import { cosine, familyShape } from './families.js';

/** The paper's equations 1 to 9 as they are written, in float64 and by brute force. */
function publishedDescriptor({ positions }, { probes, weights, slope }) {
  const points = Matrix.from1DArray(positions.length / 3, 3, positions).subRowVector(centroid(positions));
  const inBall = points.div(Math.max(...points.to2DArray().map((point) => Math.hypot(...point)))).to2DArray();
  const x = Matrix.from1DArray(probes.length / 3, 3, probes);
  const distance = ([a, b, c]) => Math.min(...inBall.map(([d, e, f]) => Math.hypot(a - d, b - e, c - f)));
  const field = Matrix.columnVector(x.to2DArray().map(distance));
  const svd = new SingularValueDecomposition(x.clone().addColumn(field));
  const signs = svd.leftSingularVectors.transpose().mmul(field).sign().to1DArray();
  const canonical = x.mmul(svd.rightSingularVectors.mulRowVector(signs).subMatrix(0, 2, 0, 3));
  const variance = canonical.variance({ unbiased: false });
  const inputs = canonical.addColumn(Array(x.rows).fill(Math.sqrt(variance)));
  const sums = inputs.mmul(Matrix.from1DArray(5, weights.columns, weights.values));
  const hidden = Matrix.max(sums, Matrix.mul(sums, slope)).transpose();
  return solve(
    hidden.mmul(hidden.transpose()).add(Matrix.eye(hidden.rows).mul(variance)),
    hidden.mmul(field),
  ).to1DArray();
}

const vectorOf = async (shape, options) => (await describe(shape, options))[0].vector;

for (const [seed, options] of [
  { probes: 2048, nodes: 16 },
  { probes: 1312, nodes: 100, activation: 'leaky-relu' },
  {},
].entries()) {
  test(`elm follows the published equations with ${JSON.stringify(options)} (seed ${seed})`, async () => {
    const shape = familyShape('cone', seed, { points: 200 });
    const [found, wanted] = [
      await vectorOf(shape, { method: 'elm', ...options }),
      publishedDescriptor(shape, createMachine(options)),
    ];
    assert.ok(cosine(found, wanted) > 0.9999, `cosine ${cosine(found, wanted)}`);
    assert.ok(Math.abs(Math.hypot(...found) / Math.hypot(...wanted) - 1) < 1e-3);
  });
}

for (const method of ['elm', 'field']) {
  for (const points of [500, 3000]) {
    test(`${method} ignores the place, size and order of ${points} points`, async () => {
      const shape = familyShape('cone', 1, { points });
      const order = randomIndices(points, points, seededRandom());
      const moved = [scaling(0.5), scaling(1000), translation([1e6, -1e6, 1e6])].map((move) => moveShape(shape, move));
      const wanted = await vectorOf(shape, { method });
      for (const same of [...moved, { positions: gatherPoints(shape.positions, order, shape.positions.slice()) }]) {
        assert.ok(cosine(await vectorOf(same, { method }), wanted) > 0.9999);
      }
    });
  }
}

test('field ignores pose, and still tells shapes apart', async () => {
  const random = seededRandom();
  const shapes = ['box', 'cone', 'ring'].map((label) => familyShape(label, 2, { points: 1000 }));
  for (const shape of shapes) {
    const turned = await vectorOf(moveShape(shape, randomRotation(random)));
    for (const other of shapes) {
      const likeness = cosine(turned, await vectorOf(other));
      assert.ok(other === shape ? likeness > 0.999 : likeness < 0.95, `${shape.label} and ${other.label}: ${likeness}`);
    }
  }
});

test("field's layout predicts the features of a shape with its axes exchanged and mirrored", () => {
  const { features } = createDescriber(methodSettings({ pose: 'aligned' }));
  const { blocks, orders } = createDescriber(methodSettings()).arrangement;
  const shape = familyShape('cone', 3);
  const given = features(shape);
  // The fifth order takes y, z, x; then the new x is mirrored.
  const found = features(
    moveShape(
      shape,
      ontoAxes([
        [0, -1, 0],
        [0, 0, 1],
        [1, 0, 0],
      ]),
    ),
  );
  const signs = blocks.flatMap((block) => Array(block.length).fill(mirrorSign(block, 1)));
  assert.ok(found.every((value, i) => Math.abs(value - signs[i] * given[orders[4][i]]) < 5e-3));
});

test('a few far strays hardly move the field vector', async () => {
  const shape = familyShape('box', 4, { points: 1000 });
  const strayed = { positions: Float64Array.of(...shape.positions, 900, 0, 0, -3, 4, 5, 0, -50, 7) };
  assert.ok(cosine(await vectorOf(strayed), await vectorOf(shape)) > 0.99);
});

test('flat, straight and repeated points give finite vectors, and points in one place are refused', async () => {
  const cloud = (pointAt) => ({
    positions: Float64Array.from(Array.from({ length: 2000 }, (_, i) => pointAt(i)).flat()),
  });
  for (const method of ['elm', 'field']) {
    const thin = [
      (i) => [i % 40, Math.floor(i / 40), 0],
      (i) => [i, 0, 0],
      (i) => [i % 2, 0, 0],
      (i) => [Number(i === 7), 0, 0],
    ];
    for (const { vector } of await describe(thin.map(cloud), { method })) assert.ok(vector.every(Number.isFinite));
    assert.equal(
      (
        await describe(
          cloud(() => [0.1, 2, 3]),
          { method },
        )
      )[0].error.code,
      'too-few-points',
    );
  }
});

test('more nodes reconstruct the field more closely', async () => {
  const queries = createMachine({ probes: 256 }).probes.map((value) => -value);
  const errors = [32, 300].map((nodes) => {
    const { reconstructed, exact } = reconstructField(familyShape('ring', 5), queries, { nodes });
    return Math.hypot(...reconstructed.map((value, i) => value - exact[i])) / Math.hypot(...exact);
  });
  assert.ok(errors[1] < 0.15 && errors[1] < errors[0], `${errors}`);
});

test('describe --out writes the vectors and the names, leaving out a bad file', () => {
  const cwd = folderWith({
    'in/=a.ply': encodePly(familyShape('box', 1)),
    'in/b.ply': '',
    'in/c,d.ply': encodePly(familyShape('cone', 1)),
  });
  const run = (out) => shapeprint(['describe', 'in', '--method', 'elm', '--nodes', '16', '--out', out, '--json'], cwd);
  const { status, lines } = run('v.npy');
  assert.deepEqual([status, lines[1].error.code], [2, 'empty-file']);
  const stored = new Float32Array(new Uint8Array(readFileSync(join(cwd, 'v.npy')).subarray(-128)).buffer);
  assert.deepEqual([...stored], [...lines[0].vector, ...lines[2].vector]);
  assert.equal(readFileSync(join(cwd, 'v.files.csv'), 'utf8'), `file\n${lines[0].file}\n"${lines[2].file}"\n`);
  run('v.csv');
  const [header, first] = readFileSync(join(cwd, 'v.csv'), 'utf8')
    .split('\n')
    .map((line) => line.split(','));
  assert.equal(header.length, 17);
  assert.deepEqual(first.slice(1).map(Math.fround), lines[0].vector);
});

test('options that make no sense are refused by name', async () => {
  const cases = [
    [{ method: 'voxels' }, /--method/],
    [{ nodes: 64 }, /field method has no --nodes/],
    [{ method: 'elm', nodes: 1e6 }, /--nodes/],
    [{ out: 'v.txt' }, /\.npy or \.csv/],
    [{ model: 'm', method: 'elm' }, /not both/],
  ];
  for (const [options, message] of cases)
    await assert.rejects(async () => describe(familyShape('box', 1), options), { code: 'bad-option', message });
});

// Saved models and cached descriptors rely on these numbers. If they must change, raise the method's version too.
for (const [method, version, fingerprint] of [
  ['field', 2, 0.2148],
  ['elm', 2, 1.7366],
]) {
  test(`version ${version} of ${method} keeps its numbers`, () => {
    const settings = methodSettings({ method });
    const features = createDescriber(settings).features(familyShape('cone', 6, { points: 1500 }));
    const found = features.reduce((sum, value, i) => sum + value * Math.cos(i * i), 0);
    assert.equal(settings.version, version);
    assert.ok(Math.abs(found - fingerprint) < 2e-3, `${found}`);
  });
}
