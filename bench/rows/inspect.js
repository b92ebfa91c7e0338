import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodePly } from '../../src/formats/encode.ts';
import { gaussian, seededRandom } from '../../src/geometry/random.ts';
import { movePoints } from '../../src/geometry/transform.ts';
import { buildTriangleTree, nearestTriangles } from '../../src/geometry/triangle-tree.ts';
import { readShape } from '../../src/index.ts';
import { gridMesh, posed, sampled } from '../../test/solids.js';
import { peer, shapeprint, shared, timed } from '../programs.js';

/** In millimetres. */
const [NOISE, TOLERANCE] = [0.02, 0.2];

/** A lumpy ring with no symmetry, of twice `sides` squared triangles. */
const ring = (sides) =>
  gridMesh(sides, sides, (u, v) => {
    const [a, b] = [2 * Math.PI * u, 2 * Math.PI * v];
    const tube = 12 + 2 * Math.sin(3 * a + 1) + 1.5 * Math.cos(2 * b + a);
    const out = 40 + 5 * Math.cos(2 * a) + 3 * Math.sin(a) + tube * Math.cos(b);
    return [out * Math.cos(a), out * Math.sin(a), tube * Math.sin(b)];
  });

/** Writes a mesh and a simulated scan of it in another pose, and gives their paths. */
function writePair(folder, mesh, points) {
  const random = seededRandom(3);
  const positions = sampled(mesh, points, 1).positions.map((part) => part + NOISE * gaussian(random));
  return Object.entries({ scan: posed({ positions }, 4), mesh }).map(([name, shape]) => {
    const path = join(folder, `${name}.ply`);
    writeFileSync(path, encodePly({ ...shape, positions: Float32Array.from(shape.positions) }));
    return path;
  });
}

/** What the peer times: reading both files, the tree, and every signed distance in a given pose. */
async function distances(scan, mesh, transform) {
  const [cloud, { positions, triangles }] = [await readShape(scan), await readShape(mesh)];
  return nearestTriangles(buildTriangleTree(positions, triangles), movePoints(cloud.positions, transform.slice(0, 12)));
}

function peakMegabytes(scan, mesh) {
  const code = `import { verify } from '${new URL('../../dist/index.js', import.meta.url)}';
    await verify(...process.argv.slice(1), { tolerance: ${TOLERANCE} });
    console.log(process.resourceUsage().maxRSS);`;
  return Math.round(spawnSync(process.execPath, ['--input-type=module', '-e', code, scan, mesh]).stdout / 1024);
}

export default async function inspect(folder) {
  const rows = [];
  const cases = [
    [await readShape(shared('data/defects/housing-1/good.ply')), 1e6],
    [ring(168), 1e6],
    [ring(1000), 1e7],
  ];
  for (const [model, points] of cases) {
    const [scan, mesh] = writePair(folder, model, points);
    const whole = await timed(() => shapeprint('verify', scan, mesh, '--tolerance', TOLERANCE));
    const [{ transform, p95 }] = whole.result;
    const theirs = peer('open3d_deviation.py', scan, mesh, transform.join(' '));
    const own = await timed(() => distances(scan, mesh, transform));
    const size = `${points.toLocaleString('en')} points on ${(model.triangles.length / 3).toLocaleString('en')} triangles`;
    const note = `p95 ${p95.toPrecision(5)} against ${theirs.p95.toPrecision(5)}; ${peakMegabytes(scan, mesh)} MB`;
    rows.push(
      { job: `distances, ${size}`, ours: own.seconds, peer: theirs.seconds, target: 2 },
      { job: 'the whole verify --tolerance', ours: whole.seconds, peer: theirs.seconds, target: 1, note },
    );
  }
  return rows;
}
