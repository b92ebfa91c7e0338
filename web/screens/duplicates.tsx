import { useMemo, useState } from 'preact/hooks';
import { type Duplicate, type Duplicates as Found, getJson, type Status } from '../api.ts';
import { bytesOf } from '../companions.ts';
import { save } from '../files.ts';
import { brief, counted, figure } from '../format.ts';
import { Group, summaryOf } from '../parts/group.tsx';
import { Picker, useDrop } from '../parts/inputs.tsx';
import { Busy, Empty, Heading, Problem, Problems } from '../parts/states.tsx';
import { FileThumbnail } from '../parts/thumbnail.tsx';
import { plainly } from '../problems.ts';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';

/** Each file shown is sent again to be drawn, so groups come a screenful at a time. */
const GROUPS_AT_ONCE = 12;

async function search(
  files: File[],
  revisions: boolean,
  { maxUploadBytes }: Status,
  signal: AbortSignal,
): Promise<Found> {
  if (bytesOf(files) <= maxUploadBytes) {
    return getJson<Found>('duplicates', {
      query: { revisions, overlay: true, sheet: true },
      files: { file: files },
      signal,
    });
  }
  throw new Error(
    'These files are too large to send together. Run "shapeprint duplicates FOLDER --report copies.html".',
  );
}

export function Duplicates() {
  const { status } = useServer();
  const [files, setFiles] = useState<File[]>();
  const [revisions, setRevisions] = useState(true);
  const { value, error, busy } = useRequest(files && ((signal) => search(files, revisions, status, signal)), [
    files,
    revisions,
  ]);
  const sheet = value?.find((each) => 'sheet' in each)?.sheet;
  useDrop(setFiles);
  const pickers = (
    <div class="row">
      <Picker onFiles={setFiles} takes="folder" isPrimary={!value}>
        Choose a folder
      </Picker>
      <Picker onFiles={setFiles}>Choose files</Picker>
    </div>
  );
  return (
    <>
      <Heading title="Duplicates" about="Which of these files hold the same object?">
        <label class="field">
          <input type="checkbox" checked={revisions} onChange={() => setRevisions(!revisions)} />
          Find revisions
        </label>
        {sheet && (
          <button type="button" onClick={() => save(new File([sheet], 'duplicates.csv', { type: 'text/csv' }))}>
            Save the sheet
          </button>
        )}
        {value && pickers}
      </Heading>
      <Problem error={error} />
      {value && files ? (
        <Groups found={value} files={files} />
      ) : (
        <div class="card target">
          {busy ? (
            <Busy>Comparing {counted(files?.length ?? 0, 'file')}…</Busy>
          ) : (
            <Empty title="Drop a folder here">
              <p>Copies are found whatever their format, pose, triangulation or size. No file is changed.</p>
              {pickers}
            </Empty>
          )}
        </div>
      )}
    </>
  );
}

function Groups({ found, files }: { found: Found; files: File[] }) {
  const [shown, setShown] = useState(GROUPS_AT_ONCE);
  const byName = useMemo(() => new Map(files.map((file) => [file.name, file])), [files]);
  const groups = found.filter((each) => 'files' in each);
  const skipped = found.filter((each) => 'error' in each);
  const picture = ({ file, shape }: Duplicate) => <FileThumbnail file={byName.get(file)} shape={shape} />;
  return (
    <>
      <p role="status">{summaryOf(groups, skipped.length)}</p>
      <Problems messages={skipped.map(({ error }) => `Skipped ${plainly(error.message)}`)} />
      {found.map(
        (each) =>
          'plate' in each && (
            <p
              key={each.plate + each.contains}
            >{`${each.plate} contains ${each.contains}, ${counted(each.count, 'time')}.`}</p>
          ),
      )}
      <div class="groups">
        {groups.slice(0, shown).map((group, i) => (
          <Group key={i} number={i + 1} group={group} picture={picture} />
        ))}
      </div>
      {shown < groups.length && (
        <div>
          <button type="button" onClick={() => setShown(shown + GROUPS_AT_ONCE)}>
            Show more groups
          </button>
        </div>
      )}
      <Revisions found={found} />
    </>
  );
}

function Revisions({ found }: { found: Found }) {
  const pairs = found.filter((each) => 'revisions' in each);
  if (pairs.length === 0) return null;
  return (
    <section class="card stack">
      <h2>{counted(pairs.length, 'pair')} of revisions</h2>
      <p>The first file is drawn. Red is material that the second adds, and blue what it takes away.</p>
      <div class="revisions">
        {pairs.map(({ revisions: [first, second], changed, max, png }, i) => (
          <figure key={i} class="name">
            <span class="thumbnail">
              {png && <img src={`data:image/png;base64,${png}`} alt={`The changes from ${first} to ${second}`} />}
            </span>
            <b>{`${brief(100 * changed)}% changed, by up to ${figure(max)}`}</b>
            <small title={first}>{first}</small>
            <small title={second}>{second}</small>
          </figure>
        ))}
      </div>
    </section>
  );
}
