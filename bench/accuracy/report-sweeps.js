// The IIT Indore report's Tables 5.2 to 5.8 and Figures 5.1 and 5.4. Each split trains afresh.
import { evaluate } from '../../src/index.ts';
import { inScratchFolder } from '../programs.js';
import { neutralFaces, optionsFor, percent } from './report-faces.js';

const EXPERIMENTS = [
  { type: 1, split: 70 },
  { type: 2, split: 70 },
  { type: 1, split: 80 },
  { type: 1, split: 50 },
];

function pairFigures(kind, { accuracy, threshold, confusion }) {
  const counts = ({ accepted, rejected }) => `${accepted} accepted, ${rejected} rejected`;
  return {
    [`${kind} accuracy`]: `${percent(accuracy)} at ${threshold.toFixed(3)}`,
    [`${kind} genuine pairs`]: counts(confusion.genuine),
    [`${kind} impostor pairs`]: counts(confusion.impostor),
  };
}

export default ({ seeds: [seed], size, method = 'pointnet', ...rest }) =>
  inScratchFolder(async (folder) => {
    const faces = neutralFaces(folder, seed, size, method);
    const figures = [];
    for (const { type, split } of EXPERIMENTS) {
      const result = await evaluate(faces, { ...optionsFor(method, rest), protocol: 'published', type, split });
      const { plainAccuracy, siblingScores: siblings } = result;
      const values = {
        'plain PointNet': plainAccuracy === undefined ? undefined : percent(plainAccuracy),
        'rank-1': percent(result.rank1),
        AUC: result.auc.toFixed(4),
        ...pairFigures('test-train', result.pairs),
        ...pairFigures('test-test', result.testTest.pairs),
        'scores within one scan':
          siblings && `median ${siblings.median.toFixed(3)}, least ${siblings.least.toFixed(3)}`,
      };
      for (const [name, value] of Object.entries(values)) {
        if (value) figures.push({ figure: `Type ${'I'.repeat(type)}, ${split}-${100 - split}: ${name}`, value });
      }
    }
    return figures;
  });
