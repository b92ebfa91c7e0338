import type { ComponentChildren } from 'preact';
import type { Fit, Identified, Verified } from '../api.ts';
import { brief, percent, score, times } from '../format.ts';

interface VerdictProps {
  tone: 'good' | 'doubt' | 'bad';
  word: string;
  title: string;
  children: ComponentChildren;
}

export const Verdict = ({ tone, word, title, children }: VerdictProps) => (
  <div class={`card verdict ${tone}`} role="status">
    <span class="pill">{word}</span>
    <h2>{title}</h2>
    {children}
  </div>
);

const Meter = ({ value, threshold }: { value: number; threshold: number }) => (
  <div class="meter">
    <div class="track">
      <div class="fill" style={{ width: percent(value) }} />
      <div class="mark" style={{ left: percent(threshold) }} />
    </div>
    <div class="ends">
      <span>
        Score <b>{score(value)}</b>
      </span>
      <span>
        Threshold <b>{score(threshold)}</b>
      </span>
    </div>
  </div>
);

function whyNot({ mirrored, overlap }: Fit, name: string, reason: Verified['reason']): string {
  if (mirrored) return `The scan fits ${name} only as a mirror image, which is another object.`;
  if (reason === 'too-little-seen')
    return `The scan may be of ${name} but it shows too little to be sure. Scan more of the object, or from closer.`;
  if (reason === 'size') return 'The shape fits, but its size does not.';
  const off = overlap === undefined ? '' : `, with ${percent(1 - overlap, 0)} of the scan off its surface`;
  return `The score against ${name} is below the threshold${off}.`;
}

function UnitNotes({ guessedScale, hint }: { guessedScale?: number; hint?: { id?: string; scale: number } }) {
  return (
    <>
      {guessedScale && <p class="note">The units seem to differ, so the scan was scaled by {times(guessedScale)}.</p>}
      {hint && (
        <p class="note">
          It would match {hint.id} if scaled by {times(hint.scale)}. Check the file's units.
        </p>
      )}
    </>
  );
}

function explain({ id, ambiguous, reason, candidates: [best, next] }: Identified): VerdictProps {
  if (id !== null) {
    const rest = next ? `The next best, ${next.id}, scores ${score(next.score)}.` : 'Nothing else is enrolled.';
    return { tone: 'good', word: 'Identified', title: id, children: `The scan fits above the threshold. ${rest}` };
  }
  if (ambiguous) {
    const children = `${best.id} and ${next.id} fit about equally well, so neither is named. Scan the side where they differ, or check whether one object is enrolled twice.`;
    return { tone: 'doubt', word: 'Ambiguous', title: 'More than one object fits', children };
  }
  const children = best ? whyNot(best, `the closest, ${best.id},`, reason) : 'Nothing enrolled is near its size.';
  return { tone: 'bad', word: 'Unknown', title: 'Nothing enrolled fits', children };
}

export function IdentifyVerdict({ result }: { result: Identified }) {
  const { children, ...head } = explain(result);
  return (
    <Verdict {...head}>
      <p>{children}</p>
      <UnitNotes {...result} />
      {result.candidates[0] && <Meter value={result.candidates[0].score} threshold={result.threshold} />}
    </Verdict>
  );
}

function reasonFor(result: Verified, name: string): string {
  const { match, mirrored, tolerance, max } = result;
  if (tolerance === undefined || max === undefined || mirrored)
    return match ? `The scan fits ${name} above the threshold.` : whyNot(result, name, result.reason);
  if (result.reason === 'too-little-seen') return result.notes?.join(' ') ?? '';
  return `The largest deviation, ${brief(max, 3)}, is ${match ? 'within' : 'past'} the tolerance of ${tolerance}, which decides in place of the score.`;
}

export function VerifyVerdict({ result, name }: { result: Verified; name: string }) {
  const titles =
    result.tolerance === undefined
      ? ['The same object', 'Not the same object']
      : ['Within tolerance', 'Out of tolerance'];
  return (
    <Verdict
      tone={result.match ? 'good' : 'bad'}
      word={result.match ? 'Match' : 'No match'}
      title={titles[result.match ? 0 : 1]}
    >
      <p>{reasonFor(result, name)}</p>
      <UnitNotes {...result} />
      {result.tolerance === undefined && <Meter value={result.score} threshold={result.threshold} />}
    </Verdict>
  );
}
