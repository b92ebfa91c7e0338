import { useEffect, useState } from 'preact/hooks';
import { baseName, type Call, getJson, type Verified } from '../api.ts';
import { useBatch } from '../batch.ts';
import { save } from '../files.ts';
import { counted, parseLength } from '../format.ts';
import { Defects } from '../parts/defects.tsx';
import { DropZone, Picker, UnitSelect, useDrop } from '../parts/inputs.tsx';
import { NoSurfaces } from '../parts/measures.tsx';
import { Results } from '../parts/results.tsx';
import { Samples } from '../parts/samples.tsx';
import { Empty, Heading, Problem } from '../parts/states.tsx';
import { summariseVerified, VerifyVerdict } from '../parts/verdict.tsx';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';

export interface Claim {
  files: File[];
  /** A file, or an enrolled id. */
  reference?: File | string;
  scanUnit?: string;
  referenceUnit?: string;
  tolerance?: number;
}

interface ClaimProps {
  claim: Claim;
  onChange(change: Partial<Claim>): void;
}

const SUGGESTIONS = 50;
const NONE: File[] = [];

const nameOf = (reference: Claim['reference']) => (reference instanceof File ? reference.name : reference);

function callFor({ reference, scanUnit, referenceUnit, tolerance }: Claim, file: File, more: Call['query']): Call {
  const [id, other] = typeof reference === 'string' ? [reference, undefined] : [undefined, reference];
  return { query: { id, scanUnit, referenceUnit, tolerance, ...more }, files: { file, reference: other } };
}

export function Verify({ claim, onChange }: ClaimProps) {
  const { notify } = useServer();
  const { files, reference, scanUnit, referenceUnit, tolerance } = claim;
  const batch = useBatch({
    files: reference ? files : NONE,
    ask: async (file, signal, overlay) => ({
      result: await getJson<Verified>('verify', { ...callFor(claim, file, { overlay }), signal }),
      name: nameOf(reference) as string,
    }),
    summarise: ({ result }) => summariseVerified(result),
    options: [reference, scanUnit, referenceUnit, tolerance],
    usesGallery: typeof reference === 'string',
  });
  const takeScans = (given: File[]) => onChange({ files: given });
  const takeReference = (given: File[]) =>
    given.length === 1
      ? onChange({ reference: given[0] })
      : notify(`The reference is one file, and ${given.length} were given. Many files go in as scans.`);
  useDrop((given) => (files.length > 0 && !reference ? takeReference : takeScans)(given));
  const prompt = (
    <Empty title="Give scans and a reference">
      <p>The reference is a model, another scan or an enrolled id. Set a tolerance to inspect a part.</p>
    </Empty>
  );
  return (
    <>
      <Heading title="Verify" about="Does this scan show the object that it should?">
        <Tolerance claim={claim} onChange={onChange} />
      </Heading>
      <div class="slots">
        <DropZone kind="card slot" onFiles={takeScans}>
          <span class="name">
            <small>Scans</small>
            <b>{files.length > 1 ? counted(files.length, 'file') : (files[0]?.name ?? 'Drop files here')}</b>
          </span>
          <UnitSelect label="Scan's unit" unit={scanUnit} onChange={(unit) => onChange({ scanUnit: unit })} />
          <Picker onFiles={takeScans}>Choose scans</Picker>
        </DropZone>
        <DropZone kind="card slot" onFiles={takeReference}>
          <span class="name">
            <small>Reference</small>
            <b>{nameOf(reference) ?? 'Drop a file here'}</b>
          </span>
          <UnitSelect
            label="Reference's unit"
            unit={referenceUnit}
            onChange={(unit) => onChange({ referenceUnit: unit })}
          />
          <EnrolledId claim={claim} onChange={onChange} />
          <Picker onFiles={takeReference}>Choose a reference</Picker>
        </DropZone>
      </div>
      <Results batch={batch} doing="Measuring" prompt={prompt}>
        {({ result, name }, file) => (
          <div class="outcome">
            <VerifyVerdict result={result} name={name}>
              {result.overlay && <SaveReport claim={claim} file={file} />}
            </VerifyVerdict>
            {result.overlay ? (
              <Defects label={`${file.name} on ${name}`} result={result} found={result.overlay} />
            ) : (
              <NoSurfaces />
            )}
          </div>
        )}
      </Results>
      <Samples onFiles={takeScans} />
    </>
  );
}

/** A text field, as a number field drops the comma of `0,5` in some languages. */
function Tolerance({ claim: { tolerance }, onChange }: ClaimProps) {
  const { notify } = useServer();
  function take(input: HTMLInputElement): void {
    const length = input.value.trim() ? parseLength(input.value) : undefined;
    const isSound = length === undefined || (length > 0 && length < Infinity);
    notify(isSound ? undefined : `“${input.value}” is no tolerance. Type a number above 0, such as 0.5.`);
    input.value = String((isSound ? length : tolerance) ?? '');
    if (isSound) onChange({ tolerance: length });
  }
  return (
    <label class="field">
      Tolerance, in the reference's unit
      <input
        class="short"
        inputMode="decimal"
        placeholder="none"
        onChange={({ currentTarget }) => take(currentTarget)}
      />
    </label>
  );
}

function EnrolledId({ claim: { reference }, onChange }: ClaimProps) {
  const { identities } = useServer();
  const [typed, setTyped] = useState('');
  useEffect(() => setTyped(typeof reference === 'string' ? reference : ''), [reference]);
  return (
    <>
      <input
        class="short"
        list="ids"
        aria-label="Enrolled id"
        placeholder="Enrolled id"
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onChange={({ currentTarget }) => onChange({ reference: currentTarget.value || undefined })}
      />
      <datalist id="ids">
        {identities
          .filter(({ id }) => id.includes(typed))
          .slice(0, SUGGESTIONS)
          .map(({ id }) => (
            <option key={id} value={id} />
          ))}
      </datalist>
    </>
  );
}

function SaveReport({ claim, file }: { claim: Claim; file: File }) {
  const [call, setCall] = useState<Call>();
  async function write(signal: AbortSignal): Promise<void> {
    const { report = '' } = await getJson<Verified>('verify', { ...call, signal });
    save(new File([report], baseName(file.name).replace(/\.\w+(\.gz)?$/, '.html'), { type: 'text/html' }));
  }
  const { busy, error } = useRequest(call && write, [call]);
  return (
    <>
      <button type="button" disabled={busy} onClick={() => setCall(callFor(claim, file, { report: true }))}>
        {busy ? 'Writing the report…' : 'Save the report'}
      </button>
      <Problem error={error} />
    </>
  );
}
