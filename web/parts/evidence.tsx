import { useMemo, useState } from 'preact/hooks';
import type { Fit, Overlay } from '../api.ts';
import { HEAT, PLAIN } from '../view/colours.ts';
import { discMesh } from '../view/discs.ts';
import { floats } from '../view/packed.ts';
import { Choice } from './inputs.tsx';
import { Legend } from './legend.tsx';
import { deviationIn, Measures, MODES, type Mode, Range, usualSpan } from './measures.tsx';
import { Viewer } from './viewer.tsx';

/** What the matcher compared: the scan lying on a candidate, coloured by how far apart they are. */
export function Evidence({ label, fit, overlay }: { label: string; fit: Fit; overlay: Overlay }) {
  const [mode, setMode] = useState<Mode>('Both');
  const [stretch, setStretch] = useState(0);
  const span = usualSpan(overlay.radius) * 2 ** stretch;
  const values = useMemo(() => floats(overlay.deviations), [overlay]);
  const meshes = useMemo(
    () => ({
      scan: discMesh(overlay.scan, { ramp: HEAT, values }),
      reference: discMesh(overlay.reference, { ramp: PLAIN, isBehind: true }),
    }),
    [overlay],
  );
  meshes.scan.material.uniforms.span.value = span;
  meshes.scan.visible = mode !== 'Reference';
  meshes.reference.visible = mode !== 'Scan';
  return (
    <div class="card evidence">
      <Viewer label={label} objects={meshes}>
        <Choice label="Show" options={MODES} value={mode} onChange={setMode} />
        <span class="keys">
          <span class="key">reference</span>
          {values.includes(Number.NaN) && <span class="key unmeasured">not measured</span>}
        </span>
      </Viewer>
      <div class="under">
        <Legend title={deviationIn(overlay.unit)} ramp={HEAT} span={span} values={values}>
          <Range stretch={stretch} onChange={setStretch} />
        </Legend>
        <Measures fit={fit} unit={overlay.unit} round={(length) => length.toPrecision(2)} />
      </div>
    </div>
  );
}
