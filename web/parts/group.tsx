import type { ComponentChild } from 'preact';
import { type Advice, adviceOn, type Duplicate, type DuplicateGroup } from '../../src/duplicates/results.ts';
import { brief, counted, sizeOf, times } from '../format.ts';

const MEANINGS: Record<Duplicate['relation'], string> = {
  identical: 'same geometry and place',
  moved: 'same vertices, new pose',
  remeshed: 'same surface',
  rescaled: 'another size',
  mirrored: 'mirror image',
};

const TONES: Record<Advice, string> = {
  keep: 'good',
  spare: 'plain',
  enrolled: '',
  check: '',
  'mirror image': 'doubt',
  'other size': 'doubt',
};

export function summaryOf(groups: DuplicateGroup[], skipped: number): string {
  if (groups.length === 0) {
    return skipped ? 'The files that could be used hold no duplicates.' : 'No two files hold the same object.';
  }
  const [files, spare] = [groups.flatMap((group) => group.files), groups.flatMap((group) => group.spare)];
  const bytes = groups.reduce((sum, { spareBytes }) => sum + spareBytes, 0);
  const space = bytes ? ` (${sizeOf(bytes)})` : '';
  return `${counted(files.length, 'file')} in ${counted(groups.length, 'group')}, of which ${spare.length} spare${space}. Each is compared with the first of its group. A mirror image or another size is another part.`;
}

interface GroupProps<Member> {
  number: number;
  group: Omit<DuplicateGroup, 'files'> & { files: Member[] };
  picture(member: Member): ComponentChild;
}

/** Files that hold one object, side by side. */
export const Group = <Member extends Duplicate>({ number, group, picture }: GroupProps<Member>) => (
  <section class="card group">
    <h3>Group {number}</h3>
    {group.resolution !== undefined && (
      <small>A cloud could miss a feature under {brief(group.resolution)} wide.</small>
    )}
    <ul>
      {group.files.map((member, place) => {
        const { file, shape, relation, scale } = member;
        const advice = adviceOn(member, group);
        const cut = Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\')) + 1;
        return (
          <li key={place}>
            {picture(member)}
            <span class={`pill ${TONES[advice]}`}>{advice}</span>
            <span>
              <small>{file.slice(0, cut)}</small>
              <b>{file.slice(cut)}</b>
              {shape !== undefined && `, shape ${shape}`}
            </span>
            {place > 0 && (
              <small>{`${relation}: ${scale === 1 ? MEANINGS[relation] : `× ${times(scale)} gives the first`}`}</small>
            )}
          </li>
        );
      })}
    </ul>
  </section>
);
