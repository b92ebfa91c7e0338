// How numbers are rounded, in the terminal and on the page alike.

const SIGNIFICANT_DIGITS = 4;

export function figure(value: number): string {
  const isLarge = Math.abs(value) >= 10 ** SIGNIFICANT_DIGITS;
  return String(isLarge ? Math.round(value) : Number(value.toPrecision(SIGNIFICANT_DIGITS)));
}
