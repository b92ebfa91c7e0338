import { readFileSync } from 'node:fs';
import { shared } from '../programs.js';
import { hasOwnName, hasWrongName, inTop, pooledTrials, share } from './simulated.js';

function mirrorTwins() {
  const rows = readFileSync(shared('data/bricks/mirror-pairs.tsv'), 'utf8').trim().split('\n').slice(1);
  const pairs = rows.map((row) => row.split('\t').slice(0, 2));
  return new Map([...pairs, ...pairs.map((pair) => pair.toReversed())]);
}

export default async function parts({ seeds, size }) {
  const {
    whole,
    'one-view': views,
    strangers,
  } = await pooledTrials('parts', ['whole', 'one-view', 'strangers'], { seeds, size });
  const twins = mirrorTwins();
  const handed = [...whole, ...views, ...strangers].filter(({ truth, ids }) => ids.includes(twins.get(truth)));
  return [
    share('whole: rank-1', whole, inTop(1), '≥ 99%'),
    share('whole: given their own name', whole, hasOwnName, '≥ 97%'),
    share('one-view: rank-1', views, inTop(1), '≥ 75%'),
    share('one-view: in the top five', views, inTop(5), '≥ 92%'),
    share('one-view: given their own name', views, hasOwnName, '≥ 60%'),
    share('one-view: given a wrong name', views, hasWrongName, '≤ 1%'),
    share('strangers: given a name', strangers, hasWrongName, '≤ 2%'),
    share('named as their enrolled mirror twin', handed, ({ truth, named }) => named === twins.get(truth), 'none'),
  ];
}
