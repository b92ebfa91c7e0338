import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { encodeStl } from '../src/formats/encode.ts';
import { areaVectors, bounds, surfaceArea } from '../src/geometry/measure.ts';
import { duplicates, info, parseShapes, readShape, readShapes } from '../src/index.ts';
import { findLabelled, labelOf } from '../src/node/files/labels.ts';
import { digestOf } from '../src/node/files/read.ts';
import { folderWith } from './cli.js';
import { bytesOf, gltfOf, sample, torus, zipOf } from './sample-files.js';

const read = async (name, content) => (await parseShapes(bytesOf(content), name)).shapes[0];

function measured({ positions, triangles }, scale = 1) {
  const round = (value) => Number(value.toFixed(4)) + 0;
  const { min, max } = bounds(positions);
  return [scale ** 2 * surfaceArea(positions, triangles), ...[...min, ...max].map((end) => scale * end)].map(round);
}

test("PrusaSlicer's modifiers and support volumes are left out of each instance, and a negative volume is cut out", async () => {
  assert.deepEqual(measured(await readShape(sample('volumes.3mf'))), [2 * 1300, 0, 0, 0, 60, 20, 15]);
});

const CUBE_TRIANGLES = '130 410 032 240 173 514 571 372 642 276 654 756'.split(' ');
function cube(triangles = CUBE_TRIANGLES) {
  const vertices = Array.from({ length: 8 }, (_, i) => `<vertex x="${i >> 2}" y="${(i >> 1) & 1}" z="${i & 1}"/>`);
  const faces = triangles.map(([a, b, c]) => `<triangle v1="${a}" v2="${b}" v3="${c}"/>`);
  return `<mesh><vertices>${vertices.join('')}</vertices><triangles>${faces.join('')}</triangles></mesh>`;
}
const PRODUCTION = 'xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06" requiredextensions="p"';
const modelOf = (objects, build = '', root = PRODUCTION) =>
  bytesOf(`<model ${root}><resources>${objects}</resources><build>${build}</build></model>`);

/** As Bambu Studio and OrcaSlicer lay it out, with one cube that all parts share. Each part is its type and its matrix. */
function projectOf(parts, mesh = cube()) {
  const components = parts.map(
    ([, matrix]) => `<component p:path="/3D/Objects/a.model" objectid="1" transform="${matrix}"/>`,
  );
  const settings = parts.map(([type]) => `<part id="1" subtype="${type}"><metadata key="name" value="a"/></part>`);
  return zipOf({
    '3D/3dmodel.model': modelOf(
      `<object id="2"><components>${components.join('')}</components></object>`,
      '<item objectid="2"/>',
    ),
    '3D/Objects/a.model': modelOf(`<object id="1" type="other">${mesh}</object>`),
    'Metadata/model_settings.config': bytesOf(`<config><object id="2">${settings.join('')}</object></config>`),
  });
}
const BLOCK = ['normal_part', '4 0 0 0 4 0 0 0 4 0 0 0'];
const MIRRORED_HOLE = ['negative_part', '-1 0 0 0 1 0 0 0 9 2 1 -1'];

test("Bambu Studio's parts are solid, cut out or left out, by their type and their order", async () => {
  const helpers = ['modifier_part', 'support_blocker', 'support_enforcer'].map((type) => [
    type,
    '9 0 0 0 9 0 0 0 9 0 0 0',
  ]);
  assert.deepEqual(measured(await read('a.3mf', projectOf([BLOCK, ...helpers]))), [96, 0, 0, 0, 4, 4, 4]);
  assert.deepEqual(measured(await read('a.3mf', projectOf([BLOCK, MIRRORED_HOLE]))), [96 - 2 + 16, 0, 0, 0, 4, 4, 4]);
  assert.equal(measured(await read('a.3mf', projectOf([MIRRORED_HOLE, BLOCK])))[0], 96);
  const open = projectOf([BLOCK, MIRRORED_HOLE], cube(CUBE_TRIANGLES.slice(1)));
  await assert.rejects(read('a.3mf', open), { code: 'unsupported', message: /not closed/ });
});

test("supports, and Cura's support blockers, are no part of a 3MF model", async () => {
  const blocker = '<metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata></metadatagroup>';
  const objects = `<object id="1">${cube()}</object><object id="2" type="support">${cube()}</object><object id="3">${blocker}${cube()}</object>`;
  const build = [1, 2, 3].map((id) => `<item objectid="${id}"/>`).join('');
  assert.equal(measured(await read('a.3mf', zipOf({ '3D/3dmodel.model': modelOf(objects, build) })))[0], 6);
});

test('a 3MF extension is known by its address, not by its prefix', async () => {
  const model = modelOf(
    `<object id="1">${cube()}</object>`,
    '<item objectid="1"/>',
    PRODUCTION.replace('production', 'other'),
  );
  await assert.rejects(read('a.3mf', zipOf({ '3D/3dmodel.model': model })), {
    code: 'unsupported',
    message: /other\/2015/,
  });
});

/** Two joints in a chain, a skin on a node whose own transform must not count, and one morph target. */
function riggedGlb(rootScale) {
  const { positions, triangles } = torus(6);
  const count = positions.length / 3;
  const arrays = [
    [positions, 5126, 'VEC3', count],
    [triangles, 5125, 'SCALAR', triangles.length],
    [new Uint8Array(4 * count).map((_, i) => Number(i % 4 === 1)), 5121, 'VEC4', count],
    [
      new Float32Array(4 * count).map((_, i) => [(i >> 2) / count, 1 - (i >> 2) / count, 0, 0][i % 4]),
      5126,
      'VEC4',
      count,
    ],
    [
      Float32Array.of(...[0, 1].flatMap((k) => [0.01, 0, 0, 0, 0, 0.01, 0, 0, 0, 0, 0.01, 0, 0, -k, 0, 1])),
      5126,
      'MAT4',
      2,
    ],
    [positions.map(Math.sin), 5126, 'VEC3', count],
  ];
  const binary = bytesOf(...arrays.map(([array]) => array));
  const offsets = arrays.map((_, i) => arrays.slice(0, i).reduce((sum, [{ byteLength }]) => sum + byteLength, 0));
  const json = gltfOf(positions, {
    nodes: [
      { children: [1, 3], scale: rootScale },
      { children: [2], translation: [1, 2, 3] },
      { translation: [0, 1, 0], rotation: [0.28, 0, 0, 0.96] },
      { mesh: 0, skin: 0, scale: [100, 100, 100] },
    ],
    skins: [{ joints: [1, 2], inverseBindMatrices: 4 }],
    meshes: [
      {
        weights: [0.5],
        primitives: [
          { indices: 1, attributes: { POSITION: 0, JOINTS_0: 2, WEIGHTS_0: 3 }, targets: [{ POSITION: 5 }] },
        ],
      },
    ],
    accessors: arrays.map(([, componentType, type, count], bufferView) => ({
      bufferView,
      componentType,
      type,
      count,
      min: [0, 0, 0],
      max: [1, 1, 1],
    })),
    bufferViews: arrays.map(([{ byteLength }], i) => ({ buffer: 0, byteOffset: offsets[i], byteLength })),
    buffers: [{ byteLength: binary.length }],
  }).padEnd(4000);
  const header = Uint32Array.of(2, 28 + json.length + binary.length, json.length);
  return bytesOf('glTF', header, 'JSON', json, Uint32Array.of(binary.length), 'BIN\0', binary);
}

for (const scale of [
  [2, 2, 2],
  [-2, 2, 2],
]) {
  test(`a skinned and morphed glTF mesh under a scale of ${scale} is where three.js draws it, facing outwards`, async () => {
    const glb = riggedGlb(scale);
    const { scene } = await new GLTFLoader().parseAsync(new Uint8Array(glb).buffer, '');
    scene.updateMatrixWorld();
    const drawn = scene.getObjectByProperty('isSkinnedMesh', true);
    const { positions, triangles } = await read('a.glb', glb);
    assert.equal(positions.length, 3 * 36);
    for (let i = 0; i < 36; i++) {
      const expected = drawn.localToWorld(drawn.getVertexPosition(i, new Vector3()));
      assert.ok(expected.distanceTo(new Vector3().fromArray(positions, 3 * i)) < 1e-5);
    }
    const volume = areaVectors(positions, triangles).reduce(
      (sum, part, i) => sum + part * positions[3 * triangles[i - (i % 3)] + (i % 3)],
      0,
    );
    assert.ok(volume > 0);
  });
}

/** Two instances of a pair of 1 × 2 × 3 boxes, in millimetres. */
const ASSEMBLY = [88, -2, 0, 0, 10, 30, 8];

test('each instance of a nested STEP assembly is in its place, and one whose parts are elsewhere is refused', async () => {
  assert.deepEqual(measured(await readShape(sample('assembly.step.gz'))), ASSEMBLY);
  await assert.rejects(readShape(sample('split-assembly.step.gz')), /"pSOLID.stp" is in a file of its own/);
});

test('IGES is read in its own unit, and refused when it is cut short', async () => {
  const text = gunzipSync(readFileSync(sample('assembly.igs.gz'))).toString();
  for (const saved of [text, text.replaceAll('\n', '\r\n'), `\xef\xbb\xbf${text}`, text.trimEnd()]) {
    const shape = await read('a.iges', saved);
    assert.deepEqual([shape.unit, measured(shape, 25.4)], ['inch', ASSEMBLY]);
  }
  await assert.rejects(read('a.igs', text.replace('Filename', 'Longer filename')), /80 columns/);
  await assert.rejects(read('a.igs', text.slice(0, -200)), { code: 'truncated' });
});

const stl = encodeStl(torus(4));
const TRIANGLE = Float32Array.of(0, 0, 0, 2, 0, 0, 0, 1, 0);
const DOWNLOAD = {
  'README.txt': bytesOf('Print it twice.'),
  'images/ring.png': bytesOf('a picture'),
  '__MACOSX/files/._ring.stl': bytesOf('notes'),
  '../outside.stl': stl,
  'files/ring.stl': stl,
  'files/säge/scene.gltf': bytesOf(gltfOf(TRIANGLE, { buffers: [{ uri: './scene.bin' }] })),
  'files\\säge\\scene.bin': bytesOf(TRIANGLE),
};

test('a zip that is named is searched like a folder, and a search passes over one', async () => {
  const folder = folderWith({
    'pack.zip': zipOf({ ...DOWNLOAD, 'files/cut.stl': stl.subarray(0, 200) }),
    'loose.stl': stl,
  });
  const zip = join(folder, 'pack.zip');
  assert.deepEqual(
    (await info(zip)).map(({ file, triangles, error }) => [file.slice(zip.length), triangles ?? error.code]),
    [
      ['/files/cut.stl', 'truncated'],
      ['/files/ring.stl', 32],
      ['/files/säge/scene.gltf', 1],
    ],
  );
  assert.deepEqual(
    (await findLabelled(zip, {})).map((input) => labelOf(input)),
    ['cut', 'ring', 'säge'],
  );
  assert.deepEqual([(await info(folder)).length, (await info(zip, { include: '*.gltf' })).length], [1, 1]);
  assert.equal((await readShape(join(zip, 'files/ring.stl'))).triangles.length, 96);
  await assert.rejects(readShape(join(zip, 'lost.stl')), { code: 'not-found', message: /pack\.zip\/lost\.stl: / });
});

test('a zip that is read whole labels each model, and one that changes is read afresh', async () => {
  const zip = join(folderWith({ 'pack.zip': zipOf({ ...DOWNLOAD, 'old/ring.stl': stl }) }), 'pack.zip');
  assert.deepEqual(
    (await readShapes(zip)).shapes.map(({ label }) => label),
    ['files/ring.stl', 'scene', 'old/ring.stl'],
  );
  assert.equal((await info(zip)).length, 3);
  writeFileSync(zip, zipOf({ 'notes.txt': bytesOf('none') }));
  assert.match((await info(zip))[0].error.message, /pack\.zip: this archive holds no 3D files/);
});

test("a member's checksum is that of its own bytes", async () => {
  const zip = join(folderWith({ 'pack.zip': zipOf(DOWNLOAD) }), 'pack.zip');
  assert.equal(await digestOf(join(zip, 'files/ring.stl')), hash('sha256', stl));
});

test('a zip is an input, which no output replaces', async () => {
  const zip = join(folderWith({ 'pack.zip': zipOf({ 'ring.stl': stl }) }), 'pack.zip');
  await assert.rejects(async () => duplicates(zip, { report: zip, force: true }), /this is an input/);
});

test('a zip that is damaged, locked or swells too much is refused by its cause', async () => {
  const changed = (change) => {
    const zip = Buffer.from(zipOf({ 'ring.stl': stl }));
    change(zip, zip.lastIndexOf('PK\x01\x02'));
    return zip;
  };
  for (const [zip, message] of [
    [changed((zip, entry) => zip.writeUint32LE(0, entry + 16)), /"ring.stl" is damaged/],
    [changed((zip, entry) => zip.writeUint32LE(100, entry + 24)), /"ring.stl" is damaged/],
    [changed((zip, entry) => zip.writeUint32LE(1e9, entry + 24)), /200 times/],
    [changed((zip, entry) => zip.writeUint16LE(1, entry + 8)), /password/],
    [changed(() => {}).subarray(0, -30), /cut short/],
  ]) {
    await assert.rejects(read('a.zip', zip), message);
    assert.match((await info(join(folderWith({ 'a.zip': zip }), 'a.zip')))[0].error.message, message);
  }
});
