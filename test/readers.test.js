import assert from 'node:assert/strict';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { encodeNpy, encodePly } from '../src/formats/encode.ts';
import { areaVectors, bounds, surfaceArea } from '../src/geometry/measure.ts';
import { info, parseShapes, readShape } from '../src/index.ts';
import { folderWith } from './cli.js';
import {
  bytesOf,
  gltfOf,
  hdf5Of,
  lasOf,
  npyOf,
  pcdHeader,
  sample,
  threeMfOf,
  torus,
  WRITERS,
  zipOf,
} from './sample-files.js';

const read = async (name, content) => (await parseShapes(Buffer.from(content), name)).shapes[0];
const areaOf = ({ positions, triangles }) => surfaceArea(positions, triangles);
const cornersOf = ({ positions, triangles }) =>
  Float64Array.from({ length: 3 * triangles.length }, (_, i) => positions[3 * triangles[Math.floor(i / 3)] + (i % 3)]);
const largestGap = (a, b) =>
  a.reduce((gap, value, i) => Math.max(gap, Math.abs(value - b[i])), Math.abs(a.length - b.length));

const TRIANGLE = Float32Array.of(0, 0, 0, 2, 0, 0, 0, 1, 0);

// Large enough for every encoding to cross the readers' window several times.
const mesh = torus(170);
for (const [name, write] of Object.entries(WRITERS)) {
  test(`${name} is read back from disk, and from gzip under a name in capitals`, async () => {
    const content = write(name === 'text-mesh.stl' ? { ...mesh, triangles: mesh.triangles.subarray(0, 30000) } : mesh);
    const shape = await readShape(join(folderWith({ [name]: content }), name));
    if (name.includes('points')) assert.ok(largestGap(shape.positions, mesh.positions) < 1e-6);
    else
      assert.ok(
        largestGap(cornersOf(shape), cornersOf(mesh).subarray(0, name === 'text-mesh.stl' ? 90000 : undefined)) < 1e-6,
      );
    assert.deepEqual(await read(`${name}.gz`.toUpperCase(), gzipSync(content, { level: 1 })), shape);
  });
}

test('survey coordinates, and the unit, survive PLY and text', async () => {
  const positions = Float64Array.of(500123.456789, 5412345.678912, 310.001);
  const written = await read(
    'a.ply',
    encodePly({ positions, unit: 'US survey foot' }, { colours: Uint8Array.of(1, 2, 3) }),
  );
  assert.deepEqual(written, { positions, unit: 'US survey foot' });
  assert.deepEqual((await read('a.obj', `v ${positions.join(' ')}`)).positions, positions);
});

test('a concave face keeps its area and its winding, whichever corner comes first', async () => {
  const outline = ['0 0', '3 0', '3 2', '2 2', '2 1', '1 1', '1 2', '0 2'];
  for (const sign of [1, -1]) {
    for (let first = 0; first < 8; first++) {
      const corners = outline.map((_, i) => ((8 + first + sign * i) % 8) + 1).join(' ');
      const shape = await read('a.obj', `${outline.map((xy) => `v ${xy} 7\n`).join('')}f ${corners}\n`);
      assert.deepEqual([areaOf(shape), shape.triangles.length / 3], [5, 6]);
      assert.ok(areaVectors(shape.positions, shape.triangles).every((part) => sign * part >= 0));
    }
  }
});

test('a vertex that is not finite goes, with its triangles', async () => {
  const shape = await read('a.off', 'OFF\n4 2 0\nnan 0 0\n0 0 0\n2 0 0\n0 1 0\n3 0 1 2\n3 1 2 3\n');
  assert.deepEqual([[...shape.positions], [...shape.triangles], shape.dropped], [[...TRIANGLE], [0, 1, 2], 1]);
  for (let place = 0; place < 33; place++) {
    const positions = new Float32Array(33).fill(3e38).fill(-Infinity, place, place + 1);
    assert.equal((await read('a.ply', encodePly({ positions }))).dropped, 1);
  }
});

test('PLY may have faces first, lists on vertices, strips, and quads after triangles', async () => {
  const vertices =
    'element vertex 4\nproperty list uchar int n\nproperty float z\nproperty float y\nproperty float x\n';
  const strips = 'element tristrips 1\nproperty list int int vertex_indices\n';
  const text = `ply\nformat ascii 1.0\n${strips}${vertices}end_header\n5 0 1 2 3 -1\n0 0 0 0\n2 7 7 0 0 2\n0 0 1 0\n0 0 1 2\n`;
  const strip = await read('a.ply', text);
  assert.deepEqual(
    [...areaVectors(strip.positions, strip.triangles)].map((part) => part + 0),
    [0, 0, 1, 0, 0, 1],
  );

  const header =
    'ply\nformat binary_little_endian 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n' +
    'element face 3\nproperty uchar kind\nproperty list uchar ushort vertex_indices\nproperty list uchar uchar tags\nend_header\n';
  const face = (corners, tags) => [
    Uint8Array.of(9, corners.length),
    Uint16Array.from(corners),
    Uint8Array.of(tags.length, ...tags),
  ];
  const faces = [face([0, 1, 2], [3]), face([1, 3, 2], [3, 3]), face([0, 1, 3, 2], [])].flat();
  const mixed = await read('a.ply', bytesOf(header, TRIANGLE, Float32Array.of(2, 1, 0), ...faces));
  assert.deepEqual([...mixed.triangles], [0, 1, 2, 1, 3, 2, 0, 1, 3, 0, 3, 2]);
});

test('STL may be in capitals, on one line, or binary with no count', async () => {
  const facet = 'FACET NORMAL 0 0 1 OUTER LOOP VERTEX 0 0 0 VERTEX 2 0 0 VERTEX 0 1 0 ENDLOOP ENDFACET';
  assert.equal(areaOf(await read('a.stl', `SOLID vertex parts\n${facet} ${facet} END SOLID`)), 2);
  const streamed = WRITERS['binary-mesh.stl']({ positions: TRIANGLE, triangles: Uint32Array.of(0, 1, 2) }).fill(
    0,
    80,
    84,
  );
  assert.equal(areaOf(await read('a.stl', streamed)), 1);
});

test('LZF copies may overlap their own output at any distance', async () => {
  for (const distance of [1, 3, 4, 7, 16, 20]) {
    const seed = Uint8Array.from({ length: distance }, (_, i) => i + 1);
    const packed = Uint8Array.of(distance - 1, ...seed, 7 << 5, 120 - distance - 9, distance - 1);
    const sizes = Uint32Array.of(packed.length, 120);
    const { positions } = await read('a.pcd', bytesOf(pcdHeader(10, 'binary_compressed'), sizes, packed));
    const planes = new Float32Array(Uint8Array.from({ length: 120 }, (_, i) => seed[i % distance]).buffer);
    assert.deepEqual(
      positions,
      planes.map((_, i) => planes[10 * (i % 3) + Math.floor(i / 3)]),
    );
  }
});

test('NumPy arrays may be 3×N, big-endian, records, batches or meshes', async () => {
  const { positions, triangles } = torus(4);
  const planes = [0, 1, 2].map((k) => positions.filter((_, i) => i % 3 === k));
  assert.deepEqual((await read('a.npy', encodeNpy(planes))).positions, positions);
  assert.deepEqual((await read('a.npy', npyOf("'>f4'", [16, 3], bytesOf(positions).swap32()))).positions, positions);
  const record = npyOf("[('name', '<U1'), ('xyz', '<f4', (3,))]", [1], Float32Array.of(0, 1, 2, 3));
  assert.deepEqual([...(await read('a.npy', record)).positions], [1, 2, 3]);

  const batch = zipOf({
    'data.npy': npyOf("'<f4'", [2, 8, 3], positions),
    'label.npy': npyOf("'<i8'", [2], BigInt64Array.of(4n, 0n)),
  });
  assert.deepEqual((await parseShapes(batch, 'a.npz')).shapes, [
    { positions: positions.slice(0, 24), label: '4' },
    { positions: positions.slice(24), label: '0' },
  ]);
  const points = npyOf("'<f4'", [16, 3], positions);
  const withFaces = zipOf({ 'faces.npy': npyOf("'<u4'", [32, 3], triangles), 'vertices.npy': points });
  assert.deepEqual(await read('a.npz', withFaces), { positions, triangles });
  await assert.rejects(read('a.npz', zipOf({ 'a.npy': points, 'b.npy': points })), /Name one "points"/);
  await assert.rejects(read('a.npy', npyOf("'|O'", [16, 3], positions)), /no N×3 array/);
});

test('an HDF5 file of several shapes is refused where one is needed', async () => {
  const folder = folderWith({ 'a.h5': await hdf5Of([torus(4), torus(4)], [0, 1]) });
  await assert.rejects(readShape(join(folder, 'a.h5')), /a\.h5: it holds 2 shapes/);
});

const ROWS = Array.from({ length: 20_000 }, (_, i) => `${i}.5 ${Math.sin(i)} ${Math.cos(i)}\n`).join('');
const MEMBERS = ROWS.match(/.{1,60000}/gs).map((text) => gzipSync(text));

/** A member as bgzip writes it, with its own length in an extra field. */
function blockOf(member) {
  const extra = Buffer.from([6, 0, 66, 67, 2, 0, 0, 0]);
  extra.writeUint16LE(member.length + extra.length - 1, 6);
  return Buffer.concat([member.subarray(0, 10), extra, member.subarray(10)]).fill(4, 3, 4);
}

for (const [kind, parts] of Object.entries({
  'several members': MEMBERS,
  "bgzip's blocks": [...MEMBERS, gzipSync('')].map(blockOf),
  'a little padding': [gzipSync(ROWS), Buffer.alloc(3)],
  'much padding': [...MEMBERS, Buffer.alloc(2 ** 21)],
})) {
  test(`gzip with ${kind} is read whole`, async () => {
    assert.deepEqual(await read('a.xyz.gz', Buffer.concat(parts)), await read('a.xyz', ROWS));
  });
}

test('gzip with a wrong checksum, a hole, other bytes at its end or no end is refused', async () => {
  const [first, second] = MEMBERS;
  const unchecked = Buffer.from(second).fill(0, second.length - 8, second.length - 4);
  for (const [rest, cause] of [
    [[unchecked], /damaged/],
    [[Buffer.alloc(512), second], /damaged/],
    [[Buffer.alloc(2 ** 17), second], /damaged/],
    [[Buffer.from('more text')], /damaged/],
    [[second.subarray(0, -100)], /ends early/],
  ]) {
    await assert.rejects(read('a.xyz.gz', Buffer.concat([first, ...rest])), cause);
  }
});

test('float16 is read from NumPy and HDF5 arrays', async () => {
  const halves = Float16Array.from(torus(4).positions);
  const positions = Float64Array.from(halves);
  assert.deepEqual(await read('a.npy', npyOf("'<f2'", [16, 3], halves)), { positions });
  assert.deepEqual(await readShape(sample('float16.h5.gz')), {
    positions: Float64Array.from({ length: 15 }, (_, i) => i / 4),
  });
});

test('HDF5 labels may be text', async () => {
  assert.equal((await read('a.h5', await hdf5Of([torus(4)], ['mug']))).label, 'mug');
});

test('a LAS unit is that of the projection, not of the ellipsoid or the heights', async () => {
  const metre = 'LENGTHUNIT["metre",1]';
  const wkt2 = `PROJCRS["p",BASEGEOGCRS["g",ELLIPSOID["e",6378137,298,${metre}]],CS[Cartesian,2],LENGTHUNIT["foot",0.3048]]`;
  assert.equal((await read('a.las', lasOf([1, 2, 3], wkt2))).unit, 'foot');
  const degrees = 'COMPD_CS["c",GEOGCS["g",UNIT["degree",0.01745]],VERT_CS["v",UNIT["metre",1]]]';
  assert.equal((await read('a.las', lasOf([1, 2, 3], degrees))).unit, undefined);
});

test('LAS heights come in the unit of x and y', async () => {
  const wkt1 = (across, up) =>
    `COMPD_CS["c",PROJCS["p",GEOGCS["g",UNIT["degree",0.01745]],UNIT[${across}]],VERT_CS["v",UNIT[${up}]]]`;
  const wkt2 = `COMPOUNDCRS["c",PROJCRS["p",CS[Cartesian,2],LENGTHUNIT["foot",0.3048]],
    VERTCRS["v",CS[vertical,1],LENGTHUNIT["metre",1]]]`;
  const keys = Buffer.from(Uint16Array.of(1, 1, 0, 2, 3076, 0, 1, 9001, 4099, 0, 1, 9002).buffer);
  for (const [system, unit, height] of [
    [wkt1('"metre",1', '"foot",0.3048'), 'meter', 304.8],
    [wkt1('"US survey foot",0.3048006096', '"US survey foot",1.0'), 'US survey foot', 1000],
    [wkt1('"link",0.2', '"metre",1'), undefined, 5000],
    [wkt2, 'foot', 1000 / 0.3048],
    [keys, 'meter', 304.8],
    ['COMPD_CS["c",GEOGCS["g",UNIT["degree",0.01745]],VERT_CS["v",UNIT["foot",0.3048]]]', undefined, 1000],
  ]) {
    const shape = await read('a.las', lasOf([1, 2, 1000], system));
    assert.equal(shape.unit, unit);
    assert.ok(largestGap(shape.positions, [1, 2, height]) < 1e-9, `${system}: ${shape.positions}`);
  }
});

test('a mirrored glTF node keeps its surface facing outwards, and looks do not matter', async () => {
  const looks = { extensionsRequired: ['KHR_texture_basisu'], images: [{ uri: 'missing.ktx2' }] };
  const shape = await read('a.gltf', gltfOf(TRIANGLE, { ...looks, nodes: [{ mesh: 0, scale: [-1, 1, 1] }] }));
  assert.deepEqual([bounds(shape.positions).min[0], areaVectors(shape.positions, shape.triangles)[2]], [-2, 1]);
  await assert.rejects(
    read('a.gltf', gltfOf(TRIANGLE, { extensionsRequired: ['ACME_packed_mesh'] })),
    /ACME_packed_mesh/,
  );
});

test('a glTF file loads buffers from its own folder only', async () => {
  const folder = folderWith({ 'secret.bin': bytesOf(TRIANGLE), 'model/sub/my data.bin': bytesOf(TRIANGLE) });
  symlinkSync(join(folder, 'secret.bin'), join(folder, 'model/link.bin'));
  const readWith = (uri) => {
    writeFileSync(join(folder, 'model/a.gltf'), gltfOf(TRIANGLE, { buffers: [{ uri }] }));
    return readShape(join(folder, 'model/a.gltf'));
  };
  assert.equal(areaOf(await readWith('./sub/my%20data.bin')), 1);
  const secret = join(folder, 'secret.bin');
  for (const uri of [
    '../secret.bin',
    '%2e%2e%2fsecret.bin',
    '..\\secret.bin',
    secret,
    `file://${secret}`,
    'link.bin',
  ]) {
    await assert.rejects(readWith(uri), /a\.gltf: .*outside its (own )?folder/, uri);
  }
  await assert.rejects(readWith('lost.bin'), { code: 'not-found' });
});

test('a glTF buffer with a web address is refused before anything is asked for', async () => {
  const gltf = Buffer.from(gltfOf(TRIANGLE, { buffers: [{ uri: 'https://buffers.invalid/a.bin' }] }));
  await assert.rejects(parseShapes(gltf, 'a.gltf', { readBeside: assert.fail }), /outside its own folder/);
});

test('3MF geometry that is not a mesh is refused, not left out', async () => {
  const lattice =
    '<object id="2"><mesh><b:beamlattice><b:beams><b:beam v1="0" v2="1"/></b:beams></b:beamlattice></mesh></object>';
  await assert.rejects(read('a.3mf', threeMfOf(lattice, 2)), /<beam> geometry/);
});

test('landmarks keep their names', async () => {
  const shape = await read('a.lm3', '# 3D Landmarks\n\n2 landmarks:\nNose tip\n1 2 3\nChin middle\n4 5 6\n');
  assert.deepEqual(shape.names, ['Nose tip', 'Chin middle']);
});

test("info leaves a mesh's stray vertices out of its box", async () => {
  const [{ max }] = await info({
    positions: Float32Array.of(...TRIANGLE, 9, 9, 9),
    triangles: Uint32Array.of(0, 1, 2),
  });
  assert.deepEqual(max, [2, 1, 0]);
});
