import { useMemo, useState } from 'preact/hooks';
import { COLOURS, type Colour } from '../../src/picture/scale.ts';
import type { Laid, Located } from '../api.ts';
import type { Summary } from '../batch.ts';
import type { Enrolling } from '../enrolment.ts';
import { counted, figure, percent, score } from '../format.ts';
import { Asking } from '../parts/asking.tsx';
import { Choice } from '../parts/inputs.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { UnitNotes, Verdict } from '../parts/verdict.tsx';
import { Viewer } from '../parts/viewer.tsx';
import { drawBody, GREY, tintOf } from '../view/body.ts';

const MODES = ['Both', 'Scene', 'Models'] as const;
/** In its own radii: how far a model is drawn ahead of the points that lie on it. */
const AHEAD = 0.15;
/** How far the others fade while one object is chosen. */
const FADE = 0.7;

const colourOf = (object: number): Colour => COLOURS[object % COLOURS.length];

const summarise = ({ objects }: Located): Summary =>
  objects.length === 0
    ? { tone: 'bad', word: 'Empty', title: 'No enrolled object found' }
    : { tone: 'good', word: 'Found', title: counted(objects.length, 'object') };

export const Locate = ({ enrolment }: { enrolment: Enrolling }) => (
  <Asking
    title="Locate"
    about="Which enrolled objects lie in this scene, and where?"
    noun="scenes"
    doing="Searching"
    enrolment={enrolment}
    summarise={summarise}
    aligns
  >
    {(result, file) => <Outcome key={file} file={file} result={result} laid={result.overlay as Laid} />}
  </Asking>
);

function Outcome({ file, result, laid }: { file: File; result: Located; laid: Laid }) {
  const [mode, setMode] = useState<(typeof MODES)[number]>('Both');
  const [picked, choose] = useState<Located['objects'][number]>();
  const chosen = picked ? result.objects.indexOf(picked) : -1;
  const { scene, models, objects } = useMemo(() => {
    const drawn = { scene: drawBody(laid.scene), models: laid.objects.map(({ model }) => drawBody(model)) };
    return { ...drawn, objects: Object.fromEntries([drawn.scene, ...drawn.models].entries()) };
  }, [laid]);
  scene.visible = mode !== 'Models';
  // A room's far walls would leave the objects tiny.
  scene.userData.isAside = models.length > 0;
  for (const [i, model] of models.entries()) {
    model.visible = mode !== 'Scene';
    model.material.uniforms.lift.value = AHEAD * laid.objects[i].radius;
    model.material.uniforms.tint.value = tintOf(colourOf(i)).lerp(tintOf(GREY), chosen < 0 || i === chosen ? 0 : FADE);
  }
  const pins = laid.objects.map(({ centre }, i) => ({
    centre,
    content: (
      <button
        type="button"
        tabIndex={-1}
        aria-pressed={i === chosen}
        onClick={() => choose(i === chosen ? undefined : result.objects[i])}
      >
        {i + 1}
      </button>
    ),
  }));
  return (
    <div class="outcome">
      <Verdict {...summarise(result)}>
        <UnitNotes {...result} />
      </Verdict>
      <div class="card evidence">
        <Viewer label={file.name} objects={objects} pins={pins}>
          <Choice label="Show" options={MODES} value={mode} onChange={setMode} />
        </Viewer>
      </div>
      <fieldset class="card list candidates" hidden={models.length === 0}>
        <legend>Objects</legend>
        <form>
          {result.objects.map((object, i) => (
            <label key={i}>
              <input class="unseen" type="radio" name="object" checked={i === chosen} onChange={() => choose(object)} />
              <Thumbnail id={object.id} />
              <span class="name">
                <b class="key" style={{ '--key': `rgb(${colourOf(i)})` }} title={object.id}>
                  {i + 1}. {object.id}
                </b>
                <small>{percent(object.visible)} in sight</small>
                <small>origin at {[3, 7, 11].map((k) => figure(object.pose[k])).join(', ')}</small>
              </span>
              <span class="number">{score(object.score)}</span>
            </label>
          ))}
        </form>
      </fieldset>
    </div>
  );
}
