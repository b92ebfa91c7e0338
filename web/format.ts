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

export const brief = (value: number, digits = 2): string => String(Number(value.toPrecision(digits)));
export const percent = (share: number, decimals = 1): string => `${(100 * share).toFixed(decimals)}%`;
export const times = (scale: number): string => (scale < 1 ? `1/${brief(1 / scale, 4)}` : brief(scale, 4));

/** A score is cut, not rounded, so that one below a threshold never reads as equal to it. */
export const score = (value: number): string => (Math.floor(100 * value + 1e-9) / 100).toFixed(2);

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
