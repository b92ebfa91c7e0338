import { basename, dirname } from 'node:path';
import { duplicates } from '../../src/index.ts';
import { findInputs } from '../../src/node/files/inputs.ts';
import { orThrow } from '../../src/results.ts';
import { shared } from '../programs.js';
import { share } from './simulated.js';

const linesOf = async (folder) => (await duplicates(shared(folder), { revisions: true, cache: false })).map(orThrow);

async function housings() {
  const lines = await linesOf('data/defects');
  const pairs = lines.flatMap(({ revisions }) => (revisions ? [revisions] : []));
  const files = (await findInputs(shared('data/defects'))).map(({ file }) => file);
  const local = files.filter((file) => /(?<!good|thick)\.ply$/.test(file));
  const isRevision = (file) =>
    pairs.some((pair) => pair.includes(file) && pair.some((each) => each.endsWith('good.ply')));
  return [
    share('local defects found as revisions of their design', local, isRevision, '100%'),
    share('pairs that join two housings', pairs, ([a, b]) => dirname(a) !== dirname(b), '0%'),
    { figure: 'housings taken for copies', value: lines.filter(({ files }) => files).length, target: '0' },
  ];
}

async function printerParts() {
  const lines = await linesOf('data/printer-parts');
  const files = (await findInputs(shared('data/printer-parts'))).map(({ file }) => file);
  const namesakes = [...Map.groupBy(files, (file) => basename(file)).values()].filter(({ length }) => length === 2);
  const listedBy = (filesIn) => (pair) => lines.some((line) => pair.every((file) => filesIn(line)?.includes(file)));
  const [isCopy, isRevision] = [({ files }) => files?.map(({ file }) => file), ({ revisions }) => revisions].map(
    listedBy,
  );
  return [
    share('printer parts of one name that are copies', namesakes, isCopy),
    share('printer parts of one name that are revisions', namesakes, isRevision),
  ];
}

export default async function revisions() {
  return [...(await housings()), ...(await printerParts())];
}
