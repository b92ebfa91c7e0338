// Training features on disk, a file for each shape, named by a hash of its geometry and the method's settings.
// The cache only saves time: when it cannot be read or written, features are computed as if it were empty.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import type { Features } from '../../describe/method.ts';
import { keyOf } from '../../gallery/key.ts';
import type { Shape } from '../../geometry/shape.ts';

/** Room for three data sets the size of ModelNet10. */
const MAX_CACHE_BYTES = 2e9;
/** Features are kept as 16-bit multiples of a step. Fresh ones are rounded alike, so the cache never changes a model. */
const LEVELS = 32767;

export const defaultCacheFolder = (): string => join(envPaths('shapeprint', { suffix: '' }).cache, 'features');

const ENTRY_NAME = /^[0-9a-f]{64}\.features$/;

/** Gives a shape's first `count` variants, each `length` features and `keyBytes` of key points, from `folder` where it has them. `recipe` is all else that decides them. */
export function cachedFeatures(
  describe: (shape: Shape) => (variant: number) => Features,
  { length, keyBytes }: Record<'length' | 'keyBytes', number>,
  recipe: object,
  folder: string | false,
) {
  const recordBytes = 4 + 2 * length + keyBytes;
  return (shape: Shape, count: number): Features[] => {
    const path = folder && join(folder, entryName(shape, { ...recipe, keyBytes }));
    let records = (path && readEntry(path)) || Buffer.alloc(0);
    const held = records.length / recordBytes;
    if (held < count) {
      const features = describe(shape);
      const fresh = Array.from({ length: count - held }, (_, i) => pack(features(held + i)));
      records = Buffer.concat([records, ...fresh]);
      if (path) writeEntry(folder, path, records);
    }
    return Array.from({ length: count }, (_, i) =>
      unpack(records.subarray(i * recordBytes, (i + 1) * recordBytes), length),
    );
  };
}

const entryName = (shape: Shape, recipe: object): string =>
  `${digest(JSON.stringify([recipe, keyOf(shape)])).toString('hex')}.features`;

function pack({ values: features, keyPoints = new Int8Array() }: Features): Uint8Array {
  const step = Math.fround(features.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / LEVELS) || 1;
  const record = new Uint8Array(4 + 2 * features.length + keyPoints.length);
  new Float32Array(record.buffer, 0, 1)[0] = step;
  const levels = new Int16Array(record.buffer, 4, features.length);
  for (let i = 0; i < features.length; i++) levels[i] = Math.round(features[i] / step);
  record.set(keyPoints, 4 + levels.byteLength);
  return record;
}

function unpack(record: Uint8Array, length: number): Features {
  const { buffer } = new Uint8Array(record);
  const [step] = new Float32Array(buffer, 0, 1);
  const features = new Float32Array(new Int16Array(buffer, 4, length));
  for (let i = 0; i < features.length; i++) features[i] *= step;
  return { values: features, keyPoints: new Int8Array(buffer.slice(4 + 2 * length)) };
}

const digest = (data: Uint8Array | string): Buffer => createHash('sha256').update(data).digest();
const DIGEST_BYTES = 32;

function readEntry(path: string): Buffer | undefined {
  try {
    const bytes = readFileSync(path);
    const records = bytes.subarray(DIGEST_BYTES);
    return digest(records).equals(bytes.subarray(0, DIGEST_BYTES)) ? records : undefined;
  } catch {
    return undefined;
  }
}

/** A torn or half-written entry fails its digest, so this needs neither a lock nor a flush. */
function writeEntry(folder: string, path: string, records: Buffer): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(path, Buffer.concat([digest(records), records]));
  } catch {}
}

/** Removes the oldest entries past the cache's limit, and no other file. */
export function pruneCache(folder: string, maxBytes = MAX_CACHE_BYTES): void {
  try {
    const paths = readdirSync(folder)
      .filter((name) => ENTRY_NAME.test(name))
      .map((name) => join(folder, name));
    const entries = paths.map((path) => ({ path, stats: statSync(path) }));
    let total = 0;
    for (const { path, stats } of entries.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
      total += stats.size;
      if (total > maxBytes) rmSync(path);
    }
  } catch {}
}
