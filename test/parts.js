import { makePart } from '../src/demo/parts.ts';
import { simulateScan } from '../src/demo/scan.ts';
import { encodePly, encodeStl } from '../src/formats/encode.ts';
import { seededRandom } from '../src/geometry/random.ts';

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
