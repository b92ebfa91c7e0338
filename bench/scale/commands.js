import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { encodePly } from '../../src/formats/encode.ts';
import { serve } from '../../src/index.ts';
import { call } from '../../test/http.js';
import { part, scanOf } from '../../test/parts.js';

/** A part that fills no gallery. */
const NEWCOMER = 4_000_000;

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
const REPORT_CPU = `data:text/javascript,process.on('exit', () => console.log((${cpuMs})()))`;

/** The CPU time of one call of the built CLI. */
export function cliMs(...args) {
  const printed = execFileSync(process.execPath, ['--import', REPORT_CPU, CLI, ...args], { maxBuffer: Infinity });
  return Number(String(printed).trim().split('\n').at(-1));
}

/** Every command that opens a gallery, in milliseconds of CPU time. The gallery ends with the entries that it had. */
export async function timeCommands(folder, gallery) {
  const [model, scan, copy] = ['new.ply', 'scan.ply', 'copy.db'].map((name) => join(folder, name));
  const scanBytes = encodePly(scanOf(NEWCOMER));
  writeFileSync(model, encodePly(part(NEWCOMER)));
  writeFileSync(scan, scanBytes);
  const figures = {};
  const time = async (name, work) => {
    const started = cpuMs();
    await work();
    figures[`${name}, ms`] = Math.round(cpuMs() - started);
  };
  const cli = (name, ...args) => {
    figures[`CLI ${name}, ms`] = Math.round(cliMs(...args, '--gallery', gallery));
  };

  cli('enroll', 'enroll', model);
  cli('verify --id', 'verify', scan, '--id', 'new');
  cli('gallery list', 'gallery', 'list');
  cli('gallery check', 'gallery', 'check');
  cli('gallery export', 'gallery', 'export', copy);
  rmSync(copy);
  cli('similar', 'similar', scan);
  const server = await serve({ gallery, port: 0, threads: 1 });
  try {
    for (const route of ['identify', 'verify?id=new', 'similar', 'gallery']) {
      const ask = async () => {
        const { status, body } = await call(
          server,
          route,
          route === 'gallery' ? {} : { files: [['scan.ply', scanBytes]] },
        );
        if (status !== 200) throw new Error(body.error.message);
      };
      await ask();
      await time(`HTTP ${route}`, ask);
    }
  } finally {
    await server.close();
  }
  cli('gallery rename', 'gallery', 'rename', 'new', 'newer');
  cli('gallery remove', 'gallery', 'remove', 'newer');
  return figures;
}
