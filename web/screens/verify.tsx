import { useState } from 'preact/hooks';
import { getJson, type Verified } from '../api.ts';
import { Evidence } from '../parts/evidence.tsx';
import { DropZone, Picker, UnitSelect } from '../parts/inputs.tsx';
import { Samples } from '../parts/samples.tsx';
import { Busy, Empty, Heading, Problem } from '../parts/states.tsx';
import { VerifyVerdict } from '../parts/verdict.tsx';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';

const SUGGESTIONS = 50;

export function Verify() {
  const { identities } = useServer();
  const [file, setFile] = useState<File>();
  const [reference, setReference] = useState<File | string>();
  const [typed, setTyped] = useState('');
  const [tolerance, setTolerance] = useState<number>();
  const [unit, setUnit] = useState<string>();
  const [id, other] = typeof reference === 'string' ? [reference, undefined] : [undefined, reference];
  const call = { query: { id, unit, tolerance, overlay: 'true' }, files: { file, reference: other } };
  const { value, error, busy } = useRequest(
    file && reference ? (signal) => getJson<Verified>('verify', { ...call, signal }) : undefined,
    [file, reference, unit, tolerance],
  );
  const takeScan = ([first]: File[]) => setFile(first);
  const takeReference = ([first]: File[]) => {
    setReference(first);
    setTyped('');
  };
  return (
    <>
      <Heading title="Verify" about="Does this scan show the object that it should?">
        <label class="field" title="The largest deviation that passes, in the reference's units">
          Tolerance
          <input
            type="number"
            min="0"
            step="any"
            placeholder="none"
            onChange={({ currentTarget: input }) => setTolerance(input.value ? input.valueAsNumber : undefined)}
          />
        </label>
        <UnitSelect unit={unit} onChange={setUnit} />
      </Heading>
      <div class="slots">
        <DropZone kind="card slot" onFiles={takeScan}>
          <span class="name">
            <small>Scan</small>
            <b>{file?.name ?? 'Drop a file here'}</b>
          </span>
          <Picker onFiles={takeScan}>Choose a scan</Picker>
        </DropZone>
        <DropZone kind="card slot" onFiles={takeReference}>
          <span class="name">
            <small>Reference</small>
            <b>{id ?? other?.name ?? 'Drop a file here'}</b>
          </span>
          <input
            list="ids"
            aria-label="Enrolled id"
            placeholder="Enrolled id"
            value={typed}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
            onChange={({ currentTarget }) => setReference(currentTarget.value || undefined)}
          />
          <datalist id="ids">
            {identities
              .filter((each) => each.id.includes(typed))
              .slice(0, SUGGESTIONS)
              .map((each) => (
                <option key={each.id} value={each.id} />
              ))}
          </datalist>
          <Picker onFiles={takeReference}>Choose a reference</Picker>
        </DropZone>
      </div>
      <Problem error={error} />
      {value && file && reference ? (
        <div class="outcome">
          <VerifyVerdict result={value} name={id ?? other?.name ?? ''} />
          <Evidence file={file} reference={reference} unit={unit} fit={value} />
        </div>
      ) : (
        <div class="card blank">
          {busy ? (
            <Busy>Aligning {file?.name}…</Busy>
          ) : (
            <Empty title="Give a scan and a reference">
              <p>The reference is a model, another scan or an enrolled id. Set a tolerance to inspect a part.</p>
            </Empty>
          )}
        </div>
      )}
      <Samples onFile={setFile} />
    </>
  );
}
