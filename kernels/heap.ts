/** Where the wrapper may start placing arrays. Kernels never allocate. */
export function heapStart(): usize {
  return __heap_base;
}
