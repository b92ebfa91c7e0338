// Bundles the page and the reports with their libraries, so that an install needs none of those and works offline.
// Kysely is bundled too, over what the compiler made of src/gallery/kysely.ts.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { build } from 'esbuild';

const OUT = 'dist/web';
const LICENCES = 'dist/LICENSES.txt';
const KYSELY = 'dist/gallery/kysely.js';

function licencesOf(bundled) {
  const folders = new Set(bundled.map((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]).filter(Boolean));
  return [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
  });
}

const common = { bundle: true, minify: true, format: 'esm', target: 'es2025', outdir: OUT, metafile: true };
const bundles = await Promise.all([
  build({ ...common, entryPoints: { app: 'web/main.tsx' } }),
  build({ ...common, entryPoints: { report: 'web/report/main.tsx' }, platform: 'node', loader: { '.css': 'text' } }),
  build({ ...common, entryPoints: { kysely: 'src/gallery/kysely.ts' }, outdir: dirname(KYSELY), keepNames: true }),
]);
cpSync('web/static', OUT, { recursive: true });
const bundled = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync(LICENCES, licencesOf(bundled).join('\n\n'));
