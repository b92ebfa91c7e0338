import { useMemo, useState } from 'preact/hooks';
import type { Ray } from 'three';
import { type Colour, EXCESS, MISSING, WITHIN } from '../../src/picture/scale.ts';
import type { Defects as Found, Verified } from '../api.ts';
import { counted, figure, symbolOf } from '../format.ts';
import { drawBody, NO_VALUE } from '../view/body.ts';
import { floats } from '../view/packed.ts';
import { valueOn } from '../view/pick.ts';
import type { Place } from '../view/stage.ts';
import { Choice } from './inputs.tsx';
import { Legend } from './legend.tsx';
import { deviationIn, lengthIn, Measures, MODES, type Mode, Range, usualSpan } from './measures.tsx';
import { Viewer } from './viewer.tsx';

/** More pins would hide the part. The chosen region always has one. */
const PINNED = 30;
/** Over a scan's own triangles, dots that deviate by less than this share of the span add nothing. */
const FAINT = 0.1;
/** In radii. The reference is set back by a few of the deepest dent's depths, so that it hides none. */
const SET_BACK = { least: 0.02, depths: 3, most: 0.6 };
const PICKED_PIXELS = 3;

const css = (colour: Colour): string => `rgb(${colour})`;
const RAMPS = { signed: WITHIN.map(css), unsigned: WITHIN.slice(1).map(css) };

/** The scan on the reference's own surface, with each region past the tolerance. */
export function Defects({ label, result, found }: { label: string; result: Verified; found: Found }) {
  const { regions = [], tolerance, max = 0 } = result;
  const { places, unit, signed, radius } = found;
  const [mode, setMode] = useState<Mode>('Both');
  const [stretch, setStretch] = useState(0);
  // The view turns by itself only to the first defect that it is given, so another tolerance keeps the camera.
  const opening = useMemo(() => places[0], [label, places.length > 0]);
  const [turned, setTurned] = useState<{ found: Found; label: string; region: number; place: Place }>();
  const chosen = turned?.found === found ? turned.region : 0;
  const choose = (region: number) => setTurned({ found, label, region, place: { ...places[region] } });

  const values = useMemo(() => floats(found.scan.deviations ?? ''), [found]);
  const objects = useMemo(
    () => ({
      reference: drawBody(found.reference),
      scan: drawBody(found.scan),
      flaws: drawBody(found.flaws),
      ...(found.scanMesh && { scanMesh: drawBody(found.scanMesh, WITHIN[1]) }),
    }),
    [found],
  );
  const span = (tolerance ?? usualSpan(radius)) * 2 ** stretch;
  const { reference, scan, flaws, scanMesh } = objects;
  for (const [name, object] of Object.entries(objects)) {
    object.visible = mode === 'Both' || (mode === 'Scan') === name.startsWith('scan');
    object.userData.isAside = name !== 'reference';
  }
  for (const { material } of [scan, flaws]) {
    material.uniforms.span.value = span;
    material.uniforms.lift.value = material.uniforms.radius.value;
  }
  scan.material.uniforms.least.value = scanMesh ? FAINT : 0;
  const setBack = Math.min(SET_BACK.most, SET_BACK.least + (SET_BACK.depths * max) / radius);
  reference.material.uniforms.lift.value = mode === 'Both' ? -setBack : 0;

  const signedLength = (value: number) => `${signed && value > 0 ? '+' : ''}${lengthIn(unit, value)}`;
  function read(ray: Ray, pixel: number): string | undefined {
    const value = valueOn(
      ray,
      [scan, flaws].filter(({ visible }) => visible),
      PICKED_PIXELS * pixel,
    );
    if (value !== undefined) return value > NO_VALUE / 10 ? 'not measured' : signedLength(value);
  }
  const pins = places.flatMap(({ centre }, i) => {
    const content = (
      <button type="button" tabIndex={-1} aria-pressed={i === chosen} onClick={() => choose(i)}>
        {i + 1}
      </button>
    );
    return i < PINNED || i === chosen ? [{ centre, content }] : [];
  });
  const key = (colour: Colour, text: string) => (
    <span class="key" style={{ '--key': css(colour) }}>
      {text}
    </span>
  );
  return (
    <>
      <div class="card evidence">
        <Viewer
          label={label}
          objects={objects}
          focus={turned?.label === label ? turned.place : opening}
          pins={pins}
          read={read}
        >
          <Choice label="Show" options={MODES} value={mode} onChange={setMode} />
          <span class="keys">
            {key(EXCESS, `${signed ? 'excess' : 'off'} by over ${lengthIn(unit, span)}`)}
            {signed && key(MISSING, `missing by over ${lengthIn(unit, span)}`)}
            <span class="key">not seen, or not measured</span>
          </span>
        </Viewer>
        <div class="under">
          <Legend
            title={deviationIn(unit)}
            ramp={RAMPS[signed ? 'signed' : 'unsigned']}
            span={span}
            values={values}
            isSigned={signed}
          >
            <Range stretch={stretch} onChange={setStretch} />
          </Legend>
          <Measures fit={result} unit={unit} />
        </div>
      </div>
      {regions.length > 0 && (
        <fieldset class="card list regions">
          <legend>{counted(regions.length, 'region')} past the tolerance</legend>
          <form>
            {regions.map(({ kind, deviation, area, centre }, i) => (
              <label key={i}>
                <input class="unseen" type="radio" name="region" checked={i === chosen} onClick={() => choose(i)} />
                <span class="pill plain">{i + 1}</span>
                <span class="name">
                  <b>{signed ? kind : 'off'}</b>
                  <small>{unit ? `${figure(area)} ${symbolOf(unit)}²` : `area ${figure(area)}`}</small>
                  <small>at {centre.map(figure).join(', ')}</small>
                </span>
                <span class="number">{signedLength(deviation)}</span>
              </label>
            ))}
          </form>
        </fieldset>
      )}
    </>
  );
}
