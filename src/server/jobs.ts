import { hash } from 'node:crypto';
import { classify } from '../commands/classify.ts';
import { demoFiles } from '../commands/demo.ts';
import { describe } from '../commands/describe.ts';
import { type Duplicate, duplicates } from '../commands/duplicates.ts';
import { gallery } from '../commands/gallery.ts';
import { identify } from '../commands/identify.ts';
import { info } from '../commands/info.ts';
import { locate } from '../commands/locate.ts';
import { similar } from '../commands/similar.ts';
import { ShapeprintError } from '../errors.ts';
import { EXTENSIONS, parseShapes } from '../formats/index.ts';
import type { Unit } from '../geometry/shape.ts';
import type { ClassifierModel } from '../learn/classifier.ts';
import { readModel } from '../node/files/model.ts';
import { enrollInputs } from '../node/galleries/enrolment.ts';
import { galleries, openGallery } from '../node/galleries/open.ts';
import { inspectionReport } from '../node/inspection/report.ts';
import { verifierOf } from '../node/inspection/verifier.ts';
import { canonicalOf } from '../picture/canonical.ts';
import { pictureOf, presentation } from '../picture/discs.ts';
import { overlayOfInspection } from '../picture/overlay.ts';
import { thumbnailOf, thumbnailOfShape } from '../picture/thumbnail.ts';
import type { ToleranceOptions, Verification } from '../recognise/verify.ts';
import { isFailure, orThrow } from '../results.ts';
import type { Surface } from '../surface/surface.ts';
import { type Named, named, overShape, shapeIn, shapesIn, type Upload } from './uploads.ts';

export interface JobConfig {
  gallery: string;
  model?: string;
  seed?: number;
}

export interface OneFile {
  file: Upload;
  unit?: Unit;
}

/** A scan, and the file or the enrolled id to compare it with. */
export interface Claim extends OneFile {
  reference?: Upload;
  id?: string;
}

export interface VerifyQuery extends ToleranceOptions {
  referenceUnit?: Unit;
  overlay?: boolean;
  report?: boolean;
}

/** Twice the size at which the page shows it. */
const THUMBNAIL_PIXELS = 288;
/** Pictures are about one unit in radius, so steps of this many to a unit are finer than any screen shows. */
const PICTURE_STEPS = 1e4;

/** A picture as JSON text, written in the worker because it is long. NaN becomes null. */
const pictureJson = (picture: object): string => JSON.stringify(plain(picture));

/** A replacer would be called for every number, which takes several times as long. */
function plain(value: unknown, name?: string): unknown {
  if (value instanceof Float32Array) {
    const numbers = new Array<number>(value.length);
    for (let i = 0; i < value.length; i++)
      numbers[i] = name === 'deviations' ? value[i] : Math.round(value[i] * PICTURE_STEPS) / PICTURE_STEPS;
    return numbers;
  }
  if (Array.isArray(value)) return value.map((each) => plain(each));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, plain(each, key)]));
}

/** What the server's threads do: each job is a library call on uploaded bytes. */
export function jobsFor({ model: modelFile, ...config }: JobConfig) {
  const options = { ...config, threads: 1 };
  const openIfAny = async () => (await galleries()).openGalleryIfAny(config.gallery);
  let demo: Map<string, Uint8Array> | undefined;
  const demoOnce = () => (demo ??= demoFiles(config.seed));

  function model(): string {
    if (modelFile !== undefined) return modelFile;
    throw new ShapeprintError('not-found', 'this server has no classifier. Start it with --model.');
  }

  function referenceIn({ reference, id }: Claim): Upload | { id: string } {
    if (id === undefined && reference) return reference;
    if (id !== undefined && !reference) return { id };
    throw new ShapeprintError('bad-option', 'give either a reference file or an id.');
  }

  async function firstSurfaceOf(id: string): Promise<Surface> {
    const opened = await openGallery(options);
    return opened.surface((await opened.keysOf(id.normalize()))[0]);
  }

  return {
    async status() {
      if (modelFile !== undefined) await readModel(modelFile, 'classify');
      return { gallery: (await openIfAny()).name, model: modelFile ?? null, extensions: EXTENSIONS };
    },

    async info({ file: { name, bytes, camera }, unit }: OneFile) {
      const { format, shapes } = await parseShapes(bytes, name, { camera });
      return (await info(shapes, { ...options, unit })).map((each) => ({ ...orThrow(each), file: name, format }));
    },

    async describe({ file, method }: OneFile & { method?: string }) {
      const { vector, ...rest } = await overShape(file, (shape) => describe(shape, { ...options, method }));
      return { ...rest, vector: Array.from(vector) };
    },

    async identify({ file, unit, top, overlay }: OneFile & { top?: number; overlay?: boolean }) {
      const asked = { ...options, unit, top, overlay };
      return pictureJson(await overShape(file, (shape) => identify(shape, asked)));
    },

    locate: ({ file, unit }: OneFile) => overShape(file, (shape) => locate(shape, { ...options, unit })),

    similar: ({ file, top }: OneFile & { top?: number }) =>
      overShape(file, (shape) => similar(shape, { ...options, top })),

    async verify({ overlay, report, tolerance, minCoverage, referenceUnit, ...claim }: Claim & VerifyQuery) {
      const { file, unit } = claim;
      const reference = referenceIn(claim);
      const settings = {
        ...('id' in reference ? options : { seed: config.seed }),
        unit,
        referenceUnit,
        tolerance,
        minCoverage,
      };
      const inputOf = async (upload: Upload) => ({ file: upload.name, folders: [], shape: await shapeIn(upload) });
      const input = await inputOf(file);
      const verifier = orThrow(
        await verifierOf('id' in reference ? reference.id.normalize() : await inputOf(reference), settings),
      );
      const verdict = orThrow(await verifier.verify(input));
      const { inspection, ...result } = verdict;
      const files = () =>
        [file, reference].map((each, i) => ({
          role: i ? 'Reference' : 'Scan',
          ...('id' in each
            ? { name: `${each.id}, as enrolled` }
            : { name: each.name, checksum: hash('sha256', each.bytes) }),
        }));
      return {
        file: file.name,
        ...result,
        ...(overlay && inspection && { overlay: plain(overlayOfInspection(inspection())) }),
        ...(report && inspection && { report: await inspectionReport(verdict as Verification, files(), settings) }),
      };
    },

    classify: ({ file, top }: OneFile & { top?: number }) =>
      overShape(file, (shape) => classify(shape, { ...options, model: model(), top })),

    async enroll({ files, id, unit, replace }: { files: Upload[]; id?: string; unit?: Unit; replace?: boolean }) {
      const inputs = (await shapesIn(files)).map((each) => ({
        ...each,
        folders: each.file.split('/').slice(1, -1),
        label: id?.trim(),
      }));
      const warnings: string[] = [];
      const onWarning = (text: string) => warnings.push(text);
      const results = await enrollInputs(async () => inputs, { ...options, unit, replace, onWarning });
      if (files.length === 1 && results.length === 1) orThrow(results[0]);
      return { results, warnings };
    },

    async duplicates({ files, unit }: { files: Upload[]; unit?: Unit }) {
      const read = await shapesIn(files);
      const sound = read.filter((each): each is Named => !isFailure(each));
      const found = await duplicates(
        sound.map(({ shape }) => shape),
        { ...options, unit },
      );
      const withName = ({ file: number, ...kinship }: Duplicate) => {
        const { file, place } = sound[Number(number.slice(1))];
        return { file, shape: place, ...kinship };
      };
      const names = sound.map(({ file }) => file);
      const results = found.map((each) => (isFailure(each) ? named(each, names) : { files: each.files.map(withName) }));
      return [...read.filter(isFailure), ...results];
    },

    list: async () => (await openIfAny()).identities(),
    rename: ({ id, to }: { id: string; to: string }) => gallery.rename(id, to, options),
    scans: async ({ id = [] }: { id?: string[] }) => (await openIfAny()).scans(id.map((each) => each.normalize())),
    remove: ({ id, scan }: { id: string[]; scan?: string[] }) => gallery.remove(id, { ...options, scan }),
    galleryThumbnail: async ({ id }: { id: string }) => thumbnailOf(await firstSurfaceOf(id), THUMBNAIL_PIXELS),

    async thumbnail({ file: { name, bytes, camera }, shape = 0 }: OneFile & { shape?: number }) {
      const { shapes } = await parseShapes(bytes, name, { camera });
      if (shape >= shapes.length) throw new ShapeprintError('bad-option', `${name}: it holds no shape ${shape}.`);
      return thumbnailOfShape(shapes[shape], THUMBNAIL_PIXELS);
    },

    async picture({ id }: { id: string }) {
      const surface = await firstSurfaceOf(id);
      return pictureJson(pictureOf(surface, presentation(surface)));
    },

    async canonical({ file }: OneFile) {
      const { settings } = await readModel<ClassifierModel>(model(), 'classify');
      return pictureJson(canonicalOf(await shapeIn(file), settings.pose));
    },

    demoNames: async () => [...demoOnce().keys()],

    async demoFile({ name }: { name: string }) {
      const bytes = demoOnce().get(name);
      if (!bytes) throw new ShapeprintError('not-found', 'the demo has no such file.');
      return bytes;
    },
  };
}

export type Jobs = ReturnType<typeof jobsFor>;
