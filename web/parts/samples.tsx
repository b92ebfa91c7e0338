import { useState } from 'preact/hooks';
import { baseName, demoFile, demoNames } from '../api.ts';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';
import { Problem } from './states.tsx';

const stemOf = (name: string): string => baseName(name).replace(/\.\w+$/, '');

/** The demo's simulated scans, offered where the gallery holds the parts that they show. */
export function Samples({ onFiles }: { onFiles(files: File[]): void }) {
  const { identities } = useServer();
  const [error, setError] = useState<Error>();
  const { value: names = [] } = useRequest(() => demoNames('scans'), []);
  if (!names.some((name) => identities.some(({ id }) => id === stemOf(name)))) return null;
  return (
    <div class="samples">
      <span>Or try a simulated scan:</span>
      {names.map((name) => (
        <button key={name} type="button" onClick={() => demoFile(name).then((file) => onFiles([file]), setError)}>
          {stemOf(name)}
        </button>
      ))}
      <Problem error={error} />
    </div>
  );
}
