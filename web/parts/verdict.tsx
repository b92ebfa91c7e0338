import type { ComponentChildren } from 'preact';
import type { Fit, Identified, Verified } from '../api.ts';
import type { Summary } from '../batch.ts';
import { counted, figure, fineScore, percent, score, symbolOf, times } from '../format.ts';

export const Verdict = ({ tone, word, title, children }: Summary & { children: ComponentChildren }) => (
  <div class={`card verdict ${tone}`} role="status">
    <span class="pill">{word}</span>
    <h2>{title}</h2>
    {children}
  </div>
);

function Meter({ value, threshold }: { value: number; threshold: number }) {
  const shown = score(value) === score(threshold) || Number(score(threshold)) !== threshold ? fineScore : score;
  return (
    <div class="meter">
      <div class="track">
        <div class="fill" style={{ width: percent(value) }} />
        <div class="mark" style={{ left: percent(threshold) }} />
      </div>
      <div class="ends">
        <span>
          Score <b>{shown(value)}</b>
        </span>
        <span>
          Threshold <b>{shown(threshold)}</b>
        </span>
      </div>
    </div>
  );
}

/** Less of a scan than this lies off any surface, by its noise alone. */
const NOTABLE_SHARE = 0.05;
/** Radii further apart than this are of no one object, whatever part of it was scanned. */
const FAR_RATIO = 5;

/** Only the matcher's own reason is given as the cause. */
function whyNot({ overlap = 1 }: Pick<Fit, 'overlap'>, name: string, reason: Verified['reason']): string {
  if (reason === 'mirrored') return `The scan fits ${name} only as a mirror image, which is another object.`;
  if (reason === 'size') return 'The shape fits, but its size does not.';
  if (reason === 'too-little-seen')
    return `The scan shows too little, or too coarsely, to say whether it is of ${name}. Scan more of it, or from closer.`;
  const off = 1 - overlap < NOTABLE_SHARE ? '' : ` In the best pose, ${percent(1 - overlap)} of the scan lies off it.`;
  return `The score against ${name} is below the threshold.${off}`;
}

export function UnitNotes({ guessedScale, hint }: { guessedScale?: number; hint?: { id?: string; scale: number } }) {
  return (
    <>
      {guessedScale && <p class="note">The units seem to differ, so the scan was scaled by {times(guessedScale)}.</p>}
      {hint && (
        <p class="note">
          It would match {hint.id} if scaled by {times(hint.scale)}. Check its size and its unit.
        </p>
      )}
    </>
  );
}

export function summariseIdentified({ id, ambiguous, reason }: Identified): Summary {
  if (id !== null) return { tone: 'good', word: 'Identified', title: id };
  if (ambiguous) return { tone: 'doubt', word: 'Ambiguous', title: 'More than one object fits' };
  if (reason === 'too-little-seen') return { tone: 'doubt', word: 'Unknown', title: 'Too little to be sure' };
  return { tone: 'bad', word: 'Unknown', title: 'Nothing enrolled fits' };
}

function explainIdentified({ id, ambiguous, reason, candidates: [best, next] }: Identified): string {
  if (id !== null)
    return `The scan fits above the threshold.${next ? ` The next best, ${next.id}, scores ${score(next.score)}.` : ''}`;
  if (ambiguous)
    return `${best.id} and ${next.id} fit about equally well, so neither is named. Scan the side where they differ, or check whether one object is enrolled twice.`;
  return best ? whyNot(best, best.id, reason) : 'No enrolled object could be laid on it.';
}

export const IdentifyVerdict = ({ result }: { result: Identified }) => (
  <Verdict {...summariseIdentified(result)}>
    <p>{explainIdentified(result)}</p>
    {result.several && (
      <p class="note">
        This looks like a scene of several objects. Try <a href="#locate">Locate</a>.
      </p>
    )}
    <UnitNotes {...result} />
    {result.candidates[0] && <Meter value={result.candidates[0].score} threshold={result.threshold} />}
  </Verdict>
);

export function summariseVerified({ match, reason, tolerance }: Verified): Summary {
  const isInspected = tolerance !== undefined;
  if (match) return { tone: 'good', word: 'Match', title: isInspected ? 'Within tolerance' : 'The same object' };
  if (reason === 'too-little-seen') return { tone: 'doubt', word: 'No match', title: 'Too little to be sure' };
  const titles: Record<string, string> = {
    'out-of-tolerance': 'Out of tolerance',
    mirrored: 'A mirror image',
    size: 'Another size',
  };
  return { tone: 'bad', word: 'No match', title: titles[reason ?? ''] ?? 'Not the same object' };
}

function explainVerified(result: Verified, name: string): string {
  const { match, reason, tolerance, max, regions = [], overlay } = result;
  if (tolerance === undefined || max === undefined || reason === 'mirrored')
    return match ? `The scan fits ${name} above the threshold.` : whyNot(result, name, reason);
  if (reason === 'too-little-seen') return 'No defect was found, but this scan cannot show that there is none.';
  const length = (value: number) => `${figure(value)}${overlay?.unit ? ` ${symbolOf(overlay.unit)}` : ''}`;
  const where = regions.length > 0 ? `, in ${counted(regions.length, 'region')}` : '';
  return `The largest deviation is ${length(max)}. The scan is ${match ? 'within' : 'past'} the tolerance of ${length(tolerance)}${where}.`;
}

export function VerifyVerdict({
  result,
  name,
  children,
}: {
  result: Verified;
  name: string;
  children: ComponentChildren;
}) {
  const { match, hint, notes = [], overlay: { ratio = 1 } = {} } = result;
  const isFar = !match && !hint && Math.max(ratio, 1 / ratio) > FAR_RATIO;
  const factor = Number(Math.max(ratio, 1 / ratio).toPrecision(1)).toLocaleString('en');
  const size = `The scan is about ${factor} times ${ratio < 1 ? 'smaller' : 'larger'} than ${name}. Check the unit of each.`;
  return (
    <Verdict {...summariseVerified(result)} {...(isFar && { tone: 'bad', title: 'Another size' })}>
      <p>{isFar ? size : explainVerified(result, name)}</p>
      <UnitNotes {...result} />
      {!isFar &&
        notes.map((note) => (
          <p key={note} class="note">
            {note}
          </p>
        ))}
      {result.tolerance === undefined && <Meter value={result.score} threshold={result.threshold} />}
      {children}
    </Verdict>
  );
}
