import { METRES_PER_UNIT, type Unit } from '../geometry/shape.ts';

const SPELLINGS: Record<Unit, RegExp> = {
  micron: /^([uµμ]m|microns?|micromet(er|re)s?)$/i,
  millimeter: /^(mm|millimet(er|re)s?)$/i,
  centimeter: /^(cm|centimet(er|re)s?)$/i,
  meter: /^(m|met(er|re)s?)$/i,
  inch: /^(in|inch(es)?)$/i,
  foot: /^(ft|foot|feet)$/i,
  'US survey foot': /^(ftUS|US-ft|US survey f(oo|ee)t)$/i,
};
const UNITS = Object.keys(SPELLINGS) as Unit[];

/** Tells the two feet apart, which differ by two parts in a million. */
const SAME_LENGTH = 5e-7;

export const unitNamed = (text = ''): Unit | undefined => UNITS.find((unit) => SPELLINGS[unit].test(text));

export const unitOfLength = (metres: number): Unit | undefined =>
  UNITS.find((unit) => Math.abs(metres / METRES_PER_UNIT[unit] - 1) < SAME_LENGTH);
