import { useMemo, useState } from 'preact/hooks';
import type { Identity } from '../api.ts';
import { counted } from '../format.ts';
import { EmptyGallery, useEnrolment } from '../parts/enrolment.tsx';
import { Grid } from '../parts/grid.tsx';
import { DropZone, Picker, UnitSelect } from '../parts/inputs.tsx';
import { Empty, Heading } from '../parts/states.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { useServer } from '../server.ts';
import { IdentityDialog } from './identity.tsx';

export function Gallery() {
  const { identities } = useServer();
  const [search, setSearch] = useState('');
  const [unit, setUnit] = useState<string>();
  const [opened, setOpened] = useState<Identity>();
  const enrolment = useEnrolment(unit);
  const found = useMemo(() => {
    const wanted = search.trim().normalize().toLowerCase();
    return identities.filter(({ id }) => id.toLowerCase().includes(wanted));
  }, [identities, search]);
  const tile = (identity: Identity) => (
    <button key={identity.id} type="button" class="tile" title={identity.id} onClick={() => setOpened(identity)}>
      <Thumbnail id={identity.id} />
      <span class="name">
        <b>{identity.id}</b>
        <small>{counted(identity.scans, 'scan')}</small>
      </span>
    </button>
  );
  const adding = { onFiles: enrolment.start, disabled: enrolment.isRunning };
  return (
    <DropZone onFiles={enrolment.start}>
      <Heading title="Gallery" about="Drop files or folders to enroll them. A file's name or subfolder is its id.">
        <input
          type="search"
          aria-label="Search ids"
          placeholder="Search ids"
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
        <UnitSelect unit={unit} onChange={setUnit} />
        <Picker {...adding} takes="folder">
          Enroll a folder
        </Picker>
        <Picker {...adding} takes="files" isPrimary={identities.length > 0}>
          Enroll files
        </Picker>
      </Heading>
      {enrolment.panel}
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
      {opened && <IdentityDialog identity={opened} onClose={() => setOpened(undefined)} />}
    </DropZone>
  );
}
