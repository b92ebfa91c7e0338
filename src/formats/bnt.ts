import type { Shape } from '../geometry/shape.ts';
import { NUMBER_TYPES, readColumns } from './parsing/binary.ts';
import { endsEarly, malformed } from './parsing/faults.ts';
import { readBytes, type Source, viewOf } from './source.ts';

/** Rows, columns, the background's value, and the length of the photograph's name. */
const FIXED_HEADER_BYTES = 14;
/** x, y, z and two picture coordinates, each for all pixels in turn. */
const PLANES = 5;

/** A range image of the Bosphorus database. */
export function read(source: Source): Shape[] {
  const header = viewOf(readBytes(source, 0, FIXED_HEADER_BYTES));
  const count = header.getUint16(0, true) * header.getUint16(2, true);
  const background = header.getFloat64(4, true);
  const start = FIXED_HEADER_BYTES + header.getUint16(12, true) + 4;
  if (viewOf(readBytes(source, start - 4, 4)).getUint32(0, true) !== PLANES * count) {
    throw malformed('its header is not that of a Bosphorus BNT file.');
  }
  const type = NUMBER_TYPES.f8;
  if (start + PLANES * count * type.bytes > source.size) throw endsEarly(count, 'pixels');
  const columns = [0, 1, 2].map((k) => ({ type, offset: start + k * count * type.bytes, stride: type.bytes }));
  const positions = readColumns(source, count, columns);
  for (let i = 2; i < positions.length; i += 3) if (positions[i] === background) positions[i] = Number.NaN;
  return [{ positions }];
}
