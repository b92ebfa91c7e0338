import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { encodeNpy } from '../src/formats/encode.ts';
import { info } from '../src/index.ts';
import { folderWith } from './cli.js';
import { npyOf, torus, WRITERS } from './sample-files.js';

const { positions } = torus(5);
const rows = WRITERS['points.xyz']({ positions });
const commas = rows.replaceAll(' ', ',');

const OTHER_FILES = {
  'README.txt':
    'Scans of 12 brackets, 3 each.\nColumns: x y z\nFor example\n1.5 2 3\nAsk before sharing.\nThank you.\n',
  'format.txt': 'Each line of a scan holds\nx y z\nin millimetres.\n',
  'empty.txt': '',
  'filelist.txt': 'chair/chair_0001.txt\nchair/chair_0002.txt\n',
  'labels.csv': 'file,label\na.ply,1\nb.ply,2\n',
  'weights.csv': `mass,price,stock\n${commas}`,
  'poses.txt': rows.replace(/^(?=.)/gm, 'scan.ply '),
  'pose.txt': '1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n',
  'flat.csv': 'x,y\n1,2\n3,4\n',
  'features.csv': `${Array(256).fill(0.5)}\n`.repeat(9),
  'signature.asc': '-----BEGIN PGP SIGNATURE-----\n\nabc\n',
  'terrain.asc': `ncols 3\nnrows 25\n${rows}`,
  'labels.npy': npyOf("'<f4'", [75], positions),
  'vectors.npy': encodeNpy(Array(9).fill(positions)),
  'face.lm3': '1 landmarks:\nNose tip\n1 2 3\n',
  'photo.png': 'PNG',
};
const SOUND_FILES = {
  'bare.txt': rows,
  'packed.TXT.gz': gzipSync(commas),
  'few.csv': 'x,y,z\n1,2,3\n',
  'made-up-names.csv': `V1,V2,V3\n${commas}`,
  'titled.asc': `Scanner 3\nOperator: Kim\nLeft side\n${rows}`,
  'cloud.npy': npyOf("'<f4'", [25, 3], positions),
};
const DAMAGED_FILES = {
  'cut.txt': `${rows}1.5 2`,
  'slip.csv': `x,y,z\n1,oops,3\n${commas}`,
  'no-rows.csv': 'x,y,z\n',
  'prose.xyz': 'Not a scan.\n',
  'empty.ply': '',
  'cut.npy': npyOf("'<f4'", [99, 3], positions),
  'cut.txt.gz': gzipSync(rows).subarray(0, 99),
  'junk.h5': 'Not HDF5.',
  'pointer.stl': 'version https://git-lfs.github.com/spec/v1\n',
};

test('a folder search passes over other files, and reports damaged 3D files', async () => {
  const found = await info(folderWith({ ...OTHER_FILES, ...SOUND_FILES, ...DAMAGED_FILES }));
  const names = (failed) => found.filter(({ error }) => Boolean(error) === failed).map(({ file }) => basename(file));
  assert.deepEqual(names(false), Object.keys(SOUND_FILES).sort());
  assert.deepEqual(names(true), Object.keys(DAMAGED_FILES).sort());
});

test('a file that is named is read, or refused, whatever a search would make of it', async () => {
  const folder = folderWith(OTHER_FILES);
  const [weights, labels] = await info([`${folder}/weights.csv`, `${folder}/labels.csv`]);
  assert.equal(weights.points, 25);
  assert.match(labels.error.message, /labels\.csv: no line near its start has three numbers/);
});
