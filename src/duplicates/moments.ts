import { principalFrame } from '../geometry/frames.ts';
import { cloudMoments, middleOf } from '../geometry/measure.ts';
import { evenIndices, gatherPoints } from '../geometry/sample.ts';
import type { Positions } from '../geometry/shape.ts';
import { dot, type Vector } from '../geometry/transform.ts';

/** What no pose, reflection or triangulation changes, and the centre about which it holds. */
export interface Invariants {
  /** In radii: the spread along each principal axis, the widest first, then a fourth and a third moment. */
  moments: number[];
  origin: Vector;
  radius: number;
}

/** Dunavant's rule, exact to degree four on a triangle: each weight holds at (a, a, 1 − 2a) in its three orders. */
const RULE = [
  { a: 0.445948490915965, weight: 0.223381589678011 },
  { a: 0.091576213509771, weight: 0.109951743655322 },
];
/** In squared radii. A triangle with shorter sides moves no moment by a millionth if it is taken for its centre. */
const TINY = 1e-5;

/** The sums are of 1; x, y, z; xx, yy, zz, xy, xz, yz; each of x, y, z times the square length; and that squared. */
function add(sums: Float64Array, x: number, y: number, z: number, weight: number): void {
  const square = x * x + y * y + z * z;
  const wx = weight * x;
  const wy = weight * y;
  const wz = weight * z;
  sums[0] += weight;
  sums[1] += wx;
  sums[2] += wy;
  sums[3] += wz;
  sums[4] += wx * x;
  sums[5] += wy * y;
  sums[6] += wz * z;
  sums[7] += wx * y;
  sums[8] += wx * z;
  sums[9] += wy * z;
  sums[10] += wx * square;
  sums[11] += wy * square;
  sums[12] += wz * square;
  sums[13] += weight * square * square;
}

/** Moves sums that were taken about `near` to the true centre. */
function invariantsOf(sums: Float64Array, near: Vector): Invariants {
  const [, x, y, z, xx, yy, zz, xy, xz, yz, tx, ty, tz, fourth] = sums.map((sum) => sum / sums[0]);
  const [centre, third] = [
    [x, y, z],
    [tx, ty, tz],
  ];
  const rows = [
    [xx, xy, xz],
    [xy, yy, yz],
    [xz, yz, zz],
  ];
  const [shift, square, pulled] = [dot(centre, centre), xx + yy + zz, rows.map((row) => dot(row, centre))];
  const size = square - shift;
  const spread = rows.map((row, j) => row.map((sum, k) => (sum - centre[j] * centre[k]) / size));
  // The rows of a symmetric matrix have its eigenvectors for their principal axes.
  const spreads = principalFrame(Float32Array.from(spread.flat()), [0, 0, 0]).map((axis) =>
    Math.sqrt(
      Math.abs(
        dot(
          axis,
          spread.map((row) => dot(row, axis)),
        ),
      ),
    ),
  );
  const skew = third.map((sum, k) => sum - 2 * pulled[k] + (2 * shift - square) * centre[k]);
  const peak = fourth - 4 * dot(third, centre) + 4 * dot(pulled, centre) + 2 * square * shift - 3 * shift ** 2;
  return {
    moments: [...spreads, (peak / size ** 2) ** 0.25, Math.hypot(...skew) / size ** 1.5 / 3],
    origin: near.map((part, k) => part + centre[k]) as Vector,
    radius: Math.sqrt(size),
  };
}

export function cloudInvariants(points: Float32Array): Invariants {
  const sums = new Float64Array(14);
  for (let i = 0; i < points.length; i += 3) add(sums, points[i], points[i + 1], points[i + 2], 1);
  return invariantsOf(sums, [0, 0, 0]);
}

/** One pass gives them exactly, with the area and the share of it that faces one way. */
export function meshInvariants(
  positions: Positions,
  triangles: Uint32Array,
): Invariants & { area: number; facing: number } {
  const corners = evenIndices(triangles.length, 500).map((corner) => triangles[corner]);
  const some = gatherPoints(positions, corners, new Float64Array(3 * corners.length));
  const near = middleOf(some);
  const [ox, oy, oz] = near;
  const tiny = TINY * cloudMoments(some).radius ** 2;
  const [sums, facing] = [new Float64Array(14), new Float64Array(3)];
  for (let t = 0; t < triangles.length; t += 3) {
    const a = 3 * triangles[t];
    const b = 3 * triangles[t + 1];
    const c = 3 * triangles[t + 2];
    const ux = positions[b] - positions[a];
    const uy = positions[b + 1] - positions[a + 1];
    const uz = positions[b + 2] - positions[a + 2];
    const vx = positions[c] - positions[a];
    const vy = positions[c + 1] - positions[a + 1];
    const vz = positions[c + 2] - positions[a + 2];
    const nx = (uy * vz - uz * vy) / 2;
    const ny = (uz * vx - ux * vz) / 2;
    const nz = (ux * vy - uy * vx) / 2;
    facing[0] += nx;
    facing[1] += ny;
    facing[2] += nz;
    const area = Math.sqrt(nx * nx + ny * ny + nz * nz);
    const x = positions[a] - ox;
    const y = positions[a + 1] - oy;
    const z = positions[a + 2] - oz;
    if (ux * ux + uy * uy + uz * uz + vx * vx + vy * vy + vz * vz < tiny) {
      add(sums, x + (ux + vx) / 3, y + (uy + vy) / 3, z + (uz + vz) / 3, area);
      continue;
    }
    for (let n = 0; n < 6; n++) {
      const { a: share, weight } = RULE[n & 1];
      const u = n >> 1 === 1 ? 1 - 2 * share : share;
      const v = n >> 1 === 2 ? 1 - 2 * share : share;
      add(sums, x + u * ux + v * vx, y + u * uy + v * vy, z + u * uz + v * vz, weight * area);
    }
  }
  return { ...invariantsOf(sums, near), area: sums[0], facing: Math.hypot(...facing) / sums[0] };
}
