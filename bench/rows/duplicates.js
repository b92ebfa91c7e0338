import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { peer, shapeprint, shared, simulate, timed } from '../programs.js';

const SEED = 101;
/** The peer compares each of 20 disguised parts with 25 originals. */
const [PEER_PROBES, PEER_GALLERY] = [20, 25];
/** In millimetres: a stud is 4.8 wide. */
const PEER_VOXEL = 2;

async function findCopies(folder, ...size) {
  simulate('copies', folder, '--seed', SEED, ...size);
  return timed(() => shapeprint('duplicates', join(folder, 'files'), '--no-cache'));
}

/** The peer cannot undo a change of size, so it is given no rescaled copy. Its time leaves out its start and gallery. */
function timePeer(folder) {
  const rows = readFileSync(join(folder, 'truth.tsv'), 'utf8')
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => row.split('\t'));
  const copies = rows.filter(([, , disguise]) => !['original', 'rescaled'].includes(disguise)).slice(0, PEER_GALLERY);
  const originals = copies.map(([, part]) => rows.find((row) => row[1] === part && row[2] === 'original'));
  for (const [set, files] of Object.entries({ originals, copies })) {
    for (const [file, part] of files) cpSync(join(folder, 'files', file), join(folder, set, part, file));
  }
  const sets = ['originals', 'copies'].map((set) => join(folder, set));
  return peer('open3d_identify.py', ...sets, '--voxel', PEER_VOXEL, '--limit', PEER_PROBES);
}

export default async function duplicateParts(folder) {
  const small = await findCopies(join(folder, 'small'), '--count', 50);
  const { result, seconds } = await findCopies(folder);
  const input = result.map((group) => JSON.stringify(group)).join('\n');
  const scores = JSON.parse(
    execFileSync(process.execPath, [shared('tools/score-copies.mjs'), join(folder, 'truth.tsv')], { input }),
  );
  const accuracy = Object.entries(scores).map(([name, percent]) => `${name} ${percent.toFixed(1)}%`);
  return {
    job: 'duplicates among 1,000 simulated copies; the peer on 500 of the 499,500 pairs',
    ours: seconds,
    peer: timePeer(folder).secondsPerPair * PEER_PROBES * PEER_GALLERY,
    target: 1,
    note: `${accuracy.join(', ')}; ${(seconds / small.seconds).toFixed(1)} times as long as 100 files`,
  };
}
