import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parseShapes } from '../src/index.ts';

const POINTS = [1.5, -2.25, 3, 4.125, 5, 6.5, -7, 8.75, 9.5];

const read = async (text, name = 'a.csv') => (await parseShapes(Buffer.from(text), name)).shapes[0];

const SAME_POINTS = {
  'spaces and tabs mixed': '  1.5 \t-2.25  3\n4.125\t5\t\t6.5 \n-7 8.75 9.5',
  'tabs that line numbers up': '1.5\t-2.25\t3\n4.125\t5\t\t6.5\n-7\t\t8.75\t9.5\n',
  'tabs that line numbers up from the first row': '1.5\t\t-2.25\t3\t0\n4.125\t5\t\t6.5\t0\n-7\t\t8.75\t9.5\t0\n',
  'a row of units': 'x,y,z\n-,-,-\n1.5,-2.25,3\n4.125,5,6.5\n-7,8.75,9.5\n',
  'words between the coordinates': 'x,side,y,z,\n1.5,left,-2.25,3,0\n4.125,top,5,6.5,1\n-7,top,8.75,9.5,2\n',
  'old Mac line ends': '1.5,-2.25,3\r4.125,5,6.5\r-7,8.75,9.5\r',
  'decimal commas between spaces': '1,5 -2,25 3\n4,125 5 6,5\n-7 8,75 9,5\n',
  'decimal commas in quotes': 'x,y,z\n"1,5","-2,25",3\n"4,125",5,"6,5"\n-7,"8,75","9,5"\n',
  'Fortran exponents': '1.5D+00 -2.25d0 3\n4125E-3 +5. .65e1\n-7 8.75 9.5\n',
  'a title with numbers in it': 'Scan 12 03 2024 of the left bracket\n\n1.5 -2.25 3\n4.125 5 6.5\n-7 8.75 9.5\n',
  'columns in another order': 'nz;Z;Y;X\n0;3;-2.25;1.5\n0;6.5;5;4.125\n1;9.5;8.75;-7\n',
  'normals in front':
    'Normal X,Normal Y,Normal Z,Position X,Position Y,Position Z\n0,0,1,1.5,-2.25,3\n0,0,1,4.125,5,6.5\n0,0,1,-7,8.75,9.5',
  "ParaView's names": '"Id","Points:0","Points:1","Points:2"\n7,1.5,-2.25,3\n3,4.125,5,6.5\n5,-7,8.75,9.5\n',
  "a surveyor's names":
    'Point,Northing,Easting,Elevation,Description\nP1,-2.25,1.5,3,"kerb, top"\nP2,5,4.125,6.5,\nP3,8.75,-7,9.5,tree\n',
  'row numbers without a header': '1 1.5 -2.25 3\n2 4.125 5 6.5\n3 -7 8.75 9.5\n',
  'names of points without a header': 'A1,1.5,-2.25,3\nA2,4.125,5,6.5\nB1,-7,8.75,9.5\n',
  "pandas' numbered columns": ',0,1,2\n0,1.5,-2.25,3\n1,4.125,5,6.5\n2,-7,8.75,9.5\n',
  "pandas' numbered columns without an index": '0,1,2\n1.5,-2.25,3\n4.125,5,6.5\n-7,8.75,9.5\n',
  "R's row names": '"x" "y" "z"\n"1" 1.5 -2.25 3\n"2" 4.125 5 6.5\n"3" -7 8.75 9.5\n',
  'two PTS scans': '2\n1.5 -2.25 3 -100\n4.125 5 6.5 -90\n1\n-7 8.75 9.5 -80\n',
  'two files joined': 'x,y,z\n1.5,-2.25,3\nx,y,z\n4.125,5,6.5\n,,\n# moved\n-7,8.75,9.5\n',
  'a header with other separators than the rows': '# Columns: id x y z\n9,1.5,-2.25,3\n4,4.125,5,6.5\n6,-7,8.75,9.5\n',
};

for (const [form, text] of Object.entries(SAME_POINTS)) {
  test(`a table gives the same points with ${form}`, async () => {
    const { positions, dropped } = await read(text);
    assert.deepEqual([[...positions], dropped], [POINTS, undefined]);
  });
}

test('a grid whose x counts up is not taken for numbered rows', async () => {
  const rows = [0, 1].flatMap((y) => [0, 1, 2, 3].map((x) => [x, y, 0.5]));
  const { positions } = await read(rows.map((row) => `${row.join(' ')} 200\n`).join(''));
  assert.deepEqual([...positions], rows.flat());
});

test('grouped thousands are read where the fraction shows what they are', async () => {
  for (const text of ['"1,234,567.5",2.5,3\n', '1.234.567,5;2,5;3\n', '1\u00a0234\u00a0567,5;2,5;3\n']) {
    assert.deepEqual([...(await read(text)).positions], [1234567.5, 2.5, 3]);
  }
});

test('units in the header, or in a row below it, are kept', async () => {
  assert.equal((await read('X [mm] Y [mm] Z [mm]\n1 2 3\n')).unit, 'millimeter');
  assert.equal((await read('x,y,z\nin,in,in\n1,2,3\n')).unit, 'inch');
  assert.equal((await read('x_m,y_m,z_ft\n1,2,3\n')).unit, undefined);
});

test('rows with a gap are dropped and counted, also when they come first', async () => {
  for (const header of ['x,y,z,i\n', '']) {
    for (const gap of ['', 'NaN', 'n/a', '#N/A', '-inf']) {
      const { positions, dropped } = await read(`${header}${gap},1.5,2,7\n1.5,2,3,7\n4,${gap},6,7\n`);
      assert.deepEqual([[...positions], dropped], [[1.5, 2, 3], 2], header + gap);
    }
  }
});

const REFUSALS = {
  'a word in the first row': ['x,y,z\nabout 1.5,2,3\n4,5,6\n7,8,9\n', /line 2, "about 1.5" is not a number/],
  'a word in the first row, without a header': ['1.5 oops 3\n4 5 6\n7 8 9\n', /line 1, "oops" is not a number/],
  "a spreadsheet's error": ['x,y,z\n1,2,3\n#DIV/0!,5,6\n', /line 3, "#DIV\/0!" is not a number/],
  'a value left out': ['1.5 2 3 90\n4.5 6 90\n7 8 9 90\n', /line 2, .* does not have the 4 values/],
  'a row cut off': ['1.5,2,3\n4,5,6\n7,8', /line 3, .*cut short/],
  'fewer rows than the count': ['3\n1 2 3\n4 5 6\n', /promises 3 points but the file ends after 2/],
  'a number that may be a thousand times larger': ['1.5;2;3\n1,250;5;6\n', /line 2, "1,250" has another decimal mark/],
  'decimal commas between commas': ['x,y,z\n1,5,2,5,3,5\n', /names 3 columns but its first row has 6/],
  'a raster': ['ncols 3\nnrows 2\ncellsize 1\n1 2 3\n4 5 6\n', /ESRI raster/],
  'control characters': ['1 2 3\n4 5 6\n\x1b[2J\x07x 5 6\n', /^[^\p{C}]*line 3[^\p{C}]*$/u],
};

for (const [fault, [text, message]] of Object.entries(REFUSALS)) {
  test(`a table is refused, with the cause, for ${fault}`, () => assert.rejects(read(text), { message }));
}

test('numbers of up to 15 digits are read exactly, and longer ones to the last bits (seed 1)', async () => {
  const numbers = fc.array(fc.double({ min: -1e30, max: 1e30, noNaN: true }), { minLength: 3, maxLength: 3 });
  const property = fc.asyncProperty(numbers, fc.integer({ min: 1, max: 40 }), async (point, digits) => {
    const words = point.map((value) => (value % 1e7).toPrecision(digits));
    const { positions } = await read(`${words.join(' ')}\n`.repeat(2));
    const allowed = digits <= 15 ? 0 : 8 * Number.EPSILON;
    return words.every((word, k) => Math.abs(positions[3 + k] - Number(word)) <= allowed * Math.abs(word));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
