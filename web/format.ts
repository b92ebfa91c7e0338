const SYMBOLS: Record<string, string> = {
  micron: 'µm',
  millimeter: 'mm',
  centimeter: 'cm',
  meter: 'm',
  inch: 'in',
  foot: 'ft',
};

export const UNITS = Object.keys(SYMBOLS);
export const symbolOf = (unit = 'units'): string => SYMBOLS[unit] ?? unit;

export { figure, fineScore, sizeOf } from '../src/figures.ts';

export const brief = (value: number, digits = 2): string => String(Number(value.toPrecision(digits)));
export const percent = (share: number, decimals = 1): string => `${(100 * share).toFixed(decimals)}%`;
export const times = (scale: number): string => (scale < 1 ? `1/${brief(1 / scale, 4)}` : brief(scale, 4));

export const score = (value: number): string => value.toFixed(2);

/** A length as people type it, with a point or a comma. NaN if it is none. */
export const parseLength = (text: string): number =>
  /^(\d+[.,]?\d*|[.,]\d+)(e-?\d+)?$/i.test(text.trim()) ? Number(text.replace(',', '.')) : Number.NaN;

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
