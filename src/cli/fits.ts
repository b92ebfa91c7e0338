import type { Identified } from '../commands/identify.ts';
import type { Identification } from '../recognise/identify.ts';
import { type Columns, percent } from './table.ts';

type Scaled = Pick<Identification, 'guessedScale' | 'reason' | 'several'> & { hint?: { id?: string; scale: number } };

const times = (scale: number): string => (scale < 1 ? `1/${Number((1 / scale).toPrecision(4))}` : String(scale));

/** What a person should know about a result beyond its numbers. */
export function remarks({ guessedScale, hint, reason, several }: Scaled): string {
  if (several) return 'this looks like a scene of several objects: try `shapeprint locate`';
  return [
    reason === 'mirrored' && 'fits only as a mirror image',
    reason === 'too-little-seen' && 'the scan shows too little, or too coarsely, to be sure',
    guessedScale && `units differ: scaled by ${times(guessedScale)}`,
    hint &&
      `would match${hint.id === undefined ? '' : ` ${hint.id}`} if scaled by ${times(hint.scale)}; check the size and the units`,
  ]
    .filter(Boolean)
    .join('; ');
}

/** A table has room for the best candidate, and for the others only by name and score. */
export const identifyColumns = (listed = 2): Columns<Identified> => ({
  file: ({ file }) => file,
  id: ({ id, ambiguous }) => id ?? (ambiguous ? '(ambiguous)' : '(unknown)'),
  rms: ({ candidates }) => candidates[0]?.rms?.toPrecision(2),
  resolution: ({ candidates }) => candidates[0]?.resolution?.toPrecision(2),
  overlap: ({ candidates }) => (candidates[0]?.overlap === undefined ? undefined : percent(candidates[0].overlap)),
  'best scores': ({ candidates }) =>
    candidates
      .slice(0, listed)
      .map(({ id, score }) => `${id} ${score.toFixed(2)}`)
      .join(', '),
  '': remarks,
});
