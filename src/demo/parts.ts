import { seededRandom } from '../geometry/random.ts';
import type { Shape } from '../geometry/shape.ts';

// A family of look-alike fixture plates, in millimetres: a grid of cells, each flat, with a hole or with a boss.

const CELL = 10;
const THICKNESS = 4;
const RADIUS = 3;
const BOSS_HEIGHT = 4;
/** A multiple of eight, so that a cell's corners lie on spokes. */
const SPOKES = 24;

const FEATURES = ['flat', 'hole', 'boss'] as const;
type Feature = (typeof FEATURES)[number];

/** Each outline is a class for `train`. They are drawn from above; `#` is a cell. */
const OUTLINES = {
  plate: ['#####', '#####', '#####'],
  bracket: ['######', '######', '##....', '##....'],
  tee: ['######', '######', '..##..', '..##..'],
} as const;

export type Outline = keyof typeof OUTLINES;

/** Cells whose feature tells the parts apart. The others are the same on every part. */
const VARIED_CELLS = 13;
const VARIANTS = FEATURES.length ** VARIED_CELLS;
/** Shares no factor with the number of variants, so stepping by it visits each once, in a scattered order. */
const STRIDE = 985_337;

/** How many different parts there are: 4,782,969. */
const FAMILY_SIZE = VARIANTS * Object.keys(OUTLINES).length;

export interface Part extends Shape {
  id: string;
  outline: Outline;
}

/** Part `number` of the family, in an order set by `seed`. No part is a turned or mirrored copy of another. */
export function makePart(number: number, seed?: number): Part {
  if (!(number >= 0 && number < FAMILY_SIZE)) throw new RangeError(`The family has no part ${number}.`);
  const outlines = Object.keys(OUTLINES) as Outline[];
  const outline = outlines[number % outlines.length];
  const rows: readonly string[] = OUTLINES[outline];
  const first = Math.floor(seededRandom(seed)() * VARIANTS);
  const variant = (first + Math.floor(number / outlines.length) * STRIDE) % VARIANTS;
  const cells = rows.flatMap((row, y) => [...row].flatMap((mark, x) => (mark === '#' ? [{ x, y }] : [])));
  const corners: number[] = [];
  for (const [i, { x, y }] of cells.entries()) {
    const isEdge = (dx: number, dy: number): boolean => rows[y + dy]?.[x + dx] !== '#';
    // The first cell has a boss twice as tall as any other, which pins the part's pose.
    const digit = Math.floor(variant / FEATURES.length ** (i - 1)) % FEATURES.length;
    const feature = i === 0 ? 'boss' : FEATURES[digit];
    addCell(corners, [CELL * x, CELL * y], feature, i === 0 ? 2 * BOSS_HEIGHT : BOSS_HEIGHT, isEdge);
  }
  return {
    id: `${outline}-${String(number + 1).padStart(3, '0')}`,
    outline,
    positions: new Float32Array(corners),
    triangles: new Uint32Array(corners.length / 3).map((_, i) => i),
  };
}

/** One cell, as a profile swept around its centre. Adds three coordinates for each corner of each triangle. */
function addCell(
  corners: number[],
  [centreX, centreY]: number[],
  feature: Feature,
  bossHeight: number,
  isEdge: (dx: number, dy: number) => boolean,
): void {
  const RIM = Infinity;
  const top = THICKNESS + bossHeight;
  // Pairs of distance from the centre and height, from the underside's rim to the top side's.
  const profile = {
    flat: [[RIM, 0], [0, 0], null, [0, THICKNESS], [RIM, THICKNESS]],
    hole: [
      [RIM, 0],
      [RADIUS, 0],
      [RADIUS, THICKNESS],
      [RIM, THICKNESS],
    ],
    boss: [[RIM, 0], [0, 0], null, [0, top], [RADIUS, top], [RADIUS, THICKNESS], [RIM, THICKNESS]],
  }[feature];
  const add = ([distance, z]: number[], spoke: number): void => {
    const angle = angleOf(spoke % SPOKES);
    const [x, y] = [Math.cos(angle), Math.sin(angle)];
    const reach = Math.min(distance, CELL / 2 / Math.max(Math.abs(x), Math.abs(y)));
    corners.push(centreX + reach * x, centreY + reach * y, z);
  };
  for (let spoke = 0; spoke < SPOKES; spoke++) {
    const [x, y] = [Math.cos(angleOf(spoke + 0.5)), Math.sin(angleOf(spoke + 0.5))];
    const hasWall = Math.abs(x) > Math.abs(y) ? isEdge(Math.sign(x), 0) : isEdge(0, Math.sign(y));
    const path = hasWall ? [...profile, profile[0]] : profile;
    for (const [i, from] of path.entries()) {
      const to = path[i + 1];
      if (!from || !to) continue;
      if (to[0] > 0) [from, to, to].forEach((ring, k) => void add(ring, spoke + Number(k > 1)));
      if (from[0] > 0) [from, to, from].forEach((ring, k) => void add(ring, spoke + Number(k > 0)));
    }
  }
}

const angleOf = (spoke: number): number => (2 * Math.PI * spoke) / SPOKES;
