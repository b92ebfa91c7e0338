import type { Shape } from '../geometry/shape.ts';
import { plainFacets } from '../kernels/text.ts';
import { checkLimit } from './limits.ts';
import { readRecordStarts } from './parsing/binary.ts';
import { FaceList, separateTriangles } from './parsing/faces.ts';
import { cutShort, endsEarly, malformed } from './parsing/faults.ts';
import { PointList } from './parsing/points.ts';
import { LOWER_CASE, Scanner, stopsAt } from './parsing/scanner.ts';
import { decodeText, readStart, type Source, viewOf } from './source.ts';

export const HEADER_BYTES = 84;
const [NORMAL_BYTES, CORNER_BYTES, SPARE_BYTES] = [12, 36, 2];
export const FACET_BYTES = NORMAL_BYTES + CORNER_BYTES + SPARE_BYTES;
/** Enough to reach past the header into the first facets. */
const SNIFFED_BYTES = 512;

const [P, S, V] = Array.from('psv', (character) => character.charCodeAt(0));
/** Of the keywords, only "vertex" has a v, "solid" and "endsolid" an s, and "loop" and "endloop" a p. */
const TELLING_LETTERS = stopsAt('vVsSpP');

function readBinary(source: Source, count: number): Shape {
  const held = Math.floor((source.size - HEADER_BYTES) / FACET_BYTES);
  if (held < count) throw endsEarly(count, 'triangles', held);
  checkLimit('triangles', count);
  const positions = new Float32Array(9 * count);
  readRecordStarts(source, HEADER_BYTES + NORMAL_BYTES, FACET_BYTES, CORNER_BYTES, positions);
  return { positions, triangles: separateTriangles(3 * count) };
}

function readText(source: Source): Shape {
  const scanner = new Scanner(source);
  const points = new PointList(scanner);
  const faces = new FaceList();
  let corners = 0;
  let open = false;
  const take = (values: Float64Array): void => {
    const first = points.count;
    points.addAll(values);
    for (let i = first; i < points.count; i += 3) faces.addTriangle(i, i + 1, i + 2);
  };
  while (scanner.skipTo(TELLING_LETTERS)) {
    const { bytes, at } = scanner;
    const letter = bytes[at] | LOWER_CASE;
    scanner.skipWord();
    if (letter === V && scanner.at === at + 'vertex'.length) {
      faces.addCorner(points.count);
      points.add(scanner.nextNumber(), scanner.nextNumber(), scanner.nextNumber());
      corners++;
    } else if (letter === P) {
      if (corners === 1 || corners === 2) throw scanner.fault('a facet has fewer than three corners');
      faces.endFace();
      corners = 0;
      if (scanner.isFresh) scanner.readPlain(plainFacets, take);
    } else if (letter === S) {
      open = !/end\s*$/i.test(decodeText(bytes.subarray(Math.max(0, at - 4), at)));
      scanner.skipLine();
    }
  }
  if (points.count === 0) throw malformed('it is not a binary STL file, and has no facets as text.');
  if (open || corners > 0) throw cutShort('the file ends without "endsolid"');
  return faces.finish(points.finish());
}

export function read(source: Source): Shape[] {
  const start = readStart(source, SNIFFED_BYTES);
  const count = start.length >= HEADER_BYTES ? viewOf(start).getUint32(HEADER_BYTES - 4, true) : Number.NaN;
  const held = (source.size - HEADER_BYTES) / FACET_BYTES;
  // Binary files may start with "solid" too, so go by the size, and by the zero byte that text never has.
  if (count !== held && !start.includes(0)) return [readText(source)];
  if (Number.isNaN(count)) throw cutShort('the file ends within its header');
  // Programs that write to a stream leave the count at zero.
  return [readBinary(source, count === 0 && Number.isInteger(held) ? held : count)];
}
