import type { FastifyRequest } from 'fastify';
import { Refusal } from './refusal.ts';
import type { Upload } from './uploads.ts';

export const MEGABYTE = 2 ** 20;

/** In bytes for each `--upload-timeout`, so that a trickle holds a place no longer than silence does. */
const LEAST_PROGRESS = 64 * 1024;

const beside =
  "Files that the file before them refers to, such as a glTF file's buffers, named by their paths from it.";
const camera = 'The intrinsics file of the depth image before it.';
const file = 'A 3D file. The extension of its name gives its format.';

/** The form fields that a route takes files in. */
export const FORMS = {
  one: { file, beside, camera },
  pair: { file: 'The scan.', reference: 'A scan or model to compare it with, unless `id` is given.', beside, camera },
  many: {
    file: '3D files. A name such as `parts/3001/model.stl` counts as found in the folder `parts`.',
    beside,
    camera,
  },
  judged: { file, model: "A classifier, in place of the server's own.", beside, camera },
};

export type Form = keyof typeof FORMS;

export interface Received {
  file: Upload;
  files: Upload[];
  reference?: Upload;
  model?: Upload;
}

const tooLarge = (limit: number) =>
  new Refusal(413, `the upload is larger than the limit of ${limit / MEGABYTE} MB. Raise it with --max-upload.`);

/** The bytes to set aside for a request: all that is allowed, if it does not say. */
export function sizeOf({ headers }: FastifyRequest, limit: number): number {
  const size = Number(headers['content-length'] ?? limit);
  if (size > limit) throw tooLarge(limit);
  return size;
}

/** Reads a request's files into `room`, which is as large as `sizeOf` says. None touches the disk. */
export async function receive(
  request: FastifyRequest,
  form: Form,
  room: Uint8Array,
  seconds: number,
): Promise<Received> {
  if (!request.isMultipart()) throw new Refusal(415, 'send the file as multipart/form-data, in the field "file".');
  const { promise: stalled, reject } = Promise.withResolvers<never>();
  let due = request.socket.bytesRead + LEAST_PROGRESS;
  using _ = setInterval(() => {
    const cause = `the upload stalled: less than ${LEAST_PROGRESS / 1024} kB came in ${seconds} s. Send it again, or raise --upload-timeout.`;
    if (request.socket.bytesRead < due && !request.raw.complete)
      reject(new Refusal(408, cause, { connection: 'close' }));
    due = request.socket.bytesRead + LEAST_PROGRESS;
  }, 1000 * seconds);
  const fields = await Promise.race([readFields(request, form, room), stalled]).catch((thrown) => {
    // What is left of the body is read and dropped, so that a client that is still sending gets the answer.
    request.raw.unpipe().resume();
    throw thrown instanceof Refusal ? thrown : new Refusal(400, `the form cannot be read: ${thrown.message}.`);
  });
  const { file: files, reference, model } = fields;
  if (files.length === 0) throw new Refusal(400, 'send a file, with its name, in the field "file".');
  if (form !== 'many' && Object.values(fields).some(({ length }) => length > 1))
    throw new Refusal(400, 'send one file a field.');
  return { file: files[0], files, reference: reference[0], model: model[0] };
}

async function readFields(request: FastifyRequest, form: Form, room: Uint8Array): Promise<Record<string, Upload[]>> {
  const fields: Record<string, Upload[]> = { file: [], reference: [], model: [] };
  const { camera } = request.query as Pick<Upload, 'camera'>;
  let size = 0;
  let last: Upload | undefined;
  for await (const part of request.parts()) {
    if (part.type !== 'file' || !part.filename || !Object.hasOwn(FORMS[form], part.fieldname)) {
      const wanted = Object.keys(FORMS[form]).join('" and "');
      throw new Refusal(400, `the form takes only named files, in "${wanted}". Options go in the query string.`);
    }
    const start = size;
    for await (const chunk of part.file) {
      if (size + chunk.length > room.length) throw tooLarge(room.length);
      room.set(chunk, size);
      size += chunk.length;
    }
    // Browsers and curl escape these three in a file's name, as the HTML standard has it.
    const [name, bytes] = [part.filename.replace(/%(22|0A|0D)/g, decodeURIComponent), room.subarray(start, size)];
    if (part.fieldname in fields) {
      last = { name, bytes, camera, beside: new Map() };
      fields[part.fieldname].push(last);
    } else if (!last) throw new Refusal(400, 'send a file before its camera and those that lie beside it.');
    else if (part.fieldname === 'camera') last.camera = bytes;
    else last.beside?.set(name.normalize(), bytes);
  }
  return fields;
}
