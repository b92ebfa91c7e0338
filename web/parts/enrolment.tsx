import type { Enrolling } from '../enrolment.ts';
import { counted } from '../format.ts';
import { Empty, Problems } from './states.tsx';

/** How far an enrolment is, and then what became of its files. */
export function EnrolmentPanel({ enrolment: { account, close } }: { enrolment: Enrolling }) {
  if (!account) return null;
  const { done, total, added, repeated, problems, sent, isRunning } = account;
  const left = total - done - sent.length;
  const outcome = [
    `Enrolled ${counted(added, 'shape')}.`,
    repeated > 0 && `${counted(repeated, 'was', 'were')} enrolled already.`,
    sent.length > 0 && `${counted(sent.length, 'file')} got no answer, and may be enrolled.`,
    left > 0 && `${counted(left, 'file was', 'files were')} not enrolled.`,
  ];
  return (
    <div class="card progress">
      <div class="row">
        <b role="status">
          {isRunning ? `Enrolling… ${total ? `${done} of ${total}` : ''}` : outcome.filter(Boolean).join(' ')}
        </b>
        {isRunning && <progress aria-label="Enrolling" value={done} max={total || 1} />}
        <button type="button" onClick={close}>
          {isRunning ? 'Stop' : 'Dismiss'}
        </button>
      </div>
      <Problems messages={problems} />
    </div>
  );
}

export const EmptyGallery = ({ enrolment }: { enrolment: Enrolling }) => (
  <Empty title="The gallery is empty">
    <p>
      Enroll your own scans and models under <a href="#gallery">Gallery</a>, or start with a family of look-alike demo
      parts.
    </p>
    <button type="button" class="primary" disabled={enrolment.account?.isRunning} onClick={enrolment.startDemo}>
      Enroll the demo parts
    </button>
  </Empty>
);
