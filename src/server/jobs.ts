import { hash } from 'node:crypto';
import { classify } from '../commands/classify.ts';
import { demoFiles } from '../commands/demo.ts';
import { describe } from '../commands/describe.ts';
import { linesOf } from '../commands/duplicates.ts';
import { gallery } from '../commands/gallery.ts';
import { identify } from '../commands/identify.ts';
import { info } from '../commands/info.ts';
import { similar } from '../commands/similar.ts';
import { ShapeprintError } from '../errors.ts';
import { EXTENSIONS } from '../formats/index.ts';
import type { Unit } from '../geometry/shape.ts';
import type { ClassifierModel } from '../learn/classifier.ts';
import { encodeModel } from '../learn/model-file.ts';
import { sheetOf } from '../node/copies/report.ts';
import { searchCopies } from '../node/copies/search.ts';
import { selectSplit } from '../node/files/labels.ts';
import { readModel } from '../node/files/model.ts';
import { enrollInputs } from '../node/galleries/enrolment.ts';
import { galleries, openGallery, openSearch } from '../node/galleries/open.ts';
import { inspectionReport } from '../node/inspection/report.ts';
import { verifierOf } from '../node/inspection/verifier.ts';
import { learn } from '../node/training/learn.ts';
import type { LearnOptions } from '../node/training/options.ts';
import { enrolledBody } from '../picture/body.ts';
import { canonicalOf } from '../picture/canonical.ts';
import { defectsOf } from '../picture/defects.ts';
import { presentation } from '../picture/discs.ts';
import { laidOut } from '../picture/located.ts';
import { thumbnailOf, thumbnailOfShape } from '../picture/thumbnail.ts';
import type { ToleranceOptions, Verification } from '../recognise/verify.ts';
import { attempt, isFailure, orThrow } from '../results.ts';
import { locatorOf } from '../scene/locate.ts';
import type { Reference } from '../surface/readings.ts';
import type { Surface } from '../surface/surface.ts';
import { type Named, overShape, parseUpload, shapeIn, shapesIn, type Upload } from './uploads.ts';

export interface JobConfig {
  gallery: string;
  model?: string;
  seed?: number;
}

export interface OneFile {
  file: Upload;
  unit?: Unit;
}

export interface Judged extends OneFile {
  model?: Upload;
}

/** A scan, and the file or the enrolled id to compare it with. */
export interface Claim extends OneFile {
  reference?: Upload;
  id?: string;
}

export interface DuplicatesQuery {
  files: Upload[];
  unit?: Unit;
  revisions?: boolean;
  against?: boolean;
  overlay?: boolean;
  sheet?: boolean;
}

export interface TrainQuery extends Pick<LearnOptions, 'unit' | 'size' | 'pose' | 'views'> {
  files: Upload[];
  channel: string;
}

export interface VerifyQuery extends ToleranceOptions {
  scanUnit?: Unit;
  referenceUnit?: Unit;
  overlay?: boolean;
  report?: boolean;
}

/** Twice the size at which the page shows it. */
const THUMBNAIL_PIXELS = 288;

/** JSON text with each typed array as base64. It is written in the worker because it is long. */
const pictureJson = (picture: object): string =>
  JSON.stringify(picture, (_, value) =>
    ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength).toBase64() : value,
  );

/** What the server's threads do: each job is a library call on uploaded bytes. */
export function jobsFor({ model: modelFile, ...config }: JobConfig) {
  const options = { ...config, threads: 1 };
  const openIfAny = async () => (await galleries()).openGalleryIfAny(config.gallery);
  let demo: Map<string, Uint8Array> | undefined;
  const demoOnce = () => (demo ??= demoFiles(config.seed));

  function modelOf(given?: Upload): string | Uint8Array {
    if (given) return given.bytes;
    if (modelFile !== undefined) return modelFile;
    throw new ShapeprintError('not-found', 'this server has no classifier. Start it with --model.');
  }

  function referenceIn({ reference, id }: Claim): Upload | { id: string } {
    if (id === undefined && reference) return reference;
    if (id !== undefined && !reference) return { id };
    throw new ShapeprintError('bad-option', 'give either a reference file or an id.');
  }

  async function referenceAt(key: string): Promise<Reference> {
    const opened = await openGallery(options);
    return { ...(await opened.surface(key)), mesh: await opened.mesh(key) };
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

    async info({ file, unit }: OneFile) {
      const { format, shapes } = await parseUpload(file);
      return (await info(shapes, { ...options, unit })).map((each) => ({ ...orThrow(each), file: file.name, format }));
    },

    async describe({ file, method }: OneFile & { method?: string }) {
      const { vector, ...rest } = await overShape(file, (shape) => describe(shape, { ...options, method }));
      return { ...rest, vector: Array.from(vector) };
    },

    async identify({ file, unit, top, overlay }: OneFile & { top?: number; overlay?: boolean }) {
      const asked = { ...options, unit, top, overlay };
      return pictureJson(await overShape(file, (shape) => identify(shape, asked)));
    },

    async locate({ file, unit, overlay }: OneFile & { overlay?: boolean }) {
      const search = await openSearch(options);
      const scene = await shapeIn(file);
      scene.unit ??= unit;
      const locateIn = locatorOf(await search.index(), search.threshold);
      const { objects, ...location } = orThrow(await attempt(file.name, () => locateIn(scene)));
      const posed = async ({ key, pose }: (typeof objects)[number]) => ({ pose, reference: await referenceAt(key) });
      return pictureJson({
        file: file.name,
        objects: objects.map(({ key, ...object }) => object),
        ...location,
        ...(overlay && { overlay: laidOut(scene, await Array.fromAsync(objects, posed)) }),
      });
    },

    similar: ({ file, top, unit, size }: OneFile & { top?: number; size?: boolean }) =>
      overShape(file, (shape) => similar(shape, { ...options, top, unit, size })),

    async verify({ overlay, report, tolerance, minCoverage, scanUnit, referenceUnit, ...claim }: Claim & VerifyQuery) {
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
      input.shape.unit ??= scanUnit;
      const verifier = orThrow(
        await verifierOf('id' in reference ? reference.id.normalize() : await inputOf(reference), settings),
      );
      const verdict = orThrow(await verifier.verify(input));
      const { inspection, ...result } = verdict;
      const enrolledIn = report && 'id' in reference && (await openGallery(options)).name;
      const files = () =>
        [file, reference].map((each, i) => ({
          role: i ? 'Reference' : 'Scan',
          ...('id' in each
            ? { name: `${each.id}, as enrolled in ${enrolledIn}` }
            : { name: each.name, checksum: hash('sha256', each.bytes) }),
        }));
      return pictureJson({
        file: file.name,
        ...result,
        ...(overlay && inspection && { overlay: defectsOf(inspection(), result.regions?.length ?? 0) }),
        ...(report && inspection && { report: await inspectionReport(verdict as Verification, files(), settings) }),
      });
    },

    classify: ({ file, model, top, unit }: Judged & { top?: number }) =>
      overShape(file, (shape) => classify(shape, { ...options, model: modelOf(model), top, unit })),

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

    async duplicates({ files, unit, revisions, against, overlay, sheet }: DuplicatesQuery) {
      const read = await shapesIn(files);
      const inputs = read.flatMap((each) => (isFailure(each) ? [] : { ...each, folders: [] }));
      const found = await searchCopies(
        inputs,
        { ...options, unit, revisions, against: against ? config.gallery : undefined },
        overlay,
      );
      const all = { ...found, failures: [...read.filter(isFailure), ...found.failures] };
      return pictureJson([
        ...(overlay ? [...linesOf({ ...all, revisions: [] }), ...all.revisions] : linesOf(all)),
        ...(sheet ? [{ sheet: sheetOf(all) }] : []),
      ]);
    },

    list: async () => (await openIfAny()).identities(),
    rename: ({ id, to }: { id: string; to: string }) => gallery.rename(id, to, options),
    scans: async ({ id = [] }: { id?: string[] }) => (await openIfAny()).scans(id.map((each) => each.normalize())),
    remove: ({ id, scan }: { id: string[]; scan?: string[] }) => gallery.remove(id, { ...options, scan }),
    galleryThumbnail: async ({ id }: { id: string }) => thumbnailOf(await firstSurfaceOf(id), THUMBNAIL_PIXELS),

    async thumbnail({ file, shape = 0 }: OneFile & { shape?: number }) {
      const { shapes } = await parseUpload(file);
      if (shape >= shapes.length) throw new ShapeprintError('bad-option', `${file.name}: it holds no shape ${shape}.`);
      return thumbnailOfShape(shapes[shape], THUMBNAIL_PIXELS);
    },

    async picture({ id, scan = '' }: { id: string; scan?: string }) {
      const opened = await openGallery(options);
      const key = (await opened.keysOf(id.normalize())).find((each) => each.startsWith(scan));
      if (key === undefined) throw new ShapeprintError('not-found', `"${id}" has no scan ${scan}.`);
      const reference = await referenceAt(key);
      return pictureJson(enrolledBody(reference, presentation(reference)));
    },

    /** Tells its progress on the channel of that name. The descriptors of uploads are never cached on disk. */
    async train({ files, channel: name, ...asked }: TrainQuery) {
      using opened = new DisposableStack();
      const channel = opened.adopt(new BroadcastChannel(name), (each) => each.close());
      const read = await shapesIn(files);
      const inputs = read
        .filter((each): each is Named => !isFailure(each))
        .map((each) => ({ ...each, folders: each.file.split('/').slice(1, -1) }));
      const warnings: string[] = [];
      const { model, failures, ...facts } = await learn(selectSplit(inputs, 'train'), {
        ...options,
        ...asked,
        cache: false,
        onProgress: (progress) => channel.postMessage(progress),
        onWarning: (text) => warnings.push(text),
      });
      return pictureJson({
        ...facts,
        failures: [...read.filter(isFailure), ...failures],
        warnings,
        model: encodeModel(model),
      });
    },

    async canonical({ file, model }: Judged) {
      const { settings } = await readModel<ClassifierModel>(modelOf(model), 'classify');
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
