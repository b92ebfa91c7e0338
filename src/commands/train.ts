import { rm } from 'node:fs/promises';
import { ShapeprintError } from '../errors.ts';
import { encodeModel } from '../learn/model-file.ts';
import { methodOf } from '../methods.ts';
import type { Sources } from '../node/files/inputs.ts';
import { findLabelled } from '../node/files/labels.ts';
import { checkOutputs, type OutputOptions } from '../node/files/outputs.ts';
import { checkWritable, writeAtomically } from '../node/files/write.ts';
import { learn } from '../node/training/learn.ts';
import { checkTraining, type Learned, type LearnOptions } from '../node/training/options.ts';

export interface TrainOptions extends LearnOptions, OutputOptions {
  /** The model file. An older one stays as it is until the new one is complete. */
  out: string;
}

export interface Trained extends Omit<Learned, 'model'> {
  model: string;
  seconds: number;
}

/**
 * Trains a classifier, or with `task: 'match'` a matcher, on labelled shapes: those in the `train` folders, where a data set has them.
 *
 * @example
 * const { validation } = await train('furniture/', { out: 'furniture.model' });
 */
export async function train(sources: Sources, options: TrainOptions): Promise<Trained> {
  const started = performance.now();
  if (!options.out) throw new ShapeprintError('bad-option', 'give --out, the model file to write.');
  checkTraining(options);
  const inputs = await findLabelled(sources, options, 'train');
  checkOutputs({ model: options.out }, inputs, options);
  await checkWritable(options.out);
  const checkpoint = options.checkpoint || `${options.out}.checkpoint`;
  const { model, ...facts } = await learn(inputs, { ...options, checkpoint });
  await writeAtomically(options.out, encodeModel(model));
  if (methodOf(options).network && !options.checkpoint) await rm(checkpoint, { force: true });
  return { model: options.out, ...facts, seconds: (performance.now() - started) / 1000 };
}
