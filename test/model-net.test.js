import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { moveShape, scaling } from '../src/geometry/transform.ts';
import { evaluate, train } from '../src/index.ts';
import { folderWith } from './cli.js';
import { hdf5Of, torus, WRITERS } from './sample-files.js';

const CLASSES = { bowl: [1, 1, 3], night_stand: [3, 1, 1] };
const PER_CLASS = { train: 6, test: 2 };

const models = Object.entries(CLASSES).flatMap(([label, [x, y, z]], number) =>
  Array.from({ length: PER_CLASS.train + PER_CLASS.test }, (_, i) => ({
    label,
    number,
    name: `${label}_000${i + 1}`,
    split: i < PER_CLASS.train ? 'train' : 'test',
    shape: moveShape(torus(16), scaling(x, y + i / 50, z)),
  })),
);
const side = (split) => models.filter((model) => model.split === split);
const lines = (items) => `${items.join('\n')}\n`;
const filesOf = (entry) => Object.fromEntries(models.map(entry));
const packed = (some) =>
  hdf5Of(
    some.map(({ shape }) => shape),
    some.map(({ number }) => number),
  );

/** Small copies of the three downloads, with every kind of file that those hold. */
const LAYOUTS = {
  'OFF folders': () =>
    filesOf(({ label, split, name, shape }) => [
      `${label}/${split}/${name}.off`,
      WRITERS['mesh.off'](shape).replace('\n', ''),
    ]),
  HDF5: async () => ({
    'ply_data_train0.h5': await packed(side('train').slice(0, 7)),
    'ply_data_train1.h5': await packed(side('train').slice(7)),
    'ply_data_test0.h5': await packed(side('test')),
    'ply_data_train_0_id2file.json': '["bowl/bowl_0001.ply"]',
    'shape_names.txt': lines(Object.keys(CLASSES)),
    'train_files.txt': lines([0, 1].map((i) => `data/modelnet40_ply_hdf5_2048/ply_data_train${i}.h5`)),
    'test_files.txt': 'data/modelnet40_ply_hdf5_2048/ply_data_test0.h5\n',
  }),
  'comma-separated text': () => ({
    ...filesOf(({ label, name, shape }) => [
      `${label}/${name}.txt`,
      WRITERS['points.xyz'](shape).replaceAll('\n', ' 0 0 1\n').replaceAll(' ', ','),
    ]),
    'filelist.txt': lines(models.map(({ label, name }) => `${label}/${name}.txt`)),
    'modelnet40_shape_names.txt': lines(Object.keys(CLASSES)),
    'modelnet40_train.txt': lines(side('train').map(({ name }) => name)),
    'modelnet40_test.txt': lines(side('test').map(({ name }) => name)),
    'modelnet10_train.txt': 'night_stand_0001\n',
    'modelnet10_test.txt': 'night_stand_0008\n',
  }),
};

for (const [layout, files] of Object.entries(LAYOUTS)) {
  test(`ModelNet40 as ${layout} trains and evaluates with its class names and its own split`, async () => {
    const folder = folderWith(await files());
    const model = join(folderWith(), 'a.model');
    const trained = await train(folder, { out: model, hidden: [16], epochs: 40, cache: false });
    assert.deepEqual(
      [trained.labels, trained.samples, trained.failures],
      [Object.keys(CLASSES), side('train').length, []],
    );
    const { samples, accuracy } = await evaluate(folder, { model });
    assert.deepEqual([samples, accuracy], [side('test').length, 1]);
  });
}
