import { CUBE_ROTATIONS, principalFrame } from '../geometry/frames.ts';
import { dotAt, quantile } from '../geometry/measure.ts';
import { buildTree, nearest, type Tree } from '../geometry/neighbours.ts';
import { fitPatches } from '../geometry/normals.ts';
import { randomIndices, seededRandom } from '../geometry/random.ts';
import { distinctPoints } from '../geometry/repeats.ts';
import { gatherPoints } from '../geometry/sample.ts';
import {
  compose,
  invert,
  movePoints,
  ontoAxes,
  rotationAbout,
  scaling,
  type Transform,
} from '../geometry/transform.ts';
import { joinFloats, someOf } from '../inspect/marks.ts';
import { closingMove } from '../inspect/settle.ts';
import { withResident } from '../kernels/runtime.ts';
import { perSurface } from '../surface/derived.ts';
import type { Centred } from './centred.ts';
import { discordOf } from './points.ts';

// A few thousand points on a thin-walled part have no normals to align by. Two such clouds are aligned by their points
// alone, and are copies if they mix as two samplings of one surface do.

const MAX_POINTS = 6000;

export const isSparse = ({ points, triangles }: Centred): boolean => !triangles && points.length <= 3 * MAX_POINTS;

/** A cloud's spacing is the usual distance to this neighbour. */
const NEIGHBOUR = 4;

export const sparseOf = perSurface(({ points }: Centred) => {
  const tree = buildTree(distinctPoints(points));
  const { distances } = nearest(tree, tree.points, NEIGHBOUR + 1);
  const spacing = quantile(
    distances.filter((_, i) => i % (NEIGHBOUR + 1) === NEIGHBOUR),
    0.5,
  );
  return { tree, spacing, axes: ontoAxes(principalFrame(points)) };
});

type Sparse = ReturnType<typeof sparseOf>;

/** Principal axes come in any order and sign, and two of equal spread in any turn about the third. */
const TURNS = CUBE_ROTATIONS.flatMap((turn) => [
  turn,
  ...[1, 2, 3, 4, 5].flatMap((step) =>
    [rotationAbout([1, 0, 0], (step * Math.PI) / 12), rotationAbout([0, 0, 1], (step * Math.PI) / 12)].map((spin) =>
      compose(spin, turn),
    ),
  ),
]);

/** Each round keeps the best few poses by some of the points, and draws them in by steps of these widths, in spacings. */
const ROUNDS = [
  { points: 64, kept: 40, widths: [], hopeless: 2 },
  { points: 250, kept: 12, widths: [2, 1, 0.6, 0.4], hopeless: 1.1 },
  { points: 1000, kept: 4, widths: [0.5, 0.3, 0.2], hopeless: 0.6 },
  { points: MAX_POINTS, kept: 1, widths: [0.15, 0.08, 0.05], hopeless: 0.5 },
];

/** The mean square distance to the other's points, in spacings. Two samplings of one surface give about 0.3. */
function costOf(points: Float32Array, pose: Transform, { tree, spacing }: Sparse): number {
  const { distances } = nearest(tree, movePoints(points, pose), 1, 2 * spacing);
  let sum = 0;
  for (let i = 0; i < distances.length; i++) sum += Math.min(2, distances[i] / spacing) ** 2;
  return sum / distances.length;
}

/** Each point is drawn to the plane through the few points nearest to it, as far as those lie flat. */
function drawn(points: Float32Array, pose: Transform, { tree, spacing }: Sparse, width: number): Transform {
  const placed = movePoints(points, pose);
  const { normals, offsets, roughness } = fitPatches(tree, placed, { minPoints: 5 });
  const gaps = roughness.map((_, i) => dotAt(offsets, i, normals));
  const weights = gaps.map((gap, i) => 1 / (1 + (gap ** 2 + (3 * roughness[i]) ** 2) / (width * spacing) ** 2) ** 2);
  return compose(closingMove(placed, normals, gaps, weights).move, pose);
}

function poseOf(own: Sparse, other: Sparse, ratio: number): Transform | undefined {
  const [from, to] = [compose(own.axes, scaling(ratio)), invert(other.axes)];
  let poses = TURNS.map((turn) => compose(to, turn, from));
  for (const { kept, widths, hopeless, ...round } of ROUNDS) {
    const points = someOf(own.tree.points, round.points);
    const ranked = poses.map((pose) => ({ pose, cost: costOf(points, pose, other) })).sort((a, b) => a.cost - b.cost);
    if (!(ranked[0].cost <= hopeless)) return undefined;
    poses = ranked
      .slice(0, kept)
      .map(({ pose }) => widths.reduce((last, width) => drawn(points, last, other, width), pose));
  }
  return poses[0];
}

/** No place of one surface has this many points of one sampling and none of the other. */
const PATCH_POINTS = 24;
/** Over the root of the number of points: how far past a half chance takes the share of neighbours of one's own cloud. */
const CHANCE = 1.65;

/** Whether two clouds of one size are shuffled into each other, as a whole and in every place. */
function areMixed(trees: Tree[]): boolean {
  const all = joinFloats(trees[0].points, trees[1].points);
  const [first, second] = trees.map((tree) => nearest(tree, all, PATCH_POINTS + 1).distances);
  const count = all.length / 3;
  let kin = 0;
  for (let i = 0; i < count; i++) {
    const [own, other] = i < count / 2 ? [first, second] : [second, first];
    const row = (PATCH_POINTS + 1) * i;
    if (own[row + PATCH_POINTS] < other[row]) return false;
    let same = 0;
    for (let n = 0; n < NEIGHBOUR; n++) if (own[row + 1 + same] < other[row + n - same]) same++;
    kin += same / NEIGHBOUR;
  }
  return kin / count <= 0.5 + CHANCE / Math.sqrt(count);
}

/** In spacings: a patch holds about a dozen points of each cloud. */
const PATCH_RADIUS = 1.7;
const MAX_DISCORD = 1.35;

/** Whether neither cloud stands off from the other, by more than two random halves of all their points do. */
function areLevel(trees: Tree[], radius: number): boolean {
  const all = joinFloats(trees[0].points, trees[1].points);
  const count = all.length / 3;
  const order = randomIndices(count, count, seededRandom());
  const halves = [order.subarray(0, count / 2), order.subarray(count / 2)].map((half) =>
    buildTree(gatherPoints(all, half)),
  );
  return discordOf(trees, all, radius) <= MAX_DISCORD * discordOf(halves, all, radius);
}

/** Whether two sparse clouds, the first at `ratio` times its size, show one surface as far as they can tell. */
export function sparseCoincide(copy: Centred, original: Centred, ratio: number): boolean {
  const [own, other] = [sparseOf(copy), sparseOf(original)];
  const pose = withResident([other.tree.nodes], () => poseOf(own, other, ratio));
  if (!pose) return false;
  const clouds = [movePoints(own.tree.points, pose), other.tree.points];
  const count = Math.min(...clouds.map(({ length }) => length / 3));
  const trees = clouds.map((points) =>
    buildTree(gatherPoints(points, randomIndices(points.length / 3, count, seededRandom()))),
  );
  return areMixed(trees) && areLevel(trees, PATCH_RADIUS * Math.max(ratio * own.spacing, other.spacing));
}
