// The colours of a signed deviation and of found objects, in every picture, file and legend.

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

/** For the objects of a scene. They stay apart for most colour-blind eyes. */
export const COLOURS: Colour[] = [
  [230, 159, 0],
  [0, 114, 178],
  [0, 158, 115],
  [213, 94, 0],
  [204, 121, 167],
  [86, 180, 233],
  [240, 228, 66],
];

/** Writes the colour of a deviation, given in tolerances, at `at`. */
export function writeColour(share: number, colours: Uint8Array, at: number): void {
  const [middle, end] = [WITHIN[1], WITHIN[share < 0 ? 0 : 2]];
  const past = Number.isNaN(share) ? UNMEASURED : share > 1 ? EXCESS : share < -1 ? MISSING : undefined;
  for (let k = 0; k < 3; k++) colours[at + k] = past ? past[k] : middle[k] + (end[k] - middle[k]) * Math.abs(share);
}
