import { keepPoints } from '../geometry/clean.ts';
import { principalFrame } from '../geometry/frames.ts';
import { centroid, dotAt, lengthAt, quantile } from '../geometry/measure.ts';
import { buildTree } from '../geometry/neighbours.ts';
import { fitPatches } from '../geometry/normals.ts';
import { evenIndices, gatherPoints, indicesWhere, MIN_POINTS } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { compose, invert, movePoints, ontoAxes, scaling, type Transform, translation } from '../geometry/transform.ts';
import { gatherDiscs } from './deviation.ts';
import { prepareSurface, type Surface, toUnitSize } from './surface.ts';

const SAMPLES = 1500;
const PLANES_TRIED = 40;
const TABLES_TRIED = 3;
/** How far a scan of a flat table strays from its plane, in the scanner's errors and at the least. */
const THICKNESS = { errors: 4, radii: 0.004 };
/** In thicknesses. A scanner blurs the table a little way up what stands on it. */
const CLEARANCE = 2;
/** A table holds at least this share of the scan. */
const MIN_SHARE = 0.12;
/** At least this share of the rest stands on one side of it. */
const ONE_SIDED = 0.9;
const OUTLINE_SIDES = 8;

/**
 * The share of a table that must lie outside the outline of what stands on it. A flat part with a boss on it looks
 * much the same, so a probe, which is tried both ways, needs less than a scan that is stored without its table.
 */
const OVERHANG = { possible: 0.25, certain: 0.7 };
/** A table shows past the object in this share of directions; the object's shadow hides the rest. A face of it does not. */
const SURROUNDED = { possible: 0.45, certain: 0.65 };
/** Nor is a table certain unless what stands on it is this tall for its width. */
const MIN_STATURE = 0.3;

/** The plane is beneath a point if this many of its own lie evenly round that, and no more widely than elsewhere. */
const BENEATH = { points: 16, offset: 0.2, widening: 1.15 };

/** A smaller cloud or mesh is a model rather than a scan, and its broad flat face is part of it. */
const MIN_SCAN_POINTS = 5000;

interface Table {
  /** From the surface's coordinates to ones in which z is the height over the table. */
  level: Transform;
  thickness: number;
  isCertain: boolean;
}

/** The largest plane of a sheet that has all else on one side of it and reaches out past that. */
export function findTable(surface: Surface): Table | undefined {
  if (!surface.open) return undefined;
  const { points, normals } = gatherDiscs(surface, evenIndices(surface.cover.length, SAMPLES));
  const count = points.length / 3;
  const thickness = Math.max(3 * surface.noise, THICKNESS.errors * surface.scannerError, THICKNESS.radii);
  const planeThrough = (seed: number): Uint32Array => {
    const offset = dotAt(points, seed, normals);
    const isOn = (i: number): boolean => Math.abs(dotAt(points, i, normals, seed) - offset) < 2 * thickness;
    return indicesWhere(count, (i) => isOn(i) && Math.abs(dotAt(normals, i, normals, seed)) > 0.9);
  };
  let planes = Array.from(evenIndices(count, PLANES_TRIED), planeThrough).sort((a, b) => b.length - a.length);
  for (let tried = 0; tried < TABLES_TRIED && planes[0]?.length >= (MIN_SHARE * count) / 2; tried++) {
    const taken = new Set(planes[0]);
    const table = tableAt(points, planes[0], thickness);
    if (table) return table;
    planes = planes.filter((plane) => plane.filter((i) => taken.has(i)).length < plane.length / 2);
  }
  return undefined;
}

function tableAt(points: Float32Array, start: Uint32Array, thickness: number): Table | undefined {
  const count = points.length / 3;
  let plane = start;
  let level = levelling(gatherPoints(points, plane));
  let levelled = movePoints(points, level);
  for (const width of [1.5, 1, 0.7, 0.7]) {
    plane = indicesWhere(count, (i) => Math.abs(levelled[3 * i + 2]) < width * thickness);
    if (plane.length < MIN_SHARE * count) return undefined;
    level = levelling(gatherPoints(points, plane));
    levelled = movePoints(points, level);
  }
  const [above, below] = [1, -1].map((side) =>
    indicesWhere(count, (i) => side * levelled[3 * i + 2] > CLEARANCE * thickness),
  );
  const object = above.length > below.length ? above : below;
  if (object.length < Math.max(ONE_SIDED * (above.length + below.length), 0.01 * count)) return undefined;

  const { outside, surrounded, width } = outline(levelled, object, plane);
  if (outside < OVERHANG.possible || surrounded < SURROUNDED.possible) return undefined;
  const heights = Array.from(object, (i) => Math.abs(levelled[3 * i + 2]));
  const isCertain =
    !runsBeneath(levelled, object, plane) &&
    outside >= OVERHANG.certain &&
    surrounded >= SURROUNDED.certain &&
    quantile(heights, 0.98) >= MIN_STATURE * width;
  return { level: compose(scaling(1, 1, object === above ? 1 : -1), level), thickness, isCertain };
}

/** No scanner sees a table under what stands on it. A plane that does run on beneath is a model's own underside. */
function runsBeneath(points: Float32Array, object: Uint32Array, plane: Uint32Array): boolean {
  const plan = points.map((part, i) => (i % 3 === 2 ? 0 : part));
  const [tree, above] = [buildTree(gatherPoints(plan, plane)), gatherPoints(plan, object)];
  const { offsets, radii } = fitPatches(tree, above, { minPoints: BENEATH.points });
  const usual = quantile(fitPatches(tree, tree.points, { minPoints: BENEATH.points }).radii, 0.5);
  const isOver = (i: number): boolean =>
    radii[i] < BENEATH.widening * usual && lengthAt(offsets, i) < BENEATH.offset * radii[i];
  return indicesWhere(object.length, isOver).length > object.length / 2;
}

const levelling = (points: Float32Array): Transform =>
  compose(ontoAxes(principalFrame(points)), invert(translation(centroid(points))));

/**
 * Seen from above: the object's greatest width, the share of the plane outside the object's convex outline, and the
 * share of directions in which the plane reaches past it.
 */
function outline(points: Float32Array, object: Uint32Array, plane: Uint32Array) {
  let inside = plane;
  let [width, passed] = [0, 0];
  for (let side = 0; side < OUTLINE_SIDES; side++) {
    const angle = (Math.PI * side) / OUTLINE_SIDES;
    const along = (i: number): number => Math.cos(angle) * points[3 * i] + Math.sin(angle) * points[3 * i + 1];
    const span = (discs: Uint32Array): number[] =>
      [0.005, 0.995].map((share) => quantile(Array.from(discs, along), share));
    const [[low, high], [planeLow, planeHigh]] = [span(object), span(plane)];
    passed += [low - planeLow, planeHigh - high].filter((past) => past > 0.05 * (high - low)).length;
    inside = inside.filter((i) => along(i) >= low && along(i) <= high);
    width = Math.max(width, high - low);
  }
  return { outside: 1 - inside.length / plane.length, surrounded: passed / (2 * OUTLINE_SIDES), width };
}

export function liftOff(shape: Shape, surface: Surface, { level, thickness }: Table): Shape {
  const [a, b, c, d] = Array.from(compose(level, toUnitSize(surface))).slice(8);
  const { positions } = shape;
  const lifted = keepPoints(
    shape,
    (i) => a * positions[3 * i] + b * positions[3 * i + 1] + c * positions[3 * i + 2] + d > CLEARANCE * thickness,
  );
  return lifted.positions.length >= 3 * 4 * MIN_POINTS ? lifted : shape;
}

/** The shape without the table that it stands on; the same shape unless it certainly has one. */
export function removeTable(shape: Shape, surface: Surface = prepareSurface(shape)): Shape {
  const table = shape.positions.length / 3 >= MIN_SCAN_POINTS ? findTable(surface) : undefined;
  return table?.isCertain ? liftOff(shape, surface, table) : shape;
}
