// A model file: the magic bytes, three little-endian 32-bit numbers (format version, checksum of all that follows
// them, length of the JSON), the model as JSON padded to a multiple of four bytes, and its float32 arrays.
import type { Settings } from '../describe/method.ts';
import { ShapeprintError } from '../errors.ts';

const MAGIC = 'shapeprint model';
const FORMAT_VERSION = 2;
const HEADER_BYTES = MAGIC.length + 12;

/** What every model holds. A task adds its own fields: any JSON, with Float32Arrays anywhere in it. */
export interface Model {
  task: string;
  /** The method whose vectors it takes, if it takes any. */
  settings?: Settings;
}

/** The contents of a file from `train`. */
export type ModelBytes = ArrayBuffer | Uint8Array;

export function encodeModel(model: Model): Uint8Array {
  const arrays: Float32Array[] = [];
  let floats = 0;
  const text = JSON.stringify(model, (_, value) => {
    if (!(value instanceof Float32Array)) return value;
    arrays.push(value);
    floats += value.length;
    return { $floats: [floats - value.length, floats] };
  });
  const json = new TextEncoder().encode(text);
  const jsonBytes = 4 * Math.ceil(json.length / 4);
  const bytes = new Uint8Array(HEADER_BYTES + jsonBytes + 4 * floats);
  bytes.set(new TextEncoder().encode(MAGIC));
  bytes.fill(0x20, HEADER_BYTES, HEADER_BYTES + jsonBytes).set(json, HEADER_BYTES);
  const values = new Float32Array(bytes.buffer, HEADER_BYTES + jsonBytes);
  arrays.reduce((at, array) => {
    values.set(array, at);
    return at + array.length;
  }, 0);
  new Uint32Array(bytes.buffer, MAGIC.length, 3).set([FORMAT_VERSION, checksum(bytes.buffer), jsonBytes]);
  return bytes;
}

/** Reads a model, for `task` if one is given. `name` goes in front of any error. */
export function decodeModel<Kind extends Model>(given: ModelBytes, name = 'model', task?: Kind['task']): Kind {
  // A copy, so that the arrays are aligned.
  const source = new Uint8Array(given as Uint8Array);
  const { buffer } = source;
  const fault = (cause: string) => new ShapeprintError('bad-model', `${name}: ${cause}`);
  if (new TextDecoder().decode(source.subarray(0, MAGIC.length)) !== MAGIC) {
    throw fault('this is not a shapeprint model. Make one with "shapeprint train".');
  }
  const damaged = fault('the model is damaged or cut short. Copy it again, or train it again.');
  if (source.length < HEADER_BYTES) throw damaged;
  const [version, sum, jsonBytes] = new Uint32Array(buffer, MAGIC.length, 3);
  if (version > FORMAT_VERSION) throw fault('a newer shapeprint wrote this model. Upgrade to read it.');
  if (source.length % 4 || jsonBytes % 4 || HEADER_BYTES + jsonBytes > source.length || sum !== checksum(buffer))
    throw damaged;
  const values = new Float32Array(buffer, HEADER_BYTES + jsonBytes);
  let model: Kind;
  try {
    model = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, HEADER_BYTES, jsonBytes)), (_, value) =>
      value?.$floats ? values.subarray(...value.$floats) : value,
    );
  } catch {
    throw damaged;
  }
  if (task && model.task !== task)
    throw fault(`the model was trained with --task ${model.task}, and this needs --task ${task}.`);
  return model;
}

/** FNV-1a over 32-bit words, with a rotation so that high bits reach low ones. */
function checksum(buffer: ArrayBuffer): number {
  const words = new Int32Array(buffer, HEADER_BYTES);
  let hash = 0x811c9dc5;
  for (let i = 0; i < words.length; i++) hash = Math.imul(((hash << 13) | (hash >>> 19)) ^ words[i], 0x01000193);
  return hash >>> 0;
}
