import { randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import { type AddressInfo, isIPv6 } from 'node:net';
import { availableParallelism } from 'node:os';
import { checkCounts } from '../counts.ts';
import { ShapeprintError } from '../errors.ts';
import { DEFAULT_GALLERY, type GalleryOptions } from '../node/galleries/open.ts';
import type { ShapeOptions } from '../node/threads/map-shapes.ts';
import { LOOPBACK_NAMES } from './guard.ts';
import { openLane } from './lane.ts';
import { MEGABYTE } from './receive.ts';

export interface ServeOptions extends GalleryOptions, Pick<ShapeOptions, 'seed' | 'threads' | 'onWarning'> {
  /** A classifier from `train`. */
  model?: string;
  /** 7433 by default; 0 picks a free one. */
  port?: number;
  /** The address to listen on; 127.0.0.1 by default. */
  host?: string;
  /** Other names that clients may know the server by, such as a proxy's. */
  allowHost?: string[];
  /** A random one by default. False, which only a loopback address allows, lets every local program in. */
  token?: string | false;
  /** The most megabytes in one request; 256 by default. */
  maxUpload?: number;
  /** Requests that may wait for a thread; 32 by default. */
  queue?: number;
  /** The seconds that a request's work may take, its wait included; 600 by default. */
  timeout?: number;
  /** The seconds for which an upload may stall; 10 by default. */
  uploadTimeout?: number;
}

export interface Serving {
  /** The page. Its fragment carries the token. */
  url: string;
  token: string | null;
  /** Takes no more requests, and answers those in hand that end within 25 s. */
  close(): Promise<void>;
}

const DEFAULTS = { port: 7433, host: '127.0.0.1', maxUpload: 256, queue: 32, timeout: 600, uploadTimeout: 10 };
/** Kubernetes kills a process 30 s after it asked it to stop. */
const CLOSING_MS = 25_000;
/** Uploads of the largest size that may be held at once. */
const LARGEST_HELD = 4;
/** A screen of thumbnails for each of a few pages. These requests hold no file. */
const BROWSE_QUEUE = 256;
/** In seconds. Node fires a timer of more than 24 days at once. */
const LONGEST_TIMEOUT = 1_000_000;
const TOKEN_BYTES = 24;

const asHostName = (host: string): string => (isIPv6(host) ? `[${host}]` : host).toLowerCase();

function tokenFor(host: string, token: string | false = randomBytes(TOKEN_BYTES).toString('base64url')): string | null {
  if (token === false) {
    if (LOOPBACK_NAMES.includes(asHostName(host))) return null;
    throw new ShapeprintError('bad-option', `other machines can reach ${host}, so the server needs its token.`);
  }
  if (/^[\w.~+/=-]{16,}$/.test(token)) return token;
  throw new ShapeprintError('bad-option', 'a token needs at least 16 letters and digits, and no spaces.');
}

/**
 * Starts the HTTP API and the page.
 *
 * @example const { url, token, close } = await serve({ gallery: 'parts.db', port: 0 });
 */
export async function serve(options: ServeOptions = {}): Promise<Serving> {
  const { gallery = DEFAULT_GALLERY, model, seed, threads = availableParallelism(), allowHost = [] } = options;
  const {
    port = DEFAULTS.port,
    host = DEFAULTS.host,
    maxUpload = DEFAULTS.maxUpload,
    queue = DEFAULTS.queue,
    timeout = DEFAULTS.timeout,
    uploadTimeout = DEFAULTS.uploadTimeout,
  } = options;
  checkCounts({ threads, queue, maxUpload, timeout, uploadTimeout });
  if (Math.max(timeout, uploadTimeout) > LONGEST_TIMEOUT)
    throw new ShapeprintError('bad-option', `a timeout is at most ${LONGEST_TIMEOUT} seconds.`);
  if (host === '') throw new ShapeprintError('bad-option', 'the host is empty.');
  const token = tokenFor(host, options.token);
  const maxUploadBytes = maxUpload * MEGABYTE;
  const config = { gallery, model, seed };
  const work = await openLane(config, { threads, queue, bytes: LARGEST_HELD * maxUploadBytes, seconds: timeout });
  const browse = await openLane(config, {
    threads: 1,
    queue: BROWSE_QUEUE,
    bytes: 0,
    seconds: Math.max(timeout, DEFAULTS.timeout),
  });
  const closeLanes = async () => void (await Promise.all([work.close(), browse.close()]));
  try {
    const [found, { createApp }] = await Promise.all([browse.run('status'), import('./app.ts')]);
    const { version } = createRequire(import.meta.url)('../../package.json');
    const status = { version, ...found, maxUploadBytes };
    const hostNames = [...LOOPBACK_NAMES, ...[host, ...allowHost].map(asHostName)];
    const app = await createApp({
      work,
      browse,
      status,
      uploadTimeout,
      hostNames,
      token,
      onWarning: options.onWarning,
    });
    await app.listen({ port, host }).catch(({ code, message }: NodeJS.ErrnoException) => {
      const cause = code === 'EADDRINUSE' ? 'it is in use. Choose another with --port, or 0 for a free one' : message;
      throw new ShapeprintError('bad-option', `cannot listen on port ${port}: ${cause}.`);
    });
    const origin = `http://${asHostName(host)}:${(app.server.address() as AddressInfo).port}`;
    return {
      url: token === null ? `${origin}/` : `${origin}/#${new URLSearchParams({ token })}`,
      token,
      async close() {
        using _ = setTimeout(() => app.server.closeAllConnections(), CLOSING_MS);
        await app.close();
        await closeLanes();
      },
    };
  } catch (thrown) {
    await closeLanes();
    throw thrown;
  }
}
