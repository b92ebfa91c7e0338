import { useState } from 'preact/hooks';
import type { Identified } from '../api.ts';
import type { Enrolling } from '../enrolment.ts';
import { percent, score } from '../format.ts';
import { Asking } from '../parts/asking.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { NoSurfaces } from '../parts/measures.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { IdentifyVerdict, summariseIdentified } from '../parts/verdict.tsx';

interface IdentifyProps {
  enrolment: Enrolling;
  onInspect(file: File, id: string, unit?: string): void;
}

export const Identify = ({ enrolment, onInspect }: IdentifyProps) => (
  <Asking
    title="Identify"
    about="Which enrolled object does this scan show?"
    noun="scans"
    doing="Identifying"
    enrolment={enrolment}
    summarise={summariseIdentified}
    aligns
  >
    {(result, file, unit) => <Outcome file={file} result={result} onInspect={(id) => onInspect(file, id, unit)} />}
  </Asking>
);

function Outcome({ file, result, onInspect }: { file: File; result: Identified; onInspect(id: string): void }) {
  const [picked, setPicked] = useState<Identified['candidates'][number]>();
  const chosen = result.candidates.find((each) => each === picked) ?? result.candidates.at(0);
  return (
    <div class="outcome">
      <IdentifyVerdict result={result} />
      {chosen?.overlay && <Evidence label={`${file.name} on ${chosen.id}`} fit={chosen} overlay={chosen.overlay} />}
      {chosen && !chosen.overlay && <NoSurfaces />}
      <fieldset class="card list candidates" hidden={!chosen}>
        <legend>Candidates</legend>
        <form>
          {result.candidates.map((candidate) => (
            <label key={candidate.id}>
              <input
                class="unseen"
                type="radio"
                name="candidate"
                checked={candidate === chosen}
                onChange={() => setPicked(candidate)}
              />
              <Thumbnail id={candidate.id} />
              <span class="name">
                <b title={candidate.id}>{candidate.id}</b>
                <small>
                  {candidate.mirrored
                    ? 'mirror image'
                    : candidate.overlap !== undefined && `${percent(candidate.overlap)} overlap`}
                </small>
              </span>
              <span class="number">{score(candidate.score)}</span>
            </label>
          ))}
        </form>
        {chosen?.overlay && (
          <button type="button" class="onward" onClick={() => onInspect(chosen.id)}>
            Inspect against this one
          </button>
        )}
      </fieldset>
    </div>
  );
}
