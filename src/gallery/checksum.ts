import { createHash } from 'node:crypto';
import { asBytes, type Bytes } from './schema.ts';

/** 64 bits: damage passes for sound once in 10^19 times. */
const DIGITS = 16;

/** Stored beside each run of bytes, as SQLite notices damage to its own structure only. */
export const checksumOf = (bytes: Uint8Array | Int8Array): string =>
  createHash('sha256').update(bytes).digest('hex').slice(0, DIGITS);

/** Damage may leave a value of any type in place of the bytes. */
export const isSound = (bytes: unknown, checksum: string | null): bytes is Bytes =>
  (bytes instanceof Uint8Array || bytes instanceof ArrayBuffer) && checksumOf(asBytes(bytes)) === checksum;
