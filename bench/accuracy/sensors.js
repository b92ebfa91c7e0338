import { shared } from '../programs.js';
import { hasWrongName, namingFigures, pooledTrials, share } from './simulated.js';

/** For each data set, the targets of each scanner, in percent. */
const TARGETS = {
  catalogue: { precise: { rank1: 99, own: 97, wrong: 0, strangers: 2 } },
  bricks: {
    handheld: { rank1: 97, own: 88, wrong: 1, strangers: 2 },
    'depth-camera': { rank1: 88, own: 60, wrong: 1.5, strangers: 5 },
  },
};

export default async function sensors({ seeds, size }) {
  const figures = [];
  for (const [source, targets] of Object.entries(TARGETS)) {
    const scanners = Object.keys(targets);
    const flags = [...size, '--source', shared(`data/${source}`)];
    const folders = scanners.flatMap((scanner) => [scanner, `${scanner}-strangers`]);
    const trials = await pooledTrials('sensors', folders, { seeds, size: flags, only: scanners });
    for (const [scanner, target] of Object.entries(targets)) {
      const name = `${source}, ${scanner}`;
      figures.push(
        ...namingFigures(name, trials[scanner], target),
        share(
          `${name}: strangers given a name`,
          trials[`${scanner}-strangers`],
          hasWrongName,
          `≤ ${target.strangers}%`,
        ),
      );
    }
  }
  return figures;
}
