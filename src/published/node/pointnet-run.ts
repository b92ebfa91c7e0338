// One run of PointNet's training: its threads or GPU, its progress and its checkpoints.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { ShapeprintError } from '../../errors.ts';
import { seededRandom } from '../../geometry/random.ts';
import { encodeModel } from '../../learn/model-file.ts';
import { joinTeam, SOLO, sharedFloats, type TeamMemory, TeamStopped, teamMemory } from '../../learn/team.ts';
import type { Epoch } from '../../learn/trainer.ts';
import { readModel } from '../../node/files/model.ts';
import { writeAtomically } from '../../node/files/write.ts';
import { mapInThreads, type RunOptions } from '../../node/threads/pool.ts';
import { defineTask, type Work } from '../../node/threads/task.ts';
import { results } from '../../results.ts';
import { layOut, randomWeights, type Weights } from '../pointnet/architecture.ts';
import { type Differentiate, differentiateOnCpu, stepFloats } from '../pointnet/network.ts';
import {
  batchSize,
  type Plan,
  type State,
  stepsPerEpoch,
  type Trainer,
  trainEpoch,
  workDone,
} from '../pointnet/training.ts';

const PROGRESS_MS = 200;
/** A checkpoint takes 42 MB, which is longer to write than a small set's epoch is to train. */
const CHECKPOINT_MS = 10_000;

export interface PointNetOptions extends RunOptions {
  /** Where PointNet trains: `cpu` by default, or `gpu` through WebGPU. */
  device?: 'cpu' | 'gpu';
  /** Where PointNet keeps its state. By default `train` uses `OUT.checkpoint` and then removes it. */
  checkpoint?: string;
}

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

/** Trains on `clouds`, which lie in shared memory. With a `checkpoint` file, saves to it between epochs and resumes from it. */
export async function runPointNet(
  plan: Plan,
  clouds: Float32Array[],
  options: PointNetOptions,
): Promise<{ weights: Weights; history: Epoch[] }> {
  const checkpoint = options.checkpoint ? { path: options.checkpoint, run: digest(plan, clouds) } : undefined;
  const resumed = checkpoint && existsSync(checkpoint.path) ? await resume(checkpoint) : undefined;
  const state = shared(resumed ?? freshState(plan));
  const firstEpoch = state.progress[0] / stepsPerEpoch(plan);
  if (resumed) options.onWarning?.(`${checkpoint?.path}: resuming after epoch ${firstEpoch} of ${plan.epochs}.`);
  const run = { plan, clouds, state, firstEpoch, checkpoint };
  const report = reporter(run, options);
  const timer = setInterval(report, PROGRESS_MS);
  try {
    await (options.device === 'gpu' ? runOnGpu : runOnCores)(run, options);
    report();
  } finally {
    clearInterval(timer);
  }
  const { classes, parameters, statistics, curve } = state;
  const history = Array.from({ length: plan.epochs }, (_, epoch): Epoch => {
    const [loss, validationLoss, validationAccuracy] = curve.subarray(3 * epoch);
    return plan.validation.length > 0 ? { loss, validationLoss, validationAccuracy } : { loss };
  });
  return { weights: { classes, parameters, statistics }, history };
}

function digest(plan: Plan, clouds: Float32Array[]): string {
  return clouds
    .reduce((hash, cloud) => hash.update(cloud), createHash('sha256').update(JSON.stringify(plan)))
    .digest('hex');
}

function freshState({ classes, epochs, seed }: Plan): State {
  const weights = randomWeights(classes.reduce((most, each) => Math.max(most, each)) + 1, seededRandom(seed));
  const [means, squares, curve, progress] = [weights.parameters.length, weights.parameters.length, 3 * epochs, 2].map(
    (length) => new Float32Array(length),
  );
  return { ...weights, means, squares, curve, progress };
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

function reporter({ plan, state }: Run, { onProgress }: RunOptions): () => void {
  const steps = stepsPerEpoch(plan);
  let reported = state.progress[0];
  return () => {
    const [step, loss] = state.progress;
    if (step === reported) return;
    reported = step;
    const note = `epoch ${Math.ceil(step / steps)} of ${plan.epochs}, loss ${loss.toFixed(3)}`;
    onProgress?.({ stage: 'training', done: workDone(plan, step), total: workDone(plan, plan.epochs * steps), note });
  };
}

async function runEpochs({ firstEpoch, checkpoint, ...run }: Run, tools: Pick<Trainer, 'team' | 'differentiate'>) {
  let dueMs = 0;
  for (let epoch = firstEpoch; epoch < run.plan.epochs; epoch++) {
    await trainEpoch({ ...run, ...tools }, epoch);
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

const teamTask = defineTask(
  import.meta.url,
  ({ run, memory }: { run: Run; memory: TeamMemory }): Work<number, void> => {
    return async () => {
      const team = joinTeam(memory);
      try {
        await runEpochs(run, { team, differentiate: differentiateOnCpu(team) });
      } catch (thrown) {
        // The thread whose job failed reports why.
        if (!(thrown instanceof TeamStopped)) throw thrown;
      }
    };
  },
);

async function runOnGpu(run: Run, { signal }: RunOptions): Promise<void> {
  const { differentiateWithJax } = await import('../pointnet/autodiff.ts');
  const { withGpu } = await import('./gpu.ts');
  await withGpu(() => {
    const onGpu = differentiateWithJax(layOut(run.state.classes));
    const differentiate: Differentiate = (...step) => {
      signal?.throwIfAborted();
      return onGpu(...step);
    };
    return runEpochs(run, { team: SOLO, differentiate });
  });
}
