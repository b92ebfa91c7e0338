// The Siamese head of the IIT Indore report, over any method's vectors.
import type { Settings } from '../../describe/method.ts';
import { stackRows } from '../../kernels/matrix.ts';
import type { Model } from '../../learn/model-file.ts';
import { type Layer, type Network, runNetwork } from '../../learn/network.ts';
import { sigmoid } from '../../learn/scores.ts';
import type { PointNet } from '../pointnet/model.ts';
import { type Standard, standardise } from './standardise.ts';

export interface SiameseHead {
  standard: Standard;
  /** Both sides pass through these layers, which give their codes. */
  shared: Network;
  /** From the absolute difference of two codes to the log-odds that they are of one identity. */
  judge: Layer;
}

/** What `train --task match` writes for a method other than the default. */
export interface SiameseModel extends Model {
  task: 'match';
  settings: Settings;
  pointnet?: PointNet;
  siamese: SiameseHead;
  /** The score that a match needs. */
  threshold: number;
  epochs?: number;
  /** The digests of the training scans. */
  trainedOn: string[];
}

export const codeOf = ({ standard, shared }: SiameseHead, vector: Float32Array): Float32Array =>
  runNetwork(shared, stackRows([standardise(standard, vector)])).values;

/** From 0 to 1, and the same either way round. */
export function pairScore({ judge }: SiameseHead, a: Float32Array, b: Float32Array): number {
  let odds = judge.biases[0];
  for (let i = 0; i < a.length; i++) odds += judge.weights.values[i] * Math.abs(a[i] - b[i]);
  return sigmoid(odds);
}

/** Each id with the score of its best code, best first. */
export function rankIds(head: SiameseHead, probe: Float32Array, entries: { id: string; code: Float32Array }[]) {
  const best = new Map<string, number>();
  for (const { id, code } of entries) best.set(id, Math.max(best.get(id) ?? 0, pairScore(head, probe, code)));
  const candidates = Array.from(best, ([id, score]) => ({ id, score, mirrored: false }));
  return candidates.sort((a, b) => b.score - a.score || (a.id < b.id ? -1 : 1));
}
