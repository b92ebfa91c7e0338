import { join } from 'node:path';
import { peer, shapeprint, shared, timed } from '../programs.js';

const PEER_BATCH = 32;

/** shapeprint's times are those of whole CLI processes, reading included; the peer's are of its network alone. */
export default async function trainAndClassify(folder) {
  const [data, model] = [shared('data/modelnet10'), join(folder, 'model')];
  const theirs = peer('pointnet_step.py');
  const training = await timed(() => shapeprint('train', data, '--out', model, '--cache', join(folder, 'cache')));
  const { result, seconds } = await timed(() => shapeprint('classify', data, '--model', model));
  return [
    {
      job: 'train on ModelNet10 with a cold cache, against two PointNet epochs',
      ours: training.seconds,
      peer: 2 * theirs.modelnet10EpochSeconds,
      target: 1,
    },
    {
      job: `classify ${result.length} files, a shape, against PointNet's forward pass`,
      ours: seconds / result.length,
      peer: theirs.forwardSeconds / PEER_BATCH,
      target: 2,
    },
  ];
}
