import type { Located } from '../commands/locate.ts';
import { type Failure, isFailure } from '../results.ts';
import type { LocatedObject } from '../scene/locate.ts';
import { remarks } from './fits.ts';
import { type PrintOptions, printResults } from './output.ts';
import { percent } from './table.ts';

type Row = Located & { object?: LocatedObject };

async function* rowsOf(scenes: AsyncIterable<Located | Failure>): AsyncGenerator<Row | Failure> {
  for await (const scene of scenes) {
    if (isFailure(scene) || scene.objects.length === 0) yield scene;
    else yield* scene.objects.map((object) => ({ ...scene, object }));
  }
}

/** JSON has a line for each scene, and the table a row for each object. */
export const printScenes = (scenes: AsyncIterable<Located | Failure>, options: PrintOptions): Promise<void> =>
  printResults<Row>(options.json ? scenes : rowsOf(scenes), options, {
    file: ({ file }) => file,
    id: ({ object }) => object?.id ?? '(none)',
    score: ({ object }) => object?.score.toFixed(2),
    visible: ({ object }) => object && percent(object.visible),
    at: ({ object }) => object && [3, 7, 11].map((i) => Number(object.pose[i].toPrecision(4))).join(', '),
    '': remarks,
  });
