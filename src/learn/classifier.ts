import { checkCounts } from '../counts.ts';
import type { Describer, Features, Method, Settings } from '../describe/method.ts';
import { innerProduct } from '../describe/orthogonal.ts';
import { ShapeprintError } from '../errors.ts';
import { meanOf } from '../geometry/measure.ts';
import type { Shape } from '../geometry/shape.ts';
import { asMatrix, type Matrix, multiply, rowOf, stackRows, zeros } from '../kernels/matrix.ts';
import { type Basis, mirrorSigns, project, writeMirrored } from './basis.ts';
import type { Model } from './model-file.ts';
import { type Network, runNetwork } from './network.ts';
import { type Evidence, type Novelty, noveltyOf, tempered } from './novelty.ts';
import { type PointNetwork, runPointNetwork } from './point-network.ts';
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
  /** One beside each of `networks`, where the method has key points. Models of format 1 have none. */
  pointNetworks?: PointNetwork[];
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
function allPoses(projected: Matrix, signs: Float32Array[]): Matrix {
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
    let { chances, ...reading } = read(shape);
    const size = sizes && sizeOf(shape);
    if (size) chances = softmax(sizeLikelihoods(sizes, size).map((each, label) => Math.log(each * chances[label])));
    const ranked = [...labels.keys()].sort((a, b) => chances[b] - chances[a]);
    const sized = size && sizeAgainst(sizes, size, ranked[0]);
    const novelty = Math.max(noveltyOf(model.novelty, reading, ranked[0], chances[ranked[0]]), sized?.novelty ?? 0);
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
  doubt?: number;
}

/** Runs a network on every pose. `hidden` gives a hidden layer, averaged over the poses by how likely each is. */
function runPoses(network: Network, projected: Matrix, signs: Float32Array[]) {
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

/** How likely each of so many `orders` of the axes is. `logits` holds as many numbers for each, in turn. */
export const orderChances = (logits: Float32Array, orders: number): number[] =>
  softmax(poseScores(asMatrix(logits, logits.length / orders)));

/** A shape in the learned basis, and its key points. */
interface Seen {
  projected: Matrix;
  keyPoints?: Int8Array;
}

const meanScores = (dense: number[], ofPoints?: number[]): number[] =>
  ofPoints ? dense.map((score, label) => (score + ofPoints[label]) / 2) : dense;

/** What the two networks of one fold make of a shape. */
export function judge(
  network: Network,
  pointNetwork: PointNetwork | undefined,
  { projected, keyPoints }: Seen,
  { mirrors, signs }: { mirrors: number[]; signs: Float32Array[] },
) {
  const { poses, logits, scores: ofPoses, evidence } = runPoses(network, projected, signs);
  const chances = orderChances(logits.values, projected.rows);
  const runPoints = (each?: PointNetwork) => each && keyPoints && runPointNetwork(each, keyPoints, chances, mirrors);
  const ofPoints = runPoints(pointNetwork);
  /** The scores of another fold, which tries only the poses that this one liked. */
  function second(other: Network, otherPoints?: PointNetwork): number[] {
    const best = [...ofPoses.keys()].sort((a, b) => ofPoses[b] - ofPoses[a]).slice(0, SHORTLISTED_POSES);
    const shortlist = stackRows(best.map((pose) => rowOf(poses, pose)));
    return meanScores(classScores(runNetwork(other, shortlist)), runPoints(otherPoints)?.scores);
  }
  const scores = meanScores(classScores(logits), ofPoints?.scores);
  const doubt = 1 - Math.max(...softmax(scores));
  return { scores, evidence: ofPoints ? [...evidence, ofPoints.pooled] : evidence, doubt, second };
}

function runHead(model: HeadClassifier, { features, withKeyPoints, arrangement }: Describer) {
  const { labels, basis, networks, pointNetworks, temperature, mirrors } = model;
  const signs = mirrors.map((mirror) => mirrorSigns(basis, mirror));
  return {
    read(shape: Shape): Reading {
      const described: Features = pointNetworks && withKeyPoints ? withKeyPoints(shape) : { values: features(shape) };
      const seen = { ...described, projected: project(basis, arrangement, described.values) };
      const { scores, evidence, doubt, second } = judge(networks[0], pointNetworks?.[0], seen, { mirrors, signs });
      const all = networks.map((network, fold) => (fold ? second(network, pointNetworks?.[fold]) : scores));
      const opinions = all.map((each) => softmax(each, temperature));
      return { chances: labels.map((_, label) => meanOf(opinions.map((opinion) => opinion[label]))), evidence, doubt };
    },
    embed: (shape: Shape): Float32Array =>
      runPoses(networks[0], project(basis, arrangement, features(shape)), signs).hidden(-1).values,
  };
}
