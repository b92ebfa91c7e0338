import { ShapeprintError } from '../errors.ts';
import { isStray, MIN_PATCH_POINTS, measureGrain } from '../geometry/grain.ts';
import { cloudMoments, dotAt, facingShare, lengthAt, meshMoments, middleOf, surfaceArea } from '../geometry/measure.ts';
import { buildTree, spatialOrder, type Tree, thin, treeInOrder } from '../geometry/neighbours.ts';
import { fitPatches } from '../geometry/normals.ts';
import { type Random, seededRandom } from '../geometry/random.ts';
import { distinctPoints } from '../geometry/repeats.ts';
import { evenIndices, gatherPoints, gatherValues, indicesWhere, MIN_POINTS, sampleShape } from '../geometry/sample.ts';
import type { Shape, Unit } from '../geometry/shape.ts';
import { compose, movePoints, scaling, type Transform, translation, type Vector } from '../geometry/transform.ts';
import { countBits, type Discs, seenFromBothSides, visibility } from '../geometry/visibility.ts';
import { CLOSED, withoutBlankPixels } from './depth-image.ts';
import { estimateError } from './scanner-error.ts';
import { findViewpoint, type Viewpoint } from './viewpoint.ts';

/**
 * A shape as the matcher sees it: small discs, in spatial order, that cover it evenly.
 * Lengths are in units of `radius`, and positions are measured from `origin`.
 */
export interface Surface extends Discs {
  /** How far the true surface may lie from each disc, at edges and tight curves. */
  roughness: Float32Array;
  /** The radius of each disc. */
  cover: Float32Array;
  /** From how many directions each disc can be seen; 0 inside the object. */
  exposure: Uint8Array;
  /** 1 where the scan stops. */
  boundary: Uint8Array;
  /** The standard deviation of the scan's points across the surface; 0 for a mesh. */
  noise: number;
  /** A sheet, such as one view of an object, rather than a whole solid. */
  open: boolean;
  /** How far the scanner errs over patches of many points, which for a real one is far more than its noise. */
  scannerError: number;
  /** Only a single view has one. */
  viewpoint?: Viewpoint;
  /** The centre, in the file's coordinates. */
  origin: Vector;
  /** The root mean square distance from the centre, in the file's units. */
  radius: number;
  unit?: Unit;
}

export interface SurfaceOptions {
  seed?: number;
  /** The most discs for a mesh, where fewer than the usual will do. */
  meshDiscs?: number;
}

/** Keeps a stored surface under 200 kB. */
const MAX_DISCS = 15000;
/** Even a sparse cloud keeps about this many, if it has them. */
const MIN_DISCS = 5000;
const MAX_CLOUD_POINTS = 80000;
const MESH_POINTS_PER_DISC = 4;
/** Points thinned to a spacing s number about this many for each s² of area. */
const PACKING = 0.72;
/** A surface with more than this share of its discs seen from both sides is a sheet. */
const OPEN_SHARE = 0.55;
/** On a boundary, the centre of a patch lies this share of its radius to one side. */
const BOUNDARY_OFFSET = 0.22;

/** Discs in the units of the file, about some centre. */
interface Draft extends Discs, Pick<Surface, 'roughness' | 'cover' | 'noise' | 'origin'> {
  /** A cloud's points for each unit of area, up to a factor; 0 at edges. */
  density?: Float32Array;
  radius?: number;
}

/** Cleans a cloud, or samples a mesh, into a surface. */
export function prepareSurface(shape: Shape, { seed, meshDiscs = MAX_DISCS }: SurfaceOptions = {}): Surface {
  const random = seededRandom(seed);
  const draft = shape.triangles?.length
    ? draftMesh(shape, shape.triangles, meshDiscs, random)
    : draftCloud(shape, random);
  const count = draft.points.length / 3;
  if (count < MIN_POINTS / 2) {
    throw new ShapeprintError('too-few-points', `only ${count} distinct points lie on a surface: too few to match.`);
  }
  const { origin: centre, radius } = draft.radius
    ? { origin: [0, 0, 0] as Vector, radius: draft.radius }
    : cloudMoments(draft.points);
  const order = spatialOrder(draft.points);
  const discs = {
    points: movePoints(gatherPoints(draft.points, order), toUnitSize({ origin: centre, radius })),
    normals: gatherPoints(draft.normals, order),
    spacing: draft.spacing / radius,
  };
  const cover = gatherValues(draft.cover, order).map((length) => length / radius);
  const masks = visibility(discs);
  const isThin = indicesWhere(count, (i) => seenFromBothSides(masks[i]) !== 0).length > OPEN_SHARE * count;
  // A solid may be thinner than its discs are wide, but its triangles still close.
  const open = isThin && !(shape.triangles?.length && facingShare(shape.positions, shape.triangles) < CLOSED);
  const origin = centre.map((part, k) => part + draft.origin[k]) as Vector;
  const density = draft.density && gatherValues(draft.density, order);
  const fileOrigin = origin.map((part) => -part / radius) as Vector;
  const viewpoint = open ? findViewpoint(discs, masks, density, fileOrigin) : undefined;
  return {
    ...discs,
    roughness: gatherValues(draft.roughness, order).map((length) => length / radius),
    cover,
    exposure: new Uint8Array(masks.map(countBits)),
    boundary: open || !shape.triangles?.length ? findBoundary(discs) : new Uint8Array(count),
    noise: draft.noise / radius,
    open,
    scannerError: estimateError(discs, viewpoint !== undefined),
    viewpoint,
    origin,
    radius,
    unit: shape.unit,
  };
}

/** The map from a file's coordinates to its surface's. */
export const toUnitSize = ({ origin, radius }: Pick<Surface, 'origin' | 'radius'>): Transform =>
  compose(scaling(1 / radius), translation([-origin[0], -origin[1], -origin[2]]));

const spacingFor = (area: number, discs: number): number => Math.sqrt((PACKING * area) / discs);

function draftMesh(shape: Shape, triangles: Uint32Array, discs: number, random: Random): Draft {
  const finest = spacingFor(surfaceArea(shape.positions, triangles), discs);
  const samples = sampleShape(shape, MESH_POINTS_PER_DISC * discs, random, finest / 2);
  const { origin, radius } = meshMoments(shape.positions, triangles);
  const centred = movePoints(samples.points, toUnitSize({ origin, radius: 1 }));
  const order = spatialOrder(centred);
  const tree = treeInOrder(gatherPoints(centred, order));
  const normals = gatherPoints(samples.normals as Float32Array, order);
  const { kept, spacing } = thinToFit(tree, finest, normals);
  return {
    points: gatherPoints(tree.points, kept),
    normals: gatherPoints(normals, kept),
    roughness: new Float32Array(kept.length),
    cover: new Float32Array(kept.length).fill(1.3 * spacing),
    spacing,
    noise: 0,
    origin,
    radius,
  };
}

function draftCloud(shape: Shape, random: Random): Draft {
  const samples = sampleShape(withoutBlankPixels(shape), MAX_CLOUD_POINTS, random);
  const origin = middleOf(samples.points);
  const tree = buildTree(distinctPoints(movePoints(samples.points, toUnitSize({ origin, radius: 1 }))));
  const grain = measureGrain(tree);
  const finest = Math.max(
    spacingFor(grain.area, MAX_DISCS),
    Math.min(0.6 * grain.patchRadius, spacingFor(grain.area, MIN_DISCS)),
  );
  const { kept: thinned, spacing } = thinToFit(tree, finest || Infinity);
  const points = gatherPoints(tree.points, thinned);
  const radius = Math.max(grain.patchRadius, spacing);
  const patches = fitPatches(tree, points, { radius, minPoints: MIN_PATCH_POINTS });
  const { normals, offsets, roughness, radii, sizes } = patches;
  const kept = indicesWhere(radii.length, (i) => !isStray(patches, i, grain));
  const bends = roughness.map((total) => Math.sqrt(Math.max(0, total ** 2 - grain.noise ** 2)));
  for (const i of kept) {
    // A point moves onto its patch as far as noise, and not shape, explains the patch's roughness.
    const shift = dotAt(offsets, i, normals) * Math.min(1, ((1.3 * grain.noise) / (roughness[i] || 1)) ** 2);
    for (let k = 0; k < 3; k++) points[3 * i + k] += shift * normals[3 * i + k];
  }
  const isFlatInterior = (i: number): boolean => bends[i] < 0.1 * radii[i] && lengthAt(offsets, i) < 0.2 * radii[i];
  return {
    points: gatherPoints(points, kept),
    normals: gatherPoints(normals, kept),
    roughness: gatherValues(bends, kept),
    cover: gatherValues(radii, kept).map((length) => Math.max(1.3 * spacing, 0.7 * length)),
    density: gatherValues(
      sizes.map((size, i) => (isFlatInterior(i) ? size / radii[i] ** 2 : 0)),
      kept,
    ),
    spacing: Math.max(spacing, spacingFor(grain.area, kept.length)),
    noise: grain.noise,
    origin,
  };
}

function thinToFit(tree: Tree, spacing: number, normals?: Float32Array): { kept: Uint32Array; spacing: number } {
  const kept = thin(tree, spacing, normals);
  return kept.length > MAX_DISCS
    ? thinToFit(tree, 1.04 * spacing * Math.sqrt(kept.length / MAX_DISCS), normals)
    : { kept, spacing };
}

export function findBoundary({ points, spacing }: Discs): Uint8Array {
  const { normals, offsets, radii } = fitPatches(treeInOrder(points), points, { radius: 2.6 * spacing });
  return new Uint8Array(radii.length).map((_, i) =>
    Number(lengthAt(offsets, i) ** 2 - dotAt(offsets, i, normals) ** 2 > (BOUNDARY_OFFSET * radii[i]) ** 2),
  );
}

/** The same surface in at most `count` larger discs. */
export function coarsen(surface: Surface, count: number): Surface {
  const kept = evenIndices(surface.cover.length, count);
  const growth = Math.sqrt(surface.cover.length / kept.length);
  return {
    ...surface,
    points: gatherPoints(surface.points, kept),
    normals: gatherPoints(surface.normals, kept),
    roughness: gatherValues(surface.roughness, kept),
    cover: gatherValues(surface.cover, kept).map((length) => length * growth),
    exposure: new Uint8Array(gatherValues(surface.exposure, kept)),
    boundary: new Uint8Array(gatherValues(surface.boundary, kept)),
    spacing: surface.spacing * growth,
  };
}

export const MIRROR: Transform = scaling(-1, 1, 1);

/** The surface's mirror image about its own origin. */
export const mirrorSurface = (surface: Surface): Surface => ({
  ...surface,
  points: movePoints(surface.points, MIRROR),
  normals: movePoints(surface.normals, MIRROR),
  viewpoint: surface.viewpoint && {
    ...surface.viewpoint,
    line: [-surface.viewpoint.line[0], surface.viewpoint.line[1], surface.viewpoint.line[2]],
  },
});
