import { LEAST_POINT_BYTES, plainRows } from '../../kernels/text.ts';
import { checkLimit } from '../limits.ts';
import type { FaceList } from './faces.ts';
import { endsEarly } from './faults.ts';
import type { Scanner } from './scanner.ts';

/** Room for the points that a header promises in text, once the file is seen to be large enough for them. */
export function allocatePoints(scanner: Scanner, count: number): Float64Array {
  if (count * LEAST_POINT_BYTES > scanner.source.size - scanner.offset + 1) throw endsEarly(count, 'points');
  checkLimit('points', count);
  return new Float64Array(3 * count);
}

/** Reads `count` lines of words, of which those numbered in `columns` are x, y and z. */
export function readRows(scanner: Scanner, count: number, columns: number[]): Float64Array {
  const positions = allocatePoints(scanner, count);
  const [x, y, z] = columns;
  const last = Math.max(x, y, z);
  let row = 0;
  const take = (points: Float64Array): void => {
    positions.set(points, 3 * row);
    row += points.length / 3;
  };
  while (row < count) {
    if (!scanner.nextWord()) throw endsEarly(count, 'points', row);
    if (scanner.isFresh) {
      scanner.readPlain(plainRows(columns, count - row), take);
      continue;
    }
    for (let column = 0; column <= last; column++) {
      scanner.skipBlanks();
      const axis = column === x ? 0 : column === y ? 1 : column === z ? 2 : -1;
      if (axis < 0) scanner.skipWord();
      else positions[3 * row + axis] = scanner.number();
    }
    scanner.skipLine();
    row++;
  }
  return positions;
}

/** Reads `count` lines that each start with a number of corners and that many vertex indices. */
export function readFaceRows(scanner: Scanner, count: number, faces: FaceList): void {
  for (let face = 0; face < count; face++) {
    if (!scanner.nextWord()) throw endsEarly(count, 'faces', face);
    const corners = scanner.nextIndex();
    if (corners >>> 0 !== corners) throw scanner.fault(`a face has ${corners} corners`);
    for (let i = 0; i < corners; i++) faces.addCorner(scanner.nextIndex());
    faces.endFace();
    scanner.skipLine();
  }
}
