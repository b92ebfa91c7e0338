// One run of PointNet's training: its threads or GPU, its progress and its checkpoints.

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Settings } from '../../describe/method.ts';
import { ShapeprintError } from '../../errors.ts';
import { seededRandom } from '../../geometry/random.ts';
import { encodeModel } from '../../learn/model-file.ts';
import { joinTeam, SOLO, sharedFloats, type TeamMemory, TeamStopped, teamMemory } from '../../learn/team.ts';
import { type Epoch, startState } from '../../learn/trainer.ts';
import { readModel } from '../../node/files/model.ts';
import { writeAtomically } from '../../node/files/write.ts';
import { mapInOrder, mapInThreads, type RunOptions, watched } from '../../node/threads/pool.ts';
import { defineTask } from '../../node/threads/task.ts';
import type { LearnOptions } from '../../node/training/options.ts';
import type { Progress } from '../../progress.ts';
import { results } from '../../results.ts';
import { randomWeights, type Weights } from '../pointnet/architecture.ts';
import { applyToCloud } from '../pointnet/model.ts';
import { differentiateOnCpu, stepFloats } from '../pointnet/network.ts';
import {
  batchSize,
  type Draw,
  drawPoints,
  type Plan,
  type State,
  stepsPerEpoch,
  type Trainer,
  trainPointNet,
  workDone,
} from '../pointnet/training.ts';

const DEFAULTS = { epochs: 40, dropout: 0.3 };
/** A checkpoint takes 42 MB, which is longer to write than a small set's epoch is to train. */
const CHECKPOINT_MS = 10_000;

interface Checkpoint {
  task: 'checkpoint';
  /** A digest of the plan and the clouds. */
  run: string;
  state: State;
}

interface Run extends Pick<Trainer, 'plan' | 'clouds' | 'state'> {
  firstEpoch: number;
  checkpoint?: { path: string; run: string };
}

/** With a `checkpoint` file, saves to it between epochs and resumes from it. `apply` runs the result on some draws. */
export async function learnPointNet(
  given: Float32Array[],
  { disturbance, seed, ...draws }: Omit<Plan, 'points' | 'pose' | 'epochs' | 'dropout'>,
  options: LearnOptions & Settings,
) {
  const { points, pose, epochs = DEFAULTS.epochs, dropout = DEFAULTS.dropout } = options;
  const [plan, clouds] = [{ ...draws, points, pose, disturbance, epochs, dropout, seed }, shareArrays(given)];
  const digest = clouds.reduce((hash, cloud) => hash.update(cloud), createHash('sha256').update(JSON.stringify(plan)));
  const checkpoint = options.checkpoint ? { path: options.checkpoint, run: digest.digest('hex') } : undefined;
  const resumed = checkpoint && existsSync(checkpoint.path) ? await resume(checkpoint) : undefined;
  const state = shared(resumed ?? freshState(plan));
  const firstEpoch = state.progress[0] / stepsPerEpoch(plan);
  if (resumed) options.onWarning?.(`${checkpoint?.path}: resuming after epoch ${firstEpoch} of ${plan.epochs}.`);
  const run = { plan, clouds, state, firstEpoch, checkpoint };
  await watched((options.device === 'gpu' ? runOnGpu : runOnCores)(run, options), options, () => progressOf(run));
  const { classes, parameters, statistics, curve } = state;
  const history = Array.from({ length: plan.epochs }, (_, epoch): Epoch => {
    const [loss, validationLoss, validationAccuracy] = curve.subarray(3 * epoch);
    return plan.validation.length > 0 ? { loss, validationLoss, validationAccuracy } : { loss };
  });
  const weights = { classes, parameters, statistics };
  const task = applyTask({ weights, clouds, points }, 'describing');
  return { weights, history, apply: (some: Required<Draw>[]) => results(mapInOrder(task, some, options)) };
}

const applyTask = defineTask(
  import.meta.url,
  ({ weights, clouds, points }: { weights: Weights; clouds: Float32Array[]; points: number }) =>
    ({ cloud, seed }: Required<Draw>) =>
      applyToCloud(weights, drawPoints(clouds[cloud], points, seed)),
);

function freshState({ classes, epochs, seed }: Plan): State {
  const weights = randomWeights(classes.reduce((most, each) => Math.max(most, each)) + 1, seededRandom(seed));
  return { ...weights, ...startState(weights.parameters), curve: new Float32Array(3 * epochs) };
}

async function resume({ path, run }: { path: string; run: string }): Promise<State> {
  const saved = await readModel<Checkpoint>(path, 'checkpoint');
  if (saved.run === run) return saved.state;
  throw new ShapeprintError(
    'bad-option',
    `${path}: this is an unfinished run with other shapes or options. Repeat that command, delete this file, or choose another name.`,
  );
}

/** Copies arrays into one block of shared memory, so that threads need no copies of their own. */
export function shareArrays(arrays: Float32Array[]): Float32Array[] {
  const block = sharedFloats(arrays.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  return arrays.map((array) => {
    block.set(array, at);
    at += array.length;
    return block.subarray(at - array.length, at);
  });
}

function shared({ classes, ...arrays }: State): State {
  const copies = shareArrays(Object.values(arrays));
  return { classes, ...Object.fromEntries(Object.keys(arrays).map((name, i) => [name, copies[i]])) } as State;
}

function progressOf({ plan, state }: Run): Progress {
  const [steps, [step, loss]] = [stepsPerEpoch(plan), state.progress];
  const note = step > 0 ? `epoch ${Math.ceil(step / steps)} of ${plan.epochs}, loss ${loss.toFixed(3)}` : undefined;
  return { stage: 'training', done: workDone(plan, step), total: workDone(plan, plan.epochs * steps), note };
}

async function runEpochs({ firstEpoch, checkpoint, ...run }: Run, tools: Pick<Trainer, 'team' | 'differentiate'>) {
  let dueMs = 0;
  for (let epoch = firstEpoch; epoch < run.plan.epochs; epoch++) {
    await trainPointNet({ ...run, ...tools }, epoch);
    if (!checkpoint) continue;
    for (const _ of tools.team.share(1)) {
      if (performance.now() < dueMs && epoch < run.plan.epochs - 1) continue;
      dueMs = performance.now() + CHECKPOINT_MS;
      const saved: Checkpoint = { task: 'checkpoint', run: checkpoint.run, state: run.state };
      await writeAtomically(checkpoint.path, encodeModel(saved));
    }
  }
}

async function runOnCores(run: Run, { threads = availableParallelism(), signal }: RunOptions): Promise<void> {
  const size = batchSize(run.plan);
  const memory = teamMemory(stepFloats(size, run.plan.points, run.state.classes));
  const task = teamTask({ run, memory }, 'training');
  const members = [...new Array(Math.min(threads, size)).keys()];
  await results(mapInThreads(task, members, members.length, signal));
}

const teamTask = defineTask(import.meta.url, ({ run, memory }: { run: Run; memory: TeamMemory }) => async () => {
  const team = joinTeam(memory);
  await runEpochs(run, { team, differentiate: differentiateOnCpu(team) }).catch((thrown) => {
    // The thread whose job failed reports why.
    if (!(thrown instanceof TeamStopped)) throw thrown;
  });
});

async function runOnGpu(run: Run, { signal }: RunOptions): Promise<void> {
  const differentiate = await (await import('./gpu.ts')).differentiateOnGpu(run.state.classes, signal);
  return runEpochs(run, { team: SOLO, differentiate });
}
