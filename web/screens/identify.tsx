import { useState } from 'preact/hooks';
import { getJson, type Identified } from '../api.ts';
import { percent, score } from '../format.ts';
import { EmptyGallery, useEnrolment } from '../parts/enrolment.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { DropZone, Picker, UnitSelect } from '../parts/inputs.tsx';
import { Samples } from '../parts/samples.tsx';
import { Busy, Empty, Heading, Problem } from '../parts/states.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { IdentifyVerdict } from '../parts/verdict.tsx';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';

export const FORMATS = 'PLY, STL, OBJ, GLB, 3MF, LAS, XYZ and more.';

export function Identify() {
  const { identities } = useServer();
  const [file, setFile] = useState<File>();
  const [unit, setUnit] = useState<string>();
  const enrolment = useEnrolment();
  const isEmpty = identities.length === 0;
  const { value, error, busy } = useRequest(
    file && !isEmpty
      ? (signal) => getJson<Identified>('identify', { query: { unit, overlay: 'true' }, files: { file }, signal })
      : undefined,
    [file, unit, isEmpty],
  );
  const take = ([first]: File[]) => setFile(first);
  return (
    <DropZone onFiles={take}>
      <Heading title="Identify" about="Which enrolled object does this scan show?">
        {!isEmpty && <UnitSelect unit={unit} onChange={setUnit} />}
        {(value || busy) && <Picker onFiles={take}>Choose another scan</Picker>}
      </Heading>
      {enrolment.panel}
      <Problem error={error} />
      {value && file ? (
        <Outcome file={file} unit={unit} result={value} />
      ) : (
        <div class="card target">
          {isEmpty && <EmptyGallery enrolment={enrolment} />}
          {busy && <Busy>Identifying {file?.name}…</Busy>}
          {!isEmpty && !busy && (
            <Empty title="Drop a scan here">
              <p>{FORMATS} Any pose will do.</p>
              <Picker onFiles={take} isPrimary>
                Choose a scan
              </Picker>
            </Empty>
          )}
        </div>
      )}
      <Samples onFile={setFile} />
    </DropZone>
  );
}

function Outcome({ file, unit, result }: { file: File; unit?: string; result: Identified }) {
  const [place, setPlace] = useState(0);
  const chosen = result.candidates[place];
  return (
    <div class="outcome">
      <IdentifyVerdict result={result} />
      {chosen && <Evidence file={file} reference={chosen.id} unit={unit} fit={chosen} />}
      <fieldset class="card candidates" hidden={!chosen}>
        <legend>Candidates</legend>
        {result.candidates.map((candidate, i) => (
          <label key={candidate.id}>
            <input class="unseen" type="radio" name="candidate" checked={i === place} onChange={() => setPlace(i)} />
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
      </fieldset>
    </div>
  );
}
