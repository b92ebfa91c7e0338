// Leica's text format: one or more scans, each a header of ten lines and then a line for every cell of its grid.
import type { Shape } from '../geometry/shape.ts';
import { cutShort, endsEarly, malformed } from './parsing/faults.ts';
import { PointList } from './parsing/points.ts';
import { Scanner } from './parsing/scanner.ts';
import { decodeText, readStart, type Source } from './source.ts';

/** The scanner's place and its three axes, which the matrix below them repeats. */
const SCANNER_LINES = 4;

/** Other programs give this extension to GPU code, textures and audio sessions. */
export const holdsShapes = (source: Source): boolean => /^\s*\d+\s+\d+\s/.test(decodeText(readStart(source, 256)));

function readLine(scanner: Scanner, count: number): number[] {
  if (!scanner.nextWord()) throw cutShort("the file ends in a scan's header");
  const numbers = Array.from({ length: count }, () => scanner.numberOnLine());
  if (!/^\s*(#|$)/.test(scanner.line())) throw scanner.fault("a scan's header has too many values");
  return numbers;
}

function readHeader(scanner: Scanner): { cells: number; matrix: number[] } {
  const [[columns], [rows]] = [readLine(scanner, 1), readLine(scanner, 1)];
  if (columns >>> 0 !== columns || rows >>> 0 !== rows) throw scanner.fault("a scan's size is not a count");
  for (let line = 0; line < SCANNER_LINES; line++) readLine(scanner, 3);
  const matrix = [0, 1, 2, 3].flatMap(() => readLine(scanner, 4));
  if (matrix[3] || matrix[7] || matrix[11] || !matrix.every(Number.isFinite)) {
    throw scanner.fault("a scan's matrix does not have its shift in the last row and zeros in the last column");
  }
  return { cells: columns * rows, matrix };
}

export function read(source: Source): Shape[] {
  if (!holdsShapes(source))
    throw malformed('it does not start with its numbers of columns and rows, as a PTX scan does.');
  const scanner = new Scanner(source);
  const points = new PointList(scanner);
  let dropped = 0;
  while (scanner.nextWord()) {
    const { cells, matrix: m } = readHeader(scanner);
    for (let cell = 0; cell < cells; cell++) {
      if (!scanner.nextWord()) throw endsEarly(cells, 'points', cell);
      const x = scanner.number();
      const y = scanner.numberOnLine();
      const z = scanner.numberOnLine();
      scanner.skipLine();
      // A ray that hit nothing is written as the scanner's own place.
      if (x === 0 && y === 0 && z === 0) dropped++;
      else {
        points.add(
          x * m[0] + y * m[4] + z * m[8] + m[12],
          x * m[1] + y * m[5] + z * m[9] + m[13],
          x * m[2] + y * m[6] + z * m[10] + m[14],
        );
      }
    }
  }
  return [{ positions: points.finish(), ...(dropped && { dropped }) }];
}
