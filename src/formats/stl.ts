import type { Shape } from '../geometry/shape.js';
import { checkLimit } from './limits.js';
import { ByteWindow } from './parsing/binary.js';
import { FaceList, separateTriangles } from './parsing/faces.js';
import { cutShort, endsEarly, malformed } from './parsing/faults.js';
import { PointList } from './parsing/points.js';
import { LOWER_CASE, Scanner } from './parsing/scanner.js';
import { readStart, type Source, viewOf } from './source.js';

export const HEADER_BYTES = 84;
/** A normal and three corners in float32, then two spare bytes. */
export const FACET_BYTES = 50;
/** Enough to reach past the header into the first facets. */
const SNIFFED_BYTES = 512;

const [E, F, L, S, V] = Array.from('eflsv', (character) => character.charCodeAt(0));

function readBinary(source: Source, count: number): Shape {
  const held = Math.floor((source.size - HEADER_BYTES) / FACET_BYTES);
  if (held < count) throw endsEarly(count, 'triangles', held);
  checkLimit('triangles', count);
  const positions = new Float32Array(9 * count);
  const window = new ByteWindow(source);
  const { view } = window;
  for (let facet = 0; facet < count; facet++) {
    const at = window.locate(HEADER_BYTES + facet * FACET_BYTES, FACET_BYTES) + 12;
    for (let k = 0; k < 9; k++) positions[9 * facet + k] = view.getFloat32(at + 4 * k, true);
  }
  return { positions, triangles: separateTriangles(3 * count) };
}

function readText(source: Source): Shape {
  const scanner = new Scanner(source);
  const points = new PointList(scanner);
  const faces = new FaceList();
  let corners = 0;
  let open = false;
  let known = false;
  while (scanner.nextWord()) {
    const { bytes, at } = scanner;
    const letter = bytes[at] | LOWER_CASE;
    // The keywords differ in their first letter, or in the one after "end".
    const ended = letter === E ? bytes[at + 3] | LOWER_CASE : 0;
    scanner.skipWord();
    if (letter === V && scanner.at === at + 'vertex'.length) {
      faces.addCorner(points.count);
      points.add(scanner.nextNumber(), scanner.nextNumber(), scanner.nextNumber());
      corners++;
    } else if (ended === L || ended === F) {
      if (corners === 1 || corners === 2) throw scanner.fault('a facet has fewer than three corners');
      faces.endFace();
      corners = 0;
    } else if (letter === S || ended === S) {
      open = letter === S;
      known = true;
      scanner.skipLine();
    }
  }
  if (!known && points.count === 0) throw malformed('it is neither a text nor a binary STL file.');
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
