// Runs the shell and JavaScript examples of each page, in order, against the installed package.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { folderWith } from '../cli.js';
import { needsPostgres } from '../stores.js';
import { CHECKOUT, projectWith, run, tarball } from './installed.js';
import { STAND_INS } from './stand-ins.js';

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(CHECKOUT, 'docs')).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));
const textOf = (page) => readFileSync(join(CHECKOUT, page), 'utf8');

/** Installs, benchmarks and the browser example, which the other tests or `bench/` run. */
const NOT_RUN = /^(npm (ci|install|pack|run)|micromamba|npx vite)|from 'three/m;

/** A server goes on behind the script once it is ready, until the next one starts. Training is cut to one epoch. */
const PRELUDE = `
  set -e
  export SHAPEPRINT_TOKEN=a-token-for-the-examples TOKEN=a-token-for-the-examples
  stop() { [ -z "$standing" ] || { kill $standing; wait $standing || true; }; }
  trap stop EXIT
  npm() { shapeprint "\${@:3}"; }
  curl() { command curl --fail --silent --show-error "$@"; }
  shapeprint() {
    case " $* " in
      ' serve '* | ' worker '*)
        stop; rm -f ready; mkfifo ready
        env shapeprint "$@" --json > ready & standing=$!
        read -r < ready ;;
      ' train '* | ' evaluate '*' --method '*) command shapeprint "$@" --epochs 1 ;;
      *) command shapeprint "$@" ;;
    esac
  }`;

const project = projectWith(tarball());
const bin = join(project, 'node_modules/.bin');
const files = folderWith(STAND_INS);
run(files, join(bin, 'shapeprint'), 'demo');
cpSync(join(CHECKOUT, 'scripts/postgres.js'), join(files, 'scripts/postgres.js'));

for (const page of PAGES) {
  const steps = [...textOf(page).matchAll(/^```(sh|js)\n(.*?)^```/gms)]
    .filter(([, , code]) => !NOT_RUN.test(code))
    .map(([, kind, code]) => (kind === 'sh' ? code : `node --input-type=module <<'END'\n${code}END`));
  if (steps.length === 0) continue;
  test(`the examples of ${page} run`, textOf(page).includes('postgres.js') ? needsPostgres : {}, () => {
    const cwd = join(project, page);
    cpSync(files, cwd, { recursive: true });
    const env = { ...process.env, PATH: bin + delimiter + process.env.PATH, XDG_CACHE_HOME: join(cwd, '.cache') };
    const script = [PRELUDE, ...steps].join('\n');
    const { status, stderr } = spawnSync('bash', ['-c', script], { cwd, env, encoding: 'utf8' });
    assert.equal(status, 0, stderr);
  });
}

test('every link between the pages leads to a file, and to a heading in it', () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const leadsNowhere = (page, path, anchor) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(CHECKOUT, target))) return true;
    return (
      anchor &&
      !textOf(target)
        .match(/(?<=^#+ ).*/gm)
        .map(anchorOf)
        .includes(anchor)
    );
  };
  const broken = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, path, anchor]) => leadsNowhere(page, path, anchor))
      .map(([link]) => `${page} ${link}`),
  );
  assert.deepEqual(broken, []);
});
