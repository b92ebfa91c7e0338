import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { parseShapes, ShapeprintError } from '../src/index.ts';
import {
  bytesOf,
  e57Of,
  gltfOf,
  lasOf,
  npyOf,
  pcdHeader,
  ptxOf,
  threeMfOf,
  torus,
  WRITERS,
  zipOf,
} from './sample-files.js';
import { needsShared, shared } from './shared.js';

const SEED = 6;
/** Guards against a hang or a runaway allocation; a sound run needs a small share of each. */
const CAPS = { timeout: 60_000, bytes: 768 * 2 ** 20 };

const mesh = torus(4);
const points = npyOf("'<f4'", [16, 3], mesh.positions);
const lzf = bytesOf(Uint8Array.of(23), mesh.positions.subarray(0, 6), Uint8Array.of(7 << 5, 87, 23));

const SAMPLES = {
  ...Object.fromEntries(Object.entries(WRITERS).map(([name, write]) => [name, write(mesh)])),
  'polygons.obj': 'v 0 0 0\nv 3 0 0\nv 3 2 \\\n0\nv 2 1 0\nv 0 2 0\nf 1/1 2//1 3/1/1 -2 -1\n',
  'packed.pcd': bytesOf(pcdHeader(10, 'binary_compressed'), Uint32Array.of(lzf.length, 120), lzf),
  'named.csv': 'Title\nid;"X (mm)";Y (mm);Z (mm)\n1;1,5;2;3\n2;"4,5";5;6\n3;7;8e1;9\n',
  'numbered.pts': '3\n1 1.5 2.5 3.5\n2 4.5 5.5 6.5\n3 7.5 8.5 9.5\n',
  'a.npy': points,
  'records.npy': npyOf("[('x', '<f4'), ('y', '<f4'), ('z', '<f4')]", [16], mesh.positions),
  'a.npz': zipOf({ 'points.npy': points, 'faces.npy': npyOf("'<u4'", [32, 3], mesh.triangles) }, 0),
  'a.las': lasOf([1, 2, 3, 4, 5, 6], 'PROJCS["p",UNIT["metre",1]]'),
  'a.gltf': gltfOf(mesh.positions),
  'a.3mf': threeMfOf('<object id="2"><components><component objectid="1"/></components></object>', 2),
  'a.zip': zipOf({ 'a.stl': WRITERS['binary-mesh.stl'](mesh) }),
  'a.ptx': ptxOf(['1 2 3 0.5', '0 0 0 0.5', '4 5 6 0.5']),
  'a.e57': e57Of(
    [{ values: { cartesianX: mesh.positions, cartesianY: mesh.positions, cartesianZ: mesh.positions } }],
    99,
  ),
  'a.bnt': bytesOf(
    Uint16Array.of(2, 2),
    Float64Array.of(-1e9),
    Uint16Array.of(1),
    'a',
    Uint32Array.of(20),
    new Float64Array(20).fill(1),
  ),
  'a.abs': '1 rows\n3 columns\npixels (flag X Y Z):\n1 0 1\n1 -999999 2\n3 -999999 4\n5 -999999 6\n',
  'a.lm3': '# 3D Landmarks\n\n2 landmarks:\nNose tip\n1 2 3\nChin middle\n4 5 6\n',
  'a.ply.gz': gzipSync(WRITERS['text-mesh.ply'](mesh)),
};

const DECODED_SAMPLES = [
  'gltf/gen_draco_torus.glb',
  'gltf/gen_meshopt_torus.glb',
  'gltf/gen_gpu_instancing.glb',
  'las/gen_utm_1_4.laz',
  'las/laspy_simple.laz',
  'hdf5/gen_contiguous.h5',
];

const INSERTED = ['999999999', '-1', '1e999', 'nan', '0', '\n', '\r', '"', ',', '#', '\\', '\xff\xff\xff\x7f', '\0'];

/** Cuts, overwrites and splices, with half of them in the header. */
function damage(bytes) {
  const place = fc.oneof(fc.noBias(fc.nat(bytes.length - 1)), fc.noBias(fc.nat(Math.min(bytes.length - 1, 300))));
  const piece = fc.oneof(fc.constantFrom(...INSERTED).map(bytesOf), fc.uint8Array({ minLength: 1, maxLength: 2 }));
  const edit = fc.tuple(fc.constantFrom('cut', 'overwrite', 'overwrite', 'insert', 'remove'), place, piece);
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) =>
    edits.reduce((damaged, [kind, at, inserted]) => {
      const rest = damaged.subarray(kind === 'cut' ? Infinity : kind === 'insert' ? at : at + inserted.length);
      return bytesOf(damaged.subarray(0, at), kind === 'cut' || kind === 'remove' ? '' : inserted, rest);
    }, bytes),
  );
}

async function assertSoundOrRefused(bytes, name) {
  const outcome = await parseShapes(bytes, name).catch((error) => error);
  assert.ok(1024 * process.resourceUsage().maxRSS < CAPS.bytes, 'the memory cap holds');
  if (outcome instanceof Error) {
    if (!(outcome instanceof ShapeprintError)) throw outcome;
    assert.ok(outcome.message.startsWith(`${name}: `) && !/\p{Cc}/u.test(outcome.message), outcome.message);
    return;
  }
  for (const { positions, triangles = [] } of outcome.shapes) {
    assert.ok(positions.length > 0 && positions.length % 3 === 0 && positions.every(Number.isFinite));
    assert.ok(triangles.length % 3 === 0 && triangles.every((corner) => 3 * corner < positions.length));
  }
}

async function checkDamage(name, bytes, numRuns) {
  const sound = await parseShapes(bytes, name);
  await fc.assert(
    fc.asyncProperty(damage(bytes), (damaged) => assertSoundOrRefused(damaged, name)),
    { seed: SEED, numRuns },
  );
  assert.deepEqual(await parseShapes(bytes, name), sound, 'damaged files leave no trace in the reader');
}

for (const [name, content] of Object.entries(SAMPLES)) {
  test(`a damaged ${name} gives a sound shape or a named error (seed ${SEED})`, CAPS, () =>
    checkDamage(name, bytesOf(content), 400),
  );
}

for (const name of DECODED_SAMPLES) {
  test(`a damaged ${name} gives a sound shape or a named error (seed ${SEED})`, { ...CAPS, ...needsShared }, () =>
    checkDamage(name, readFileSync(shared(`formats/${name}`)), 40),
  );
}

test('a file that says how much it holds is refused wherever it is cut', async () => {
  const uncounted = /\.(obj|xyz|csv)$/;
  for (const [name, content] of Object.entries(SAMPLES).filter(([name]) => !uncounted.test(name))) {
    const bytes = bytesOf(content);
    // Text that is cut within its last line may still be whole.
    const end = typeof content === 'string' ? bytes.lastIndexOf('\n', -2) : bytes.length - 8;
    for (let length = 0; length < end; length++) {
      await assert.rejects(parseShapes(bytes.subarray(0, length), name), ShapeprintError, `${name} at ${length}`);
    }
  }
});

const BILLION = 1_000_000_000;
const withCount = (name, from) =>
  bytesOf(bytesOf(SAMPLES[name]).toString('latin1').replaceAll(from, from.replace(/\d+/, BILLION)));
const doubling = (levels, level) => Array.from({ length: levels }, (_, i) => level(i + 1));
const pair = (id) => `<component objectid="${id}"/>`.repeat(2);

const EXCESSES = {
  'binary.ply': [
    withCount('binary-mesh.ply', 'vertex 16'),
    /promises 1,000,000,000 points but the file ends after \d+/,
  ],
  'text.ply': [withCount('text-mesh.ply', 'vertex 16'), /promises 1,000,000,000 points/],
  'faces.ply': [withCount('binary-mesh.ply', 'face 32'), /promises 1,000,000,000 "face" elements/],
  'a.off': [withCount('mesh.off', '\n16 '), /promises 1,000,000,000 points/],
  'a.pcd': [withCount('binary-points.pcd', 'POINTS 16'), /promises 1,000,000,000 points/],
  'a.stl': [
    bytesOf(new Uint8Array(80), Uint32Array.of(BILLION), new Uint8Array(50)),
    /promises 1,000,000,000 triangles/,
  ],
  'a.abs': [withCount('a.abs', '1 rows'), /promises 3,000,000,000 points/],
  'a.npy': [npyOf("'<f4'", [BILLION, 3], mesh.positions), /limit is 100,000,000/],
  'zeros.gltf': [
    gltfOf(mesh.positions, { accessors: [{ componentType: 5126, count: 5e7, type: 'VEC3' }] }),
    /200 times/,
  ],
  'cycle.gltf': [gltfOf(mesh.positions, { nodes: [{ children: [0] }] }), /levels of nested parts/],
  'cycle.3mf': [threeMfOf(`<object id="2"><components>${pair(2)}</components></object>`, 2), /levels of nested parts/],
  'doubling.3mf': [
    threeMfOf(
      doubling(40, (id) => `<object id="${id + 1}"><components>${pair(id)}</components></object>`).join(''),
      41,
    ),
    /placed parts/,
  ],
  'bomb.xyz.gz': [Buffer.concat(Array(4000).fill(gzipSync(Buffer.alloc(2 ** 20, '0 0 0\n')))), /200 times/],
  'polygon.obj': [`v 0 0 0\nf ${'1 '.repeat(30_000)}\n`, /30,000 corners on one face/],
};

for (const [name, [content, message]] of Object.entries(EXCESSES)) {
  test(`${name} asks for too much and is refused without allocating for it`, CAPS, async () => {
    await assert.rejects(parseShapes(bytesOf(content), name), { message });
    assert.ok(1024 * process.resourceUsage().maxRSS < CAPS.bytes);
  });
}
