/** Waiting for the disk takes as long as preparing a shape, so the work of this much time shares a commit. */
const COMMIT = { ms: 200, items: 256 };

/** Groups items as they come, to be stored one transaction for each group. The first goes at once. */
export async function* inBatches<T>(items: AsyncIterable<T>): AsyncGenerator<T[]> {
  const batch: T[] = [];
  let dueMs = 0;
  for await (const item of items) {
    if (batch.push(item) < COMMIT.items && performance.now() < dueMs) continue;
    yield batch.splice(0);
    dueMs = performance.now() + COMMIT.ms;
  }
  if (batch.length > 0) yield batch;
}
