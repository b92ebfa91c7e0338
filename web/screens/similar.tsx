import type { Similar as Found } from '../api.ts';
import type { Summary } from '../batch.ts';
import type { Enrolling } from '../enrolment.ts';
import { score } from '../format.ts';
import { Asking } from '../parts/asking.tsx';
import { FileThumbnail, Thumbnail } from '../parts/thumbnail.tsx';

const LISTED = 15;

const summarise = ({ candidates }: Found): Summary => ({
  tone: 'plain',
  word: 'Ranked',
  title: candidates.map(({ id }) => id).join(', '),
});

export const Similar = ({ enrolment }: { enrolment: Enrolling }) => (
  <Asking
    title="Similar"
    about="Which enrolled shapes look most like this one? None need be the same object."
    noun="shapes"
    doing="Comparing"
    enrolment={enrolment}
    summarise={summarise}
    top={LISTED}
  >
    {({ candidates }, file) => (
      <ol class="alike">
        <li class="card">
          <FileThumbnail file={file} />
          <span class="name">
            <b title={file.name}>{file.name}</b>
            <small>your shape</small>
          </span>
        </li>
        {candidates.map((each) => (
          <li key={each.id} class="card">
            <Thumbnail id={each.id} />
            <span class="name">
              <b title={each.id}>{each.id}</b>
              <small>likeness {score(each.score)}</small>
            </span>
          </li>
        ))}
      </ol>
    )}
  </Asking>
);
