import { join } from 'node:path';
import { scorePoses } from '../accuracy/scenes.js';
import { peerLines, shapeprint, shared, timed } from '../programs.js';

/** shapeprint's time is that of a whole CLI process; the peer's leaves out its start and the training of its models. */
export default async function locateInRealScenes(folder) {
  const [set, gallery] = [shared('data/real'), join(folder, 'real.db')];
  const enrolled = shapeprint('enroll', join(set, 'models'), '--gallery', gallery);
  const { result, seconds } = await timed(() => shapeprint('locate', join(set, 'scenes'), '--gallery', gallery));
  const theirs = peerLines('opencv_locate.py', set, ...result.map(({ file }) => file));
  return {
    job: `locate in ${result.length} real scenes among ${enrolled.length} models; the peer is told what each holds`,
    ours: seconds,
    peer: theirs.reduce((sum, line) => sum + line.seconds, 0),
    target: 5,
    note: `objects found: ours ${scorePoses(set, result).found}, the peer's ${scorePoses(set, theirs).found}`,
  };
}
