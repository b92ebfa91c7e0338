import { checkLimit, checkUnpacked } from '../limits.ts';
import { NUMBER_TYPES, type NumberType } from '../parsing/binary.ts';
import { malformed } from '../parsing/faults.ts';
import { viewOf } from '../source.ts';
import type { Accessor, Document, Values } from './document.ts';

const { i1, u1, i2, u2, i4, u4, f2, f4, f8 } = NUMBER_TYPES;
/** By OpenGL's numbers, each with the value that stands for 1 in a normalised accessor. */
const COMPONENTS: Record<number, [NumberType, number]> = {
  5120: [i1, 127],
  5121: [u1, 255],
  5122: [i2, 32767],
  5123: [u2, 65535],
  5124: [i4, 1],
  5125: [u4, 1],
  5126: [f4, 1],
  5130: [f8, 1],
  5131: [f2, 1],
};
const TYPE_NAMES = { 1: 'SCALAR', 3: 'VEC3', 4: 'VEC4', 16: 'MAT4' };

/** Turns the integers of a normalised accessor into fractions, in place. */
export function normalise(values: Float32Array | Float64Array, { normalized, componentType }: Accessor): void {
  if (!normalized) return;
  const [, one] = COMPONENTS[componentType];
  for (let i = 0; i < values.length; i++) values[i] = Math.max(values[i] / one, -1);
}

/** Reads the numbers of a document's accessors, checking each range before it allocates for it. */
export class Accessors {
  private readonly views = new Map<number, Promise<Uint8Array>>();
  private valuesRead = 0;

  private readonly document: Document;

  constructor(document: Document) {
    this.document = document;
  }

  view(index: number): Promise<Uint8Array> {
    return this.views.getOrInsertComputed(index, () => this.unpack(index));
  }

  private async unpack(index: number): Promise<Uint8Array> {
    const view = this.document.json.bufferViews[index];
    const meshopt = view.extensions?.EXT_meshopt_compression ?? view.extensions?.KHR_meshopt_compression;
    if (!meshopt) return this.document.bytesOf(view);
    const { count, byteStride, mode, filter } = meshopt;
    const packed = this.document.bytesOf(meshopt);
    checkUnpacked(count * byteStride, packed.length);
    const { MeshoptDecoder } = await import('meshoptimizer/decoder');
    await MeshoptDecoder.ready;
    const bytes = new Uint8Array(count * byteStride);
    MeshoptDecoder.decodeGltfBuffer(bytes, count, byteStride, packed, mode, filter);
    return bytes;
  }

  private async dense({ bufferView, byteOffset = 0, componentType }: Values, count: number, size: number) {
    if (!Number.isInteger(count) || count < 0) throw malformed('an accessor has no count.');
    this.valuesRead += count * size;
    checkLimit('unpackedBytes', 8 * this.valuesRead, 'or more bytes when unpacked');
    // An accessor without a view is all zeros, and costs the file nothing.
    if (bufferView === undefined) {
      checkUnpacked(8 * count * size, 0);
      return new Float64Array(count * size);
    }
    const [type] = COMPONENTS[componentType];
    const view = viewOf(await this.view(bufferView));
    const stride = this.document.json.bufferViews[bufferView].byteStride || size * type.bytes;
    if (stride < size * type.bytes || byteOffset + (count - 1) * stride + size * type.bytes > view.byteLength) {
      throw malformed('an accessor reaches past the end of its buffer view.');
    }
    const values = new Float64Array(count * size);
    for (let i = 0; i < count; i++) {
      for (let k = 0; k < size; k++)
        values[size * i + k] = type.get(view, byteOffset + i * stride + k * type.bytes, true);
    }
    return values;
  }

  /** The values of an accessor whose elements have `size` numbers each. */
  async read(index: number, size: keyof typeof TYPE_NAMES): Promise<Float64Array> {
    const accessor = this.document.json.accessors[index];
    if (accessor.type !== TYPE_NAMES[size]) throw malformed(`an accessor is not of the type ${TYPE_NAMES[size]}.`);
    const values = await this.dense(accessor, accessor.count, size);
    const { sparse, componentType } = accessor;
    if (sparse) {
      const places = await this.dense(sparse.indices, sparse.count, 1);
      const changes = await this.dense({ ...sparse.values, componentType }, sparse.count, size);
      for (const [i, place] of places.entries()) values.set(changes.subarray(size * i, size * (i + 1)), size * place);
    }
    normalise(values, accessor);
    return values;
  }
}
