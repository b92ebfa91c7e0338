import type { DuplicatesReport, Report } from '../../src/evaluate/report.ts';
import { brief, counted } from '../format.ts';
import { Group, summaryOf } from '../parts/group.tsx';
import { Heading } from '../parts/states.tsx';
import { Png } from './png.tsx';
import { Table } from './table.tsx';

const picture = ({ png }: DuplicatesReport['groups'][number]['files'][number]) => (
  <span class="thumbnail">{png && <Png png={png} alt="" />}</span>
);

export const Duplicates = ({ groups, plates, revisions, problems }: DuplicatesReport & Pick<Report, 'problems'>) => (
  <>
    <Heading title="Duplicates" about={summaryOf(groups, problems.length)} />
    <div class="groups">
      {groups.map((group, i) => (
        <Group key={i} number={i + 1} group={group} picture={picture} />
      ))}
    </div>
    <Table
      title="Build plates"
      about="Files with separate pieces that are copies of other files."
      rows={plates}
      columns={{ Plate: ({ plate }) => plate, Contains: ({ contains }) => contains, Times: ({ count }) => count }}
    />
    {revisions.length > 0 && (
      <section class="card">
        <h2>{counted(revisions.length, 'pair')} of revisions</h2>
        <p>The first file is drawn. Red is material that the second adds, and blue what it takes away.</p>
        <div class="regions">
          {revisions.map(({ revisions: [first, second], changed, max, png }, i) => (
            <figure key={i}>
              {png && <Png png={png} alt={`The changes from ${first} to ${second}`} />}
              <b>{`${brief(100 * changed)}% changed, by up to ${brief(max, 3)}`}</b>
              <small>{first}</small>
              <small>{second}</small>
            </figure>
          ))}
        </div>
      </section>
    )}
  </>
);
