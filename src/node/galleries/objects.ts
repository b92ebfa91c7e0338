// Sorts the files that would share an id into the objects that they show.

import { relate } from '../../duplicates/relate.ts';
import { type Specimen, specimenOf } from '../../duplicates/specimen.ts';
import type { ScanRow } from '../../gallery/gallery.ts';
import { keyOf } from '../../gallery/key.ts';
import type { Shape } from '../../geometry/shape.ts';
import { decodeSurface } from '../../surface/codec.ts';
import { UNIT_GUESSES } from '../../surface/scale.ts';
import type { Surface } from '../../surface/surface.ts';
import type { Input } from '../files/inputs.ts';
import { loadShapes } from '../threads/map-shapes.ts';
import { defineTask } from '../threads/task.ts';
import { type Target, targetOf } from './target.ts';

/** A `design` is a whole mesh that no scanner made. A `sheet` is open, but no single view: it may be a thin object's cloud. */
type Extent = 'design' | 'whole' | 'sheet' | 'view';

export interface Survey {
  key: string;
  /** Both are left out if the gallery has the shape already, which is most often the end of the matter. */
  extent?: Extent;
  stored?: { surface: Uint8Array; code?: Uint8Array };
}

export interface Member extends Omit<Survey, 'stored'> {
  input: Input;
  /** The digest of the folder that names it, if one does. */
  folder?: string;
}

export interface Namesakes {
  members: Member[];
  /** What the gallery has under their id. */
  held: ScanRow[];
}

/** One object. */
export interface Sorted {
  /** Its members, by their places. */
  places: number[];
  isHeld: boolean;
  hasWhole: boolean;
}

/** An id with more objects than this names a category, and comparing all of those would take long. */
const MOST_COMPARED = 4;

/** In radii: the curved facets of a CAD model stray less than this, and a scanned mesh more. */
const DESIGN_ERROR = 0.0004;

function extentOf({ open, viewpoint, noise, scannerError }: Surface): Extent {
  if (open) return viewpoint ? 'view' : 'sheet';
  return noise === 0 && scannerError < DESIGN_ERROR ? 'design' : 'whole';
}

const isClosed = ({ extent }: { extent: Extent }): boolean => extent === 'design' || extent === 'whole';

const firstShape = async (input: Input, { unit }: Target) => (await loadShapes(input, unit)).shapes[0];

/** Undefined for a file that states its label, and for a bad one, which enrolling goes on to report. */
export const surveyTask = defineTask(import.meta.url, async (target: Target) => {
  const { gallery, matcher } = await targetOf(target);
  async function survey(input: Input): Promise<Survey | undefined> {
    const shape = await firstShape(input, target);
    if (shape.label !== undefined) return undefined;
    const key = keyOf(shape);
    if ((await gallery.idsOf(key)).length > 0) return { key };
    const stored = matcher.store(shape);
    return { key, extent: matcher.aligns ? extentOf(decodeSurface(stored.surface)) : 'view', stored };
  }
  return (input: Input) => survey(input).catch(() => undefined);
});

/** A file or an enrolled scan. What is needed to compare it is loaded on first use. */
interface Sample {
  key: string;
  folder?: string | null;
  isWhole: boolean;
  /** Its place among the members, unless it is enrolled. */
  place?: number;
  extent: Extent;
  /** Undefined for all but a whole mesh whose triangles are at hand. */
  mesh(): Promise<Specimen | undefined>;
  references(): Promise<unknown[]>;
}

type Newcomer = Sample & { probe(): Promise<object> };

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

/** In any pose, however finely each is meshed, and in any likely unit. */
function coincide(one: Specimen, other: Specimen): boolean {
  const kinship = relate(one, other);
  if (kinship?.relation !== 'rescaled') return kinship !== undefined && kinship.relation !== 'mirrored';
  return !(one.unit && other.unit) && UNIT_GUESSES.some((guess) => Math.abs(kinship.scale / guess - 1) < 1e-3);
}

/**
 * Whole models are one object only if they match. The partial scans of a folder are one object, with that folder's
 * model if it has just one, and are another folder's object if one of them matches that.
 */
export const sortTask = defineTask(import.meta.url, async (target: Target) => {
  const { gallery, matcher } = await targetOf(target);
  const meshIn = (extent: Extent, mesh: () => Promise<Shape | undefined>) =>
    once(async () => {
      const shape = isClosed({ extent }) ? await mesh() : undefined;
      return shape?.triangles && specimenOf(shape, target);
    });

  async function enrolled({ id, key, folder }: ScanRow): Promise<Sample> {
    const surface = matcher.aligns ? await gallery.surface(key) : undefined;
    const extent = surface ? extentOf(surface) : 'view';
    const references = once(async () => (surface ? [surface] : matcher.enrolled(id)));
    return {
      key,
      folder,
      isWhole: isClosed({ extent }),
      extent,
      mesh: meshIn(extent, () => gallery.mesh(key)),
      references,
    };
  }

  function newcomer(
    { input, key, folder, extent }: Member & { extent: Extent },
    place: number,
    isWhole: boolean,
  ): Newcomer {
    const shape = () => firstShape(input, target);
    const [probe, references] = [
      async () => matcher.probe(await shape()),
      once(async () => [matcher.reference(await shape())]),
    ];
    return { key, folder, isWhole, place, extent, mesh: meshIn(extent, shape), references, probe };
  }

  async function shows(sample: Newcomer, object: Sample[]): Promise<boolean> {
    const wholes = object.filter(({ isWhole }) => isWhole);
    const others = sample.isWhole && wholes.length > 0 ? wholes : object;
    const own = await sample.mesh();
    for (const { mesh, extent } of own ? others : []) {
      const other = await mesh();
      if (own && other && coincide(own, other)) return true;
      // The matcher forgives a part its chips and dents, which between two designs make a revision.
      if (other && extent === 'design' && sample.extent === 'design') return false;
    }
    const references = await Array.fromAsync(others, ({ references }) => references());
    return (await matcher.verify(await sample.probe(), references.flat())).match;
  }

  const withExtent = async (member: Member) => ({
    ...member,
    extent: member.extent ?? (matcher.aligns ? extentOf(await gallery.surface(member.key)) : 'view'),
  });

  return async ({ members: surveyed, held }: Namesakes): Promise<Sorted[]> => {
    const members = await Array.fromAsync(surveyed, withExtent);
    const objects: Sample[][] = held.length > 0 ? [await Array.fromAsync(held, enrolled)] : [];
    const closedIn = Map.groupBy(members.filter(isClosed), ({ folder }) => folder);
    const hasSeveralWholes = (folder?: string | null) => (closedIn.get(folder ?? undefined)?.length ?? 0) > 1;
    const samples = members.map((member, place) =>
      newcomer(member, place, isClosed(member) || (member.extent === 'sheet' && hasSeveralWholes(member.folder))),
    );
    const hasWhole = (object: Sample[]) => object.some(({ isWhole }) => isWhole);
    const beside = ({ folder }: Sample) =>
      objects.filter((object) => folder && object.some((each) => each.folder === folder));
    const join = (some: Sample[], object?: Sample[]) => (object ? object.push(...some) : objects.push(some));

    async function matched(some: Newcomer[]): Promise<Sample[] | undefined> {
      const same = objects.find((object) => object.some(({ key }) => some.some((each) => each.key === key)));
      if (same || objects.length > MOST_COMPARED) return same;
      for (const sample of some) for (const object of objects) if (await shows(sample, object)) return object;
      return undefined;
    }

    for (const sample of samples.filter(({ isWhole }) => isWhole)) {
      const ownScans = hasSeveralWholes(sample.folder) ? undefined : beside(sample).find((object) => !hasWhole(object));
      join([sample], ownScans ?? (await matched([sample])));
    }
    const partial = samples.filter(({ isWhole }) => !isWhole);
    for (const scans of Map.groupBy(partial, ({ folder, place }) => folder ?? place).values()) {
      const neighbours = beside(scans[0]);
      if (neighbours.length < 2) join(scans, neighbours[0] ?? (await matched(scans)));
      else {
        // Beside several models, each scan may be of any.
        const shown = await Array.fromAsync(scans, (scan) => matched([scan]));
        for (const [object, some] of Map.groupBy(scans, (_, i) => shown[i])) join(some, object);
      }
    }
    return objects.map((object) => ({
      places: object.flatMap(({ place }) => place ?? []),
      isHeld: object[0].place === undefined,
      hasWhole: hasWhole(object),
    }));
  };
});
