// biome-ignore-all lint/correctness/noNodejsModules: members are unpacked one at a time, on demand, and checked.
import { isUtf8 } from 'node:buffer';
import { crc32, inflateRawSync } from 'node:zlib';
import { checkLimit, checkUnpacked } from '../limits.ts';
import { readBytes, type Source, viewOf } from '../source.ts';
import { cutShort, malformed, quote, unsupported } from './faults.ts';

/** A file in a ZIP archive, as the directory at the archive's end lists it. */
export interface Member {
  /** With `/` between folders and none in front, and with accents composed, which macOS leaves apart. */
  name: string;
  size: number;
  packedSize: number;
  offset: number;
  method: number;
  flags: number;
  checksum: number;
}

const SIGNATURES = { entry: 0x02014b50, end: 'PK\x05\x06', locator: 0x07064b50 };
const BYTES = { local: 30, entry: 46, end: 22, locator: 20, end64: 56, comment: 0xffff };
/** Stands for a number that is too large for its place, and is given in 64 bits elsewhere. */
const ZIP64 = 0xffffffff;
const ZIP64_EXTRA = 1;
const [STORED, DEFLATED] = [0, 8];
const ENCRYPTED = 1;

const damaged = () => malformed('its ZIP archive is damaged.');
const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const long = (view: DataView, at: number): number => Number(view.getBigUint64(at, true));

function readDirectory(source: Source): Buffer {
  const tail = bufferOf(readBytes(source, Math.max(0, source.size - BYTES.locator - BYTES.end - BYTES.comment)));
  const at = tail.length < BYTES.end ? -1 : tail.lastIndexOf(SIGNATURES.end, -BYTES.end, 'latin1');
  if (at < 0) throw cutShort('it does not end as a ZIP archive does');
  const locator = at - BYTES.locator;
  if (locator < 0 || tail.readUint32LE(locator) !== SIGNATURES.locator) {
    return bufferOf(readBytes(source, tail.readUint32LE(at + 16), tail.readUint32LE(at + 12)));
  }
  const end = viewOf(readBytes(source, long(viewOf(tail), locator + 8), BYTES.end64));
  return bufferOf(readBytes(source, long(end, 48), long(end, 40)));
}

/** Puts the 64-bit values of an entry's extra fields in place of their stand-ins. */
function widened(values: number[], extra: Buffer): number[] {
  let at = 0;
  while (at + 4 <= extra.length && extra.readUint16LE(at) !== ZIP64_EXTRA) at += 4 + extra.readUint16LE(at + 2);
  at += 4;
  return values.map((value) => {
    if (value !== ZIP64) return value;
    at += 8;
    if (at > extra.length) throw damaged();
    return long(viewOf(extra), at - 8);
  });
}

/** The files of an archive, by name. Only its directory is read. */
export function listMembers(source: Source): Map<string, Member> {
  const directory = readDirectory(source);
  const members = new Map<string, Member>();
  for (let at = 0; at < directory.length; ) {
    const entry = directory.subarray(at);
    if (entry.length < BYTES.entry || entry.readUint32LE(0) !== SIGNATURES.entry) throw damaged();
    const nameEnd = BYTES.entry + entry.readUint16LE(28);
    const extraEnd = nameEnd + entry.readUint16LE(30);
    at += extraEnd + entry.readUint16LE(32);
    const spelt = entry.subarray(BYTES.entry, nameEnd);
    // In Latin-1, names in an old code page at least stay apart.
    const steps = spelt.toString(isUtf8(spelt) ? 'utf8' : 'latin1').split(/[/\\]/);
    if (steps.at(-1) === '') continue;
    const name = steps
      .filter((step) => step !== '' && step !== '.')
      .join('/')
      .normalize();
    const narrow = [24, 20, 42].map((place) => entry.readUint32LE(place));
    const [size, packedSize, offset] = widened(narrow, entry.subarray(nameEnd, extraEnd));
    const [flags, method, checksum] = [entry.readUint16LE(8), entry.readUint16LE(10), entry.readUint32LE(16)];
    members.set(name, { name, size, packedSize, offset, method, flags, checksum });
    checkLimit('parts', members.size, 'or more members');
  }
  return members;
}

/** Refuses, before any is unpacked, members that together would swell past the limit. */
export function checkMembers(source: Source, members: Member[]): void {
  checkUnpacked(
    members.reduce((sum, { size, packedSize }) => sum + Math.max(size, packedSize), 0),
    source.size,
  );
}

export function unpack(source: Source, member: Member): Uint8Array {
  const { name, size, packedSize, offset, method, flags, checksum } = member;
  if (flags & ENCRYPTED) throw unsupported('its ZIP archive has a password. Unpack it first.');
  if (method !== STORED && method !== DEFLATED) {
    throw unsupported(`its ZIP archive is compressed by method ${method}, not by deflate. Unpack it first.`);
  }
  checkMembers(source, [member]);
  const local = viewOf(readBytes(source, offset, BYTES.local));
  const start = offset + BYTES.local + local.getUint16(26, true) + local.getUint16(28, true);
  const packed = readBytes(source, start, packedSize);
  try {
    // One chunk that holds it all saves a copy, and the cap stops a member that lies about its size.
    const room = { chunkSize: size + 64, maxOutputLength: size + 1 };
    const { buffer, byteOffset, length } = method === STORED ? packed : inflateRawSync(packed, room);
    const bytes = new Uint8Array(buffer, byteOffset, length);
    if (length === size && crc32(bytes) === checksum) return bytes;
  } catch {}
  throw malformed(`${quote(name)} is damaged in its ZIP archive.`);
}

/** The members whose names are `wanted`, each with a way to unpack it. */
export function unzip(source: Source, wanted: RegExp): [string, () => Uint8Array][] {
  const members = [...listMembers(source).values()].filter(({ name }) => wanted.test(name));
  checkMembers(source, members);
  return members.map((member) => [member.name, () => unpack(source, member)]);
}
