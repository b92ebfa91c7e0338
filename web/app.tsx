import { useEffect, useRef, useState } from 'preact/hooks';
import { ApiError, getJson, type Identity, keepToken, type Status } from './api.ts';
import { counted } from './format.ts';
import { Busy, Problem } from './parts/states.tsx';
import { useRequest } from './request.ts';
import { Classify } from './screens/classify.tsx';
import { Duplicates } from './screens/duplicates.tsx';
import { Gallery } from './screens/gallery.tsx';
import { Identify } from './screens/identify.tsx';
import { Unlock } from './screens/unlock.tsx';
import { Verify } from './screens/verify.tsx';
import { type Server, ServerContext } from './server.ts';

const SCREENS = { Identify, Verify, Gallery, Classify, Duplicates };
type Screen = keyof typeof SCREENS;
const NAMES = Object.keys(SCREENS) as Screen[];

/** The screen that the address names. A token there is kept for this tab, and taken out of the address bar. */
function readAddress(): { screen: Screen; token: string | null } {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) {
    keepToken(token);
    history.replaceState(null, '', '#identify');
  }
  const screen = NAMES.find((name) => `#${name.toLowerCase()}` === location.hash) ?? 'Identify';
  return { screen, token: sessionStorage.getItem('token') };
}

export function App() {
  const [{ screen, token }, setAddress] = useState(readAddress);
  const [revision, setRevision] = useState(0);
  useEffect(() => {
    const reread = () => setAddress(readAddress());
    addEventListener('hashchange', reread);
    // A file dropped beside a drop zone would replace the page.
    for (const type of ['dragover', 'drop']) addEventListener(type, (event) => event.preventDefault());
  }, []);
  const latest = useRequest(
    async (signal): Promise<Server> => ({
      status: await getJson<Status>('status', { signal }),
      identities: await getJson<Identity[]>('gallery', { signal }),
      reload: () => setRevision((count) => count + 1),
    }),
    [token, revision, screen],
  );
  // Screens keep their results while the gallery is read again, and while another screen is shown.
  const kept = useRef<Server>(undefined);
  kept.current = latest.value ?? kept.current;
  const server = kept.current;
  const isLocked = latest.error instanceof ApiError && latest.error.code === 'unauthorized';
  return (
    <>
      <header class="bar">
        <span class="brand">
          <img src="icon.svg" alt="" />
          shapeprint
        </span>
        <nav aria-label="Screens">
          {NAMES.map((name) => (
            <a key={name} href={`#${name.toLowerCase()}`} aria-current={name === screen ? 'page' : undefined}>
              {name}
            </a>
          ))}
        </nav>
        {server && (
          <span class="source" title={server.status.gallery}>
            {server.status.gallery.split(/[\\/]/).at(-1)} ·{' '}
            {counted(server.identities.length, 'identity', 'identities')}
          </span>
        )}
      </header>
      <main>
        {isLocked ? <Unlock wasRefused={token !== null} /> : <Problem error={latest.error} />}
        {!server && latest.busy && <Busy>Opening the gallery…</Busy>}
        {server && !isLocked && (
          <ServerContext.Provider value={server}>
            {Object.entries(SCREENS).map(([name, Body]) => (
              <section key={name} aria-label={name} hidden={name !== screen}>
                <Body />
              </section>
            ))}
          </ServerContext.Provider>
        )}
      </main>
    </>
  );
}
