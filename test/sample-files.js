// Writes one shape in each encoding that shapeprint parses itself, for the tests and the reading benchmark.
import { encodePly, encodeStl } from '../dist/formats/encode.js';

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
