import type { Dataset, Metadata, ready } from 'h5wasm';
import type { Shape } from '../geometry/shape.ts';
import { checkUnpacked } from './limits.ts';
import {
  arraysHoldShapes,
  asRecords,
  axesOf,
  type NumberArray,
  type RecordMember,
  readArrays,
  stridesOf,
} from './parsing/arrays.ts';
import { NUMBER_TYPES, type NumberType } from './parsing/binary.ts';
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

function typeOf({ type: kind, signed, size }: Metadata): NumberType | undefined {
  return kind === FLOAT || kind === INTEGER
    ? NUMBER_TYPES[`${kind === FLOAT ? 'f' : signed ? 'i' : 'u'}${size}`]
    : undefined;
}

function membersOf({ compound_type }: Metadata): RecordMember[] {
  const members = compound_type?.members ?? [];
  // The library turns a record's bytes round only if all its numbers are big-endian.
  const turned = !members.some(({ littleEndian }) => littleEndian);
  return members.flatMap((member) => {
    const { name, offset, array_type: item = member } = member;
    const type = typeOf(item);
    if (!type) return [];
    return { name, offset, type, count: member.size / type.bytes, littleEndian: item.littleEndian || turned };
  });
}

function describe(dataset: Dataset, module: Module, fileBytes: number): NumberArray[] {
  const { metadata } = dataset;
  const { size, shape, total_size: count } = metadata;
  if (!shape) return [];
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
  const axes = axesOf(membersOf(metadata));
  if (axes) return [{ name, offset: 0, source, ...asRecords(axes, shape, size) }];
  const texts = metadata.type === STRING ? checked(() => dataset.value as string[]) : undefined;
  const type = texts ? NUMBER_TYPES.u1 : typeOf(metadata);
  // The library hands numbers over in little-endian order.
  return type
    ? [{ name, shape, type, texts, littleEndian: true, strides: stridesOf(shape, size), offset: 0, source }]
    : [];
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
