import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findInputs } from '../../src/node/files/inputs.ts';
import { createMachine } from '../../src/published/elm.ts';
import { peer, python, shapeprint, shared, timed } from '../programs.js';

/** shapeprint's time is that of a whole CLI process; the peer's leaves out its start. */
export default async function describeElm(folder) {
  const theirs = peer('published_descriptor.py');
  const all = await findInputs(shared('data/modelnet10'));
  const files = all
    .filter((_, i) => i % 16 === 0)
    .slice(0, theirs.shapes)
    .map(({ file }) => file);
  const { result, seconds } = await timed(() => shapeprint('describe', ...files, '--method', 'elm'));
  const { probes, weights } = createMachine();
  const ours = join(folder, 'ours.json');
  writeFileSync(ours, JSON.stringify({ probes: [...probes], weights: [...weights.values], described: result }));
  const { lowestCosine } = python(
    fileURLToPath(new URL('../elm_agreement.py', import.meta.url)),
    shared('peers'),
    ours,
  );
  const whole = await timed(() => shapeprint('describe', shared('data/modelnet10'), '--method', 'elm'));
  const few = {
    job: `describe --method elm on the peer's ${files.length} files, a shape`,
    ours: seconds / files.length,
    peer: theirs.msPerShape / 1000,
    target: 3,
    note: `lowest cosine of ${files.length} on the same probes and weights: ${lowestCosine.toFixed(7)}`,
  };
  const job = `describe --method elm on all ${all.length} files, a shape`;
  return [few, { job, ours: whole.seconds / all.length, peer: few.peer, target: 3 }];
}
