// ASTM E2807: scans in packed binary sections, which XML at the file's end describes.
import type { Shape } from '../../geometry/shape.ts';
import {
  compose,
  movePoints,
  quaternionRotation,
  type Transform,
  translation,
  type Vector,
} from '../../geometry/transform.ts';
import { checkLimit, checkUnpacked } from '../limits.ts';
import { cutShort, malformed, parseCount, unsupported } from '../parsing/faults.ts';
import { childrenNamed, parseXml, type XmlElement } from '../parsing/xml.ts';
import { decodeText, readBytes, readStart, type Source, viewOf } from '../source.ts';
import { logicalOffset, PAGE_BYTES, withoutChecksums } from './pages.ts';
import { readPackets, ValueStream } from './records.ts';

const HEADER = { bytes: 48, versionAt: 8, lengthAt: 16, xmlAt: 24, xmlLengthAt: 32, pageBytesAt: 40 };

/** The two ways to give a point, each with the value that is 0 for a valid one. */
const CARTESIAN = { axes: ['cartesianX', 'cartesianY', 'cartesianZ'], invalid: 'cartesianInvalidState' };
const SPHERICAL = {
  axes: ['sphericalRange', 'sphericalAzimuth', 'sphericalElevation'],
  invalid: 'sphericalInvalidState',
};

const child = (element: XmlElement | undefined, name: string): XmlElement | undefined =>
  childrenNamed(element, name)[0];

/** The values of a record, in the order of their streams. */
function valuesOf(element: XmlElement, depth = 1): XmlElement[] {
  checkLimit('nesting', depth, 'or more levels in a record');
  return /^(Structure|Vector)$/.test(element.attributes.type ?? '')
    ? element.children.flatMap((each) => valuesOf(each, depth + 1))
    : [element];
}

function poseOf(scan: XmlElement): Transform {
  // An element with no text is 0.
  const numbers = (name: string, parts: string) =>
    Array.from(parts, (part) => Number(child(child(child(scan, 'pose'), name), part)?.text ?? 0));
  const [turn, shift] = [numbers('rotation', 'wxyz'), numbers('translation', 'xyz')];
  if (![...turn, ...shift].every(Number.isFinite)) throw malformed("a scan's pose is not made of numbers.");
  return compose(translation(shift as Vector), quaternionRotation(turn.some(Boolean) ? turn : [1, 0, 0, 0]));
}

function toCartesian(points: Float64Array): void {
  for (let i = 0; i < points.length; i += 3) {
    const range = points[i];
    const azimuth = points[i + 1];
    const level = range * Math.cos(points[i + 2]);
    points[i] = level * Math.cos(azimuth);
    points[i + 1] = level * Math.sin(azimuth);
    points[i + 2] = range * Math.sin(points[i + 2]);
  }
}

/** Fills `points` with a scan's, in the file's coordinates. An invalid one becomes NaN. */
function readScan(data: Source, scan: XmlElement, points: Float64Array): void {
  const records = child(scan, 'points');
  const prototype = child(records, 'prototype');
  const system = [CARTESIAN, SPHERICAL].find(({ axes }) => axes.every((axis) => child(prototype, axis)));
  if (!prototype || !system) throw unsupported('a scan has neither Cartesian nor spherical coordinates.');
  if (child(records, 'codecs')?.children.some((codec) => !child(codec, 'bitPackCodec'))) {
    throw unsupported('its points are compressed in a way that the E57 standard does not define.');
  }
  const invalid = new Uint8Array(points.length / 3);
  const wanted = new Map([...system.axes, system.invalid].map((name, k) => [child(prototype, name), k]));
  const streams = valuesOf(prototype).map((value) => {
    const k = wanted.get(value);
    if (k === undefined) return undefined;
    return k < 3 ? new ValueStream(value, points.subarray(k), 3) : new ValueStream(value, invalid);
  });
  readPackets(data, parseCount(records?.attributes.fileOffset, 'bytes in front of a scan'), streams);
  if (system === SPHERICAL) toCartesian(points);
  // In a scanner's grid without flags, a ray that hit nothing is written as the scanner's own place.
  const isGrid = child(prototype, 'rowIndex') && !child(prototype, system.invalid);
  for (let i = 0; i < points.length; i += 3) {
    if (invalid[i / 3] || (isGrid && points[i] === 0 && points[i + 1] === 0 && points[i + 2] === 0))
      points[i] = Number.NaN;
  }
  movePoints(points, poseOf(scan), points);
}

export function read(source: Source): Shape[] {
  if (decodeText(readStart(source, 8)) !== 'ASTM-E57')
    throw malformed('it does not start with "ASTM-E57", as an E57 file does.');
  const header = viewOf(readBytes(source, 0, HEADER.bytes));
  const long = (at: number): number => Number(header.getBigUint64(at, true));
  if (header.getUint32(HEADER.versionAt, true) > 1 || long(HEADER.pageBytesAt) !== PAGE_BYTES) {
    throw unsupported('it is not E57 1.0, the only version that can be read.');
  }
  if (long(HEADER.lengthAt) > source.size) throw cutShort('the file is shorter than its header says');
  const data = withoutChecksums(source);
  checkLimit('documentBytes', long(HEADER.xmlLengthAt), 'bytes of XML');
  const root = parseXml(readBytes(data, logicalOffset(long(HEADER.xmlAt)), long(HEADER.xmlLengthAt)));
  const scans = child(root, 'data3D')?.children ?? [];
  const counts = scans.map((scan) => parseCount(child(scan, 'points')?.attributes.recordCount, 'points in a scan'));
  const total = counts.reduce((sum, count) => sum + count, 0);
  checkLimit('points', total);
  checkUnpacked(12 * total, source.size);
  const positions = new Float64Array(3 * total);
  let start = 0;
  for (const [i, scan] of scans.entries()) {
    if (counts[i] > 0) readScan(data, scan, positions.subarray(start, start + 3 * counts[i]));
    start += 3 * counts[i];
  }
  return [{ positions, unit: 'meter' }];
}
