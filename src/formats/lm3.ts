import type { Shape } from '../geometry/shape.ts';
import { endsEarly, malformed } from './parsing/faults.ts';
import { allocatePoints } from './parsing/rows.ts';
import { Scanner } from './parsing/scanner.ts';
import type { Source } from './source.ts';

/** The landmarks of a Bosphorus scan. Hidden ones are left out of a file, so only the name says which is which. */
export interface Landmarks extends Shape {
  names: string[];
}

function findCount(scanner: Scanner): number {
  while (scanner.nextWord()) {
    const match = /^(\d+)\s*(landmarks? ?:?)?$/i.exec(scanner.line().trimEnd());
    if (match) return Number(match[1]);
  }
  throw malformed('it has no line such as "22 landmarks:".');
}

export function read(source: Source): Landmarks[] {
  const scanner = new Scanner(source);
  const count = findCount(scanner);
  const positions = allocatePoints(scanner, count);
  const names: string[] = [];
  for (let i = 0; i < count; i++) {
    if (!scanner.nextWord()) throw endsEarly(count, 'landmarks', i);
    names.push(scanner.line().trim());
    const point = [scanner.nextNumber(), scanner.numberOnLine(), scanner.numberOnLine()];
    if (!Number.isFinite(point[0] + point[1] + point[2])) throw scanner.fault('a landmark has no position');
    positions.set(point, 3 * i);
    scanner.skipLine();
  }
  return [{ positions, names }];
}
