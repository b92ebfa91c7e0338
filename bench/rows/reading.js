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
/** Each side warms up by reading a file for about this long, as it has early in a large folder. */
const WARM_UP_MS = 500;
/** A reader that takes longer over its first round gains nothing from a second. */
const LONG_ROUND_MS = 3000;

async function keepReading(path, ms) {
  for (const end = performance.now() + ms; performance.now() < end; ) await readShapes(path);
}

/** The tries are spread over as long a time as the peer's are, since the machine's speed wanders. */
async function secondsToRead(path, tries) {
  await keepReading(path, WARM_UP_MS);
  const times = [];
  for (let i = 0; i < tries; i++) {
    times.push((await timed(() => readShapes(path))).seconds);
    await keepReading(path, WARM_UP_MS / tries - 1000 * times[i]);
  }
  return Math.min(...times);
}

/** The peer's rounds of each file: one to learn how many fill the warm-up, and then those. */
function peerRounds(files) {
  const first = peerLines('read_file.py', ...files);
  const again = first.flatMap(({ file, seconds }) => {
    const roundMs = 1000 * REPEATS * (seconds.open3d + seconds.trimesh);
    return new Array(roundMs < LONG_ROUND_MS ? Math.ceil(WARM_UP_MS / roundMs) : 0).fill(file);
  });
  return Map.groupBy([...first, ...peerLines('read_file.py', ...again)], ({ file }) => file);
}

/** Each side's time is its best, of equally many tries. */
export async function compareReading(files) {
  const rows = [];
  for (const [file, rounds] of peerRounds(files)) {
    const [[name, peer]] = rounds
      .flatMap(({ seconds }) => Object.entries(seconds))
      .filter(([, time]) => time !== null)
      .sort((a, b) => a[1] - b[1]);
    const ours = await secondsToRead(file, REPEATS * rounds.length);
    const note = `${Number((statSync(file).size / 1e6).toPrecision(2))} MB; ${name}`;
    rows.push({ job: `read ${basename(file)}`, ours, peer, target: 2, note });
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
