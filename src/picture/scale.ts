// The colours of a signed deviation, in every picture, file and legend.

export type Colour = [red: number, green: number, blue: number];

/** From a tolerance of missing material, through none, to a tolerance of excess. */
export const WITHIN: Colour[] = [
  [96, 190, 235],
  [150, 208, 160],
  [248, 220, 80],
];
export const MISSING: Colour = [30, 60, 200];
export const EXCESS: Colour = [220, 20, 20];
export const UNMEASURED: Colour = [160, 160, 160];

/** Writes the colour of a deviation, given in tolerances, at `at`. */
export function writeColour(share: number, colours: Uint8Array, at: number): void {
  const [middle, end] = [WITHIN[1], WITHIN[share < 0 ? 0 : 2]];
  const past = Number.isNaN(share) ? UNMEASURED : share > 1 ? EXCESS : share < -1 ? MISSING : undefined;
  for (let k = 0; k < 3; k++) colours[at + k] = past ? past[k] : middle[k] + (end[k] - middle[k]) * Math.abs(share);
}
