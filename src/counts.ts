import { ShapeprintError } from './errors.ts';

/** Refuses an option, by its name, unless it is left out or a whole number above 0. */
export function checkCounts(options: Record<string, number | undefined>): void {
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && !(Number.isInteger(value) && value > 0)) {
      throw new ShapeprintError('bad-option', `${name} must be a whole number above 0, not ${value}.`);
    }
  }
}
