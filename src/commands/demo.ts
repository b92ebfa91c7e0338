import { join } from 'node:path';
import { makePart } from '../demo/parts.ts';
import { simulateScan } from '../demo/scan.ts';
import { scatter, simulateScene } from '../demo/scene.ts';
import { encodePly, encodeStl } from '../formats/encode.ts';
import { seededRandom } from '../geometry/random.ts';
import { checkOutputs, type OutputOptions } from '../node/files/outputs.ts';
import { writeAtomically } from '../node/files/write.ts';
import type { ShapeOptions } from '../node/threads/map-shapes.ts';
import { orThrow, type Results, results } from '../results.ts';
import { enroll } from './enroll.ts';
import { type Identified, identify } from './identify.ts';

export const ENROLLED_PARTS = 24;
export const SCANNED_PARTS = 6;
export const DENTED = { file: 'dented.ply', model: 'parts/plate-001.stl' };
export const SCENE = 'scene.ply';
const TRAINING_PARTS = 60;

/** The demo's files, by their paths. The seed varies the scans alone, so that a second run finds the same parts. */
export function demoFiles(seed?: number): Map<string, Uint8Array> {
  const family = Array.from({ length: ENROLLED_PARTS + 1 + TRAINING_PARTS }, (_, number) => makePart(number));
  const [parts, [stranger, ...others]] = [family.slice(0, ENROLLED_PARTS), family.slice(ENROLLED_PARTS)];
  const scanned = [...parts.slice(0, SCANNED_PARTS), { ...stranger, id: 'stranger' }];
  const inScene = [parts[6], parts[7], stranger, parts[8], parts[6]];
  const random = seededRandom(seed);
  return new Map([
    ...parts.map((part) => [`parts/${part.id}.stl`, encodeStl(part)] as const),
    ...scanned.map(
      (part) => [`scans/${part.id}.ply`, encodePly(simulateScan(part, random), { origin: 'demo' })] as const,
    ),
    [SCENE, encodePly(simulateScene(inScene, scatter(inScene, random), random), { origin: 'demo' })],
    [DENTED.file, encodePly(simulateScan(parts[0], random, { isDented: true }), { origin: 'demo' })],
    ...others.map((part) => [`classes/${part.outline}/${part.id}.stl`, encodeStl(part)] as const),
  ]);
}

/**
 * Makes look-alike parts, enrolls them, and identifies simulated scans of some of them and of one stranger.
 * It leaves `parts/`, `scans/` and `gallery.db` in `folder`, a scan to inspect, a scene to search, and in `classes/`
 * other parts to train a classifier on.
 */
export function demo(
  folder = 'demo',
  options: Omit<ShapeOptions, 'unit' | 'include' | 'camera'> & OutputOptions = {},
): Results<Identified> {
  async function* run() {
    const files = [...demoFiles(options.seed)];
    checkOutputs({ 'demo file': files.map(([path]) => join(folder, path)) }, [], options);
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
