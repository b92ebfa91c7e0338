// Starts and stops a private PostgreSQL server with pgvector, which listens on 127.0.0.1 only.
// Usage: POSTGRES_PREFIX=<where they are installed> node scripts/postgres.js start|stop FOLDER
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const NOBODY = 65534;
/** PostgreSQL refuses to run as root. */
const owner = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

function run(folder, program, ...args) {
  const path = resolve(process.env.POSTGRES_PREFIX, 'bin', program);
  execFileSync(path, ['--pgdata', 'data', ...args], { ...owner, cwd: folder, stdio: ['ignore', 'ignore', 'inherit'] });
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function initialise(folder) {
  const [password, secret] = [randomBytes(16).toString('hex'), join(folder, 'password')];
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(secret, password, { mode: 0o600 });
  if (owner) for (const path of [folder, secret]) chownSync(path, NOBODY, NOBODY);
  const access = ['--username=shapeprint', '--pwfile=password', '--auth=scram-sha-256'];
  run(folder, 'initdb', ...access, '--encoding=UTF8', '--locale=C', '--no-sync');
  rmSync(secret);
  const url = `postgres://shapeprint:${password}@127.0.0.1:${await freePort()}/postgres`;
  writeFileSync(join(folder, 'url'), url, { mode: 0o600 });
}

/** Starts the server whose data is in `folder`, which is made the first time. Returns its URL. */
export async function start(folder) {
  if (!existsSync(join(folder, 'url'))) await initialise(folder);
  const url = readFileSync(join(folder, 'url'), 'utf8');
  const settings = `-h 127.0.0.1 -p ${new URL(url).port} -c unix_socket_directories=''`;
  run(folder, 'pg_ctl', 'start', '--log=log', `--options=${settings}`);
  return url;
}

/** The mode `immediate` stops it as a crash would. */
export const stop = (folder, mode = 'fast') => run(folder, 'pg_ctl', 'stop', `--mode=${mode}`);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [action, folder] = process.argv.slice(2);
  if (!process.env.POSTGRES_PREFIX || !folder || !['start', 'stop'].includes(action)) {
    console.error('Usage: POSTGRES_PREFIX=<where PostgreSQL is> node scripts/postgres.js start|stop FOLDER');
    process.exit(2);
  }
  if (action === 'start') console.log(await start(folder));
  else stop(folder);
}
