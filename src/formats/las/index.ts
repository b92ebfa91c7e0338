import type { LazPerf } from 'laz-perf';
import { bounds } from '../../geometry/measure.ts';
import type { Positions, Shape } from '../../geometry/shape.ts';
import { compose, movePoints, scaling, translation, type Vector } from '../../geometry/transform.ts';
import { checkLimit, checkUnpacked } from '../limits.ts';
import { NUMBER_TYPES, readColumns } from '../parsing/binary.ts';
import { decoder } from '../parsing/decoders.ts';
import { cutShort, malformed, unsupported } from '../parsing/faults.ts';
import { decodeText, readBytes, readStart, type Source, viewOf } from '../source.ts';
import { unitOfLength } from '../units.ts';
import { toLocalMetres } from './degrees.ts';
import { type AxisUnits, axisUnits } from './units.ts';

/** Places in the public header block (ASPRS LAS 1.4). */
const AT = {
  minorVersion: 25,
  headerSize: 94,
  pointData: 96,
  records: 100,
  pointFormat: 104,
  pointBytes: 105,
  legacyCount: 107,
  scales: 131,
  offsets: 155,
  firstExtendedRecord: 235,
  extendedRecords: 243,
  count: 247,
};
const HEADER_BYTES = { old: 227, extended: 375 };
const RECORD_HEADER_BYTES = { plain: 54, extended: 60 };
const COMPRESSED = 0xc0;
/** Those with wave packets, which the decoder lacks. */
const WAVEFORM_FORMATS = [4, 5, 9, 10];

/** In place of the chunk table's offset, from a writer that could not go back: the file's last 8 bytes give it. */
const AT_THE_END = -1n;
/** About 6 m on the ground. Coordinates in coarser steps are not angles, whatever the file says. */
const COARSEST_RADIANS = 1e-6;

/** The decoder's start-up adds handlers that would make every stray error of the host program fatal. */
const PROCESS_EVENTS = ['uncaughtException', 'unhandledRejection'];

type Heap = { HEAPU8: Uint8Array; _malloc(bytes: number): number; _free(pointer: number): void };

const withLazPerf = decoder('LAZ data', async () => {
  const { createLazPerf } = await import('laz-perf');
  const host: NodeJS.EventEmitter | undefined = globalThis.process;
  const before = PROCESS_EVENTS.map((event) => host?.listenerCount(event));
  const starting = createLazPerf({ print() {}, printErr() {} });
  PROCESS_EVENTS.forEach((event, i) => {
    for (const added of host?.listeners(event).slice(before[i]) ?? []) host?.off(event, added as () => void);
  });
  return (await starting) as LazPerf & Heap;
});

function decompress(source: Source, start: number, count: number, pointBytes: number): Promise<Positions> {
  // The points start with the place of the table that follows them.
  const offsetAt = (at: number): bigint => viewOf(readBytes(source, at, 8)).getBigInt64(0, true);
  const table = offsetAt(offsetAt(start) === AT_THE_END ? source.size - 8 : start);
  if (table <= start || Number(table) + 8 > source.size) throw cutShort('its compressed points end early');
  checkLimit('points', count);
  checkLimit('unpackedBytes', source.size, 'bytes to read at once');
  checkUnpacked(12 * count, source.size);
  return withLazPerf((laz) => {
    const file = laz._malloc(source.size + pointBytes + 4);
    const point = 4 * Math.ceil((file + source.size) / 4);
    source.copyTo(laz.HEAPU8.subarray(file, file + source.size), 0);
    viewOf(laz.HEAPU8).setBigInt64(file + start, table, true);
    const reader = new laz.LASZip();
    reader.open(file, source.size);
    const positions = new Float64Array(3 * count);
    let record = new Int32Array(0);
    for (let i = 0; i < positions.length; i += 3) {
      reader.getPoint(point);
      // A view becomes empty when the decoder's memory grows.
      if (record.length === 0) record = new Int32Array(laz.HEAPU8.buffer as ArrayBuffer, point, 3);
      for (let k = 0; k < 3; k++) positions[i + k] = record[k];
    }
    reader.delete();
    laz._free(file);
    return positions;
  });
}

/** The records that describe the coordinate system, by their number. */
function* projectionRecords(source: Source, first: number, count: number, headerBytes: number) {
  for (let i = 0, at = first; i < count && at + headerBytes <= source.size; i++) {
    checkLimit('parts', i + 1, 'or more records');
    const header = readBytes(source, at, headerBytes);
    const view = viewOf(header);
    const length =
      headerBytes === RECORD_HEADER_BYTES.plain ? view.getUint16(20, true) : Number(view.getBigUint64(20, true));
    if (decodeText(header.subarray(2, 17)) === 'LASF_Projection') {
      checkLimit('headerBytes', length, 'bytes in its coordinate system');
      yield [view.getUint16(18, true), readBytes(source, at + headerBytes, length)] as const;
    }
    at += headerBytes + length;
  }
}

function readUnits(source: Source, header: DataView, extended: boolean): AxisUnits {
  const { plain, extended: long } = RECORD_HEADER_BYTES;
  const records = new Map([
    ...projectionRecords(source, header.getUint16(AT.headerSize, true), header.getUint32(AT.records, true), plain),
    ...(extended
      ? projectionRecords(
          source,
          Number(header.getBigUint64(AT.firstExtendedRecord, true)),
          header.getUint32(AT.extendedRecords, true),
          long,
        )
      : []),
  ]);
  return axisUnits(records);
}

/** Axes in units of their own would stretch the shape. `step` is the least difference in x that the file can hold. */
function inOneUnit(positions: Positions, { horizontal, angular, vertical }: AxisUnits, step: number): Shape {
  if (angular && step * angular < COARSEST_RADIANS && isOnEarth(positions, angular)) {
    toLocalMetres(movePoints(positions, scaling(angular, angular, vertical ?? 1), positions));
    return { positions, unit: 'meter' };
  }
  if (horizontal && vertical && horizontal !== vertical)
    movePoints(positions, scaling(1, 1, vertical / horizontal), positions);
  return { positions, unit: horizontal ? unitOfLength(horizontal) : undefined };
}

function isOnEarth(positions: Positions, radians: number): boolean {
  const { min, max } = bounds(positions);
  return [min, max].every(([x, y]) => Math.abs(x * radians) <= 2 * Math.PI && Math.abs(y * radians) <= Math.PI / 2);
}

export async function read(source: Source): Promise<Shape[]> {
  if (decodeText(readStart(source, 4)) !== 'LASF')
    throw malformed('it does not start with "LASF", as a LAS file does.');
  const extended = readBytes(source, AT.minorVersion, 1)[0] >= 4;
  const header = viewOf(readBytes(source, 0, extended ? HEADER_BYTES.extended : HEADER_BYTES.old));
  const count = (extended && Number(header.getBigUint64(AT.count, true))) || header.getUint32(AT.legacyCount, true);
  const start = header.getUint32(AT.pointData, true);
  const stride = header.getUint16(AT.pointBytes, true);
  const format = header.getUint8(AT.pointFormat);
  if (stride < 20) throw malformed(`its header gives a point ${stride} bytes, too few for any point format.`);
  if (format & COMPRESSED && WAVEFORM_FORMATS.includes(format & ~COMPRESSED)) {
    throw unsupported('its points are compressed with waveforms. Unpack it to LAS first.');
  }

  const columns = [0, 4, 8].map((offset) => ({ type: NUMBER_TYPES.i4, offset: start + offset, stride }));
  const positions =
    format & COMPRESSED ? await decompress(source, start, count, stride) : readColumns(source, count, columns);
  const [scales, offsets] = [AT.scales, AT.offsets].map((at) => [0, 8, 16].map((k) => header.getFloat64(at + k, true)));
  movePoints(positions, compose(translation(offsets as Vector), scaling(scales[0], scales[1], scales[2])), positions);
  return [inOneUnit(positions, readUnits(source, header, extended), scales[0])];
}
