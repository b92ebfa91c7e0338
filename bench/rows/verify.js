import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { enroll, verify } from '../../src/index.ts';
import { peer, shapeprint, simulate, timed } from '../programs.js';

const SEED = 101;
const SCANS = 30;

/** One enrolled face, against scans of the same person and of another. */
export default async function verifyFaces(folder) {
  simulate('faces', folder, '--seed', SEED, '--count', 2, '--scans', SCANS, '--only', 'gallery,neutral');
  const [id, other] = readdirSync(join(folder, 'gallery')).sort();
  const filesIn = (path) => readdirSync(path).map((name) => join(path, name));
  /** The peer wants a folder of identities. */
  const alone = (set, person) => {
    cpSync(join(folder, set, person), join(folder, `${set}-${person}`, person), { recursive: true });
    return join(folder, `${set}-${person}`);
  };
  const [face, gallery] = [alone('gallery', id), join(folder, 'face.db')];
  await enroll(face, { gallery });

  const rows = [];
  for (const [person, kind] of [
    [id, 'the same person'],
    [other, 'another person'],
  ]) {
    const verifyAll = async () => {
      let matches = 0;
      for (const file of filesIn(join(folder, 'neutral', person)))
        matches += (await verify(file, { id }, { gallery })).match;
      return matches;
    };
    await verifyAll();
    const { result, seconds } = await timed(verifyAll);
    rows.push({
      job: `warm verify --id, a simulated face, ${kind}`,
      ours: seconds / SCANS,
      peer: peer('open3d_identify.py', face, alone('neutral', person), '--voxel', 5).secondsPerProbe,
      target: 2,
      note: `${result} of ${SCANS} match`,
    });
  }

  const [[probe], [reference]] = [filesIn(join(folder, 'neutral', id)), filesIn(join(face, id))];
  const ours = await timed(() => shapeprint('verify', probe, reference));
  const theirs = await timed(() =>
    peer('open3d_identify.py', face, join(folder, `neutral-${id}`), '--voxel', 5, '--limit', 1),
  );
  return [
    ...rows,
    { job: 'cold verify of two files, whole process', ours: ours.seconds, peer: theirs.seconds, target: 2 },
  ];
}
