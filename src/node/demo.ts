import { join } from 'node:path';
import { makePart } from '../demo/parts.js';
import { simulateScan } from '../demo/scan.js';
import { encodePly, encodeStl } from '../formats/encode.js';
import { seededRandom } from '../geometry/random.js';
import { orThrow, type Results, results } from '../results.js';
import { enroll } from './enroll.js';
import { type Identified, identify } from './identify.js';
import type { ShapeOptions } from './map-shapes.js';
import { writeAtomically } from './write.js';

export const ENROLLED_PARTS = 24;
export const SCANNED_PARTS = 6;
const TRAINING_PARTS = 60;

/** The demo's files, by their paths. The seed varies the scans alone, so that a second run finds the same parts. */
export function demoFiles(seed?: number): Map<string, Uint8Array> {
  const family = Array.from({ length: ENROLLED_PARTS + 1 + TRAINING_PARTS }, (_, number) => makePart(number));
  const [parts, [stranger, ...others]] = [family.slice(0, ENROLLED_PARTS), family.slice(ENROLLED_PARTS)];
  const scanned = [...parts.slice(0, SCANNED_PARTS), { ...stranger, id: 'stranger' }];
  const random = seededRandom(seed);
  return new Map([
    ...parts.map((part) => [`parts/${part.id}.stl`, encodeStl(part)] as const),
    ...scanned.map((part) => [`scans/${part.id}.ply`, encodePly(simulateScan(part, random))] as const),
    ...others.map((part) => [`classes/${part.outline}/${part.id}.stl`, encodeStl(part)] as const),
  ]);
}

/**
 * Makes look-alike parts, enrolls them, and identifies simulated scans of some of them and of one stranger.
 * It leaves `parts/`, `scans/` and `gallery.db` in `folder`, and in `classes/` other parts to train a classifier on.
 */
export function demo(folder = 'demo', options: Omit<ShapeOptions, 'unit' | 'include'> = {}): Results<Identified> {
  async function* run() {
    const files = [...demoFiles(options.seed)];
    await Promise.all(files.map(([path, bytes]) => writeAtomically(join(folder, path), bytes)));
    const [models, scans] = ['parts/', 'scans/'].map((start) =>
      files.filter(([path]) => path.startsWith(start)).map(([path]) => join(folder, path)),
    );
    const inGallery = { ...options, gallery: join(folder, 'gallery.db') };
    (await enroll(models, inGallery)).forEach(orThrow);
    for await (const result of identify(scans, inGallery)) yield orThrow(result);
  }
  return results(run());
}
