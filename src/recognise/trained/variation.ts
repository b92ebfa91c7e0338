import { orthonormalise } from '../../describe/orthogonal.ts';
import { quantile } from '../../geometry/measure.ts';
import { gaussian, type Random } from '../../geometry/random.ts';
import { asMatrix, type Matrix, multiply, rowOf, stackRows } from '../../kernels/matrix.ts';
import { rigidModes, type Variation } from '../../retrieve/compare-reliefs.ts';
import type { Surface } from '../../surface/surface.ts';

const MAX_MODES = 40;
/** A mode learned from fewer pairs than this describes those pairs, not their kind. */
const PAIRS_PER_MODE = 12;
const ROUNDS = 6;
/** In the template's radii. A disc that few pairs saw, or that always agreed, still has this spread. */
const MIN_SPREAD = 0.002;
/** The prior of a disc's spread counts as this many pairs. */
const PRIOR_PAIRS = 8;

/** The principal patterns in which genuine pairs differ, and the spread that they leave. NaN marks what was not seen. */
export function learnVariation(template: Surface, differences: Float32Array[], random: Random): Variation {
  const seen = stackRows(differences);
  const { rows, columns } = seen;
  const count = Math.max(1, Math.min(MAX_MODES, Math.floor(rows / PAIRS_PER_MODE)));
  let directions = asMatrix(
    new Float32Array(count * columns).map(() => gaussian(random)),
    columns,
  );
  let amounts: Matrix = asMatrix(new Float32Array(rows * count), count);
  let fitted: Float32Array = new Float32Array(rows * columns);
  // Power iteration, with each gap filled in from the round before.
  for (let round = 0; round < ROUNDS; round++) {
    const filled = asMatrix(seen.values.slice(), columns);
    for (let i = 0; i < fitted.length; i++) if (Number.isNaN(filled.values[i])) filled.values[i] = fitted[i];
    const weights = multiply(filled, directions, { transposeB: true });
    directions = orthonormalise(multiply(weights, filled, { transposeA: true }));
    amounts = multiply(filled, directions, { transposeB: true });
    fitted = multiply(amounts, directions).values;
  }
  const spreads = spreadsLeft(seen, fitted);
  const squares = multiply(amounts, amounts, { transposeA: true });
  const learned = Array.from({ length: count }, (_, k) =>
    rowOf(directions, k).map((part) => part * Math.sqrt(rowOf(squares, k)[k] / rows)),
  );
  const modes = [...rigidModes(template), ...learned].map((mode) => mode.map((height, i) => height / spreads[i]));
  return { spreads, modes: stackRows(modes) };
}

function spreadsLeft({ columns, values }: Matrix, fitted: Float32Array): Float32Array {
  const [sums, counts] = [new Float32Array(columns), new Float32Array(columns)];
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i])) continue;
    sums[i % columns] += Math.abs(values[i] - fitted[i]);
    counts[i % columns]++;
  }
  const prior = quantile(
    sums.map((sum, i) => sum / (counts[i] + 1)),
    0.9,
  );
  return sums.map((sum, i) => Math.max(MIN_SPREAD, (sum + PRIOR_PAIRS * prior) / (counts[i] + PRIOR_PAIRS)));
}
