import { useMemo, useState } from 'preact/hooks';
import { type Canonical, type Classified, getJson } from '../api.ts';
import { type Summary, useBatch } from '../batch.ts';
import { percent } from '../format.ts';
import { Choice, Picker, UnitSelect, useDrop } from '../parts/inputs.tsx';
import { Legend } from '../parts/legend.tsx';
import { Pickers, Prompt, Results } from '../parts/results.tsx';
import { Samples } from '../parts/samples.tsx';
import { Busy, Empty, Heading, Problem } from '../parts/states.tsx';
import { Verdict } from '../parts/verdict.tsx';
import { Viewer } from '../parts/viewer.tsx';
import { plainly } from '../problems.ts';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';
import { DISTANCE, PLAIN } from '../view/colours.ts';
import { discMesh } from '../view/discs.ts';
import { SLICE_SPAN, Slice } from '../view/slice.ts';

const LISTED = 8;
const AXES = ['x', 'y', 'z'] as const;
const MODES = ['Both', 'Shape', 'Field'] as const;

/** An answer is doubtful below this probability, or this near to being unlike every class. */
const SURE = { probability: 0.8, novelty: 0.9 };

const isSplit = ({ top }: Classified): boolean => top[0].probability < SURE.probability;

function summarise(result: Classified): Summary {
  const { label, top, novelty, hint } = result;
  if (label === null) return { tone: 'bad', word: 'Unknown', title: hint ? 'An unusual size' : 'Unlike every class' };
  if (isSplit(result)) return { tone: 'doubt', word: 'Doubtful', title: `${label}, or ${top[1].label}` };
  if (novelty > SURE.novelty) return { tone: 'doubt', word: 'Doubtful', title: `Perhaps ${label}` };
  return { tone: 'good', word: 'Classified', title: label };
}

function explain({ label, top: [best], novelty, hint }: Classified): string {
  if (label === null)
    return hint
      ? plainly(hint.text)
      : `The shape is too far from the model's examples of ${best.label}, its likeliest class.`;
  const odd = novelty > SURE.novelty ? ' The shape is an unusual one for that class.' : '';
  return `The model gives ${label} a probability of ${percent(best.probability)}.${odd}`;
}

/** `model` is one that was trained or opened on the page, and takes the place of the server's. */
export function Classify({ model, onModel }: { model?: File; onModel(model: File): void }) {
  const { status, notify } = useServer();
  const [files, setFiles] = useState<File[]>([]);
  const [unit, setUnit] = useState<string>();
  const name = model?.name ?? status.model?.split(/[\\/]/).at(-1);
  const batch = useBatch({
    files,
    ask: (file, signal) =>
      getJson<Classified>('classify', { query: { top: LISTED, unit }, files: { file, model }, signal }),
    summarise,
    options: [model, unit],
  });
  function take(given: File[]): void {
    if (given.length === 1 && given[0].name.endsWith('.model')) onModel(given[0]);
    else if (name) setFiles(given);
    else notify('There is no classifier yet. Train one first.');
  }
  useDrop(take);
  const prompt = name ? (
    <Prompt noun="shapes" onFiles={take} />
  ) : (
    <Empty title="There is no classifier yet">
      <p>
        <a href="#train">Train one</a> on a folder with a subfolder for each class, or open a model file.
      </p>
    </Empty>
  );
  return (
    <>
      <Heading title="Classify" about={`What kind of object is this${name ? `, by ${name}` : ''}?`}>
        {name && <UnitSelect unit={unit} onChange={setUnit} />}
        <Picker onFiles={([first]) => onModel(first)}>Open a model</Picker>
        {(batch.value || batch.busy) && <Pickers noun="shapes" onFiles={take} />}
      </Heading>
      <Results batch={batch} doing="Classifying" prompt={prompt}>
        {(result, file) => <Outcome file={file} model={model} result={result} />}
      </Results>
      {name && <Samples onFiles={take} />}
    </>
  );
}

function Outcome({ file, model, result }: { file: File; model?: File; result: Classified }) {
  const { top } = result;
  return (
    <div class="outcome">
      <Verdict {...summarise(result)}>
        <p>{explain(result)}</p>
      </Verdict>
      <Pose file={file} model={model} />
      <div class="card chances">
        <h3>Probabilities</h3>
        {top.map((each) => (
          <div key={each.label} class="meter">
            <div class="ends">
              <b>{each.label}</b>
              <span>{percent(each.probability)}</span>
            </div>
            <div class="track">
              <div class="fill" style={{ width: percent(each.probability) }} />
            </div>
          </div>
        ))}
      </div>
    </div>
  );
}

function Pose({ file, model }: { file: File; model?: File }) {
  const { value, error, busy } = useRequest(
    (signal) => getJson<Canonical>('canonical', { files: { file, model }, signal }),
    [file, model],
  );
  const [mode, setMode] = useState<(typeof MODES)[number]>('Both');
  const [picked, setAxis] = useState<(typeof AXES)[number]>();
  const [moved, setShare] = useState<number>();
  const objects = useMemo(
    () => value && { shape: discMesh(value.shape, { ramp: PLAIN }), slice: new Slice(value.field) },
    [value],
  );
  const sizes = value?.field.max.map((end, k) => end - value.field.min[k]) ?? [0];
  const axis = picked ?? AXES[sizes.indexOf(Math.min(...sizes))];
  // The slice starts through the shape's centre, which is the origin.
  const share = moved ?? (value ? -value.field.min[AXES.indexOf(axis)] / sizes[AXES.indexOf(axis)] : 0.5);
  if (objects) {
    objects.slice.place(AXES.indexOf(axis), share);
    objects.slice.visible = mode !== 'Shape';
    objects.shape.visible = mode !== 'Field';
  }
  return (
    <div class="card evidence">
      <Viewer label={`${file.name} in its canonical pose`} objects={objects} isUpright>
        <Choice label="Show" options={MODES} value={mode} onChange={setMode} />
        {busy && <Busy>Measuring the field…</Busy>}
        <Problem error={error} />
      </Viewer>
      <div class="under">
        <Legend title="Distance to the surface, in radii of the shape" ramp={DISTANCE} span={SLICE_SPAN} />
        <div class="row">
          <label class="field">
            Slice
            <input
              type="range"
              min="0"
              max="1"
              step="0.02"
              value={share}
              onInput={({ currentTarget }) => setShare(currentTarget.valueAsNumber)}
            />
          </label>
          <Choice label="Axis of the slice" options={AXES} value={axis} onChange={setAxis} />
        </div>
      </div>
    </div>
  );
}
