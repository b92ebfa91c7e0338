import { best } from '../compare/decide.ts';
import { compose, invert, scaling, type Transform } from '../geometry/transform.ts';
import { cornerTurns, mapsVertices, turnOntoVertices } from '../register/vertices.ts';
import { type Size, scaleBetween, UNIT_GUESSES } from '../surface/scale.ts';
import { toUnitSize } from '../surface/surface.ts';
import { type CentredMesh, isMesh, matchInAnyOrder, matchInOrder } from './centred.ts';
import { cloudVerdict, coverEachOther, type MeshPair, meshesCoincide } from './coincide.ts';
import { facetedOf } from './facets.ts';
import { isSparse, sparseCoincide } from './sparse.ts';
import { mirrorSpecimen, type Specimen } from './specimen.ts';

export type Relation = 'identical' | 'moved' | 'remeshed' | 'rescaled' | 'mirrored';

export interface Kinship {
  /** The first of these that holds: identical, moved, remeshed, rescaled, mirrored. */
  relation: Relation;
  /** The factor from the copy's coordinates to the original's: 1000 for a copy in metres of one in millimetres. */
  scale: number;
}

/** The share by which the sizes of a cloud and of its object may seem to differ, even without noise. */
const CLOUD_SCALE_ERROR = 0.005;
/** A cloud's radius is within this factor of its object's. */
const CLOUD_RADIUS_ERROR = 1.12;
/** The share by which chance parts the radii of two sparse clouds of one object. */
const SPARSE_RADIUS_ERROR = 0.025;
/** A factor that is within this share of a unit's is that unit's. */
const SAME_SCALE = 5e-4;
/** A cloud is a mirror image only if that lowers the odds against it by this much. */
const MIRROR_MARGIN = 0.15;

/** How one surface lies on another that it coincides with. */
interface Overlay {
  scale: number;
  /** The share by which `scale` may be off. */
  scaleError: number;
  hasSameVertices: boolean;
  /** What the matcher holds against it; 0 when the files' own vertices or triangles confirm it. */
  odds: number;
}

/** How `copy` came from `original`, if both hold the same object. */
export function relate(copy: Specimen, original: Specimen): Kinship | undefined {
  if (isMesh(copy) && !isMesh(original)) {
    // The matcher lays scans on models.
    const reverse = relate(original, copy);
    return reverse && { ...reverse, scale: rounded(1 / reverse.scale) };
  }
  const stated = scaleBetween(copy, original, 1) as number;
  const proper = overlay(copy, original, stated);
  const mayBeMirrored = !proper || proper.odds > MIRROR_MARGIN;
  const reflected = mayBeMirrored ? overlay(mirrorSpecimen(copy), original, stated) : undefined;
  const isMirrored = reflected && (!proper || reflected.odds < proper.odds - MIRROR_MARGIN);
  const found = isMirrored ? reflected : proper;
  if (!found) return undefined;
  const isSameSize = Math.abs(found.scale / stated - 1) <= found.scaleError;
  const scale = isSameSize ? stated : rounded(found.scale);
  if (isMirrored) return { relation: 'mirrored', scale };
  if (!isSameSize) return { relation: 'rescaled', scale };
  if (!found.hasSameVertices) return { relation: 'remeshed', scale };
  return { relation: isInPlace(copy, original, stated) ? 'identical' : 'moved', scale };
}

/** Whether one file can stand for the other: no mirror image, and of the same size but for a mix-up of units. */
export function isTrueCopy({ relation, scale }: Kinship, copy: Size, original: Size): boolean {
  const isScale = (guess: number): boolean =>
    Math.abs(scale / (scaleBetween(copy, original, guess) ?? 0) - 1) < SAME_SCALE;
  return relation !== 'mirrored' && (relation !== 'rescaled' || UNIT_GUESSES.some(isScale));
}

export const rounded = (scale: number): number => Number(scale.toPrecision(6));

const vertexGap = (a: Specimen, b: Specimen): number => a.gap + b.gap;

function meshPair(copy: Specimen & CentredMesh, original: Specimen & CentredMesh): MeshPair {
  const [own, other] = [facetedOf(copy), facetedOf(original)];
  // Coarser facets make a curved object smaller, and so change its radius.
  return { own, other, slack: vertexGap(copy, original) + 2 * Math.abs(own.meanSag - other.meanSag) };
}

function isInPlace(copy: Specimen, original: Specimen, stated: number): boolean {
  const still = compose(toUnitSize(original), scaling(stated), invert(toUnitSize(copy)));
  return mapsVertices(copy, still, original, vertexGap(copy, original));
}

function overlay(copy: Specimen, original: Specimen, stated: number): Overlay | undefined {
  const exact = { scale: original.radius / copy.radius, odds: 0 };
  const gap = vertexGap(copy, original);
  const turn = isMesh(copy) === isMesh(original) ? turnOntoVertices(copy, original, gap) : undefined;
  if (turn && trianglesAgree(copy, turn, original)) {
    return { ...exact, scaleError: gap, hasSameVertices: true };
  }
  if (isSparse(copy) && isSparse(original)) return sparseOverlay(copy, original, stated);
  if (!isMesh(copy) || !isMesh(original)) return cloudOverlay(copy, original, stated);
  const meshes = meshPair(copy, original);
  const pair = () => ({ probe: copy.surface(), reference: original.surface(), ratio: 1 });
  return meshesCoincide(meshes, cornerTurns(copy, original, gap), pair)
    ? { ...exact, scaleError: meshes.slack, hasSameVertices: false }
    : undefined;
}

/** Most programs keep a mesh's triangles, and their order too. Then no distance need be measured. */
function trianglesAgree(copy: Specimen, turn: Transform, original: Specimen): boolean {
  if (!isMesh(copy) || !isMesh(original)) return true;
  const gap = vertexGap(copy, original);
  return (
    matchInOrder(copy, turn, original, gap) ||
    matchInAnyOrder(copy, turn, original, gap) ||
    coverEachOther(meshPair(copy, original), turn)
  );
}

/** A sparse cloud's radius is itself uncertain, so the stated size is tried first if it is at all near. */
function sparseOverlay(copy: Specimen, original: Specimen, stated: number): Overlay | undefined {
  const asStated = (stated * copy.radius) / original.radius;
  const off = Math.abs(Math.log(asStated));
  const ratios = [...(off < 2 * SPARSE_RADIUS_ERROR ? [asStated] : []), ...(off > SPARSE_RADIUS_ERROR ? [1] : [])];
  const ratio = ratios.find((each) => sparseCoincide(copy, original, each));
  if (ratio === undefined) return undefined;
  return {
    scale: (ratio * original.radius) / copy.radius,
    scaleError: CLOUD_SCALE_ERROR,
    hasSameVertices: false,
    odds: 0,
  };
}

function cloudOverlay(copy: Specimen, original: Specimen, stated: number): Overlay | undefined {
  const facets = isMesh(original) ? facetedOf(original) : undefined;
  const [probe, reference] = [copy.surface(), original.surface()];
  const asStated = (stated * probe.radius) / reference.radius;
  const ratios = Math.max(asStated, 1 / asStated) < CLOUD_RADIUS_ERROR ? [asStated] : [];
  if (!ratios.some((ratio) => Math.abs(ratio - 1) < 0.02)) ratios.push(1);
  const verdicts = ratios.flatMap((ratio) => cloudVerdict({ probe, reference, ratio }, facets) ?? []);
  if (verdicts.length === 0) return undefined;
  const { pair, odds, noise } = best(verdicts);
  const scale = (pair.ratio * reference.radius) / probe.radius;
  return { scale, scaleError: CLOUD_SCALE_ERROR + noise / 2, hasSameVertices: false, odds };
}
