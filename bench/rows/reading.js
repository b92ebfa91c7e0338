import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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
/** The engine compiles a reader while it runs, as it has early in a large folder. */
const WARM_UP_MS = 500;

async function secondsToRead(path) {
  for (const end = performance.now() + WARM_UP_MS; performance.now() < end; ) await readShapes(path);
  const times = [];
  for (let i = 0; i < REPEATS; i++) times.push((await timed(() => readShapes(path))).seconds);
  return Math.min(...times);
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
  const rows = [];
  for (const { file, seconds } of peerLines('read_file.py', ...files, ...REAL_FILES.map((path) => shared(path)))) {
    const [name, peer] = Object.entries(seconds)
      .filter(([, time]) => time !== null)
      .sort((a, b) => a[1] - b[1])[0];
    const note = `${Number((statSync(file).size / 1e6).toPrecision(2))} MB; ${name}`;
    rows.push({ job: `read ${file.split(/[\\/]/).at(-1)}`, ours: await secondsToRead(file), peer, target: 2, note });
  }
  return rows;
}
