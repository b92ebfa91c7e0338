import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { info, parseShapes, readShape } from '../src/index.ts';
import { folderWith } from './cli.js';
import { bytesOf, e57Of, lasOf, npyOf, ptxOf, sample, zipOf } from './sample-files.js';

const SEED = 1;
const read = async (name, content) => (await parseShapes(bytesOf(content), name)).shapes[0];
const rounded = ({ positions }, digits = 6) => Array.from(positions, (value) => Number(value.toFixed(digits)) + 0);
const QUARTERS = Array.from({ length: 15 }, (_, i) => i / 4);

for (const name of ['records.h5.gz', 'big-endian.h5.gz', 'mixed-endian.h5.gz', 'points.laz', 'points.e57.gz']) {
  test(`${name}, from another program, holds its five points`, async () => {
    assert.deepEqual(rounded(await readShape(sample(name))), QUARTERS);
  });
}

test('LAZ may give the place of its chunk table at its end', async () => {
  const laz = readFileSync(sample('points.laz'));
  const start = laz.readUint32LE(96);
  const streamed = bytesOf(laz, laz.subarray(start, start + 8)).fill(255, start, start + 8);
  assert.deepEqual(rounded(await read('a.laz', streamed)), QUARTERS);
  await assert.rejects(read('a.laz', streamed.subarray(0, -20)), { code: 'truncated' });
});

test('NPZ labels may be text of either width and byte order, but not a pickle', async () => {
  const labelled = (type, bytes) =>
    zipOf({ 'data.npy': npyOf("'<f4'", [2, 1, 3], new Float32Array(6)), 'labels.npy': npyOf(type, [2], bytes) });
  const wide = bytesOf(Uint32Array.of(0xe9, 0x1f529, 110, 0));
  for (const [type, bytes] of [
    ["'<U2'", wide],
    ["'>U2'", Buffer.from(wide).swap32()],
    ["'|S6'", Buffer.from('é🔩n\0\0\0\0\0')],
  ]) {
    assert.deepEqual(
      (await parseShapes(labelled(type, bytes), 'a.npz')).shapes.map(({ label }) => label),
      ['é🔩', 'n'],
    );
  }
  await assert.rejects(read('a.npz', labelled("'|O'", wide)), /Python objects/);
});

const keysOf = (keys) =>
  bytesOf(Uint16Array.of(1, 1, 0, 0, ...Object.entries(keys).flatMap(([key, value]) => [key, 0, 1, value])));
const FOOT = 1200 / 3937;
const [METRE, FEET] = ['LENGTHUNIT["metre",1]', 'LENGTHUNIT["foot",0.3048]'];

for (const [how, [system, unit, height]] of Object.entries({
  'the codes of its systems alone': [keysOf({ 3072: 2263, 4096: 5703 }), 'US survey foot', 1000 / FOOT],
  "a vertical system's code": [keysOf({ 3072: 26910, 4096: 6360 }), 'meter', 1000 * FOOT],
  'a unit that overrides its system': [keysOf({ 3072: 26910, 4096: 5703, 4099: 9003 }), 'meter', 1000 * FOOT],
  'a rare unit': [keysOf({ 3076: 9005, 4099: 1025 }), undefined, 1 / 0.3047972654],
  'a unit for each axis': [
    `PROJCRS["p",CS[Cartesian,3],AXIS["x",${METRE}],AXIS["y",${METRE}],AXIS["h",${FEET}]]`,
    'meter',
    304.8,
  ],
  'round brackets and small letters': [
    'compd_cs ("c", projcs ("p (m)", unit ("m", 1)), vert_cs ("v", unit ("ft", 3.048E-1)))',
    'meter',
    304.8,
  ],
  'no unit for its heights': [`COMPOUNDCRS["c",PROJCRS["p",${FEET}],VERTCRS["v"]]`, 'foot', 1000],
})) {
  test(`LAS heights are converted where the file gives ${how}`, async () => {
    const shape = await read('a.las', lasOf([1, 2, 1000], system));
    assert.deepEqual([shape.unit, rounded(shape)], [unit, rounded({ positions: [1, 2, height] })]);
  });
}

test('LAS longitude and latitude become metres', async () => {
  const wkt = 'COMPD_CS["c",GEOGCS["g",UNIT["degree",0.0174532925199433]],VERT_CS["v",UNIT["foot",0.3048]]]';
  for (const system of [wkt, keysOf({ 1024: 2, 2048: 4326, 4099: 9002 })]) {
    const las = lasOf([-1000, 6e8 - 1000, 0, 1000, 6e8 + 1000, 10], system);
    for (const at of [131, 139]) las.writeDoubleLE(1e-7, at);
    const shape = await read('a.las', las);
    // At 60° north, a degree is 55,800 m east and 111,412 m north.
    assert.deepEqual([shape.unit, rounded(shape, 2)], ['meter', [-5.58, -11.14, 0, 5.58, 11.14, 3.05]]);
  }
});

test(`E57 integers of any width are read across packets and pages (seed ${SEED})`, async () => {
  const axis = fc.integer({ min: 0, max: 64 }).chain((bits) => {
    const least = -(2n ** BigInt(bits) / 2n) - BigInt(bits === 0);
    const integers = fc.array(fc.bigInt(least, least + 2n ** BigInt(bits) - 1n), { minLength: 90, maxLength: 90 });
    return fc.record({ integers, least: fc.constant(least), bits: fc.constant(bits), scale: fc.constant(0.25) });
  });
  const property = fc.asyncProperty(axis, axis, axis, fc.integer({ min: 1, max: 400 }), async (x, y, z, pieceBytes) => {
    const values = { cartesianZ: z, intensity: new Float32Array(90), cartesianX: x, cartesianY: y };
    const expected = x.integers.flatMap((_, i) => [x, y, z].map(({ integers }) => Number(integers[i]) / 4));
    assert.deepEqual([...(await read('a.e57', e57Of([{ values }], pieceBytes))).positions], expected);
  });
  await fc.assert(property, { seed: SEED, numRuns: 100 });
});

const flags = (...integers) => ({ integers, least: 0n, bits: 2 });
const SCANS = [
  {
    values: {
      cartesianX: Float32Array.of(1, 7, 8),
      cartesianY: Float32Array.of(2, 7, 8),
      cartesianZ: Float32Array.of(3, 7, 8),
      cartesianInvalidState: flags(0, 1, 2),
    },
    pose: `<pose><rotation><w>${Math.SQRT1_2}</w><x/><y/><z>${Math.SQRT1_2}</z></rotation><translation><x>5e6</x><y/><z>0.001</z></translation></pose>`,
  },
  {
    values: {
      sphericalRange: Float64Array.of(2, 0),
      sphericalAzimuth: Float64Array.of(Math.PI / 2, 1),
      sphericalElevation: Float64Array.of(Math.PI / 6, 1),
      rowIndex: flags(0, 1),
    },
  },
];

test('E57 scans are joined in their poses, without their invalid points', async () => {
  const shape = await read('a.e57', e57Of(SCANS));
  assert.deepEqual([rounded(shape), shape.dropped, shape.unit], [[4999998, 1, 3.001, 0, 1.732051, 1], 3, 'meter']);
});

test('one changed bit among the points of an E57 file is found', async () => {
  const file = e57Of(SCANS);
  file[100] ^= 1;
  await assert.rejects(read('a.e57', file), /checksum/);
});

test('PTX scans are joined in their poses, without the rays that hit nothing', async () => {
  const shape = await read(
    'a.ptx',
    ptxOf(['1 2 3 0.5', '0 0 0 0.5']) + ptxOf(['0 0 1 0.5 9 9 9', 'nan 0 1 0.5 9 9 9']),
  );
  assert.deepEqual([rounded(shape), shape.dropped], [[-2, 1, 103, 0, 0, 101], 2]);
  const transposed = ptxOf(['1 2 3']).replace('0 0 1 0\n0 0 100 1', '0 0 1 100\n0 0 0 1');
  await assert.rejects(read('a.ptx', transposed), /shift in the last row/);
});

test('a search passes over GPU code that is called .ptx', async () => {
  const folder = folderWith({ 'kernel.ptx': '.version 8.0\n', 'scan.ptx': ptxOf(['1 2 3']) });
  assert.deepEqual(
    (await info(folder)).map(({ file }) => file),
    [join(folder, 'scan.ptx')],
  );
});
