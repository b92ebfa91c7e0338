// What a command may write over. Every command that writes a file asks here before it starts its work.

import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import { isShapeFile } from '../../formats/index.ts';
import { archiveOf } from './archives.ts';
import type { Input } from './inputs.ts';
import { stemOf } from './labels.ts';
import { systemCause } from './system-errors.ts';

export interface OutputOptions {
  /** Lets an output replace a file that is not an earlier output of its kind. An input or a gallery still stays. */
  force?: boolean;
}

const ply = (origin: string) => new RegExp(`^ply\\nformat .*\\ncomment shapeprint ${origin}\\n`);
const report = (kinds: string) => new RegExp(`^<!doctype html>\\n.*<title>shapeprint: (${kinds}) report</title>`);

/** Each kind of output, and how such a file starts. */
const KINDS = {
  'cleaned scan': ply('clean'),
  'scene with its objects': ply('locate'),
  'object of a scene': ply('split'),
  'BOP result file': /^scene_id,im_id,obj_id,score,R,t,time\n/,
  subset: ply('augment'),
  'deviation map': ply('verify'),
  'demo file': new RegExp(`${ply('demo').source}|^shapeprint {70}`),
  'duplicates report': report('duplicates'),
  'inspection report': report('inspection'),
  'sheet of duplicates': /^(\xef\xbb\xbf)?group,file,shape,relation,scale,advice,/,
  'evaluation report': report('classifier|matcher'),
  model: /^shapeprint model/,
  'table of scores': /^file,truth,id,genuine,rank,score\n/,
  'table of vectors': /^file,v0[,v\d]*(\n|$)/,
  'array of vectors': /^\x93NUMPY..\xf6.\{'descr': '<f4', 'fortran_order': False, 'shape': \(\d+, \d+\), \} +\n/,
  'list of files': /^file\n/,
};

/** The paths that a command is about to write, by kind. */
export type Outputs = { [Kind in keyof typeof KINDS]?: string | string[] };

/** The options that name a file which a command reads. */
const READ_OPTIONS = ['gallery', 'model', 'labels', 'checkpoint', 'against', 'camera'];
const DATABASE = 'SQLite format 3\0';
const START_BYTES = 2 ** 16;
/** The usual file systems of macOS and Windows take `A.ply` and `a.ply` for one name. */
const IGNORES_CASE = ['darwin', 'win32'].includes(process.platform);

function canonical(path: string): string {
  const real = existsSync(path) ? realpathSync.native(path) : resolve(path);
  return IGNORES_CASE ? real.normalize().toLowerCase() : real;
}

function startOf(path: string): string {
  if (!statSync(path).isFile())
    throw new ShapeprintError('write-failed', `${path}: this is a folder or a device, not a file.`);
  try {
    using opened = new DisposableStack();
    const bytes = Buffer.allocUnsafe(START_BYTES);
    return bytes.toString('latin1', 0, readSync(opened.adopt(openSync(path, 'r'), closeSync), bytes));
  } catch (thrown) {
    throw new ShapeprintError('write-failed', `${path}: it exists, and cannot be read: ${systemCause(thrown)}`);
  }
}

function checkReplaceable(path: string, kind: keyof Outputs, force?: boolean): void {
  const start = startOf(path);
  if (start.startsWith(DATABASE)) {
    throw new ShapeprintError('bad-option', `${path}: this is a gallery or another database. Write somewhere else.`);
  }
  if (force || start === '' || KINDS[kind].test(start)) return;
  const cause = `this exists, and is no ${kind} from shapeprint. Write somewhere else, or replace it with --force.`;
  throw new ShapeprintError('bad-option', `${path}: ${cause}`);
}

/**
 * Refuses outputs that would replace an input, a gallery or each other, or without `force` any file but an earlier
 * output of the same kind. Files that `options` name, such as its `model`, count as inputs.
 *
 * @example checkOutputs({ 'duplicates report': options.report }, inputs, options);
 */
export function checkOutputs(outputs: Outputs, inputs: Pick<Input, 'file'>[], options: OutputOptions): void {
  const given = Object.entries(outputs).flatMap(([kind, paths = []]) =>
    [paths].flat().map((path) => ({ path, kind: kind as keyof Outputs })),
  );
  if (given.length === 0) return;
  const named = READ_OPTIONS.map((name) => Reflect.get(options, name)).filter((path) => typeof path === 'string');
  const read = new Set([...named, ...inputs.map(({ file }) => archiveOf(file)?.archive ?? file)].map(canonical));
  const written = new Set<string>();
  for (const { path, kind } of given) {
    const real = canonical(path);
    if (read.has(real)) throw new ShapeprintError('bad-option', `${path}: this is an input. Write somewhere else.`);
    if (written.has(real)) throw new ShapeprintError('bad-option', `${path}: two inputs would both be written here.`);
    written.add(real);
    if (existsSync(path)) checkReplaceable(path, kind, options.force);
  }
}

/** Where each input's PLY file goes: `out` itself for one input, or the input's own place in that folder. */
export function plyPathsFor(inputs: Input[], out: string): string[] {
  const isFile = isShapeFile(out) && !statSync(out, { throwIfNoEntry: false })?.isDirectory();
  if (isFile && (inputs.length > 1 || extname(out).toLowerCase() !== '.ply')) {
    throw new ShapeprintError('bad-option', `${out}: --out takes a .ply file for one input, or else a folder.`);
  }
  return inputs.map(({ folders, file }) => (isFile ? out : join(out, ...folders, `${stemOf(file)}.ply`)));
}
