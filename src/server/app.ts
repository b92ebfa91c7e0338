import { readFileSync } from 'node:fs';
import multipart from '@fastify/multipart';
import swagger from '@fastify/swagger';
import Fastify, { type FastifyInstance } from 'fastify';
import { guard } from './guard.ts';
import { openApiOptions } from './openapi.ts';
import { errorHandler, Refusal } from './refusal.ts';
import { type Api, routes } from './routes.ts';

/** The page's files, which are all that the server reads from disk for a browser. */
const PAGE = [
  { url: '/', file: 'index.html', type: 'text/html' },
  { url: '/app.js', file: 'app.js', type: 'text/javascript' },
  { url: '/app.css', file: 'app.css', type: 'text/css' },
  { url: '/icon.svg', file: 'icon.svg', type: 'image/svg+xml' },
];

/** However steadily it comes, a request must have arrived by then. */
const UPLOAD_TIMEOUT_MS = 300_000;
const MAX_FILES = 10_000;

export interface AppOptions extends Api {
  hostNames: string[];
  token: string | null;
  onWarning?: (message: string) => void;
}

export async function createApp({ hostNames, token, onWarning, ...api }: AppOptions): Promise<FastifyInstance> {
  const app = Fastify({
    requestTimeout: UPLOAD_TIMEOUT_MS,
    forceCloseConnections: 'idle',
    return503OnClosing: false,
    // A misspelt option is refused, not dropped.
    ajv: { customOptions: { removeAdditional: false } },
  });
  // Results go out as the library gives them: a schema describes an answer, and never trims it.
  app.setSerializerCompiler(() => (result) => JSON.stringify(result));
  app.setErrorHandler(errorHandler(onWarning));
  app.setNotFoundHandler(() => {
    throw new Refusal(404, 'there is no such route. /api/openapi.json lists them.');
  });
  app.addHook('onRequest', guard(hostNames, token));
  // A connection that is kept alive would hold up a server that is closing.
  app.addHook('onSend', async (_request, reply) => {
    if (!app.server.listening) reply.header('connection', 'close');
  });
  await app.register(multipart, { preservePath: true, limits: { fileSize: Infinity, parts: MAX_FILES } });
  await app.register(swagger, openApiOptions(api.status.version));
  await app.register(routes, { ...api, prefix: '/api' });

  const open = { config: { isPublic: true }, schema: { hide: true } };
  app.get('/api/openapi.json', open, async () => app.swagger());
  for (const { url, file, type } of PAGE) {
    const content = readFileSync(new URL(import.meta.resolve(`#web/${file}`)));
    app.get(url, open, (_request, reply) => reply.type(`${type}; charset=utf-8`).send(content));
  }
  return app;
}
