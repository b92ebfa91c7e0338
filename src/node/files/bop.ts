// The result file of the BOP benchmark, which numbers its scenes, images and objects.
import { basename, dirname, resolve } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import { scaleOf } from '../../geometry/transform.ts';
import type { LocatedObject } from '../../scene/locate.ts';
import type { Input } from './inputs.ts';
import { stemOf } from './labels.ts';

const numberIn = (name: string): number => Number(/\d+$/.exec(name)?.[0]);

/** Of `000048/depth/000001.png`. */
const frameOf = (file: string): number[] => [basename(dirname(dirname(resolve(file)))), stemOf(file)].map(numberIn);

/** Refuses, before any work, what could not be given its numbers. */
export function checkBopIds(identities: { id: string }[], inputs: Input[]): void {
  const ids = Map.groupBy(identities, ({ id }) => numberIn(id));
  const [bad] = ids.get(Number.NaN) ?? ids.values().find(({ length }) => length > 1) ?? [];
  if (bad)
    throw new ShapeprintError(
      'bad-option',
      `--bop needs each id to end in a number of its own, as obj_000005 does. ${bad.id} does not.`,
    );
  const unnumbered = inputs.find(({ file, error }) => !error && frameOf(file).some(Number.isNaN));
  if (unnumbered)
    throw new ShapeprintError('bad-option', `${unnumbered.file}: --bop needs paths such as 000048/depth/000001.png.`);
}

/** A rotation has no change of units in it, and a translation is in the scene's. */
export function bopTable(scenes: { file: string; objects: LocatedObject[]; seconds: number }[]): string {
  const rows = scenes.flatMap(({ file, objects, seconds }) =>
    objects.map(({ id, score, pose }) => {
      const turn = [0, 1, 2, 4, 5, 6, 8, 9, 10].map((i) => pose[i] / scaleOf(pose));
      // Every cell is numbers, so none is guarded as text would be.
      return `${[...frameOf(file), numberIn(id), score, turn.join(' '), [pose[3], pose[7], pose[11]].join(' '), seconds].join()}\n`;
    }),
  );
  return ['scene_id,im_id,obj_id,score,R,t,time\n', ...rows].join('');
}
