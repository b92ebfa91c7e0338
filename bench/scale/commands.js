import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodePly } from '../../src/formats/encode.ts';
import { serve } from '../../src/index.ts';
import { call } from '../../test/http.js';
import { part, scanOf } from '../../test/parts.js';
import { shapeprint, timed } from '../programs.js';

/** A part that fills no gallery. */
const NEWCOMER = 4_000_000;

/** Every command that opens a gallery, in milliseconds by the wall clock. The gallery ends with the entries that it had. */
export async function timeCommands(folder, gallery) {
  const [model, scan, copy] = ['new.ply', 'scan.ply', 'copy.db'].map((name) => join(folder, name));
  const scanBytes = encodePly(scanOf(NEWCOMER));
  writeFileSync(model, encodePly(part(NEWCOMER)));
  writeFileSync(scan, scanBytes);
  const figures = {};
  const time = async (name, work) => {
    figures[`${name}, ms`] = Math.round(1000 * (await timed(work)).seconds);
  };
  const cli = (name, ...args) => time(`CLI ${name}`, () => shapeprint(...args, '--gallery', gallery));

  await cli('enroll', 'enroll', model);
  await cli('verify --id', 'verify', scan, '--id', 'new');
  await cli('gallery list', 'gallery', 'list');
  await cli('gallery check', 'gallery', 'check');
  await cli('gallery export', 'gallery', 'export', copy);
  rmSync(copy);
  await cli('similar, the first', 'similar', scan);
  await cli('similar', 'similar', scan);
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
  await cli('gallery rename', 'gallery', 'rename', 'new', 'newer');
  await cli('gallery remove', 'gallery', 'remove', 'newer');
  return figures;
}
