import { checkCounts } from '../counts.ts';
import type { Describer, Method, Settings } from '../describe/method.ts';
import { innerProduct } from '../describe/orthogonal.ts';
import { ShapeprintError } from '../errors.ts';
import { meanOf } from '../geometry/measure.ts';
import type { Shape } from '../geometry/shape.ts';
import { type Matrix, multiply, rowOf, stackRows, zeros } from '../kernels/matrix.ts';
import { type Basis, mirrorSigns, project, writeMirrored } from './basis.ts';
import type { Model } from './model-file.ts';
import { type Network, runNetwork } from './network.ts';
import { type Evidence, type Novelty, noveltyOf, tempered } from './novelty.ts';
import { classScores, logSumExp, softmax } from './scores.ts';
import { type Sizes, sizeAgainst, sizeLikelihoods, sizeOf } from './size.ts';
import type { Epoch } from './trainer.ts';

/** The first network tries every pose, and the others only this many that it liked best. */
const SHORTLISTED_POSES = 16;
const DEFAULT_TOP = 3;
/** A model knows its training shapes by this much of their keys. */
export const MARK_LENGTH = 12;

/** What every classifier holds. */
export interface ClassifierModel extends Model {
  task: 'classify';
  settings: Settings;
  labels: string[];
  temperature: number;
  novelty: Novelty;
  /** Only if size is evidence. */
  sizes?: Sizes;
  /** Whether it was trained on single views, and so expects scans, perhaps with a table in them. */
  views?: boolean;
  /** Models of format 1 do not say. */
  trainedOn?: string[];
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
  /** How far the shape is from the known shapes of its likeliest class. Past the limit, the label is null. */
  novelty: number;
  /** Present if its size withheld the label. `scale` would give it the usual size of its likeliest class. */
  hint?: { scale: number; text: string };
}

export interface ClassifierOptions {
  /** How many classes to list; 3 by default. */
  top?: number;
  /** The `novelty` above which a shape has no label; 1 by default. Lower names fewer strangers, and fewer known shapes. */
  novelty?: number;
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

/** Runs a trained model of `method`. It needs no Node. */
export function createClassifier(model: ClassifierModel, method: Method, options: ClassifierOptions = {}) {
  const { top = DEFAULT_TOP, novelty: limit = 1 } = options;
  checkCounts({ top });
  if (!(limit > 0)) throw new ShapeprintError('bad-option', `--novelty must be a number above 0, not ${limit}.`);
  const { labels, sizes } = model;
  const network = method.network?.(model);
  const { read, embed } = network
    ? {
        read(shape: Shape): Reading {
          const { scores, descriptor } = network(shape);
          return { chances: softmax(scores, model.temperature), evidence: [stackRows([descriptor])] };
        },
        embed: (shape: Shape) => network(shape).descriptor,
      }
    : runHead(model as HeadClassifier, method.create(model.settings));

  function classify(shape: Shape): Classification {
    let { chances, evidence } = read(shape);
    const size = sizes && sizeOf(shape);
    if (size) chances = softmax(sizeLikelihoods(sizes, size).map((each, label) => Math.log(each * chances[label])));
    const ranked = [...labels.keys()].sort((a, b) => chances[b] - chances[a]);
    const sized = size && sizeAgainst(sizes, size, ranked[0]);
    const novelty = Math.max(noveltyOf(model.novelty, evidence, ranked[0], chances[ranked[0]]), sized?.novelty ?? 0);
    const probabilityOf = (label: number) => tempered(chances[label], labels.length, novelty / limit);
    return {
      label: novelty > limit ? null : labels[ranked[0]],
      top: ranked.slice(0, top).map((label) => ({ label: labels[label], probability: probabilityOf(label) })),
      novelty,
      ...(sized && sized.novelty > limit && { hint: sizeHint(sized.scale, labels[ranked[0]], sizes, shape) }),
    };
  }
  return { classify, embed };
}

function sizeHint(scale: number, label: string, { unit }: Sizes, shape: Shape): Classification['hint'] {
  const times = Number(Math.max(scale, 1 / scale).toPrecision(2));
  const advice = !unit
    ? 'Is it in the unit of the training shapes?'
    : shape.unit
      ? `Is its unit really the ${shape.unit}?`
      : `If its unit is not the ${unit}, give --unit.`;
  return { scale, text: `${times} times too ${scale > 1 ? 'small' : 'large'} for "${label}". ${advice}` };
}

/** What the networks make of a shape. */
interface Reading {
  chances: number[];
  evidence: Evidence;
}

/** Runs a network on every pose. `hidden` gives a hidden layer, averaged over the poses by how likely each is. */
export function runPoses(network: Network, projected: Matrix, signs: Float32Array[]) {
  const [poses, layers] = [allPoses(projected, signs), [] as Matrix[]];
  const logits = runNetwork(network, poses, (layer) => layers.push(layer));
  const scores = poseScores(logits);
  const hidden = (layer: number) => multiply(stackRows([softmax(scores)]), layers.at(layer) as Matrix);
  // The first layer keeps more of what the classes do not need than later ones do. Only its direction counts.
  const { values } = hidden(0);
  const gain = Math.sqrt(values.length / (innerProduct(values, values) || 1));
  const evidence = [projected, stackRows([values.map((value) => gain * value)])];
  return { poses, logits, scores, hidden, evidence };
}

function runHead({ labels, basis, networks, temperature, mirrors }: HeadClassifier, describer: Describer) {
  const signs = mirrors.map((mirror) => mirrorSigns(basis, mirror));
  const runFirst = (shape: Shape) =>
    runPoses(networks[0], project(basis, describer.arrangement, describer.features(shape)), signs);
  return {
    read(shape: Shape): Reading {
      const { poses, logits, scores, evidence } = runFirst(shape);
      const best = [...scores.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, SHORTLISTED_POSES);
      const shortlist = stackRows(best.map((pose) => rowOf(poses, pose)));
      const all = [logits, ...networks.slice(1).map((network) => runNetwork(network, shortlist))];
      const opinions = all.map((each) => softmax(classScores(each), temperature));
      return { chances: labels.map((_, label) => meanOf(opinions.map((opinion) => opinion[label]))), evidence };
    },
    embed: (shape: Shape): Float32Array => runFirst(shape).hidden(-1).values,
  };
}
