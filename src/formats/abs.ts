import type { Shape } from '../geometry/shape.ts';
import { malformed } from './parsing/faults.ts';
import { allocatePoints } from './parsing/rows.ts';
import { Scanner } from './parsing/scanner.ts';
import type { Source } from './source.ts';

/** What the scanner writes where it saw nothing. */
const NO_DEPTH = -999999;

/** A range image of the UND and FRGC collections: every pixel's flag, then every x, every y and every z. */
export function read(source: Source): Shape[] {
  const scanner = new Scanner(source);
  const [rows, columns] = [/^(\d+)\s+rows/i, /^(\d+)\s+columns/i, /^pixels/i].map((pattern) => {
    const match = scanner.nextWord() && pattern.exec(scanner.line());
    if (!match) throw malformed('it does not start with the rows, columns and pixels lines of an ABS file.');
    return Number(match[1]);
  });
  const positions = allocatePoints(scanner, rows * columns);
  for (let i = 0; i < positions.length; i += 3) positions[i] = scanner.nextNumber() === 0 ? Number.NaN : 0;
  for (let k = 0; k < 3; k++) {
    for (let i = k; i < positions.length; i += 3) {
      const value = scanner.nextNumber();
      positions[i] += value === NO_DEPTH ? Number.NaN : value;
    }
  }
  return [{ positions }];
}
