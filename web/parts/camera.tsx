import { parseLength } from '../format.ts';
import { useServer } from '../server.ts';
import { Picker } from './inputs.tsx';

const FIELDS = ['fx', 'fy', 'cx', 'cy'];

/** Asks for the camera of depth images that came without one. Typed numbers are handed on as a file too. */
export function CameraForm({ camera, onCamera }: { camera?: File; onCamera(camera: File): void }) {
  const { notify } = useServer();
  function take(form: HTMLFormElement) {
    const numbers = FIELDS.map((name) => parseLength(String(new FormData(form).get(name))));
    if (numbers.some((number) => !(number > 0))) return notify('Type four numbers above 0, in pixels.');
    notify();
    const json = JSON.stringify(Object.fromEntries(FIELDS.map((name, i) => [name, numbers[i]])));
    onCamera(new File([json], numbers.join(', ')));
  }
  return (
    <form
      class="card slot camera"
      onSubmit={(event) => {
        event.preventDefault();
        take(event.currentTarget);
      }}
    >
      <span class="name">
        <small>Camera of the depth images</small>
        <b>{camera?.name ?? 'Give its file, or type it for depths in mm'}</b>
      </span>
      {FIELDS.map((name) => (
        <label key={name} class="field">
          {name}
          <input name={name} inputMode="decimal" required />
        </label>
      ))}
      <button type="submit">Use these</button>
      <Picker onFiles={([first]) => onCamera(first)}>Choose a camera file</Picker>
    </form>
  );
}
