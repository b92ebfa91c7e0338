import type { DuplicatesReport } from '../../src/evaluate/report.ts';
import { Group, summaryOf } from '../parts/group.tsx';
import { Heading } from '../parts/states.tsx';
import { Png } from './png.tsx';

const picture = ({ png }: DuplicatesReport['groups'][number][number]) => (
  <span class="thumbnail">{png && <Png png={png} alt="" />}</span>
);

export const Duplicates = ({ groups }: DuplicatesReport) => (
  <>
    <Heading title="Duplicates" about={summaryOf(groups)} />
    <div class="groups">
      {groups.map((files, i) => (
        <Group key={i} number={i + 1} files={files} picture={picture} />
      ))}
    </div>
  </>
);
