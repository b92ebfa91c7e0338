import { checkpointOf, type Learned, type TrainOptions } from '../../commands/train.ts';
import type { Settings } from '../../describe/method.ts';
import { seededRandom } from '../../geometry/random.ts';
import { stackRows } from '../../kernels/matrix.ts';
import type { PointNetClassifier } from '../../learn/classifier.ts';
import { calibrateClassifier } from '../../learn/classifier-plan.ts';
import { byClass } from '../../learn/examples.ts';
import { fitNovelty, REMEMBERED_SHAPES } from '../../learn/novelty.ts';
import type { Input } from '../../node/files/inputs.ts';
import { labelOf } from '../../node/files/labels.ts';
import { mapShapes, type ShapeWork } from '../../node/threads/map-shapes.ts';
import { mapInOrder, type RunOptions } from '../../node/threads/pool.ts';
import { defineTask, type Work } from '../../node/threads/task.ts';
import { checkedLabels } from '../../node/training/classifier.ts';
import { isFailure, results } from '../../results.ts';
import { DESCRIPTOR_LENGTH, type Weights } from '../pointnet/architecture.ts';
import { applyToCloud, cloudOf, MOST_POINTS } from '../pointnet/model.ts';
import { type Draw, drawPoints, type Plan } from '../pointnet/training.ts';
import { runPointNet, shareArrays } from './pointnet-run.ts';

export const POINTNET_DEFAULTS = { epochs: 40, dropout: 0.3 };
/** One shape in this many is held out. */
const FOLDS = 10;
/** Shapes of one class differ in their proportions, so a classifier's copies may too. */
const DISTURBANCE = { stretch: 1.15, noise: 0.01 };
/** The points kept of all shapes together, to draw subsets from: 400 MB. Each keeps at least two subsets' worth. */
const POOLED_POINTS = 2 ** 25;

export const poolSize = (points: number, shapes: number): number =>
  Math.min(MOST_POINTS, Math.max(2 * points, Math.floor(POOLED_POINTS / shapes)));

export async function trainPointNetClassifier(
  inputs: Input[],
  settings: Settings,
  options: TrainOptions,
): Promise<Learned> {
  const { epochs = POINTNET_DEFAULTS.epochs, dropout = POINTNET_DEFAULTS.dropout, subsamples = 0 } = options;
  const config = { count: poolSize(settings.points, inputs.length) };
  const task = cloudTask(config, 'reading');
  const read = await results(mapShapes(task, inputs, options));
  const [shapes, failures] = [read.filter((each) => !isFailure(each)) as Labelled[], read.filter(isFailure)];
  const labels = checkedLabels(
    shapes.map(({ label }) => label),
    failures,
  );
  const random = seededRandom(options.seed);
  const classOf = new Map(labels.map((label, i) => [label, i]));
  const classes = shapes.map(({ label }) => classOf.get(label) as number);
  const groups = byClass({ classes, classCount: labels.length }, random);
  const validation = groups.flat().filter((_, i) => i % FOLDS === 0);
  const learned = groups.flat().filter((_, i) => i % FOLDS !== 0);
  const plan: Plan = {
    classes,
    training: learned.flatMap((cloud) => new Array(1 + subsamples).fill({ cloud })),
    validation,
    points: settings.points,
    pose: settings.pose,
    disturbance: DISTURBANCE,
    epochs,
    dropout,
    seed: Math.floor(random() * 2 ** 31),
  };
  const clouds = shareArrays(shapes.map(({ points }) => points));
  const { weights, history } = await runPointNet(plan, clouds, { ...options, checkpoint: checkpointOf(options) });

  const judged = [...new Set([...validation, ...groups.flatMap((group) => group.slice(0, REMEMBERED_SHAPES))])];
  const draws = judged.map((cloud) => ({ cloud, seed: cloud }));
  const answers = await applyToClouds(weights, clouds, settings.points, draws, options);
  const heldOut = validation.map((shape, i) => ({ scores: answers[i].scores, label: classes[shape] }));
  const { confidences, ...calibration } = calibrateClassifier(heldOut);
  const examples = {
    rows: stackRows(answers.map(({ descriptor }) => descriptor)),
    variants: 1,
    orders: 1,
    noise: 0,
    classes: judged.map((shape) => classes[shape]),
    classCount: labels.length,
  };
  const model: PointNetClassifier = {
    task: 'classify',
    settings,
    labels,
    pointnet: weights,
    temperature: calibration.temperature,
    novelty: fitNovelty(examples, new Float32Array(DESCRIPTOR_LENGTH).fill(1), confidences, random),
    history: [history],
  };
  return { model, labels, samples: shapes.length, validation: calibration.validation, failures };
}

interface Labelled {
  label: string;
  points: Float32Array;
}

const cloudTask = defineTask(import.meta.url, ({ count }: { count: number }): ShapeWork<Labelled> => {
  return ({ shape, input }) => ({ label: labelOf(input, shape), points: cloudOf(shape, count).points });
});

type Answer = ReturnType<typeof applyToCloud>;

export function applyToClouds(
  weights: Weights,
  clouds: Float32Array[],
  points: number,
  draws: Required<Draw>[],
  options: RunOptions,
) {
  const task = applyTask({ weights, clouds, points }, 'describing');
  return results(mapInOrder(task, draws, options));
}

const applyTask = defineTask(
  import.meta.url,
  (config: { weights: Weights; clouds: Float32Array[]; points: number }): Work<Required<Draw>, Answer> => {
    const { weights, clouds, points } = config;
    return ({ cloud, seed }) => applyToCloud(weights, drawPoints(clouds[cloud], points, seed));
  },
);
