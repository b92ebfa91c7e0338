import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { centroid } from '../../src/geometry/measure.ts';
import { seededRandom } from '../../src/geometry/random.ts';
import { evenIndices } from '../../src/geometry/sample.ts';
import {
  compose,
  invert,
  movePoints,
  moveShape,
  quaternionRotation,
  randomRotation,
  scaling,
  translation,
} from '../../src/geometry/transform.ts';
import { enroll, identify, verify } from '../../src/index.ts';
import { findInputs } from '../../src/node/files/inputs.ts';
import { readShape } from '../../src/node/files/read.ts';
import { prepareSurface } from '../../src/surface/surface.ts';
import { inScratchFolder, shared } from '../programs.js';
import { share } from './simulated.js';

const OTHER_SHAPES = 100;

/** Each scan with the motion that lays it on the finished mesh, as the data set's SOURCE.txt defines it. */
const knownPoses = () =>
  [...readFileSync(shared('data/bunny/bun.conf'), 'utf8').matchAll(/^bmesh (\S+) (.+)$/gm)].map(([, name, numbers]) => {
    const [tx, ty, tz, x, y, z, w] = numbers.trim().split(/\s+/).map(Number);
    return { name, pose: compose(translation([tx, ty, tz]), invert(quaternionRotation([w, x, y, z]))) };
  });

/** The angle between two motions, and how far apart they put the scan's centre. */
function poseError(found, truth, scan) {
  const turn = compose(found, invert(truth));
  const [here, there] = [found, truth].map((pose) => movePoints(Float64Array.from(centroid(scan.positions)), pose));
  return {
    degrees: (Math.acos(Math.min(1, (turn[0] + turn[5] + turn[10] - 1) / 2)) * 180) / Math.PI,
    millimetres: 1000 * Math.hypot(...here.map((part, k) => part - there[k])),
  };
}

async function shapesOfRadius(radius) {
  const files = await findInputs(shared('data/shrec07'));
  return Promise.all(
    Array.from(evenIndices(files.length, OTHER_SHAPES), async (i) => {
      const shape = await readShape(files[i].file);
      return { ...moveShape(shape, scaling(radius / prepareSurface(shape).radius)), label: `other-${i}` };
    }),
  );
}

export default async function bunny({ seeds }) {
  const mesh = { ...(await readShape(shared('data/bunny/bun_zipper.ply'))), label: 'bunny' };
  const runs = [];
  await inScratchFolder(async (folder) => {
    const gallery = join(folder, 'gallery.db');
    await enroll([mesh, ...(await shapesOfRadius(prepareSurface(mesh).radius))], { gallery });
    const randoms = seeds.map((seed) => seededRandom(seed));
    for (const { name, pose } of knownPoses()) {
      const scan = await readShape(shared(`data/bunny/${name}`));
      for (const random of randoms) {
        const motion = compose(translation([random(), random(), random()]), randomRotation(random));
        const moved = moveShape(scan, motion);
        const [{ match, transform }, [{ id }]] = [await verify(moved, mesh), await identify(moved, { gallery })];
        runs.push({ match, id, ...poseError(compose(transform, motion), pose, scan) });
      }
    }
  });
  const worst = (key) => Math.max(...runs.map((run) => run[key])).toFixed(2);
  return [
    share('verified', runs, ({ match }) => match, 'all'),
    share('within 1° and 1 mm', runs, ({ degrees, millimetres }) => degrees <= 1 && millimetres <= 1, 'all'),
    { figure: 'worst pose error', value: `${worst('degrees')}°, ${worst('millimetres')} mm` },
    share(`named among ${OTHER_SHAPES} shapes of its size`, runs, ({ id }) => id === 'bunny', 'all'),
  ];
}
