import { encodePly } from '../formats/encode.ts';
import { bopTable, checkBopIds } from '../node/files/bop.ts';
import { findInputs, type Input, type Sources } from '../node/files/inputs.ts';
import { checkOutputs, type OutputOptions, plyPathsFor } from '../node/files/outputs.ts';
import { draftsOf, writeAtomically } from '../node/files/write.ts';
import { type GalleryOptions, openGallery, openSearch } from '../node/galleries/open.ts';
import { loadShape, type ShapeOptions } from '../node/threads/map-shapes.ts';
import { mapInOrder } from '../node/threads/pool.ts';
import { defineTask, type Work } from '../node/threads/task.ts';
import { laidInto } from '../picture/scene.ts';
import { attempt, type Failure, isFailure, type Results, results } from '../results.ts';
import { type LocatedObject, type Location, locatorOf } from '../scene/locate.ts';

export interface LocateOptions extends ShapeOptions, GalleryOptions, OutputOptions {
  /** Writes each scene with the found models laid into it: a `.ply` file for one scene, or a folder. */
  out?: string;
  /** Writes the result file of the BOP benchmark. */
  bop?: string;
}

export interface Located extends Pick<Location, 'guessedScale'> {
  file: string;
  /** Best first, one for each instance. */
  objects: LocatedObject[];
}

/**
 * Finds every enrolled object in each scene, with its pose.
 *
 * @example const [{ objects }] = await locate('bench.ply', { gallery: 'parts.db' });
 */
export function locate(sources: Sources, options: LocateOptions = {}): Results<Located | Failure> {
  async function* run() {
    const { gallery, unit, out, bop } = options;
    const opened = await openGallery(options);
    const inputs = await findInputs(sources, options);
    const paths = out === undefined ? [] : plyPathsFor(inputs, out);
    checkOutputs({ 'scene with its objects': paths, 'BOP result file': bop }, inputs, options);
    if (bop !== undefined) checkBopIds(await opened.identities(), inputs);
    const jobs = inputs.map((input, i) => ({ input, out: paths[i] }));
    await using drafts = draftsOf(paths);
    const timed: (Located & { seconds: number })[] = [];
    for await (const result of mapInOrder(locateTask({ gallery, unit, tag: drafts.tag }, 'locating'), jobs, options)) {
      if (isFailure(result)) {
        yield result;
        continue;
      }
      const { seconds, ...located } = result;
      if (bop !== undefined) timed.push(result);
      yield located;
    }
    if (bop !== undefined) await writeAtomically(bop, bopTable(timed));
  }
  return results(run());
}

const locateTask = defineTask(
  import.meta.url,
  async (
    options: LocateOptions & { tag: string },
  ): Promise<Work<{ input: Input; out?: string }, (Located & { seconds: number }) | Failure>> => {
    const search = await openSearch(options);
    const locateIn = locatorOf(await search.index(), search.threshold);
    return ({ input, out }) =>
      attempt(input.file, async () => {
        const scene = await loadShape(input, options.unit);
        const started = performance.now();
        const { objects, ...location } = await locateIn(scene);
        const seconds = (performance.now() - started) / 1000;
        if (out !== undefined) {
          const { colours, ...shape } = laidInto(scene, objects, await search.load(objects.map(({ key }) => key)));
          await writeAtomically(out, encodePly(shape, { colours, origin: 'locate' }), options.tag);
        }
        return { file: input.file, objects: objects.map(({ key, ...object }) => object), ...location, seconds };
      });
  },
);
