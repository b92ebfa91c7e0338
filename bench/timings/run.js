// Times each command through the library (warm), the CLI (a new process) and HTTP (warm), in milliseconds.
// Usage: npm run timings [-- input names]
import { execFile, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { cpus, devNull } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Table } from '../../src/cli/table.ts';
import { makePart } from '../../src/demo/parts.ts';
import { encodePly } from '../../src/formats/encode.ts';
import { seededRandom } from '../../src/geometry/random.ts';
import { sampleShape } from '../../src/geometry/sample.ts';
import * as exported from '../../src/index.ts';
import { CLI } from '../../test/cli.js';
import { inScratchFolder, timed } from '../programs.js';
import { INPUTS, pairOf } from './inputs.js';

const library = { ...exported };

const FOLDER_FILES = 10_000;
const GALLERY_PARTS = 9;

const flagsOf = (options) => Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);

function inNewProcess(command, files, options) {
  const args = [CLI, command, ...files, ...flagsOf(options), '--json'];
  const { status, stderr } = spawnSync(process.execPath, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  if (status > 1) throw new Error(String(stderr));
}

const inLibrary = (command, files, options) =>
  command === 'verify' ? library.verify(...files, options) : library[command](files, options);

/** By curl's own clock: a client in this process would hold up the server. */
async function msOverHttp({ url, token }, command, files) {
  const form = files.flatMap((file, i) => ['-F', `${command === 'verify' && i === 1 ? 'reference' : 'file'}=@${file}`]);
  const quietly = ['--silent', '--fail', '--output', devNull, '--write-out', '%{time_total}'];
  const args = [...quietly, '--oauth2-bearer', token, ...form, new URL(`api/${command}`, url).href];
  return Math.round(1000 * (await promisify(execFile)('curl', args)).stdout);
}

const ms = async (work) => Math.round(1000 * (await timed(work)).seconds);

/** Each interface has a gallery of its own, so that each enrolls afresh. */
async function timeShape(folder, name, { parts, model }) {
  const [reference, probe] = Object.entries(pairOf(name)).map(([role, shape]) => {
    writeFileSync(join(folder, `${role}.ply`), encodePly(shape));
    return join(folder, `${role}.ply`);
  });
  const [warm, cold, served] = ['warm', 'cold', 'served'].map((use) => {
    cpSync(parts, join(folder, `${name}-${use}.db`));
    return join(folder, `${name}-${use}.db`);
  });
  const server = await library.serve({ gallery: served, model, port: 0, threads: 1, maxUpload: 1024 });
  const jobs = (gallery) => [
    ['info', [probe], {}],
    ['describe', [probe], {}],
    ['classify', [probe], { model }],
    ['enroll', [reference], { gallery }],
    ['identify', [probe], { gallery }],
    ['similar', [probe], { gallery }],
    ['verify', [probe, reference], {}],
    ['duplicates', [probe, reference], {}],
    ['clean', [probe], { out: join(folder, 'clean.ply') }],
  ];
  const rows = [];
  try {
    await warmUp(folder, (command, files) => msOverHttp(server, command, files));
    for (const [i, job] of jobs(warm).entries()) {
      const [command, files] = job;
      rows.push({
        input: name,
        command,
        library: await ms(() => inLibrary(...job)),
        CLI: await ms(() => inNewProcess(...jobs(cold)[i])),
        HTTP: command === 'clean' ? null : await msOverHttp(server, command, files),
      });
    }
  } finally {
    await server.close();
  }
  return rows;
}

async function warmUp(folder, run) {
  for (const command of ['classify', 'identify', 'similar']) await run(command, [join(folder, 'scans/plate-001.ply')]);
}

/** Folders go through the CLI alone: its start is nothing beside the work. */
async function timeFolders(folder, { model }) {
  const many = join(folder, 'many');
  mkdirSync(many);
  for (let number = 0; number < FOLDER_FILES; number++) {
    const positions = Float32Array.from(sampleShape(makePart(number), 1024, seededRandom(number)).points);
    writeFileSync(join(many, `${number}.ply`), encodePly({ positions }));
  }
  const [scans, classes, gallery] = ['scans', 'classes', 'gallery.db'].map((name) => join(folder, name));
  const jobs = [
    ['10,000 files', 'info', [many], {}],
    ['10,000 files', 'describe', [many], {}],
    ['10,000 files', 'classify', [many], { model }],
    ['10,000 files', 'enroll', [many], { gallery: join(folder, 'many.db') }],
    ['the demo', 'demo', [join(folder, 'again')], {}],
    ['the demo', 'train', [classes], { out: join(folder, 'again.model'), cache: join(folder, 'cache') }],
    ['the demo', 'evaluate', [scans], { gallery }],
    ['the demo', 'calibrate', [scans], { gallery, far: 0.05 }],
    ['the demo', 'augment', [scans], { out: join(folder, 'augmented') }],
  ];
  const rows = [];
  for (const [input, ...job] of jobs) rows.push({ input, command: job[0], CLI: await ms(() => inNewProcess(...job)) });
  return rows;
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : [...INPUTS, 'folders'];
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
await inScratchFolder(async (folder) => {
  const made = { parts: join(folder, 'ten.db'), model: join(folder, 'outlines.model') };
  const scanned = await library.demo(folder);
  const parts = Array.from({ length: GALLERY_PARTS }, (_, number) => ({ ...makePart(number), label: `p${number}` }));
  await library.enroll(parts, { gallery: made.parts });
  await library.train(join(folder, 'classes'), { out: made.model, epochs: 1, subsamples: 0, cache: false });
  await library.similar(scanned[0].file, { gallery: made.parts });
  await warmUp(folder, (command, files) => inLibrary(command, files, { gallery: made.parts, model: made.model }));
  const columns = ['input', 'command', 'library', 'CLI', 'HTTP'].map((name) => [name, (row) => row[name]]);
  for (const name of chosen) {
    const rows = await (name === 'folders' ? timeFolders(folder, made) : timeShape(folder, name, made));
    console.log(new Table(Object.fromEntries(columns)).whole(rows));
  }
});
