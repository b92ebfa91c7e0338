// Small made-up files under the names that the docs give to a user's own.
import { encodePly, encodeStl } from '../../src/formats/encode.ts';
import { gaussian, seededRandom } from '../../src/geometry/random.ts';
import { part } from '../parts.js';
import { bytesOf, WRITERS } from '../sample-files.js';

const SIDE = 60;
const PIXELS = SIDE * SIDE;
const range = (count, first = 0) => Array.from({ length: count }, (_, i) => first + i);

/** The x, y and z of each pixel of a range scan: a dome with bumps of the person's own. */
function planesOf(person, scan) {
  const [own, noise] = [seededRandom(person), seededRandom(100 * person + scan + 50)];
  const bumps = range(8).map(() => [SIDE * own(), SIDE * own(), 4 * gaussian(own)]);
  const [xs, ys] = [range(PIXELS).map((i) => i % SIDE), range(PIXELS).map((i) => Math.floor(i / SIDE))];
  const depth = (x, y) =>
    bumps.reduce(
      (sum, [u, v, height]) => sum + height * Math.exp(-((x - u) ** 2 + (y - v) ** 2) / 60),
      -((x - 30) ** 2) / 60 - (y - 20) ** 2 / 150,
    );
  return [xs, ys, xs.map((x, i) => depth(x, ys[i]) + 0.05 * gaussian(noise))];
}

function ply(person, scan) {
  const planes = planesOf(person, scan);
  return encodePly({ positions: new Float32Array(3 * PIXELS).map((_, i) => planes[i % 3][Math.floor(i / 3)]) });
}

const abs = (person, scan) =>
  [`${SIDE} rows`, `${SIDE} columns`, 'pixels (flag X Y Z):', '1 '.repeat(PIXELS)]
    .concat(planesOf(person, scan).map((plane) => plane.join(' ')))
    .join('\n');

const bnt = (person, scan) =>
  bytesOf(
    Uint16Array.of(SIDE, SIDE),
    Float64Array.of(-1e9),
    Uint16Array.of(0),
    Uint32Array.of(5 * PIXELS),
    Float64Array.from([...planesOf(person, scan).flat(), ...range(2 * PIXELS)]),
  );

const scans = (people, count, path, write) =>
  people.flatMap((person) => range(count).map((scan) => [path(person, scan), write(person, scan)]));

const dataSet = (folder) =>
  range(12).map((number) => [
    `${folder}/${part(number).outline}/${number < 9 ? 'train' : 'test'}/${number}.off`,
    WRITERS['mesh.off'](part(number)),
  ]);

export const STAND_INS = Object.fromEntries([
  ...dataSet('ModelNet40'),
  ...dataSet('furniture'),
  ...scans(range(8), 2, (person, scan) => `people/p${person}/${scan}.ply`, ply),
  ...scans(range(3, 20), 2, (person, scan) => `others/p${person}/${scan}.ply`, ply),
  ...scans(range(3, 20), 1, (person) => `gallery/p${person}.ply`, ply),
  ...scans(range(3), 2, (person, scan) => `BosphorusDB/bs00${person}/bs00${person}_N_N_${scan}.bnt`, bnt),
  ...scans(range(3), 2, (person, scan) => `UND/0246${person}d45${scan}.abs`, abs),
  ['scan.ply', ply(20, 1)],
  ['chair.stl', encodeStl(part(12))],
  ['token.txt', 'a-token-of-sixteen-letters'],
]);
