// How numbers are rounded, in the terminal and on the page alike.

const SIGNIFICANT_DIGITS = 4;

export function figure(value: number): string {
  const isLarge = Math.abs(value) >= 10 ** SIGNIFICANT_DIGITS;
  return String(isLarge ? Math.round(value) : Number(value.toPrecision(SIGNIFICANT_DIGITS)));
}

/** A score or a threshold. Those of a trained head crowd against 0 and 1, so the digits count from the nearer end. */
export function fineScore(value: number): string {
  const fromEnd = Math.max(Number.EPSILON, Math.min(value, 1 - value));
  const decimals = SIGNIFICANT_DIGITS - 1 - Math.floor(Math.log10(fromEnd));
  return value < 0.5 ? figure(value) : String(Number(value.toFixed(decimals)));
}

export const sizeOf = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Number((bytes / 1e6).toPrecision(3))} MB`;
