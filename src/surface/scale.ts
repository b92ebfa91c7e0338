import { METRES_PER_UNIT } from '../geometry/shape.ts';
import type { Surface } from './surface.ts';

export type Size = Pick<Surface, 'radius' | 'unit'>;

/** Mix-ups of units that count as a match: metres and inches for millimetres, and the reverse. */
export const UNIT_GUESSES = [1000, 1 / 1000, 25.4, 1 / 25.4];

/** Factors that might be a mix-up, or just as well a larger part of the same design. They are only ever hints. */
export const UNIT_HINTS = [10, 1 / 10, 2.54, 1 / 2.54, 100, 1 / 100];

/** The factor from the probe's units to the reference's. When both state a unit, only the guess 1 has one. */
export function scaleBetween(probe: Size, reference: Size, guess: number): number | undefined {
  if (!probe.unit || !reference.unit) return guess;
  const factor = METRES_PER_UNIT[probe.unit] / METRES_PER_UNIT[reference.unit];
  return guess === 1 ? Number(factor.toPrecision(14)) : undefined;
}

/** Whether a probe of `ratio` times a reference's radius could be the same object, or a view of it. */
export const isPlausible = (ratio: number, probeIsOpen: boolean): boolean =>
  ratio > (probeIsOpen ? 0.3 : 0.75) && ratio < 1.9;
