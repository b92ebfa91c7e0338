import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodePly } from '../../src/formats/encode.ts';
import { gaussian, seededRandom } from '../../src/geometry/random.ts';
import { sampleShape } from '../../src/geometry/sample.ts';
import { torus } from '../../test/sample-files.js';
import { peer, shapeprint, timed } from '../programs.js';

const POINTS = 1e7;
/** In millimetres, on a ring 80 across whose points are 0.03 apart. */
const [NOISE, STRAY_SPREAD] = [0.01, 3];
const STRAY_SHARE = 0.001;

/** A simulated scan with noise, and strays that lie round the surface. */
export function noisyRing(count, noise = NOISE) {
  const random = seededRandom(7);
  const positions = Float32Array.from(sampleShape(torus(200), count, random).points);
  for (let i = 0; i < positions.length; i += 3) {
    const spread = random() < STRAY_SHARE ? STRAY_SPREAD : noise;
    for (let k = 0; k < 3; k++) positions[i + k] += spread * gaussian(random);
  }
  return { positions };
}

/** Each side runs once, and reads, filters and writes. shapeprint's time is that of a whole process. */
export default async function clean(folder) {
  const scan = join(folder, 'scan.ply');
  writeFileSync(scan, encodePly(noisyRing(POINTS)), { flush: true });
  const { result, seconds } = await timed(() => shapeprint('clean', scan, '--out', join(folder, 'ours.ply')));
  const theirs = peer('open3d_clean.py', scan, join(folder, 'theirs.ply'));
  const note = `${result[0].strays} points dropped; by the peer, ${theirs.points - theirs.kept}`;
  return { job: 'clean of 10 million points', ours: seconds, peer: theirs.seconds, target: 10, note };
}
