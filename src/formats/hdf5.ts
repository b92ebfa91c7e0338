import type { Dataset, ready } from 'h5wasm';
import type { Shape } from '../geometry/shape.ts';
import { checkUnpacked } from './limits.ts';
import { arraysHoldShapes, type NumberArray, readArrays, stridesOf } from './parsing/arrays.ts';
import { NUMBER_TYPES } from './parsing/binary.ts';
import { decoder, optionalPackage } from './parsing/decoders.ts';
import { unsupported } from './parsing/faults.ts';
import { memorySource, type ReadBeside, readBytes, type Source } from './source.ts';

type Module = Awaited<typeof ready>;

/** HDF5's classes of type. */
const [INTEGER, FLOAT, STRING] = [0, 1, 3];
/** Deflate, shuffle, Fletcher-32, SZIP, N-bit and scale-offset; the others are plug-ins. */
const LAST_BUILT_IN_FILTER = 6;
/** In the library's own file system, which is in memory: a link in the file cannot reach the real one. */
const PATH = '/input.h5';

const withLibrary = decoder('HDF5 data', async () => {
  const library = await optionalPackage('h5wasm', () => import('h5wasm'));
  const module = await library.ready;
  module.activate_throwing_error_handler();
  return { library, module };
});

/** A data set's values as the file lays them out. The library's own `value` knows no float16. */
function bytesOf({ file_id, path, metadata }: Dataset, module: Module): Uint8Array {
  const length = metadata.size * metadata.total_size;
  const pointer = module._malloc(length) >>> 0;
  module.get_dataset_data(file_id, path, null, null, null, BigInt(pointer));
  const bytes = module.HEAPU8.slice(pointer, pointer + length);
  module._free(pointer);
  return bytes;
}

function describe(dataset: Dataset, module: Module, fileBytes: number): NumberArray[] {
  const { type: kind, signed, size, shape, total_size: count } = dataset.metadata;
  const type = NUMBER_TYPES[kind === STRING ? 'u1' : `${kind === FLOAT ? 'f' : signed ? 'i' : 'u'}${size}`];
  if (![INTEGER, FLOAT, STRING].includes(kind) || !type || !shape) return [];
  const checked =
    <T>(load: () => T) =>
    (): T => {
      checkUnpacked(count * size, fileBytes);
      const plugIn = dataset.filters.find(({ id }) => id > LAST_BUILT_IN_FILTER);
      if (plugIn)
        throw unsupported(`it is compressed with the HDF5 plug-in ${plugIn.id}. Save it with gzip compression.`);
      return load();
    };
  const source = checked(() => memorySource(bytesOf(dataset, module)));
  const name = dataset.path.slice(dataset.path.lastIndexOf('/') + 1);
  const texts = kind === STRING ? checked(() => dataset.value as string[]) : undefined;
  return [{ name, shape, type, texts, littleEndian: true, strides: stridesOf(shape, size), offset: 0, source }];
}

function withArrays<T>(source: Source, use: (arrays: NumberArray[]) => T): Promise<T> {
  return withLibrary(({ library, module }) => {
    module.FS.writeFile(PATH, readBytes(source));
    using opened = new DisposableStack();
    opened.defer(() => module.FS.unlink(PATH));
    const root = opened.adopt(new library.File(PATH, 'r'), (file) => file.close());
    const members = root.paths().map((path) => root.get(path));
    return use(
      members.flatMap((member) => (member instanceof library.Dataset ? describe(member, module, source.size) : [])),
    );
  });
}

export const read = (source: Source, readBeside: ReadBeside): Promise<Shape[]> =>
  withArrays(source, (arrays) => readArrays(arrays, readBeside));

export const holdsShapes = (source: Source): Promise<boolean> => withArrays(source, arraysHoldShapes);
