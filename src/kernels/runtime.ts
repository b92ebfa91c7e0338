import { type Kernels, WASM_BASE64 } from './binary.ts';

/** Arrays sit on cache-line boundaries, with a spare line after each so that a vector load may overrun its end. */
const LINE_BYTES = 64;
const PAGE_BYTES = 65536;

/** An array that the kernel writes. `read` says that it also needs the array's present values. */
interface Written {
  array: ArrayBufferView;
  read: boolean;
}

/** Uninitialised working memory. */
interface Scratch {
  bytes: number;
}

export type KernelArgument = number | ArrayBufferView | Written | Scratch;

type Compiled = (...args: number[]) => number;

/** Marks an array that the kernel fills completely. */
export const output = (array: ArrayBufferView): Written => ({ array, read: false });

/** Marks an array that the kernel reads and changes. */
export const inPlace = (array: ArrayBufferView): Written => ({ array, read: true });

/** Asks for working memory, with no promise about its contents. */
export const scratch = (bytes: number): Scratch => ({ bytes });

const wasm = Uint8Array.fromBase64(WASM_BASE64);
const { exports } = new WebAssembly.Instance(new WebAssembly.Module(wasm));
const memory = exports.memory as WebAssembly.Memory;
const residents = new Map<ArrayBufferView, number>();
let heap = new Uint8Array(memory.buffer);
let top = (exports.heapStart as Compiled)();
let loans = 0;

const bytesOf = (array: ArrayBufferView): Uint8Array =>
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

function reserve(bytes: number): number {
  const pointer = Math.ceil(top / LINE_BYTES) * LINE_BYTES;
  top = pointer + bytes + LINE_BYTES;
  if (top > heap.length) {
    if (loans > 0) throw new RangeError('The kernels need more spare memory than withLent was asked for.');
    memory.grow(Math.ceil((1.25 * top - heap.length) / PAGE_BYTES));
    heap = new Uint8Array(memory.buffer);
  }
  return pointer;
}

function upload(array: ArrayBufferView): number {
  const pointer = reserve(array.byteLength);
  heap.set(bytesOf(array), pointer);
  return pointer;
}

const isLent = (array: ArrayBufferView): boolean => loans > 0 && array.buffer === heap.buffer;

function place(argument: KernelArgument): number {
  if (typeof argument === 'number') return argument;
  if (ArrayBuffer.isView(argument))
    return isLent(argument) ? argument.byteOffset : (residents.get(argument) ?? upload(argument));
  if ('bytes' in argument) return reserve(argument.bytes);
  if (isLent(argument.array)) return argument.array.byteOffset;
  return argument.read ? upload(argument.array) : reserve(argument.array.byteLength);
}

function run(kernel: Compiled, args: KernelArgument[]): number {
  const mark = top;
  try {
    const pointers = args.map(place);
    const result = kernel(...pointers);
    args.forEach((argument, i) => {
      if (typeof argument === 'number' || !('array' in argument) || isLent(argument.array)) return;
      bytesOf(argument.array).set(heap.subarray(pointers[i], pointers[i] + argument.array.byteLength));
    });
    return result;
  } finally {
    top = mark;
  }
}

/** The functions of `kernels/`. Arrays reach them as pointers, and those marked as written are copied back. */
export const kernels = Object.fromEntries(
  Object.entries(exports).map(([name, kernel]) => [name, (...args: KernelArgument[]) => run(kernel as Compiled, args)]),
) as Kernels<KernelArgument>;

/** Copies `arrays` in once for all the kernel calls of `work`, which must be synchronous and leave them unchanged. */
export function withResident<T>(arrays: ArrayBufferView[], work: () => T): T {
  const mark = top;
  const added = arrays.filter((array) => !residents.has(array) && !isLent(array));
  try {
    for (const array of added) residents.set(array, upload(array));
    return work();
  } finally {
    for (const array of added) residents.delete(array);
    top = mark;
  }
}

/**
 * Lends synchronous `work` uninitialised arrays of these `lengths` in the kernels' own memory, which are never copied.
 * That memory cannot grow meanwhile, so all else that a call needs must fit in `spareBytes`.
 */
export function withLent<T>(lengths: number[], spareBytes: number, work: (...arrays: Float32Array[]) => T): T {
  const [mark, earlier] = [top, loans];
  try {
    const pointers = lengths.map((length) => reserve(4 * length));
    top = reserve(spareBytes);
    loans++;
    return work(...pointers.map((pointer, i) => new Float32Array(heap.buffer, pointer, lengths[i])));
  } finally {
    [top, loans] = [mark, earlier];
  }
}
