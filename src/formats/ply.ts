import type { Positions, Shape } from '../geometry/shape.ts';
import { type FaceRecord, packTriangles } from '../kernels/reading.ts';
import { checkLimit } from './limits.ts';
import { ByteWindow, NUMBER_TYPES, type NumberType, readColumns, WINDOW_BYTES } from './parsing/binary.ts';
import { FaceList } from './parsing/faces.ts';
import { endsEarly, malformed, parseCount, quote, unsupported } from './parsing/faults.ts';
import { readHeader } from './parsing/header.ts';
import { readFaceRows, readRows } from './parsing/rows.ts';
import { Scanner } from './parsing/scanner.ts';
import { decodeText, readBytes, readStart, type Source } from './source.ts';
import { unitNamed } from './units.ts';

interface Property {
  name: string;
  type: NumberType;
  /** For a list, the type of its length. */
  lengthType?: NumberType;
}

interface Element {
  name: string;
  count: number;
  properties: Property[];
}

const { i1, u1, i2, u2, i4, u4, i8, u8, f2, f4, f8 } = NUMBER_TYPES;
// biome-ignore format: one line for each family of names
const TYPES = new Map(Object.entries({
  char: i1, uchar: u1, short: i2, ushort: u2, int: i4, uint: u4, float: f4, double: f8,
  int8: i1, uint8: u1, int16: i2, uint16: u2, int32: i4, uint32: u4, int64: i8, uint64: u8,
  float16: f2, float32: f4, float64: f8,
}));

const AXES = ['x', 'y', 'z'];
const SHAPE_ELEMENTS = ['vertex', 'face', 'tristrips'];

/** The values after the header, in either encoding. */
interface Body {
  /** How many bytes have not been read. */
  left(): number;
  /** Moves to the next record; false at the end of the file. */
  startRecord(): boolean;
  endRecord(): void;
  read(type: NumberType): number;
  /** Reads vertices that have no lists, given the places of x, y and z among their properties. */
  readPlainVertices(element: Element, axes: number[]): Positions;
  /** Reads as many leading faces as a faster path can, and gives their number. */
  readPlainFaces(element: Element, corners: Property, faces: FaceList): number;
}

const bytesOf = (properties: Property[]): number => properties.reduce((sum, { type }) => sum + type.bytes, 0);

class TextBody implements Body {
  private readonly scanner: Scanner;

  constructor(source: Source, start: number) {
    this.scanner = new Scanner(source, start);
  }

  left(): number {
    return this.scanner.source.size - this.scanner.offset;
  }

  startRecord(): boolean {
    return this.scanner.nextWord();
  }

  endRecord(): void {
    this.scanner.skipLine();
  }

  read(): number {
    return this.scanner.nextIndex();
  }

  readPlainVertices({ count }: Element, axes: number[]): Positions {
    return readRows(this.scanner, count, axes);
  }

  readPlainFaces({ count, properties }: Element, corners: Property, faces: FaceList): number {
    if (properties[0] !== corners) return 0;
    readFaceRows(this.scanner, count, faces);
    return count;
  }
}

class BinaryBody implements Body {
  private window?: ByteWindow;

  private readonly source: Source;
  private offset: number;
  private readonly littleEndian: boolean;

  constructor(source: Source, offset: number, littleEndian: boolean) {
    this.source = source;
    this.offset = offset;
    this.littleEndian = littleEndian;
  }

  left(): number {
    return this.source.size - this.offset;
  }

  startRecord(): boolean {
    return this.left() > 0;
  }

  endRecord(): void {}

  read(type: NumberType): number {
    this.window ??= new ByteWindow(this.source);
    const at = this.window.locate(this.offset, type.bytes);
    this.offset += type.bytes;
    return type.get(this.window.view, at, this.littleEndian);
  }

  readPlainVertices({ count, properties }: Element, axes: number[]): Positions {
    const stride = bytesOf(properties);
    const columns = axes.map((i) => ({
      type: properties[i].type,
      offset: this.offset + bytesOf(properties.slice(0, i)),
      stride,
    }));
    this.offset += count * stride;
    return readColumns(this.source, count, columns, this.littleEndian);
  }

  /** The layout of the next face, if it is a triangle with one-byte list lengths and at most one other list. */
  private nextFaceRecord(properties: Property[], corners: Property): FaceRecord | undefined {
    const lists = properties.filter(({ lengthType }) => lengthType);
    const plain = lists.length <= 2 && lists.every(({ lengthType }) => lengthType?.bytes === 1);
    if (!plain || !this.littleEndian || ![u2, i4, u4].includes(corners.type)) return undefined;
    const record = { stride: 0, cornersAt: 0, indexBytes: corners.type.bytes, otherAt: 0, otherLength: 0 };
    for (const property of properties) {
      const [length] = property.lengthType ? readBytes(this.source, this.offset + record.stride, 1) : [1];
      if (property === corners) record.cornersAt = record.stride;
      if (property === (lists.find((list) => list !== corners) ?? corners))
        [record.otherAt, record.otherLength] = [record.stride, length];
      record.stride += (property.lengthType ? 1 : 0) + length * property.type.bytes;
    }
    return record.stride <= WINDOW_BYTES ? record : undefined;
  }

  readPlainFaces({ count, properties }: Element, corners: Property, faces: FaceList): number {
    const record = this.left() > 0 && this.nextFaceRecord(properties, corners);
    if (!record) return 0;
    const held = Math.min(count, Math.floor(this.left() / record.stride));
    for (let done = 0; done < held; ) {
      const batch = Math.min(held - done, Math.floor(WINDOW_BYTES / record.stride));
      const fill = (records: Uint8Array) => this.source.copyTo(records, this.offset);
      const added = packTriangles(batch, record, fill, (triangles) => faces.addTriangles(triangles));
      this.offset += added * record.stride;
      done += added;
      if (added < batch) return done;
    }
    return held;
  }
}

function parseType(name = ''): NumberType {
  const type = TYPES.get(name);
  if (!type) throw malformed(`the header has a property of the unknown type ${quote(name)}.`);
  return type;
}

function parseElements(lines: string[][]): Element[] {
  const elements: Element[] = [];
  for (const [keyword, ...words] of lines) {
    if (keyword === 'element') {
      elements.push({
        name: words[0],
        count: parseCount(words[1], `${quote(words[0] ?? '')} elements`),
        properties: [],
      });
    } else if (keyword === 'property') {
      const properties = elements.at(-1)?.properties;
      if (!properties) throw malformed('the header has a property before its first element.');
      if (words[0] !== 'list') properties.push({ name: words[1], type: parseType(words[0]) });
      else properties.push({ name: words[3], type: parseType(words[2]), lengthType: parseType(words[1]) });
    }
  }
  return elements;
}

/** Hands each value of the records from `first` on to `visit`, with its place in its list. */
function readRecords(
  body: Body,
  { name, count, properties }: Element,
  first: number,
  visit?: (property: Property, value: number, index: number, length: number, record: number) => void,
): void {
  if (properties.length === 0) return;
  for (let record = first; record < count; record++) {
    if (!body.startRecord()) throw endsEarly(count, `${quote(name)} elements`, record);
    for (const property of properties) {
      const length = property.lengthType ? body.read(property.lengthType) : 1;
      if (length >>> 0 !== length) throw malformed(`a list in the ${quote(name)} elements has the length ${length}.`);
      for (let i = 0; i < length; i++) {
        const value = body.read(property.type);
        visit?.(property, value, i, length, record);
      }
    }
    body.endRecord();
  }
}

function readVertices(body: Body, element: Element): Positions {
  const { count, properties } = element;
  const axes = AXES.map((axis) => properties.findIndex(({ name, lengthType }) => name === axis && !lengthType));
  if (axes.includes(-1)) throw unsupported('its vertices do not have all of the properties x, y and z.');
  if (properties.every(({ lengthType }) => !lengthType)) return body.readPlainVertices(element, axes);
  if (count > body.left() / 3) throw endsEarly(count, 'points');
  checkLimit('points', count);
  const positions = new Float64Array(3 * count);
  readRecords(body, element, 0, ({ name }, value, _index, _length, record) => {
    const axis = AXES.indexOf(name);
    if (axis >= 0) positions[3 * record + axis] = value;
  });
  return positions;
}

function cornerList({ properties }: Element): Property {
  const lists = properties.filter(({ lengthType }) => lengthType);
  const corners = lists.find(({ name }) => /^vertex_ind/.test(name)) ?? lists[0];
  if (!corners) throw malformed('its faces have no list of vertices.');
  return corners;
}

function readFaces(body: Body, element: Element, faces: FaceList): void {
  const corners = cornerList(element);
  readRecords(body, element, body.readPlainFaces(element, corners, faces), (property, value, index, length) => {
    if (property !== corners) return;
    faces.addCorner(value);
    if (index === length - 1) faces.endFace();
  });
}

/** Triangle strips, as in Stanford's larger models: -1 starts a new strip, and every second triangle is flipped. */
function readStrips(body: Body, element: Element, faces: FaceList): void {
  const corners = cornerList(element);
  let [a, b, run] = [0, 0, 0];
  readRecords(body, element, 0, (property, value, index) => {
    if (property !== corners) return;
    if (index === 0 || value < 0) run = 0;
    if (value < 0) return;
    if (run >= 2) faces.addTriangle(run % 2 ? b : a, run % 2 ? a : b, value);
    [a, b] = [b, value];
    run++;
  });
}

function openBody(source: Source, start: number, encoding = ''): Body {
  if (encoding === 'ascii') return new TextBody(source, start);
  if (encoding === 'binary_little_endian') return new BinaryBody(source, start, true);
  if (encoding === 'binary_big_endian') return new BinaryBody(source, start, false);
  throw malformed(`the header gives the unknown format ${quote(encoding)}.`);
}

export function read(source: Source): Shape[] {
  if (!/^\s*ply\s/i.test(decodeText(readStart(source, 64))))
    throw malformed('it does not start with "ply", as a PLY file does.');
  const { lines, end } = readHeader(source, 'end_header');
  const elements = parseElements(lines).filter(({ count }) => count > 0);
  const body = openBody(source, end, lines.find(([keyword]) => keyword === 'format')?.[1]);

  const promisedFaces = elements.find(({ name }) => name === 'face')?.count ?? 0;
  const faces = new FaceList(Math.min(promisedFaces, Math.floor(body.left() / 4)), source);
  let positions: Positions = new Float32Array(0);
  const lastNeeded = elements.findLastIndex(({ name }) => SHAPE_ELEMENTS.includes(name));
  for (const element of elements.slice(0, lastNeeded + 1)) {
    if (element.name === 'vertex') positions = readVertices(body, element);
    else if (element.name === 'face') readFaces(body, element, faces);
    else if (element.name === 'tristrips') readStrips(body, element, faces);
    else readRecords(body, element, 0);
  }
  const unit = lines.find(([keyword, subject]) => keyword === 'comment' && /^units?:?$/.test(subject));
  return [{ ...faces.finish(positions), unit: unit && unitNamed(unit.slice(2).join(' ')) }];
}
