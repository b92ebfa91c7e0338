import { ShapeprintError } from '../errors.ts';
import type { Method } from './method.ts';

/** PointNet's vector is learned, so only its settings are here. The network is in `learn/pointnet`. */
export const pointnet: Method = {
  version: 1,
  defaults: { points: 1024 },
  subsamples: () => 0,
  create() {
    throw new ShapeprintError(
      'bad-option',
      'the pointnet method describes shapes only once it is trained. Run "shapeprint train", then give --model.',
    );
  },
};
