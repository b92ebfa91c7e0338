import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { type Body, type Call, type Enrolment, getJson, type Scan } from '../api.ts';
import { counted } from '../format.ts';
import { DropZone, Picker } from '../parts/inputs.tsx';
import { Busy, Problem, Problems } from '../parts/states.tsx';
import { forgetThumbnail } from '../parts/thumbnail.tsx';
import { Viewer } from '../parts/viewer.tsx';
import { plainly } from '../problems.ts';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';
import { drawBody } from '../view/body.ts';

/** A change to the identity. One that `ends` it closes the dialog. */
type Change = Call & { path: 'gallery' | 'enroll'; ends?: boolean };

/** A change that erases something, and so is asked about first. */
interface Erasure {
  question: string;
  verb: string;
  change: Change;
}

const nameOf = ({ file, scan }: Scan): string => file?.split(/[\\/]/).at(-1) ?? `scan ${scan}`;

/** One identity with its scans, to look at, add to, replace, rename or remove. */
export function IdentityDialog({ id, unit, onClose }: { id: string; unit?: string; onClose(): void }) {
  const { reload } = useServer();
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  const [to, setTo] = useState(id);
  const [picked, setPicked] = useState<string>();
  const [erasure, setErasure] = useState<Erasure>();
  const [change, setChange] = useState<Change>();
  const [changes, setChanges] = useState(0);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // A modal dialog on a screen that is no longer shown would leave the whole page inert.
  useEffect(() => {
    addEventListener('hashchange', close);
    return () => removeEventListener('hashchange', close);
  }, []);

  const listed = useRequest((signal) => getJson<Scan[]>('gallery/scans', { query: { id }, signal }), [id, changes]);
  const scans = listed.value ?? listed.last ?? [];
  const chosen = scans.find(({ scan }) => scan === picked) ?? scans.at(0);

  async function apply({ path, ends, ...call }: Change): Promise<string[]> {
    setErasure(undefined);
    const { results = [], warnings = [] } = await getJson<Partial<Enrolment>>(path, call);
    forgetThumbnail(id);
    reload();
    if (ends) close();
    else setChanges((count) => count + 1);
    const failures = results.flatMap((result) => ('error' in result ? [result.error.message] : []));
    return [...failures, ...warnings].map(plainly);
  }
  const { value: problems = [], error, busy } = useRequest(change && (() => apply(change)), [change]);

  const enrolling = (file: File[], replace?: true): Change => ({
    path: 'enroll',
    query: { id, unit, replace },
    files: { file },
  });
  const add = (files: File[]) => setChange(enrolling(files));
  const ask = (verb: string, question: string, then: Change) => setErasure({ verb, question, change: then });
  const all = scans.length === 1 ? 'its scan' : `its ${counted(scans.length, 'scan')}`;
  const replace = (files: File[]) =>
    ask(
      'Replace',
      `Erase ${all}, and enroll ${files.map(({ name }) => name).join(', ')} instead?`,
      enrolling(files, true),
    );
  const erase = (what: string, scan?: string) =>
    ask('Erase', `Erase ${what}?`, { path: 'gallery', method: 'DELETE', query: { id, scan }, ends: !scan });

  return (
    <dialog ref={dialog} class="card" aria-label={id} onClose={onClose}>
      <DropZone kind="stack" onFiles={add}>
        <div class="row">
          <h2>{id}</h2>
          <button type="button" onClick={close}>
            Close
          </button>
        </div>
        <Look scan={chosen} />
        <fieldset class="card list">
          <legend>{counted(scans.length, 'scan')}</legend>
          <form>
            {scans.map((each) => (
              <label key={each.scan}>
                <input
                  class="unseen"
                  type="radio"
                  name="scan"
                  checked={each === chosen}
                  onChange={() => setPicked(each.scan)}
                />
                <span class="name">
                  <b title={each.file ?? undefined}>{nameOf(each)}</b>
                </span>
                <small>{each.scan}</small>
              </label>
            ))}
          </form>
        </fieldset>
        <div class="row">
          <Picker onFiles={add} disabled={busy}>
            Add scans
          </Picker>
          <Picker onFiles={replace} disabled={busy}>
            Replace…
          </Picker>
          {chosen && scans.length > 1 && (
            <button type="button" class="danger" onClick={() => erase(nameOf(chosen), chosen.scan)}>
              Remove this scan…
            </button>
          )}
          {busy && <Busy>Working…</Busy>}
        </div>
        <Problem error={error ?? listed.error} />
        <Problems messages={problems} />
        <form
          class="row"
          onSubmit={(event) => {
            event.preventDefault();
            setChange({ path: 'gallery', method: 'PATCH', query: { id, to }, ends: true });
          }}
        >
          <input aria-label="Id" value={to} required onInput={({ currentTarget }) => setTo(currentTarget.value)} />
          <button type="submit" disabled={busy || to === id}>
            Rename
          </button>
          <button type="button" class="danger" onClick={() => erase(`this identity and ${all}`)}>
            Remove…
          </button>
        </form>
        {erasure && (
          <div class="row problem">
            <span role="status">{erasure.question} This cannot be undone.</span>
            <button type="button" onClick={() => setErasure(undefined)}>
              Keep
            </button>
            <button
              type="button"
              class="danger primary"
              ref={(button) => button?.scrollIntoView({ block: 'nearest' })}
              onClick={() => setChange(erasure.change)}
            >
              {erasure.verb}
            </button>
          </div>
        )}
      </DropZone>
    </dialog>
  );
}

function Look({ scan }: { scan?: Scan }) {
  const { value, error, busy } = useRequest(
    scan && ((signal) => getJson<Body>('gallery/picture', { query: { id: scan.id, scan: scan.scan }, signal })),
    [scan?.scan],
  );
  const objects = useMemo(() => value && { shape: drawBody(value) }, [value]);
  return (
    <Viewer label={scan ? nameOf(scan) : ''} objects={objects}>
      {busy && <Busy>Loading…</Busy>}
      <Problem error={error} />
    </Viewer>
  );
}
