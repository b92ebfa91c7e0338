import type { MethodOptions } from '../../describe/settings.ts';
import { ShapeprintError } from '../../errors.ts';
import type { AugmentationType } from '../../learn/augment.ts';
import type { HeadOptions } from '../../learn/classifier-plan.ts';
import type { Model } from '../../learn/model-file.ts';
import type { Validation } from '../../learn/scores.ts';
import { methodOf, methodSettings } from '../../methods.ts';
import type { Failure } from '../../results.ts';
import type { LabelOptions } from '../files/labels.ts';
import type { ShapeOptions } from '../threads/map-shapes.ts';

const MAX_SUBSAMPLES = 256;
const WIDEST_LAYER = 4096;

export interface LearnOptions extends ShapeOptions, MethodOptions, HeadOptions, Omit<LabelOptions, 'id'> {
  task?: 'classify' | 'match';
  /** Disturbed copies of each shape to train on, beside the shape itself. The method sets the default. */
  subsamples?: number;
  /** For a classifier: size is evidence for the class. */
  size?: boolean;
  /** For a classifier: the shapes are whole, and it will be shown single views of them. `subsamples` counts the views. */
  views?: boolean;
  /** For a matcher: whether `subsamples` counts for each identity (1) or, by default, for each scan (2). */
  type?: AugmentationType;
  /** The folder for descriptors, or false for none. By default it is in the user's cache folder. */
  cache?: string | false;
  /** Where a method that is a network trains: `cpu` by default, or `gpu` through WebGPU. */
  device?: 'cpu' | 'gpu';
  /** Where such a method keeps its state. By default `train` uses `OUT.checkpoint` and then removes it. */
  checkpoint?: string;
}

/** What training gives back. */
export interface Learned {
  model: Model;
  labels: string[];
  samples: number;
  validation: Validation;
  /** The files that could not be used. */
  failures: Failure[];
}

export function checkTraining(options: LearnOptions): void {
  const {
    task = 'classify',
    type = 1,
    subsamples = 0,
    epochs = 1,
    hidden = [1],
    dropout = 0,
    device = 'cpu',
  } = options;
  const need = (holds: boolean, cause: string): void => {
    if (!holds) throw new ShapeprintError('bad-option', cause);
  };
  const isWhole = (value: number, least: number, most = Infinity) =>
    Number.isInteger(value) && value >= least && value <= most;
  const { name, network, only } = methodOf(methodSettings(options));
  need(task === 'classify' || task === 'match', `--task must be classify or match, not ${task}.`);
  need(task === 'classify' || !options.size, '--size is for a classifier. A matcher always heeds size.');
  need(
    !options.views || (task === 'classify' && !network && !only),
    '--views is for a classifier with a fixed descriptor of surfaces, such as the default.',
  );
  need(
    !options.views || (options.subsamples ?? 2) >= 2,
    '--views needs --subsamples of 2 or more: the views of each shape.',
  );
  need(isWhole(type, 1, 2), '--type must be 1 or 2.');
  need(isWhole(subsamples, 0, MAX_SUBSAMPLES), `--subsamples must be a whole number from 0 to ${MAX_SUBSAMPLES}.`);
  need(isWhole(epochs, 1), `--epochs must be a whole number above 0, not ${epochs}.`);
  need(dropout >= 0 && dropout < 1, `--dropout must be at least 0 and below 1, not ${dropout}.`);
  need(
    hidden.length > 0 && hidden.every((width) => isWhole(width, 1, WIDEST_LAYER)),
    `--hidden must list layer widths from 1 to ${WIDEST_LAYER}, such as 512,256,128.`,
  );
  need(device === 'cpu' || device === 'gpu', `--device must be cpu or gpu, not ${device}.`);
  if (network) need(!options.hidden, `the ${name} method has no --hidden: its layers are as published.`);
  else need(device === 'cpu', `the ${name} method does not train with --device gpu.`);
}
