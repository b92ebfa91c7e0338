import type { FastifyPluginAsyncTypebox } from '@fastify/type-provider-typebox';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Static, type TProperties, type TSchema, Type } from 'typebox';
import type { Jobs } from './jobs.ts';
import type { Lane } from './lane.ts';
import { withProgress } from './progress.ts';
import { type Form, receive, sizeOf } from './receive.ts';
import * as schemas from './schemas.ts';

export interface Api {
  /** For matching, which may take seconds. */
  work: Lane;
  /** For the gallery's list and pictures, which never wait behind that. */
  browse: Lane;
  status: Static<typeof schemas.Status>;
  /** The seconds for which an upload may stall. */
  uploadTimeout: number;
}

type Bytes = ReturnType<typeof schemas.bytesOf>;

const { answers, bytesOf, givenUnit: unit, id, top } = schemas;
const query = <Fields extends TProperties>(fields: Fields) => Type.Object(fields, { additionalProperties: false });

/** Sends what a thread has already encoded. */
const sendAs = (reply: FastifyReply, type: string, content: string | Uint8Array) => reply.type(type).send(content);

/** Aborts if the client goes before it has its answer. */
function leaving({ raw }: FastifyReply): AbortSignal {
  const left = new AbortController();
  raw.once('close', () => raw.writableFinished || left.abort());
  return left.signal;
}

export const routes: FastifyPluginAsyncTypebox<Api> = async (app, { work, browse, status, uploadTimeout }) => {
  /** Gives a request's files and its query to the job of the same name. */
  function runOn(job: keyof Jobs, form: Form, request: FastifyRequest, reply: FastifyReply, more?: object) {
    const input = async (room: Uint8Array) =>
      ({ ...(request.query as object), ...more, ...(await receive(request, form, room, uploadTimeout)) }) as never;
    return work.runUpload(job, sizeOf(request, status.maxUploadBytes), input, leaving(reply));
  }

  const taking = (job: keyof Jobs, form: Form, summary: string, options: TProperties, result: TSchema | Bytes) => ({
    schema: {
      operationId: job,
      summary,
      form,
      querystring: query({ ...options, camera: schemas.camera }),
      response: answers(result),
    },
  });

  function upload(job: keyof Jobs, form: Form, summary: string, options: TProperties, result: TSchema | Bytes): void {
    app.post(
      `/${job}`,
      taking(job, form, summary, options, result),
      async (request: FastifyRequest, reply: FastifyReply) => {
        const answer = await runOn(job, form, request, reply);
        return sendAs(reply, answer instanceof Uint8Array ? 'image/png' : 'application/json', answer as never);
      },
    );
  }

  const claim = { id: Type.Optional(id), unit };
  const method = Type.Optional(Type.String({ description: '`field` by default.' }));
  const overlay = Type.Optional(Type.Boolean({ description: 'Adds what the page draws.' }));
  const replace = Type.Optional(Type.Boolean({ description: 'Erase what these ids held before.' }));
  const size = Type.Optional(Type.Boolean({ description: 'Prefer shapes of the same size too.' }));
  const kin = {
    revisions: Type.Optional(Type.Boolean({ description: 'Also list the pairs that are nearly the same.' })),
    against: Type.Optional(Type.Boolean({ description: "Also compare with the gallery's entries." })),
    sheet: Type.Optional(Type.Boolean({ description: 'Ends the list with the CSV sheet.' })),
    overlay,
  };
  upload('info', 'one', 'Count and measure the shapes of a file', { unit }, Type.Array(schemas.Info));
  upload('describe', 'one', 'Turn a shape into a vector', { method }, schemas.Description);
  upload('enroll', 'many', 'Add shapes to the gallery', { ...claim, replace }, schemas.Enrolment);
  upload('identify', 'one', 'Find which enrolled object a scan shows', { top, unit, overlay }, schemas.Identified);
  upload(
    'verify',
    'pair',
    'Say whether a scan shows a given object',
    { ...claim, overlay, ...schemas.inspecting },
    schemas.Verified,
  );
  upload('locate', 'one', 'Find every enrolled object in a scene', { unit, overlay }, schemas.Located);
  upload('similar', 'one', 'List the enrolled shapes that look most alike', { top, unit, size }, schemas.Similar);
  upload('classify', 'judged', "Name a shape's class", { top, unit }, schemas.Classified);
  upload('duplicates', 'many', 'Group the files that hold the same object', { unit, ...kin }, schemas.Duplicates);
  upload('thumbnail', 'one', 'Draw a shape', { shape: schemas.place }, bytesOf('image/png'));
  upload('canonical', 'judged', 'Give a shape in its canonical pose, with its distance field', {}, schemas.Canonical);
  app.post(
    '/train',
    taking(
      'train',
      'many',
      'Train a classifier, with a line of JSON for each step',
      { unit, ...schemas.teaching },
      schemas.Training,
    ),
    async (request: FastifyRequest, reply: FastifyReply) => {
      const lines = await withProgress(
        (channel) => runOn('train', 'many', request, reply, { channel }) as Promise<string>,
      );
      // The header asks nginx to pass each line on at once.
      return reply.type('application/jsonl').header('x-accel-buffering', 'no').send(lines);
    },
  );

  const about = <Fields extends TProperties, Result extends TSchema | Bytes>(
    operationId: string,
    summary: string,
    options: Fields,
    result: Result,
  ) => ({ schema: { operationId, summary, querystring: query(options), response: answers(result) } });
  const identities = Type.Array(schemas.Identity);

  app.get('/status', about('status', 'Say what this server has', {}, schemas.Status), async () => status);
  app.get('/gallery', about('list', 'List the identities', {}, identities), () => browse.run('list'));
  app.patch('/gallery', about('rename', "Change an identity's id", { id, to: id }, schemas.Identity), (request) =>
    browse.run('rename', request.query),
  );
  app.get(
    '/gallery/scans',
    about('scans', 'List single scans', { id: Type.Optional(Type.Array(id)) }, Type.Array(schemas.Scan)),
    (request) => browse.run('scans', request.query),
  );
  const scan = Type.Optional(Type.Array(Type.String(), { description: 'Only these scans of the one identity.' }));
  app.delete(
    '/gallery',
    about('remove', 'Erase identities, or single scans', { id: Type.Array(id), scan }, identities),
    (request, reply) => work.run('remove', request.query, leaving(reply)),
  );
  app.get(
    '/gallery/thumbnail',
    about('galleryThumbnail', 'Draw an identity', { id }, bytesOf('image/png')),
    async (request, reply) => sendAs(reply, 'image/png', await browse.run('galleryThumbnail', request.query)),
  );
  app.get(
    '/gallery/picture',
    about(
      'picture',
      "Give one of an identity's scans to draw",
      { id, scan: Type.Optional(Type.String()) },
      schemas.Body,
    ),
    async (request, reply) => sendAs(reply, 'application/json', await browse.run('picture', request.query)),
  );
  app.get('/demo', about('demo', "List the demo's files", {}, Type.Array(Type.String())), () =>
    browse.run('demoNames'),
  );
  app.get(
    '/demo/file',
    about('demoFile', "Give one of the demo's files", { name: Type.String() }, bytesOf('application/octet-stream')),
    async (request, reply) => sendAs(reply, 'application/octet-stream', await browse.run('demoFile', request.query)),
  );
};
