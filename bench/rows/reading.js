import { statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readShapes } from '../../src/index.ts';
import { torus, WRITERS } from '../../test/sample-files.js';
import { peerLines, shared, timed } from '../programs.js';

/** The sides of the test surface: 1,024 and 490,000 vertices. */
const SIDES = { small: 32, large: 700 };
const REAL_FILES = [
  'data/bunny/bun000.ply',
  'formats/pcd/pcl_milk_color.pcd',
  'formats/pcd/pcl_table_scene_mug_stereo_textured.pcd',
];
/** As in the peer. */
const REPEATS = 3;
/** Both sides read a file for about this long before they are timed, as they have early in a large folder. */
const WARM_UP_MS = 500;

async function secondsToRead(path) {
  for (const end = performance.now() + WARM_UP_MS; performance.now() < end; ) await readShapes(path);
  const times = [];
  for (let i = 0; i < REPEATS; i++) times.push((await timed(() => readShapes(path))).seconds);
  return Math.min(...times);
}

/** The peer's faster reader of each file. A file that it reads within the warm-up is given to it again, many times. */
function peerTimes(files) {
  const cold = peerLines('read_file.py', ...files);
  const repeated = cold.flatMap(({ file, seconds }) => {
    const roundMs = 1000 * REPEATS * (seconds.open3d + seconds.trimesh);
    return roundMs < WARM_UP_MS ? new Array(Math.ceil(WARM_UP_MS / roundMs) + 1).fill(file) : [];
  });
  const lines = [...cold, ...peerLines('read_file.py', ...repeated)];
  return files.map((file) =>
    Object.entries(lines.findLast((line) => line.file === file).seconds)
      .filter(([, time]) => time !== null)
      .reduce((best, each) => (each[1] < best[1] ? each : best)),
  );
}

export async function compareReading(files) {
  const rows = [];
  for (const [i, [name, peer]] of peerTimes(files).entries()) {
    const note = `${Number((statSync(files[i]).size / 1e6).toPrecision(2))} MB; ${name}`;
    rows.push({ job: `read ${basename(files[i])}`, ours: await secondsToRead(files[i]), peer, target: 2, note });
  }
  return rows;
}

export default async function reading(folder) {
  const files = Object.entries(SIDES).flatMap(([size, side]) => {
    const mesh = torus(side);
    return Object.entries(WRITERS).map(([name, write]) => {
      const path = join(folder, `${size}-${name}`);
      writeFileSync(path, write(mesh));
      return path;
    });
  });
  return compareReading([...files, ...REAL_FILES.map((path) => shared(path))]);
}
