import type { Shape } from '../geometry/shape.ts';

export type PoseMode = 'any' | 'aligned';

/** Everything that decides a shape's numbers. A model file holds these. */
export interface Settings {
  method: string;
  /** Rises whenever a method's numbers change, so that older models and cached descriptors are not mixed with new. */
  version: number;
  pose: PoseMode;
  /** The most surface points used, by every method that uses a surface. */
  points: number;
  probes?: number;
  nodes?: number;
  activation?: 'relu' | 'leaky-relu';
}

/** A run of features that mirroring treats alike. */
export interface Block {
  length: number;
  /** How many directions of it a classifier keeps. */
  kept: number;
  /** A bit for each axis whose mirroring negates the block. */
  oddAxes: number;
}

/** How features change with the choice of axes, so that a classifier can try every pose without describing again. */
export interface Arrangement {
  blocks: Block[];
  /** For each order of the axes, the given one first: where each feature then comes from. */
  orders: Uint32Array[];
  /** From 0 to 1: how far a classifier should even out strong and weak directions. */
  whitening: number;
  /** The noise to train with, on inputs whose mean square is one. */
  noise: number;
}

/** What a classifier learns from. */
export interface Features {
  values: Float32Array;
  keyPoints?: Int8Array;
}

export interface Describer {
  /** The shape as numbers to compare by cosine. */
  vector(shape: Shape): Float32Array;
  /** What a classifier learns from. Variants from 1 up describe repeatable disturbed copies, for training. */
  features(shape: Shape, variant?: number): Float32Array;
  /** The same with the shape's key points, where the method has them. */
  withKeyPoints?(shape: Shape, variant?: number): Required<Features>;
  arrangement: Arrangement;
}

export interface Method {
  name: string;
  version: number;
  /** A paper's method matches by a Siamese head over its vectors. Ours matches by surfaces. */
  isPublished?: boolean;
  /** The extension of the only files that it takes, if it takes no surfaces. */
  only?: string;
  /** The settings that it takes. */
  defaults: Partial<Omit<Settings, 'method' | 'version' | 'pose'>>;
  /** The variants of each shape to train on by default, given how many shapes there are. */
  subsamples(shapes: number, pose: PoseMode): number;
  create(settings: Settings): Describer;
  /** For a method that is itself a network: runs the one that a model holds. */
  network?(model: { settings: Settings }): (shape: Shape) => { scores: number[]; descriptor: Float32Array };
}
