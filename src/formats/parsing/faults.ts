import { ShapeprintError } from '../../errors.ts';
import { formatCount } from '../limits.ts';

const QUOTED_CHARACTERS = 40;

/** A piece of a file for a message: short, on one line, and without anything that a terminal would act on. */
export const quote = (text: string): string =>
  `"${text.slice(0, QUOTED_CHARACTERS).replace(/\p{C}/gu, '?')}${text.length > QUOTED_CHARACTERS ? '…' : ''}"`;

export const malformed = (message: string): ShapeprintError => new ShapeprintError('malformed', message);

export const unsupported = (message: string): ShapeprintError => new ShapeprintError('unsupported', message);

export const cutShort = (where: string): ShapeprintError =>
  new ShapeprintError('truncated', `${where}. Was the copy cut short?`);

export const endsEarly = (promised: number, what: string, found?: number): ShapeprintError =>
  cutShort(
    `the header promises ${formatCount(promised)} ${what} but the file ` +
      (found === undefined ? 'is too small to hold them' : `ends after ${formatCount(Math.max(0, found))}`),
  );

/** A count that a header states. */
export function parseCount(text: string | undefined, what: string): number {
  if (!/^\+?\d+$/.test(text ?? '')) throw malformed(`the number of ${what} is ${quote(text ?? '')}, not a count.`);
  return Number(text);
}

/** A reader's error, with the file's name in front. */
export const naming = (file: string, error: unknown): unknown =>
  error instanceof ShapeprintError ? new ShapeprintError(error.code, `${file}: ${error.message}`) : error;
