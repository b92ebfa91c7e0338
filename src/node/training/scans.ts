import { keyOf } from '../../gallery/key.ts';
import type { Shape, Unit } from '../../geometry/shape.ts';
import type { Input } from '../files/inputs.ts';
import { labelOf } from '../files/labels.ts';
import { type Loaded, loadShapes } from '../threads/map-shapes.ts';

/** A labelled shape that was read once, and can be read again. */
export interface Scan {
  input: Input;
  id: string;
  key: string;
}

export const scanOf = ({ shape, input }: Loaded): Scan => ({ input, id: labelOf(input, shape), key: keyOf(shape) });

export const distinct = <Kind extends Scan>(scans: Kind[]): Kind[] => [
  ...new Map(scans.map((scan) => [scan.key, scan])).values(),
];

export async function readAgain({ input, key }: Scan, unit?: Unit): Promise<Shape> {
  const { shapes } = await loadShapes(input, unit);
  return shapes.find((shape) => keyOf(shape) === key) ?? shapes[0];
}
