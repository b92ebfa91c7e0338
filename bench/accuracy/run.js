// Prints the matcher's accuracy on the simulator's sets, pooled over seeds, and on real scans.
// Usage: npm run accuracy -- [real] [sensors] [scenes] [faces] [parts] [bunny] [similar] [defects] [sparse] [revisions] [--seeds 21,22,23,24,25] [--count N] [--trained]
// With --trained, each set of faces is matched with a model trained on the other people of its train folder.
// For classifiers the sets are modelnet, modelnet-aligned, modelnet-pointnet, shrec, lidar, strangers, views, bricks, paper, paper-sweeps
// and paper-descriptor; --data DIR puts another data set in the place of ModelNet10.
// For the IIT Indore report they are report and report-sweeps, on the first seed, with [--method M] [--epochs N].
import { parseArgs } from 'node:util';
import { Table } from '../../src/cli/table.ts';
import { wilsonInterval } from '../../src/evaluate/intervals.ts';

/** Five sets of faces give each figure 1,050 probes. None of these seeds was used for tuning. */
const SEEDS = '21,22,23,24,25';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: 'string', default: SEEDS },
    count: { type: 'string' },
    trained: { type: 'boolean' },
    method: { type: 'string' },
    epochs: { type: 'string' },
    data: { type: 'string' },
  },
});
const options = {
  trained: values.trained,
  data: values.data,
  method: values.method,
  epochs: values.epochs && Number(values.epochs),
  seeds: values.seeds.split(',').map(Number),
  size: values.count ? ['--count', values.count] : [],
};

const percent = (share) => `${(100 * share).toFixed(2)}%`;

// A set yields { figure, hits, total } or { figure, value }, with the target as text.
for (const set of positionals.length > 0 ? positionals : ['real', 'sensors', 'faces', 'parts', 'bunny', 'similar']) {
  const figures = await (await import(`./${set}.js`)).default(options);
  const table = new Table({
    [set]: ({ figure }) => figure,
    measured: ({ value, hits, total }) => value ?? (total ? percent(hits / total) : null),
    count: ({ hits, total }) => total && `${hits} of ${total}`,
    '95% interval': ({ hits, total }) => total && wilsonInterval(hits, total).map(percent).join(' to '),
    target: ({ target }) => target,
  });
  console.log(table.whole(figures));
}
