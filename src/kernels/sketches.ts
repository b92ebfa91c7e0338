import { kernels, output } from './runtime.ts';

/**
 * The rows, counted through `blocks`, with the `count` largest dot products with any of `sketches`, and all that tie
 * with the last.
 */
export function nearestRows(sketches: Int8Array[], blocks: Int8Array[], count: number): number[] {
  const [{ length }] = sketches;
  const sought = new Int8Array(sketches.flatMap((sketch) => [...sketch]));
  const products = new Int32Array(blocks.reduce((rows, block) => rows + block.length / length, 0));
  let first = 0;
  for (const block of blocks) {
    const rows = block.length / length;
    const into = output(products.subarray(first, first + rows));
    kernels.sketchProducts(sought, sketches.length, block, rows, length, into);
    first += rows;
  }
  // Any sample's cut is below the true one, so most rows need no sorting.
  const cutOf = (values: Int32Array): number => values.sort()[Math.max(0, values.length - count)];
  const roughCut = cutOf(products.slice(0, Math.ceil(Math.sqrt(count * products.length))));
  const rows: number[] = [];
  for (let row = 0; row < products.length; row++) if (products[row] >= roughCut) rows.push(row);
  const cut = cutOf(Int32Array.from(rows, (row) => products[row]));
  return rows.filter((row) => products[row] >= cut).sort((a, b) => products[b] - products[a]);
}
