import { classify, describe, isFailure, verify } from 'shapeprint';
import { PLYLoader } from 'three/addons/loaders/PLYLoader.js';
import { STLLoader } from 'three/addons/loaders/STLLoader.js';

function show(title, result, inWords) {
  const item = document.createElement('li');
  item.textContent = `${title}: ${isFailure(result) ? result.error.message : inWords(result)}`;
  document.querySelector('ul').append(item);
}

const scan = await new PLYLoader().loadAsync('scans/plate-001.ply');

const [described] = await describe(scan);
show('describe', described, ({ vector }) => `${vector.length} numbers`);

for (const id of ['plate-001', 'plate-004']) {
  const verified = await verify(scan, await new STLLoader().loadAsync(`parts/${id}.stl`));
  show(`verify against ${id}`, verified, ({ match, score }) => `${match ? 'match' : 'no match'}, ${score.toFixed(2)}`);
}

const model = await (await fetch('outlines.model')).arrayBuffer();
const [classified] = await classify(scan, { model });
show('classify', classified, ({ label }) => label ?? 'unknown');
