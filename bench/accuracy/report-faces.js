import { join } from 'node:path';
import { showProgress } from '../../src/cli/progress.ts';
import { simulate } from '../programs.js';

const POINTS = 2048;

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** Simulates people with three neutral scans each, as the report's databases have, and returns their folders. */
export function neutralFaces(folder, seed, size, method) {
  const out = join(folder, `${seed}-${method}`);
  const kind = method === 'landmarks' ? ['--landmarks'] : [];
  simulate('faces', out, '--seed', seed, ...size, '--only', 'gallery,neutral', ...kind);
  return [join(out, 'gallery'), join(out, 'neutral')];
}

/** The options of `train` and `evaluate` for a method. `epochs` is for PointNet. */
export const optionsFor = (method, { epochs }) => ({
  method,
  pose: 'aligned',
  type: 1,
  ...(method !== 'landmarks' && { points: POINTS }),
  ...(method === 'pointnet' && { epochs }),
  onProgress: showProgress,
});
