import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { verifyEach } from '../../src/index.ts';
import { orThrow } from '../../src/results.ts';
import { inScratchFolder, simulate } from '../programs.js';
import { share } from './simulated.js';

/** In millimetres. */
const [TOLERANCE, PLACED, SIZED] = [0.2, 5, 0.05];

/** Each scan of a simulated set, with its defect as truth.tsv gives it and its inspection. */
export async function inspectAll(folder) {
  const rows = readFileSync(join(folder, 'truth.tsv'), 'utf8')
    .split('\n')
    .slice(1)
    .filter(Boolean)
    .map((line) => line.split('\t'));
  const scans = [];
  for (const [part, truths] of Map.groupBy(rows, ([name]) => name)) {
    const model = join(folder, 'models', `${part}.stl`);
    for await (const result of verifyEach(join(folder, 'scans', part), model, { tolerance: TOLERANCE })) {
      const [, defect, size, ...place] = truths.find(([, name]) => name === basename(result.file, '.ply'));
      scans.push({ ...orThrow(result), defect, size: Number(size), place: place[0] ? place.map(Number) : undefined });
    }
  }
  return scans;
}

const isPlaced = ({ regions: [worst], place }) =>
  worst !== undefined && Math.hypot(...worst.centre.map((part, k) => part - place[k])) <= PLACED;
const sizeError = ({ regions: [worst], size }) => Math.abs((worst?.deviation ?? 0) - size);

export default async function defects({ seeds }) {
  const scans = [];
  for (const seed of seeds) {
    await inScratchFolder(async (folder) => {
      simulate('defects', folder, '--seed', seed);
      scans.push(...(await inspectAll(folder)));
    });
  }
  const { good, bad } = Object.groupBy(scans, ({ defect }) => (defect === 'good' ? 'good' : 'bad'));
  const sized = bad.filter(({ size }) => size);
  return [
    share('good parts that pass', good, ({ match }) => match, '100%'),
    share('defective parts that fail', bad, ({ reason }) => reason === 'out-of-tolerance', '100%'),
    share(
      `worst regions within ${PLACED} mm of the defect`,
      bad.filter(({ place }) => place),
      isPlaced,
      '≥ 95%',
    ),
    share(`dents and pins sized within ${SIZED} mm`, sized, (scan) => sizeError(scan) <= SIZED, '100%'),
    { figure: 'largest error of size, mm', value: Math.max(...sized.map(sizeError)) },
  ];
}
