import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { ShapeprintError } from '../../errors.ts';

const canonical = (path: string): string => (existsSync(path) ? realpathSync.native(path) : resolve(path));

/** Refuses to write any of `outputs` over a file that the command reads, or two of them to one path. */
export function checkOutputs(outputs: (string | undefined)[], inputs: (string | undefined)[]): void {
  const given = outputs.filter((path) => path !== undefined);
  if (given.length === 0) return;
  const read = new Set(inputs.filter((path) => path !== undefined).map(canonical));
  const written = new Set<string>();
  for (const output of given) {
    const path = canonical(output);
    if (read.has(path)) throw new ShapeprintError('bad-option', `${output}: this is an input. Write somewhere else.`);
    if (written.has(path)) throw new ShapeprintError('bad-option', `${output}: two inputs would both be written here.`);
    written.add(path);
  }
}
