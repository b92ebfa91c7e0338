import type { Shape } from '../geometry/shape.ts';
import { FaceList } from './parsing/faces.ts';
import { quote, unsupported } from './parsing/faults.ts';
import { PointList } from './parsing/points.ts';
import { isLineEnd, LOWER_CASE, Scanner } from './parsing/scanner.ts';
import type { Source } from './source.ts';

const SPACE = 32;
const [HASH, SLASH, BACKSLASH, F, S, V] = Array.from('#/\\fsv', (character) => character.charCodeAt(0));

/** Moves to the statement's next value, following a backslash onto the next line; false if there is none. */
function nextValue(scanner: Scanner): boolean {
  let byte = scanner.skipBlanks();
  while (byte === BACKSLASH) {
    scanner.skipLine();
    if (!scanner.nextWord()) throw scanner.fault('a continued line has no end');
    byte = scanner.skipBlanks();
  }
  return !isLineEnd(byte) && byte !== HASH;
}

function readCoordinate(scanner: Scanner): number {
  nextValue(scanner);
  const from = scanner.at;
  if (scanner.tryNumber() && (scanner.bytes[scanner.at] <= SPACE || scanner.bytes[scanner.at] === BACKSLASH)) {
    return scanner.value;
  }
  scanner.at = from;
  return scanner.number();
}

function readFace(scanner: Scanner, vertices: number, faces: FaceList): void {
  let corners = 0;
  for (; nextValue(scanner); corners++) {
    const { bytes, at: from } = scanner;
    const found = scanner.tryNumber();
    let { at } = scanner;
    // Texture and normal indices follow after slashes.
    if (bytes[at] === SLASH) while (bytes[at] > SPACE && bytes[at] !== BACKSLASH) at++;
    const index = scanner.value < 0 ? vertices + scanner.value : scanner.value - 1;
    if (!found || index < 0 || (bytes[at] > SPACE && bytes[at] !== BACKSLASH && bytes[at] !== HASH)) {
      scanner.at = from;
      throw scanner.fault(`${quote(scanner.word())} is not the number of a vertex`);
    }
    scanner.at = at;
    faces.addCorner(index);
  }
  if (corners < 3 && scanner.offset === scanner.source.size) throw scanner.fault('a face has too few corners');
  faces.endFace();
}

export function read(source: Source): Shape[] {
  const scanner = new Scanner(source);
  const points = new PointList(scanner);
  const faces = new FaceList();
  let curved = false;
  while (scanner.nextWord()) {
    const letter = scanner.bytes[scanner.at] | LOWER_CASE;
    const alone = scanner.bytes[scanner.at + 1] <= SPACE;
    if (alone && letter === V) {
      scanner.at++;
      points.add(readCoordinate(scanner), readCoordinate(scanner), readCoordinate(scanner));
    } else if (alone && letter === F) {
      scanner.at++;
      readFace(scanner, points.count, faces);
    } else if (!alone && letter === S) curved ||= scanner.word() === 'surf';
    scanner.skipLine();
  }
  if (curved) throw unsupported('it holds free-form (NURBS) surfaces. Export it as a polygon mesh.');
  return [faces.finish(points.finish())];
}
