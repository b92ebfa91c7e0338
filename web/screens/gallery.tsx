import { useMemo, useState } from 'preact/hooks';
import type { Identity } from '../api.ts';
import type { Enrolling } from '../enrolment.ts';
import { counted } from '../format.ts';
import { EmptyGallery } from '../parts/enrolment.tsx';
import { Grid } from '../parts/grid.tsx';
import { Picker, UnitSelect, useDrop } from '../parts/inputs.tsx';
import { Empty, Heading } from '../parts/states.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { useServer } from '../server.ts';
import { IdentityDialog } from './identity.tsx';

export function Gallery({ enrolment }: { enrolment: Enrolling }) {
  const { identities } = useServer();
  const [search, setSearch] = useState('');
  const [unit, setUnit] = useState<string>();
  const [opened, setOpened] = useState<string>();
  const [id, setId] = useState('');
  function enroll(files: File[]): void {
    enrolment.start(files, { unit, id: id.trim() || undefined });
    // The next drop would otherwise join this identity.
    setId('');
  }
  useDrop(enroll);
  const found = useMemo(() => {
    const wanted = search.trim().normalize().toLowerCase();
    return identities.filter(({ id }) => id.toLowerCase().includes(wanted));
  }, [identities, search]);
  const tile = (identity: Identity) => (
    <button key={identity.id} type="button" class="tile" title={identity.id} onClick={() => setOpened(identity.id)}>
      <Thumbnail id={identity.id} />
      <span class="name">
        <b>{identity.id}</b>
        <small>{counted(identity.scans, 'scan')}</small>
      </span>
    </button>
  );
  const adding = { onFiles: enroll, disabled: enrolment.account?.isRunning };
  return (
    <>
      <Heading title="Gallery" about="Drop files or folders to enroll them.">
        <input
          type="search"
          aria-label="Search ids"
          placeholder="Search ids"
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
        <label class="field" title="All files of the next enrolment get this id">
          Enroll as
          <input
            class="short"
            placeholder="file's name"
            value={id}
            onInput={({ currentTarget }) => setId(currentTarget.value)}
          />
        </label>
        <UnitSelect unit={unit} onChange={setUnit} />
        <Picker {...adding} takes="folder">
          Enroll a folder
        </Picker>
        <Picker {...adding} isPrimary={identities.length > 0}>
          Enroll files
        </Picker>
      </Heading>
      {found.length > 0 ? (
        <Grid items={found} tile={tile} />
      ) : (
        <div class="card target">
          {identities.length === 0 ? (
            <EmptyGallery enrolment={enrolment} />
          ) : (
            <Empty title="No id matches">
              <p>No id in this gallery contains “{search}”.</p>
            </Empty>
          )}
        </div>
      )}
      {opened && <IdentityDialog id={opened} unit={unit} onClose={() => setOpened(undefined)} />}
    </>
  );
}
