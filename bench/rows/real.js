import { join, sep } from 'node:path';
import { peer, shapeprint, shared, timed } from '../programs.js';

/** shapeprint's time is that of a whole CLI process; the peer's leaves out its start and its gallery. */
export default async function identifyRealViews(folder) {
  const [models, views, gallery] = [shared('data/real/models'), shared('data/real/views'), join(folder, 'real.db')];
  const enrolled = shapeprint('enroll', models, '--gallery', gallery);
  const { result, seconds } = await timed(() => shapeprint('identify', views, '--gallery', gallery));
  const theirs = peer('open3d_identify.py', models, views, '--voxel', 4, '--tolerance', 1.5);
  const right = result.filter(({ file, candidates }) => candidates[0].id === file.split(sep).at(-2)).length;
  return {
    job: `identify a real depth-camera view among ${enrolled.length} models`,
    ours: seconds / result.length,
    peer: theirs.secondsPerProbe,
    target: 20,
    note: `rank-1 of ${result.length}: ours ${right}, the peer's ${Math.round(theirs.rank1 * theirs.probes)}`,
  };
}
