import { createHash } from 'node:crypto';
import type { Bytes } from './engine.ts';

/** 64 bits: damage passes for sound once in 10^19 times. */
const DIGITS = 16;

/** Stored beside each run of bytes, as SQLite notices damage to its own structure only. */
export const checksumOf = (bytes: Bytes): string => createHash('sha256').update(bytes).digest('hex').slice(0, DIGITS);

/** Damage may leave a value of any type in place of the bytes. */
export const isSound = (bytes: unknown, checksum: unknown): bytes is Uint8Array =>
  bytes instanceof Uint8Array && checksumOf(bytes) === checksum;
