// Families of generated objects, in millimetres. The members of a family differ in one dimension or one feature.
import earcut from 'earcut';
import { gaussian, seededRandom } from '../../src/geometry/random.ts';
import { compose, moveShape, randomRotation, scaling, translation } from '../../src/geometry/transform.ts';
import { gridMesh, joined, sphere, turned } from '../../test/solids.js';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const ring = (radius, sides = 24, [x, y] = [0, 0]) =>
  times(sides, (i) => [Math.cos, Math.sin].map((f, k) => [x, y][k] + radius * f((2 * Math.PI * (i + 0.5)) / sides)));

/** A solid between two heights, from its outline and its holes. */
function prism(loops, low, high) {
  const starts = loops.slice(1).map((_, i) => loops.slice(0, i + 1).flat().length);
  const triangles = Uint32Array.from(earcut(loops.flat(2), starts));
  const cap = (z) => ({ positions: loops.flat().flatMap(([x, y]) => [x, y, z]), triangles });
  const wall = (loop) =>
    gridMesh(loop.length, 1, (u, v) => [...loop[Math.round(u * loop.length) % loop.length], v ? high : low]);
  return joined(cap(low), cap(high), ...loops.map(wall));
}

const rectangle = (x, y, width, depth) => [
  [x, y],
  [x + width, y],
  [x + width, y + depth],
  [x, y + depth],
];

// A design takes `size(low, high)` for each dimension and `choice(count)` for each feature.
const DESIGNS = {
  /** A grid of holes and bosses, solid or hollow underneath, perhaps with an upright flange. */
  plate({ size, choice, fixed }) {
    const [pitch, columns, rows, height] = [size(8, 14), 1 + choice(5), 1 + choice(3), size(1.5, 14)];
    const [width, depth, wall] = [pitch * columns, pitch * rows, pitch / 7];
    const [radius, rise] = [pitch * size(0.15, 0.33), pitch * size(0.15, 0.7)];
    const cells = times(15, (i) => ({ column: i % 5, row: Math.floor(i / 5), kind: choice(3) }));
    const circles = (wanted) =>
      cells
        .filter(({ column, row, kind }) => column < columns && row < rows && kind === wanted)
        .map(({ column, row }) => ring(radius, 16, [pitch * (column + 0.5), pitch * (row + 0.5)]));
    const outline = rectangle(0, 0, width, depth);
    const underside = fixed() < 0.5 && height > 2 * wall ? height - wall : 0;
    const [flange, hasFlange] = [size(8, 25), choice(3) === 0];
    return joined(
      prism([outline, ...circles(1)], underside, height),
      ...circles(2).map((circle) => prism([circle], height, height + rise)),
      ...(underside ? [prism([outline, rectangle(wall, wall, width - 2 * wall, depth - 2 * wall)], 0, underside)] : []),
      ...(hasFlange ? [prism([rectangle(-wall, 0, wall, depth)], 0, height + flange)] : []),
    );
  },

  /** Round and angular steps on one axis, perhaps bored. */
  shaft({ size, choice }) {
    const steps = times(4, () => ({ radius: size(6, 20), length: size(3, 22), sides: [32, 32, 6, 4][choice(4)] }));
    const bore = [[], [ring(size(2, 4))]][choice(2)];
    const starts = steps.map((_, i) => steps.slice(0, i).reduce((sum, { length }) => sum + length, 0));
    return joined(
      ...steps
        .slice(0, 2 + choice(3))
        .map(({ radius, length, sides }, i) => prism([ring(radius, sides), ...bore], starts[i], starts[i] + length)),
    );
  },

  /** An irregular outline with holes, as if cut from a sheet. */
  cutout({ size, choice }) {
    const stretch = size(1, 2.5);
    const outline = ring(1, 9).map(([x, y]) => ((reach) => [stretch * reach * x, reach * y])(size(14, 32)));
    const holes = [-7, 0, 7].flatMap((x) => [[], [ring(size(1.5, 3.2), 16, [x, 0])]][choice(2)]);
    return prism([outline, ...holes], 0, size(2, 16));
  },

  /** A bottle, or a cup with a thin wall. */
  vessel({ size, fixed }) {
    const [height, knots] = [size(20, 80), times(4, () => size(10, 28))];
    const outside = times(19, (i) => {
      const [at, eased] = [Math.min(2, Math.floor(i / 6)), (1 - Math.cos(Math.PI * (i < 18 ? (i % 6) / 6 : 1))) / 2];
      return [knots[at] + eased * (knots[at + 1] - knots[at]), (height * i) / 18];
    });
    const inside = fixed() < 0.4 ? outside.slice(1).map(([radius, z]) => [radius - 2, z]) : [];
    const profile = [[0, 0], ...outside, ...inside.toReversed(), [0, inside[0]?.[1] ?? height]];
    return moveShape(turned(48, profile), scaling(1, fixed() < 0.5 ? 1 : size(0.5, 0.9), 1));
  },

  /** Overlapping ellipsoids, like a toy animal or a hand tool. */
  figure({ size, fixed }) {
    const limb = (i) => {
      const axes = i ? [size(4, 10), size(4, 10), size(8, 24)] : [size(10, 18), size(10, 18), size(18, 32)];
      const turn = i ? [randomRotation(fixed), translation([0, 0, 22])] : [];
      return moveShape(sphere(24), compose(...turn, ...(i ? [randomRotation(fixed)] : []), scaling(...axes)));
    };
    return joined(...times(6, limb));
  },

  carton: ({ size }) => prism([rectangle(0, 0, size(25, 70), size(20, 50))], 0, size(8, 35)),
};

/** How often each design is drawn. */
const MIX = ['plate', 'plate', 'plate', 'shaft', 'cutout', 'vessel', 'figure', 'figure', 'carton'];

/** Member 0 of a family is its design as drawn. Each other has one draw changed, which may leave it the same. */
function member(family, number) {
  const design = DESIGNS[MIX[family % MIX.length]];
  const change = seededRandom(7919 * family + number);
  const build = (changed) => {
    const fixed = seededRandom(family);
    let draws = 0;
    const size = (low, high) => {
      const step = draws++ === changed ? Math.sign(gaussian(change)) * (0.1 + 0.3 * change()) : 0;
      return (low + (high - low) * fixed()) * Math.exp(step);
    };
    const choice = (count) => (Math.floor(count * fixed()) + Number(draws++ === changed)) % count;
    return { mesh: design({ size, choice, fixed }), draws };
  };
  const { mesh, draws } = build(-1);
  return number ? build(Math.floor(draws * change())).mesh : mesh;
}

/** Up to `count` different members of a family. */
export function makeFamily(family, count) {
  const members = new Map(
    times(3 * count, (number) => member(family, number)).map((mesh) => [mesh.positions.join(), mesh]),
  );
  return [...members.values()].slice(0, count);
}
