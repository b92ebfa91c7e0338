import { useMemo, useState } from 'preact/hooks';
import { type Canonical, type Classified, getJson } from '../api.ts';
import { percent } from '../format.ts';
import { Choice, DropZone, Picker } from '../parts/inputs.tsx';
import { Legend } from '../parts/legend.tsx';
import { Samples } from '../parts/samples.tsx';
import { Busy, Empty, Heading, Problem } from '../parts/states.tsx';
import { Verdict } from '../parts/verdict.tsx';
import { Viewer } from '../parts/viewer.tsx';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';
import { DISTANCE, PLAIN } from '../view/colours.ts';
import { discMesh } from '../view/discs.ts';
import { SLICE_SPAN, Slice } from '../view/slice.ts';
import { FORMATS } from './identify.tsx';

const LISTED = 8;
const AXES = ['x', 'y', 'z'] as const;
const MODES = ['Both', 'Shape', 'Field'] as const;

export function Classify() {
  const { model } = useServer().status;
  const [file, setFile] = useState<File>();
  const { value, error, busy } = useRequest(
    file && ((signal) => getJson<Classified>('classify', { query: { top: LISTED }, files: { file }, signal })),
    [file],
  );
  const take = ([first]: File[]) => setFile(first);
  const heading = (
    <Heading title="Classify" about="What kind of object is this?">
      {(value || busy) && <Picker onFiles={take}>Choose another shape</Picker>}
    </Heading>
  );
  if (model === null) {
    return (
      <>
        {heading}
        <div class="card blank">
          <Empty title="This server has no classifier">
            <p>Train one on a folder with a subfolder for each class, and start the server with it.</p>
            <pre>{'shapeprint train classes/ --out my.model\nshapeprint serve --model my.model'}</pre>
          </Empty>
        </div>
      </>
    );
  }
  return (
    <DropZone onFiles={take}>
      {heading}
      <Problem error={error} />
      {value && file ? (
        <Outcome file={file} result={value} />
      ) : (
        <div class="card target">
          {busy ? (
            <Busy>Classifying {file?.name}…</Busy>
          ) : (
            <Empty title="Drop a shape here">
              <p>{FORMATS}</p>
              <Picker onFiles={take} isPrimary>
                Choose a shape
              </Picker>
            </Empty>
          )}
        </div>
      )}
      <Samples onFile={setFile} />
    </DropZone>
  );
}

function Outcome({ file, result: { label, top, hint } }: { file: File; result: Classified }) {
  return (
    <div class="outcome">
      {label === null ? (
        <Verdict tone="bad" word="Unknown" title="Unlike every class">
          <p>
            {hint
              ? `The shape is ${hint.text}`
              : `The shape is further from the model's examples of ${top[0].label}, its likeliest class, than those are from each other.`}
          </p>
        </Verdict>
      ) : (
        <Verdict tone="good" word="Classified" title={label}>
          <p>The model gives this class a probability of {percent(top[0].probability)}.</p>
        </Verdict>
      )}
      <Pose file={file} />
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

function Pose({ file }: { file: File }) {
  const { value, error, busy } = useRequest(
    (signal) => getJson<Canonical>('canonical', { files: { file }, signal }),
    [file],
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
