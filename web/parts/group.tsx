import type { ComponentChild } from 'preact';
import type { Duplicate } from '../api.ts';
import { counted, times } from '../format.ts';

const RELATIONS: Record<Duplicate['relation'], { tone: string; meaning: string }> = {
  identical: { tone: 'good', meaning: 'same geometry and place' },
  moved: { tone: 'good', meaning: 'same vertices, new pose' },
  remeshed: { tone: '', meaning: 'same surface' },
  rescaled: { tone: 'doubt', meaning: 'another size' },
  mirrored: { tone: 'doubt', meaning: 'mirror image' },
};

export const summaryOf = (groups: unknown[][]): string =>
  groups.length === 0
    ? 'No two files hold the same object.'
    : `${counted(groups.flat().length, 'file')} in ${counted(groups.length, 'group')}. Each is compared with the first of its group.`;

interface GroupProps<Member> {
  number: number;
  files: Member[];
  picture(member: Member): ComponentChild;
}

/** Files that hold one object, side by side. */
export const Group = <Member extends Duplicate>({ number, files, picture }: GroupProps<Member>) => (
  <section class="card group">
    <h3>Group {number}</h3>
    <ul>
      {files.map((member, place) => {
        const { file, shape, relation, scale } = member;
        const { tone, meaning } = RELATIONS[relation];
        const cut = Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\')) + 1;
        return (
          <li key={place}>
            {picture(member)}
            <span class={`pill ${place ? tone : 'plain'}`}>{place ? relation : 'first'}</span>
            <span>
              <small>{file.slice(0, cut)}</small>
              <b>{file.slice(cut)}</b>
              {shape !== undefined && `, shape ${shape}`}
            </span>
            {place > 0 && <small>{scale === 1 ? meaning : `× ${times(scale)} gives the first`}</small>}
          </li>
        );
      })}
    </ul>
  </section>
);
