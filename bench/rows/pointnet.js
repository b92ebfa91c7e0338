import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { tuneForMatrices } from '../../src/cli/engine.ts';
import { gaussian, seededRandom } from '../../src/geometry/random.ts';
import { asMatrix } from '../../src/kernels/matrix.ts';
import { joinTeam, teamMemory } from '../../src/learn/team.ts';
import { startState, trainEpoch } from '../../src/learn/trainer.ts';
import { mapInThreads } from '../../src/node/threads/pool.ts';
import { defineTask } from '../../src/node/threads/task.ts';
import { shareArrays } from '../../src/published/node/pointnet-run.ts';
import { architectureOf, dropoutWidths, randomWeights } from '../../src/published/pointnet/architecture.ts';
import { differentiateOnCpu, infer, stepFloats } from '../../src/published/pointnet/network.ts';
import { learnFrom, RATES } from '../../src/published/pointnet/training.ts';
import { results } from '../../src/results.ts';
import { peer } from '../programs.js';

// The peer's batch and number of tries.
const [CLOUDS, POINTS, CLASSES, TRIES] = [32, 1024, 10, 3];

const timingTask = defineTask(import.meta.url, ({ state, batch, memory, seconds }) => {
  return async () => {
    const team = joinTeam(memory);
    const differentiate = (gradient) =>
      learnFrom({ team, state, differentiate: differentiateOnCpu(team) }, batch, gradient);
    const jobs = [
      () => trainEpoch(state, { ...RATES, epochs: 1, stepsPerEpoch: 1 }, 0, differentiate, team),
      () => infer(state, batch.clouds, team),
    ];
    const now = () => Number(process.hrtime.bigint()) / 1e9;
    for (const [i, job] of jobs.entries()) {
      for (let attempt = 0; attempt < TRIES; attempt++) {
        team.release();
        for (const _ of team.share(1)) seconds[2] = now();
        await job();
        for (const _ of team.share(1)) seconds[i] = Math.min(seconds[i], now() - seconds[2]);
      }
    }
  };
});

async function bestSeconds(threads) {
  const random = seededRandom();
  const { classes, ...weights } = randomWeights(CLASSES, random);
  const arrays = { ...weights, ...startState(weights.parameters) };
  const rows = (columns, draw) => asMatrix(new Float32Array(CLOUDS * columns).map(draw), columns);
  const shared = shareArrays(Object.values(arrays));
  const config = {
    state: { classes, ...Object.fromEntries(Object.keys(arrays).map((name, i) => [name, shared[i]])) },
    batch: {
      clouds: rows(3 * POINTS, () => gaussian(random)),
      targets: rows(CLASSES, (_, i) => Number(i % CLASSES === Math.floor(i / CLASSES) % CLASSES)),
      masks: dropoutWidths(architectureOf(CLASSES)).map((width) => rows(width, () => 1).values),
    },
    memory: teamMemory(stepFloats(CLOUDS, POINTS, CLASSES)),
    // The best step, the best forward pass, and when the present try began.
    seconds: new Float64Array(new SharedArrayBuffer(24)).fill(Infinity),
  };
  const task = timingTask(config, 'timing');
  await results(mapInThreads(task, [...Array(threads).keys()], threads));
  return config.seconds;
}

// The CLI's flags hold for a whole process, so each timing gets its own.
if (import.meta.main) {
  const [threads, caller] = process.argv.slice(2);
  if (caller === 'CLI') tuneForMatrices();
  console.log(JSON.stringify([...(await bestSeconds(Number(threads)))]));
}

/** PointNet with both T-nets on 32 clouds of 1,024 points, on one core and on all. Neither side is warmed up. */
export default function pointnet() {
  return [...new Set([1, availableParallelism()])].flatMap((threads) => {
    const theirs = peer('pointnet_step.py', threads);
    return ['CLI', 'library'].flatMap((caller) => {
      const [step, forward] = JSON.parse(execFileSync(process.execPath, [import.meta.filename, `${threads}`, caller]));
      const common = { target: 2, note: `threads: ${threads}; as the ${caller} runs it` };
      return [
        { job: 'PointNet, a training step', ours: step, peer: theirs.stepSeconds, ...common },
        { job: 'PointNet, a forward pass', ours: forward, peer: theirs.forwardSeconds, ...common },
      ];
    });
  });
}
