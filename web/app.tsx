import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { getJson, type Identity, type Status } from './api.ts';
import { counted } from './format.ts';
import { Busy, Problem } from './parts/states.tsx';
import { forgetThumbnails } from './parts/thumbnail.tsx';
import { useRequest } from './request.ts';
import { Unlock } from './screens/unlock.tsx';
import { NAMES, type Screen, Screens } from './screens.tsx';
import { ServerContext } from './server.ts';

/** How soon an open tab learns that the server has a new token. */
const WATCH_MS = 5000;

/** The screen that the address names. A token there is kept for this tab, and taken out of the address bar. */
function readAddress(): { screen: Screen; isNewToken: boolean } {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) {
    sessionStorage.setItem('token', token);
    history.replaceState(null, '', '#identify');
  }
  return {
    screen: NAMES.find((name) => `#${name.toLowerCase()}` === location.hash) ?? 'Identify',
    isNewToken: !!token,
  };
}

export function App() {
  const [screen, setScreen] = useState(() => readAddress().screen);
  const [isLocked, setLocked] = useState(false);
  useEffect(() => {
    addEventListener('hashchange', () => {
      const address = readAddress();
      setScreen(address.screen);
      if (address.isNewToken) setLocked(false);
    });
    addEventListener('locked', () => {
      setLocked(true);
      forgetThumbnails();
    });
    // A browser would put a dropped file in the page's place.
    for (const type of ['dragover', 'drop']) addEventListener(type, (event) => event.preventDefault());
  }, []);
  if (!isLocked) return <Unlocked screen={screen} />;
  return (
    <>
      <Bar screen={screen} />
      <main>
        <Unlock wasRefused={sessionStorage.getItem('token') !== null} />
      </main>
    </>
  );
}

const Bar = ({ screen, source }: { screen: Screen; source?: { status: Status; identities: Identity[] } }) => (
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
    {source && (
      <span class="source" title={source.status.gallery}>
        {source.status.gallery.split(/[\\/]/).at(-1)} · {counted(source.identities.length, 'identity', 'identities')}
      </span>
    )}
  </header>
);

/** Holds all data, which goes when the server asks for its token again. */
function Unlocked({ screen }: { screen: Screen }) {
  const [changes, setChanges] = useState(0);
  const [returns, setReturns] = useState(0);
  const [notice, setNotice] = useState<{ message: string; screen: Screen }>();
  const latest = useRequest(
    async (signal) => {
      const status = await getJson<Status>('status', { signal });
      const identities = await getJson<Identity[]>('gallery', { signal });
      return { status, identities, edition: JSON.stringify([changes, identities]) };
    },
    [changes, returns, screen],
  );
  useEffect(() => {
    const reread = () => setReturns((count) => count + 1);
    const watch = setInterval(
      () =>
        getJson('status').then(
          () => latest.error && reread(),
          () => {},
        ),
      WATCH_MS,
    );
    addEventListener('focus', reread);
    return () => {
      clearInterval(watch);
      removeEventListener('focus', reread);
    };
  }, [latest.error]);
  // Screens keep their results while the gallery is read again.
  const kept = useRef(latest.value);
  kept.current = latest.value ?? kept.current;
  const source = kept.current;
  const server = useMemo(
    () =>
      source && {
        ...source,
        reload: () => setChanges((count) => count + 1),
        notify: (message?: string) => setNotice(message ? { message, screen } : undefined),
      },
    [source, screen],
  );
  return (
    <>
      <Bar screen={screen} source={source} />
      <main>
        <Problem error={latest.error ?? (notice?.screen === screen ? notice : undefined)} />
        {!server && latest.busy && <Busy>Opening the gallery…</Busy>}
        {server && (
          <ServerContext.Provider value={server}>
            <Screens shown={screen} />
          </ServerContext.Provider>
        )}
      </main>
    </>
  );
}
