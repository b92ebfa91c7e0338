import { rectY, ruleX } from '@observablehq/plot';
import type { InspectionReport } from '../../src/evaluate/report.ts';
import { type Colour, EXCESS, MISSING, UNMEASURED, WITHIN, writeColour } from '../../src/picture/scale.ts';
import { brief, counted, percent, symbolOf, times } from '../format.ts';
import { Facts } from '../parts/facts.tsx';
import { Heading } from '../parts/states.tsx';
import { Chart } from './chart.tsx';
import { Png } from './png.tsx';
import { Table } from './table.tsx';

const VERDICTS: Record<string, string> = {
  'out-of-tolerance': 'Out of tolerance',
  'too-little-seen': 'The scan shows too little, or too coarsely',
  mirrored: 'A mirror image of the reference',
  size: 'Another size',
  different: 'Not the same object',
};

const css = (colour: Colour | Uint8Array): string => `rgb(${colour.join(' ')})`;

function colourAt(share: number): string {
  const colour = new Uint8Array(3);
  writeColour(share, colour, 0);
  return css(colour);
}

const Key = ({ background, children }: { background: string; children: string }) => (
  <span>
    <i style={{ background }} />
    {children}
  </span>
);

export function Inspection({ result, files, date, settings, unit, span, views, closeUps, bins }: InspectionReport) {
  const { match, reason, tolerance, regions = [], notes = [], scale, hint } = result;
  const symbol = symbolOf(unit);
  const length = (value?: number) => (value === undefined ? undefined : `${brief(value, 3)} ${symbol}`);
  const rows = regions.map((region, i) => ({
    number: i + 1,
    kind: region.kind,
    deviation: `${region.deviation > 0 ? '+' : ''}${length(region.deviation)}`,
    area: `${brief(region.area, 3)} ${symbol}²`,
    centre: region.centre.map((part) => brief(part, 5)).join(', '),
  }));
  const ticks = [0, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7].filter((tick) => bins.some(({ count }) => count >= tick));
  const passed = tolerance === undefined ? 'The same object' : 'Within tolerance';
  return (
    <>
      <Heading title="Inspection" about={`${files[0].name} against ${files[1].name}`} />
      <section class={`card headline ${match ? 'good' : 'bad'}`}>
        <h2 class="outcome">
          <span class="pill">{match ? 'Pass' : 'Fail'}</span> {reason ? VERDICTS[reason] : passed}
        </h2>
        <Facts
          facts={{
            Tolerance: length(tolerance),
            'Largest deviation': length(result.max),
            '95% within': length(result.p95),
            Coverage: percent(result.coverage),
            Resolution: length(result.resolution),
          }}
        />
        {notes.map((note) => (
          <p key={note}>{note}</p>
        ))}
        {scale !== 1 && <p>The units differ, so the scan was scaled by {times(scale)}.</p>}
        {hint && <p>The scan would fit if it were scaled by {times(hint.scale)}.</p>}
      </section>
      <section class="card">
        <h2>The reference, by deviation</h2>
        <div class="views">
          {views.map((png, i) => (
            <Png key={i} png={png} alt={`View ${i + 1}`} />
          ))}
        </div>
        <p class="scale">
          <Key background={css(MISSING)}>missing</Key>
          <Key background={`linear-gradient(to right, ${WITHIN.map(css).join()})`}>
            {`from −${brief(span, 3)} to +${length(span)}`}
          </Key>
          <Key background={css(EXCESS)}>excess</Key>
          <Key background={css(UNMEASURED)}>unseen</Key>
          <span>A hidden region shows faintly.</span>
        </p>
      </section>
      {rows.length > 0 && (
        <section class="card">
          <h2>{counted(rows.length, 'region')} past the tolerance</h2>
          <div class="regions">
            {closeUps.map((png, i) => (
              <figure key={i}>
                <Png png={png} alt={`Region ${i + 1}`} />
                <b>{`${i + 1}. ${rows[i].deviation}, ${rows[i].kind}`}</b>
                <small>{`${rows[i].area} at ${rows[i].centre}`}</small>
              </figure>
            ))}
          </div>
        </section>
      )}
      <Table
        title="The smaller regions"
        about="Centres are in the reference's coordinates."
        rows={rows.slice(closeUps.length)}
        columns={{
          Region: (row) => row.number,
          Kind: (row) => row.kind,
          Deviation: (row) => row.deviation,
          Area: (row) => row.area,
          Centre: (row) => row.centre,
        }}
      />
      <div class="charts">
        <Chart
          title="Deviations"
          about="Every point of the scan, strays too. The outer bars include all beyond them."
          options={{
            marginLeft: 72,
            x: { label: `Deviation, ${symbol}` },
            y: { label: 'Points', type: 'symlog', ticks, tickFormat: (count) => count.toLocaleString('en') },
            marks: [
              rectY(bins, {
                x1: 'from',
                x2: 'to',
                y: 'count',
                fill: (bin) => colourAt((bin.from + bin.to) / 2 / span),
              }),
              ruleX(tolerance === undefined ? [] : [-tolerance, tolerance], { strokeDasharray: '4 3' }),
            ],
          }}
        />
        <section class="card record">
          <h2>Record</h2>
          {files.map(({ role, name, checksum }) => (
            <Facts key={role} facts={{ [role]: name, 'SHA-256': checksum }} />
          ))}
          <Facts
            facts={{
              Date: date.replace('T', ' ').replace(/\.\d+Z/, ' UTC'),
              ...Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, value?.toString()])),
            }}
          />
          <p class="signature">Inspected by</p>
        </section>
      </div>
    </>
  );
}
