// Writes small files in the formats that shapeprint reads, for the tests and the reading benchmark.
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { encodePly, encodeStl } from '../src/formats/encode.ts';

/** The path of a file that another program wrote. */
export const sample = (name) => join(import.meta.dirname, 'samples', name);

/** A bumpy torus of `side`² vertices and twice as many triangles, in float32. */
export function torus(side) {
  const positions = new Float32Array(3 * side * side);
  const triangles = new Uint32Array(6 * side * side);
  const vertex = (i, j) => (i % side) * side + (j % side);
  for (let i = 0; i < side; i++) {
    for (let j = 0; j < side; j++) {
      const [u, v] = [i, j].map((step) => (2 * Math.PI * (step + 0.3)) / side);
      const radius = 30 + (9 + Math.sin(5 * u)) * Math.cos(v);
      positions.set([radius * Math.cos(u), radius * Math.sin(u), 9 * Math.sin(v) + Math.cos(3 * u)], 3 * vertex(i, j));
      const [a, b, c, d] = [vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1)];
      triangles.set([a, b, c, a, c, d], 6 * vertex(i, j));
    }
  }
  return { positions, triangles };
}

const triples = (values, line) =>
  Array.from({ length: values.length / 3 }, (_, i) => `${line([...values.subarray(3 * i, 3 * i + 3)])}\n`).join('');
const decimals = (point) => point.map((value) => value.toFixed(6)).join(' ');
const pointLines = ({ positions }, prefix = '') => triples(positions, (point) => prefix + decimals(point));
const faceLines = ({ triangles }) => triples(triangles, (corners) => `3 ${corners.join(' ')}`);

const plyHeader = ({ positions, triangles }) =>
  `ply\nformat ascii 1.0\nelement vertex ${positions.length / 3}\nproperty float x\nproperty float y\nproperty float z\n` +
  (triangles ? `element face ${triangles.length / 3}\nproperty list uchar int vertex_indices\n` : '') +
  'end_header\n';

export const pcdHeader = (count, encoding) =>
  'VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n' +
  `WIDTH ${count}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS ${count}\nDATA ${encoding}\n`;

export const bytesOf = (...pieces) =>
  Buffer.concat(
    pieces.map((piece) =>
      typeof piece === 'string'
        ? Buffer.from(piece, 'latin1')
        : new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength),
    ),
  );

function textStl({ positions, triangles }) {
  const corner = (index) => `      vertex ${decimals([...positions.subarray(3 * index, 3 * index + 3)])}\n`;
  const facet = (corners) =>
    `  facet normal 0 0 1\n    outer loop\n${corners.map(corner).join('')}    endloop\n  endfacet`;
  return `solid torus\n${triples(triangles, facet)}endsolid torus\n`;
}

/** By file name. Those named "points" leave the triangles out. */
export const WRITERS = {
  'binary-points.ply': ({ positions }) => encodePly({ positions }),
  'binary-mesh.ply': encodePly,
  'text-points.ply': ({ positions }) => plyHeader({ positions }) + pointLines({ positions }),
  'text-mesh.ply': (mesh) => plyHeader(mesh) + pointLines(mesh) + faceLines(mesh),
  'binary-mesh.stl': encodeStl,
  'text-mesh.stl': textStl,
  'mesh.obj': (mesh) => pointLines(mesh, 'v ') + triples(mesh.triangles, ([a, b, c]) => `f ${a + 1} ${b + 1} ${c + 1}`),
  'mesh.off': (mesh) =>
    `OFF\n${mesh.positions.length / 3} ${mesh.triangles.length / 3} 0\n${pointLines(mesh)}${faceLines(mesh)}`,
  'binary-points.pcd': ({ positions }) => bytesOf(pcdHeader(positions.length / 3, 'binary'), positions),
  'text-points.pcd': (mesh) => pcdHeader(mesh.positions.length / 3, 'ascii') + pointLines(mesh),
  'points.xyz': (mesh) => pointLines(mesh),
};

export const zipOf = (members, level = 6) => zipSync(members, { level, mtime: '2000-01-01' });

export function npyOf(description, shape, values) {
  const header = `{'descr': ${description}, 'fortran_order': False, 'shape': (${shape.join(', ')},), }\n`;
  return bytesOf('\x93NUMPY\x01\x00', Uint16Array.of(header.length), header, values);
}

/** ModelNet40's layout. The shapes have equally many points. */
export async function hdf5Of(shapes, labels) {
  const { File, ready } = await import('h5wasm');
  const { FS } = await ready;
  const file = new File('/written.h5', 'w');
  const data = Float32Array.from(shapes.flatMap(({ positions }) => [...positions]));
  file.create_dataset({ name: 'data', data, shape: [shapes.length, shapes[0].positions.length / 3, 3] });
  file.create_dataset({
    name: 'label',
    data: typeof labels[0] === 'string' ? labels : Uint8Array.from(labels),
    shape: [labels.length, 1],
  });
  file.close();
  return FS.readFile('/written.h5');
}

/** LAS 1.2 in point format 0, with a scale of 1. `system` is WKT, or the bytes of GeoTIFF keys. */
export function lasOf(coordinates, system) {
  const header = Buffer.alloc(227 + 54);
  header.write('LASF');
  header.set([1, 2], 24);
  header.writeUint16LE(227, 94);
  header.writeUint32LE(header.length + system.length, 96);
  header.writeUint32LE(1, 100);
  header.writeUint16LE(20, 105);
  header.writeUint32LE(coordinates.length / 3, 107);
  for (const at of [131, 139, 147]) header.writeDoubleLE(1, at);
  header.write('LASF_Projection', 227 + 2);
  header.writeUint16LE(typeof system === 'string' ? 2112 : 34735, 227 + 18);
  header.writeUint16LE(system.length, 227 + 20);
  const records = new Int32Array((5 * coordinates.length) / 3).map(
    (_, i) => coordinates[3 * Math.floor(i / 5) + (i % 5)],
  );
  return bytesOf(header, system, records);
}

/** One mesh of separate triangles, with `changes` laid over the JSON. */
export const gltfOf = (positions, changes = {}) =>
  JSON.stringify({
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0, translation: [0, 0, 1] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: positions.length / 3, type: 'VEC3' }],
    bufferViews: [{ buffer: 0, byteLength: positions.byteLength }],
    buffers: [{ uri: `data:application/octet-stream;base64,${bytesOf(positions).toString('base64')}` }],
    ...changes,
  });

/** An archive, not compressed, in which object 1 is a triangle and `objects` follow it. */
export function threeMfOf(objects, built) {
  const vertices = '<vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/><vertex x="0" y="1" z="0"/>';
  const mesh = `<mesh><vertices>${vertices}</vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh>`;
  const build = `<build><item objectid="${built}" transform="1 0 0 0 1 0 0 0 1 5 0 0"/></build>`;
  const model = `<model unit="inch"><resources><object id="1">${mesh}</object>${objects}</resources>${build}</model>`;
  return zipOf({ '3D/3dmodel.model': Buffer.from(model) }, 0);
}

function crc32c(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  return ~crc >>> 0;
}

/** Whole numbers from `least` on, in `bits` bits each. */
function packBits(values, least, bits) {
  const all = values.reduce((packed, value, i) => packed | ((BigInt(value) - least) << BigInt(i * bits)), 0n);
  const length = Math.ceil((values.length * bits) / 8);
  return Uint8Array.fromHex(all.toString(16).padStart(2 * length + 2, '0'))
    .reverse()
    .subarray(0, length);
}

/**
 * Each scan has `values` by name, as float arrays or as `{ integers, least, bits, scale }`, and may have XML for its
 * `pose`. A packet carries at most `pieceBytes` of each stream.
 */
export function e57Of(scans, pieceBytes = 7) {
  const physical = (logical) => BigInt(logical + 4 * Math.floor(logical / 1020));
  let body = Buffer.alloc(48);
  const described = scans.map(({ values, pose = '' }) => {
    const streams = Object.values(values).map((each) =>
      each.integers ? packBits(each.integers, each.least, each.bits) : bytesOf(each),
    );
    const packets = [Uint8Array.of(2, 0, 3, 0)];
    for (let at = 0; streams.some(({ length }) => at < length); at += pieceBytes) {
      const pieces = streams.map((stream) => stream.subarray(at, at + pieceBytes));
      const data = bytesOf(Uint16Array.of(pieces.length, ...pieces.map(({ length }) => length)), ...pieces);
      const padding = new Uint8Array(-data.length & 3);
      packets.push(bytesOf(Uint16Array.of(1, 3 + data.length + padding.length), data, padding));
    }
    const [start, data] = [body.length, bytesOf(...packets)];
    body = bytesOf(body, BigUint64Array.of(1n, BigInt(32 + data.length), physical(start + 32), 0n), data);
    const prototype = Object.entries(values).map(([name, { integers, least, bits, scale = 1, BYTES_PER_ELEMENT }]) =>
      integers
        ? `<${name} type="ScaledInteger" minimum="${least}" maximum="${least + 2n ** BigInt(bits) - 1n}" scale="${scale}"/>`
        : `<${name} type="Float" precision="${BYTES_PER_ELEMENT === 4 ? 'single' : 'double'}"/>`,
    );
    const [first] = Object.values(values);
    const points = `<points fileOffset="${physical(start)}" recordCount="${(first.integers ?? first).length}">`;
    return `<vectorChild>${pose}${points}<prototype type="Structure">${prototype.join('')}</prototype></points></vectorChild>`;
  });
  const xml = `<e57Root><data3D>${described.join('')}</data3D></e57Root>`;
  const pages = Math.ceil((body.length + xml.length) / 1020);
  body.set(
    bytesOf('ASTM-E57', BigUint64Array.of(1n, BigInt(1024 * pages), physical(body.length), BigInt(xml.length), 1024n)),
  );
  const logical = bytesOf(body, xml, new Uint8Array(1020));
  const file = Buffer.alloc(1024 * pages);
  for (let page = 0; page < pages; page++) {
    const data = logical.subarray(1020 * page, 1020 * (page + 1));
    file.set(data, 1024 * page);
    file.writeUint32BE(crc32c(data), 1024 * page + 1020);
  }
  return file;
}

/** A PTX scan of one column, turned a quarter about z and lifted by 100. */
export const ptxOf = (rows) =>
  `1\n${rows.length}\n0 0 100\n0 1 0\n-1 0 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n0 0 100 1\n${rows.join('\n')}\n`;
