import type { Describer, Method, Settings } from '../describe/method.ts';
import type { Shape } from '../geometry/shape.ts';
import { asMatrix, type Matrix, multiply, rowOf, stackRows, zeros } from '../kernels/matrix.ts';
import { type Basis, mirrorSigns, project, writeMirrored } from './basis.ts';
import type { Model } from './model-file.ts';
import { type Network, runNetwork } from './network.ts';
import { type Novelty, noveltyOf, tempered } from './novelty.ts';
import { classScores, logSumExp, softmax } from './scores.ts';
import type { Epoch } from './trainer.ts';

/** The first network tries every pose, and the others only this many that it liked best. */
const SHORTLISTED_POSES = 16;
const DEFAULT_TOP = 3;

/** What every classifier holds. */
export interface ClassifierModel extends Model {
  task: 'classify';
  settings: Settings;
  labels: string[];
  temperature: number;
  novelty: Novelty;
  /** For each network, its training curve. */
  history: Epoch[][];
}

/** A head over a method's features. */
export interface HeadClassifier extends ClassifierModel {
  basis: Basis;
  /** The mirrorings to try, each a bit for each mirrored axis. */
  mirrors: number[];
  /** Each was validated on a different part of the training shapes. Their probabilities are averaged. */
  networks: Network[];
}

export interface Classification {
  /** Null for a shape unlike every class. */
  label: string | null;
  /** The likeliest classes, best first. */
  top: { label: string; probability: number }[];
  /** How far the shape is from the known shapes of its likeliest class. Above 1, the label is null. */
  novelty: number;
}

export interface Classified extends Classification {
  file: string;
}

/** A row for each order of the axes and each of the mirrorings that `signs` stand for. */
export function allPoses(projected: Matrix, signs: Float32Array[]): Matrix {
  const poses = zeros(projected.rows * signs.length, projected.columns);
  for (let pose = 0; pose < poses.rows; pose++) {
    writeMirrored(rowOf(projected, Math.floor(pose / signs.length)), signs[pose % signs.length], poses, pose);
  }
  return poses;
}

const poseScores = (logits: Matrix): number[] =>
  Array.from({ length: logits.rows }, (_, pose) => logSumExp(rowOf(logits, pose)));

function answer(model: ClassifierModel, chances: number[], compared: Matrix, top = DEFAULT_TOP): Classification {
  const { labels } = model;
  const ranked = [...labels.keys()].sort((a, b) => chances[b] - chances[a]);
  const novelty = noveltyOf(model.novelty, compared, ranked[0], chances[ranked[0]]);
  return {
    label: novelty > 1 ? null : labels[ranked[0]],
    top: ranked
      .slice(0, top)
      .map((label) => ({ label: labels[label], probability: tempered(chances[label], labels.length, novelty) })),
    novelty,
  };
}

/** Runs a trained model of `method`. It needs no Node. */
export function createClassifier(model: ClassifierModel, method: Method) {
  const apply = method.network?.(model);
  if (!apply) return runHead(model as HeadClassifier, method.create(model.settings));
  return {
    classify(shape: Shape, top?: number): Classification {
      const { scores, descriptor } = apply(shape);
      return answer(model, softmax(scores, model.temperature), stackRows([descriptor]), top);
    },
    embed: (shape: Shape): Float32Array => apply(shape).descriptor,
  };
}

function runHead(model: HeadClassifier, describer: Describer) {
  const { labels, basis, networks, temperature } = model;
  const signs = model.mirrors.map((mirror) => mirrorSigns(basis, mirror));
  const projectShape = (shape: Shape): Matrix => project(basis, describer.arrangement, describer.features(shape));

  function probabilities(poses: Matrix): number[] {
    const first = runNetwork(networks[0], poses);
    const scores = poseScores(first);
    const best = [...scores.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, SHORTLISTED_POSES);
    const shortlist = stackRows(best.map((pose) => rowOf(poses, pose)));
    const all = [first, ...networks.slice(1).map((network) => runNetwork(network, shortlist))];
    const opinions = all.map((logits) => softmax(classScores(logits), temperature));
    return labels.map((_, label) => opinions.reduce((sum, opinion) => sum + opinion[label], 0) / opinions.length);
  }

  return {
    classify(shape: Shape, top?: number): Classification {
      const projected = projectShape(shape);
      return answer(model, probabilities(allPoses(projected, signs)), projected, top);
    },

    /** The first network's last hidden layer, averaged over the poses by how likely each is. */
    embed(shape: Shape): Float32Array {
      const poses = allPoses(projectShape(shape), signs);
      const weights = Float32Array.from(softmax(poseScores(runNetwork(networks[0], poses))));
      const hidden = runNetwork(networks[0].slice(0, -1), poses);
      const active = asMatrix(
        hidden.values.map((value) => Math.max(0, value)),
        hidden.columns,
      );
      return multiply(asMatrix(weights, weights.length), active).values;
    },
  };
}
