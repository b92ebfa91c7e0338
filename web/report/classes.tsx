import { axisX, barX, cell, text } from '@observablehq/plot';
import type { ClassifierReport } from '../../src/evaluate/report.ts';
import { percent } from '../format.ts';
import { BLUE, Chart, ORANGE, wholePercent } from './chart.tsx';
import { Table } from './table.tsx';

/** Two plots fit side by side with up to this many classes, and names this many pixels wide. */
const NARROW = { classes: 12, names: 130 };
/** In pixels. Cells shrink to fill `side`, but stay large enough for their numbers. */
const CELL = { side: 320, least: 13, digit: 5.5, font: 9 };
const BAR = { row: 19, length: 260 };
/** A wide plot shrinks to this share of its size, and then scrolls. */
const LEGIBLE = 0.85;
const LISTED_CONFUSIONS = 10;

/** No font is at hand to measure by, so this errs on the wide side. */
const widthOf = (label: string): number =>
  [...label].reduce((sum, letter) => sum + (letter > '\u2000' ? 14 : /[\p{Lu}mw@%]/u.test(letter) ? 11 : 7), 0);

export function Classes({ measures: { classes, confusion } }: ClassifierReport) {
  const { labels, counts } = confusion;
  const names = Math.max(...labels.map(widthOf));
  const isWide = labels.length > NARROW.classes || names > NARROW.names;
  const cells = counts.flatMap((row, truth) => {
    const total = row.reduce((sum, count) => sum + count);
    return row.flatMap((count, taken) => (count ? [{ truth, taken, count, total }] : []));
  });
  const digits = String(Math.max(labels.length, ...counts.map((row) => Math.max(...row)))).length;
  const side = Math.max(CELL.side, labels.length * Math.max(CELL.least, CELL.digit * digits + 2));
  const marginLeft = names + 44;
  const widthAt = (width: number) => ({
    width,
    style: isWide ? { minWidth: `${Math.round(LEGIBLE * width)}px` } : null,
  });
  const axis = { type: 'band' as const, domain: [...labels.keys()], tickSize: 0, label: null };
  const numbers = { tickFormat: (i: number) => String(i + 1), tickSize: 0, fontSize: isWide ? CELL.font : undefined };
  const [place, bars] = [
    { x: 'taken', y: 'truth' },
    { x: 'right', y: 'label' },
  ];
  return (
    <>
      <div class={isWide ? 'stack wide' : 'charts'}>
        <Chart
          title="Confusion matrix"
          about="How many shapes of each class, by row, had each class as their likeliest, withheld or not. The columns have the rows' numbers."
          options={{
            ...widthAt(marginLeft + side + 8),
            marginRight: 8,
            height: side + 48,
            marginLeft,
            marginTop: 24,
            marginBottom: 24,
            x: axis,
            y: { ...axis, tickFormat: (i) => `${labels[i]} · ${i + 1}` },
            marks: [
              axisX({ ...numbers, anchor: 'top' }),
              axisX({ ...numbers, anchor: 'bottom' }),
              cell(cells, {
                ...place,
                fill: ({ truth, taken }) => (truth === taken ? BLUE : ORANGE),
                fillOpacity: ({ count, total }) => 0.15 + 0.6 * Math.sqrt(count / total),
                title: ({ truth, taken, count }) => `${count} of ${labels[truth]} taken for ${labels[taken]}`,
                rx: 3,
              }),
              text(cells, {
                ...place,
                text: (at) => String(at.count),
                fontSize: numbers.fontSize,
                pointerEvents: 'none',
              }),
            ],
          }}
        />
        <Chart
          title="Right by class"
          about="The weakest first, with the number of shapes. A withheld answer is not right."
          options={{
            ...widthAt(marginLeft + (isWide ? 2 : 1) * BAR.length + 100),
            height: Math.max(CELL.side, BAR.row * classes.length) + 48,
            marginLeft,
            marginTop: 4,
            marginRight: 100,
            grid: false,
            x: { label: 'Right', domain: [0, 1], tickFormat: wholePercent, ticks: 5, grid: true },
            y: {
              ...axis,
              domain: classes.toSorted((a, b) => a.right - b.right).map(({ label }) => label),
              padding: 0.3,
            },
            marks: [
              barX(classes, { ...bars, fill: BLUE }),
              text(classes, {
                ...bars,
                text: (at) => `${percent(at.right)} of ${at.samples}`,
                textAnchor: 'start',
                dx: 6,
              }),
            ],
          }}
        />
      </div>
      <Table
        title="Most confused classes"
        about="The largest cells off the matrix's diagonal."
        rows={cells
          .filter(({ truth, taken }) => isWide && truth !== taken)
          .sort((a, b) => b.count - a.count)
          .slice(0, LISTED_CONFUSIONS)}
        columns={{
          Is: ({ truth }) => labels[truth],
          'Taken for': ({ taken }) => labels[taken],
          Shapes: ({ count, total }) => `${count} of ${total}`,
        }}
      />
    </>
  );
}
