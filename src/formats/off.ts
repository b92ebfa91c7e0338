import type { Shape } from '../geometry/shape.ts';
import { FaceList } from './parsing/faces.ts';
import { malformed, parseCount, unsupported } from './parsing/faults.ts';
import { readFaceRows, readRows } from './parsing/rows.ts';
import { Scanner } from './parsing/scanner.ts';
import type { Source } from './source.ts';

/** Geomview's keyword is optional, and many ModelNet40 files glue the first count to it. */
const KEYWORD = /^(?:(?:ST)?C?N?C?(4?n?)OFF)?\s*(.*)$/is;
/** The shortest line of a triangle: "3 0 1 2" and its end. */
const LEAST_FACE_BYTES = 8;

function nextLine(scanner: Scanner): string {
  if (!scanner.nextWord()) throw scanner.fault('the numbers of vertices and faces are missing');
  return scanner.line().split('#')[0].trim();
}

export function read(source: Source): Shape[] {
  const scanner = new Scanner(source);
  const [, dimensions, rest] = KEYWORD.exec(nextLine(scanner)) as RegExpExecArray;
  if (dimensions) throw unsupported('it is an OFF file of more than three dimensions.');
  if (/^binary/i.test(rest)) throw unsupported('it is a binary OFF file. Save it as text.');
  if (/^\D/.test(rest)) throw malformed('it does not start with "OFF", as an OFF file does.');
  const counts = (rest || nextLine(scanner)).split(/\s+/);
  const vertexCount = parseCount(counts[0], 'vertices');
  const faceCount = parseCount(counts[1], 'faces');

  const positions = readRows(scanner, vertexCount, [0, 1, 2]);
  const faces = new FaceList(Math.min(faceCount, Math.ceil(source.size / LEAST_FACE_BYTES)));
  readFaceRows(scanner, faceCount, faces);
  return [faces.finish(positions)];
}
