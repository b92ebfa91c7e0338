import { useMemo, useState } from 'preact/hooks';
import type { Identity } from '../api.js';
import { counted } from '../format.js';
import { EmptyGallery, useEnrolment } from '../parts/enrolment.js';
import { Grid } from '../parts/grid.js';
import { DropZone, Picker, UnitSelect } from '../parts/inputs.js';
import { Empty, Heading } from '../parts/states.js';
import { Thumbnail } from '../parts/thumbnail.js';
import { useServer } from '../server.js';
import { IdentityDialog } from './identity.js';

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
