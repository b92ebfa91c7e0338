import { join, sep } from 'node:path';
import { peer, shapeprint, simulate, timed } from '../programs.js';

const SEED = 101;
/** The peer takes seconds for each probe, so it gets only the first few. */
const PEER_PROBES = 20;

/** shapeprint's time is that of a whole CLI process; the peer's leaves out its start and its gallery. */
export default async function identifyFaces(folder) {
  const [faces, probes, gallery] = ['gallery', 'neutral', 'faces.db'].map((name) => join(folder, name));
  simulate('faces', folder, '--seed', SEED, '--only', 'gallery,neutral');
  const enrolled = shapeprint('enroll', faces, '--gallery', gallery);
  const { result, seconds } = await timed(() => shapeprint('identify', probes, '--gallery', gallery));
  const theirs = peer('open3d_identify.py', faces, probes, '--voxel', 5, '--limit', PEER_PROBES);
  const right = (lines) => lines.filter(({ file, candidates }) => candidates[0].id === file.split(sep).at(-2)).length;
  const onFirst = `${right(result.slice(0, PEER_PROBES))} and ${Math.round(theirs.rank1 * PEER_PROBES)}`;
  return {
    job: `identify over ${enrolled.length} simulated faces, a probe`,
    ours: seconds / result.length,
    peer: theirs.secondsPerProbe,
    target: 50,
    note: `rank-1 ${right(result)} of ${result.length}; ours and the peer's of the first ${PEER_PROBES}: ${onFirst}`,
  };
}
