import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { type Call, getJson, type Identity, type Picture } from '../api.ts';
import { counted } from '../format.ts';
import { Busy, Problem } from '../parts/states.tsx';
import { forgetThumbnail } from '../parts/thumbnail.tsx';
import { Viewer } from '../parts/viewer.tsx';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';
import { PLAIN } from '../view/colours.ts';
import { discMesh } from '../view/discs.ts';

/** One identity, to look at, rename or remove. */
export function IdentityDialog({ identity: { id, scans }, onClose }: { identity: Identity; onClose(): void }) {
  const { reload } = useServer();
  const dialog = useRef<HTMLDialogElement>(null);
  const [to, setTo] = useState(id);
  const [isErasing, setErasing] = useState(false);
  const [change, setChange] = useState<Call>();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const picture = useRequest((signal) => getJson<Picture>('gallery/picture', { query: { id }, signal }), [id]);
  const objects = useMemo(() => picture.value && { shape: discMesh(picture.value, { ramp: PLAIN }) }, [picture.value]);
  async function apply(): Promise<void> {
    await getJson('gallery', change);
    forgetThumbnail(id);
    reload();
    dialog.current?.close();
  }
  const { error, busy } = useRequest(change && apply, [change]);
  return (
    <dialog ref={dialog} class="card" aria-label={id} onClose={onClose}>
      <div class="row">
        <h2>{id}</h2>
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </div>
      <Viewer label={scans === 1 ? 'the enrolled surface' : `one of its ${scans} scans`} objects={objects}>
        {picture.busy && <Busy>Loading…</Busy>}
        <Problem error={picture.error} />
      </Viewer>
      <Problem error={error} />
      <form
        class="row"
        onSubmit={(event) => {
          event.preventDefault();
          setChange({ method: 'PATCH', query: { id, to } });
        }}
      >
        <input aria-label="Id" value={to} required onInput={({ currentTarget }) => setTo(currentTarget.value)} />
        <button type="submit" disabled={busy || to === id}>
          Rename
        </button>
        <button type="button" class="danger" aria-expanded={isErasing} onClick={() => setErasing(!isErasing)}>
          Remove…
        </button>
      </form>
      {isErasing && (
        <div class="row problem">
          <span>
            Erase this identity and its {scans === 1 ? 'scan' : counted(scans, 'scan')}? This cannot be undone.
          </span>
          <button
            type="button"
            class="danger primary"
            disabled={busy}
            onClick={() => setChange({ method: 'DELETE', query: { id } })}
          >
            Erase
          </button>
        </div>
      )}
    </dialog>
  );
}
