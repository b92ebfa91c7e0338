import { useMemo, useState } from 'preact/hooks';
import type { Fit } from '../api.ts';
import { brief, percent, score, symbolOf, times } from '../format.ts';
import { HEAT, PLAIN } from '../view/colours.ts';
import { discMesh } from '../view/discs.ts';
import { Facts } from './facts.tsx';
import { Choice } from './inputs.tsx';
import { Legend } from './legend.tsx';
import { Empty } from './states.tsx';
import { Viewer } from './viewer.tsx';

interface EvidenceProps<Found = Fit> {
  file: File;
  reference: File | string;
  unit?: string;
  fit: Found & { p95?: number; max?: number; tolerance?: number };
}

const MODES = ['Both', 'Scan', 'Reference'] as const;

/** The colours span this share of the object's radius, so that a scanner's noise stays blue and a missing feature is red. */
const SPAN_SHARE = 0.04;
/** How far the user can stretch or shrink that span, in doublings. */
const STRETCHES = 4;

/** The nearest length that splits into round quarters. */
function roundSpan(length: number): number {
  const decade = 10 ** Math.floor(Math.log10(length));
  return decade * 2 ** Math.round(Math.log2(length / decade));
}

const isAligned = (props: EvidenceProps): props is EvidenceProps<Required<Fit>> => props.fit.overlay !== undefined;

export const Evidence = (props: EvidenceProps) =>
  isAligned(props) ? (
    <HeatMap {...props} />
  ) : (
    <div class="card evidence">
      <Empty title="No surfaces to show">
        <p>This gallery compares landmarks, and aligns nothing.</p>
      </Empty>
    </div>
  );

/** The scan lying on a reference, coloured by how far apart they are. */
function HeatMap({ file, reference, unit, fit }: EvidenceProps<Required<Fit>>) {
  const [mode, setMode] = useState<(typeof MODES)[number]>('Both');
  const [stretch, setStretch] = useState(0);
  const { overlay } = fit;
  const span = (fit.tolerance ?? roundSpan(SPAN_SHARE * overlay.radius)) * 2 ** stretch;
  const meshes = useMemo(() => {
    return {
      scan: discMesh(overlay.scan, { ramp: HEAT, values: overlay.deviations }),
      reference: discMesh(overlay.reference, { ramp: PLAIN, isBehind: true }),
    };
  }, [overlay]);
  meshes.scan.material.uniforms.span.value = span;
  meshes.scan.visible = mode !== 'Reference';
  meshes.reference.visible = mode !== 'Scan';
  const length = (value?: number) =>
    value === undefined ? undefined : `${brief(value)} ${symbolOf(overlay.unit ?? unit)}`;
  return (
    <div class="card evidence">
      <Viewer label={`${file.name} on ${typeof reference === 'string' ? reference : reference.name}`} objects={meshes}>
        <Choice label="Show" options={MODES} value={mode} onChange={setMode} />
        <span class="keys">
          <span class="key">reference</span>
          {overlay.deviations.includes(null) && <span class="key unmeasured">not measured</span>}
        </span>
      </Viewer>
      <div class="under">
        <Legend
          title={overlay.unit ? `Deviation, ${symbolOf(overlay.unit)}` : 'Deviation, file units'}
          ramp={HEAT}
          span={span}
          values={overlay.deviations}
        >
          <label class="field">
            Range
            <input
              type="range"
              min={-STRETCHES}
              max={STRETCHES}
              value={stretch}
              onInput={({ currentTarget }) => setStretch(currentTarget.valueAsNumber)}
            />
          </label>
        </Legend>
        <Facts
          facts={{
            Score: score(fit.score),
            Overlap: percent(fit.overlap),
            Coverage: percent(fit.coverage),
            Resolution: length(fit.resolution),
            RMS: length(fit.rms),
            '95% within': length(fit.p95),
            Largest: length(fit.max),
            Scaled: fit.scale === 1 ? undefined : `× ${times(fit.scale)}`,
          }}
        />
      </div>
    </div>
  );
}
