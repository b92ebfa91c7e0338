import { makePart } from '../dist/demo/parts.js';
import { simulateScan } from '../dist/demo/scan.js';
import { encodePly, encodeStl } from '../dist/formats/encode.js';
import { seededRandom } from '../dist/geometry/random.js';

/** A part of the demo's family, labelled `p0`, `p1` and so on. */
export const part = (number) => ({ ...makePart(number), label: `p${number}` });

export const scanOf = (number, seed = number) => ({
  ...simulateScan(part(number), seededRandom(seed)),
  label: `p${number}`,
});

/** Files for `folderWith`: models as `parts/pN.stl` and scans as `scans/pN.ply`. */
export const partFiles = (models, scans = []) =>
  Object.fromEntries([
    ...models.map((number) => [`parts/p${number}.stl`, encodeStl(part(number))]),
    ...scans.map((number) => [`scans/p${number}.ply`, encodePly(scanOf(number))]),
  ]);
