// The paper's results that need no training: axis stability (Table 2), the time of each stage, and Figure 3b.
import { writeFileSync } from 'node:fs';
import { surfacePoints } from '../../src/describe/cloud.ts';
import { principalFrame } from '../../src/geometry/frames.ts';
import { randomIndices, seededRandom } from '../../src/geometry/random.ts';
import { gatherPoints } from '../../src/geometry/sample.ts';
import { reconstructField } from '../../src/index.ts';
import { readShape } from '../../src/node/files/read.ts';
import { canonicalSpace, createMachine, distanceField, embedField, inUnitBall } from '../../src/published/elm.ts';
import { shared } from '../programs.js';
import { labelledShapes } from './classifiers.js';

const DRAWS = 10;
const PICTURE = new URL('../../docs/reconstruction.svg', import.meta.url);
/** Cells across each slice, and the distance between the bands that they are shaded in. */
const [CELLS, BAND] = [120, 0.05];

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

function pairwiseCosines(axes, signed) {
  const cosine = (a, b) => a.reduce((sum, part, k) => sum + part * b[k], 0);
  const cosines = axes.flatMap((a, i) => axes.slice(0, i).map((b) => (signed ? cosine(a, b) : Math.abs(cosine(a, b)))));
  const centre = mean(cosines);
  return `${centre.toFixed(5)} ± ${Math.sqrt(mean(cosines.map((value) => (value - centre) ** 2))).toExponential(1)}`;
}

function axisStability(vertices, random) {
  return [10000, 5000, 1000].flatMap((count) => {
    const draw = () => gatherPoints(vertices, randomIndices(vertices.length / 3, count, random));
    const clouds = Array.from({ length: DRAWS }, () => inUnitBall(surfacePoints({ positions: draw() }, count)));
    const canonical = [50000, 10000, 5000].map((probeCount) => {
      const { probes } = createMachine({ probes: probeCount });
      const axes = clouds.map((cloud) => canonicalSpace(probes, distanceField(cloud, probes)).axes[0]);
      return { figure: `${count} points, ${probeCount} probes`, value: pairwiseCosines(axes, true) };
    });
    const principal = clouds.map((cloud) => principalFrame(cloud)[0]);
    return [{ figure: `${count} points, PCA, sign ignored`, value: pairwiseCosines(principal, false) }, ...canonical];
  });
}

function stageTimes(shapes) {
  const machine = createMachine();
  const figures = [];
  const stage = (figure, work) => {
    shapes.forEach(work);
    const before = process.cpuUsage();
    const results = shapes.map(work);
    figures.push({
      figure,
      value: `${(process.cpuUsage(before).user / 1000 / shapes.length).toFixed(2)} ms of CPU a shape`,
    });
    return results;
  };
  const fields = stage('distance field', (shape) =>
    distanceField(inUnitBall(surfacePoints(shape, 2048)), machine.probes),
  );
  const spaces = stage('SVD', (_, i) => canonicalSpace(machine.probes, fields[i]));
  stage('ELM', (_, i) => embedField(machine, fields[i], spaces[i]));
  return figures;
}

/** One slice as a path for each band of distance, made of runs of cells. */
function drawSlice(field, caption, place) {
  const paths = new Map();
  for (let y = 0; y < CELLS; y++) {
    const bandAt = (x) =>
      Math.hypot(2 * x + 1 - CELLS, 2 * y + 1 - CELLS) > CELLS
        ? -1
        : Math.max(0, Math.floor(field[y * CELLS + x] / BAND));
    for (let x = 0, end = 1; x < CELLS; x = end++) {
      while (end < CELLS && bandAt(end) === bandAt(x)) end++;
      if (bandAt(x) >= 0) paths.set(bandAt(x), `${paths.get(bandAt(x)) ?? ''}M${x} ${y}h${end - x}`);
    }
  }
  const bands = [...paths].map(
    ([band, path]) => `<path stroke="hsl(${5 * band} 90% ${30 + 4.5 * band}%)" d="${path}"/>`,
  );
  const label = `<text x="${CELLS / 2}" y="${CELLS + 9}" font-size="7" text-anchor="middle">${caption}</text>`;
  return `<g transform="translate(${4 + place * (CELLS + 4)} 4)">${bands.join('')}${label}</g>`;
}

function reconstruction(bunny) {
  const across = (cell) => (2 * cell + 1) / CELLS - 1;
  const slice = Float32Array.from(
    Array.from({ length: CELLS ** 2 }, (_, i) => [across(i % CELLS), -across(Math.floor(i / CELLS)), 0]).flat(),
  );
  const inBall = [...Array(CELLS ** 2).keys()].filter((i) => Math.hypot(slice[3 * i], slice[3 * i + 1]) <= 1);
  const fits = [300, 1000].map((nodes) => ({ nodes, ...reconstructField(bunny, slice, { nodes }) }));
  const slices = [
    drawSlice(fits[0].exact, 'exact', 0),
    ...fits.map(({ nodes, reconstructed }, i) => drawSlice(reconstructed, `${nodes} nodes`, i + 1)),
  ];
  const title = '<title>A slice of the distance field of the Stanford bunny, exact and reconstructed</title>';
  const box = `viewBox="0 0 ${3 * CELLS + 16} ${CELLS + 18}" font-family="sans-serif" shape-rendering="crispEdges"`;
  writeFileSync(
    PICTURE,
    `<svg xmlns="http://www.w3.org/2000/svg" ${box}>${title}<rect width="100%" height="100%" fill="white"/>\n${slices.join('\n')}\n</svg>\n`,
  );
  return fits.map(({ nodes, exact, reconstructed }) => ({
    figure: `reconstruction, ${nodes} nodes`,
    value: `${Math.sqrt(mean(inBall.map((i) => (exact[i] - reconstructed[i]) ** 2))).toFixed(4)} of the radius, RMS`,
  }));
}

export default async function paperDescriptor({ seeds: [seed], data = shared('data/modelnet10') }) {
  const bunny = await readShape(shared('data/bunny/bun_zipper.ply'));
  const shapes = (await labelledShapes(data, 'test')).filter((_, i) => i % 4 === 0);
  return [...axisStability(bunny.positions, seededRandom(seed)), ...stageTimes(shapes), ...reconstruction(bunny)];
}
