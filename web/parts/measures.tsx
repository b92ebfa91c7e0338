import type { Fit } from '../api.ts';
import { figure, percent, symbolOf, times } from '../format.ts';
import { Facts } from './facts.tsx';
import { Empty } from './states.tsx';

export const MODES = ['Both', 'Scan', 'Reference'] as const;
export type Mode = (typeof MODES)[number];

/** The colours span this share of the object's radius, so that a scanner's noise stays cool and a missing feature is not. */
const SPAN_SHARE = 0.04;
/** How far the user can stretch or shrink that span, in doublings. */
const STRETCHES = 4;

/** A span near the usual one that splits into round quarters. */
export function usualSpan(radius: number): number {
  const decade = 10 ** Math.floor(Math.log10(SPAN_SHARE * radius));
  return decade * 2 ** Math.round(Math.log2((SPAN_SHARE * radius) / decade));
}

/** A length in the reference's unit, which is named only if it is known. */
export const lengthIn = (unit: string | undefined, value: number, round = figure): string =>
  unit ? `${round(value)} ${symbolOf(unit)}` : round(value);

export const deviationIn = (unit?: string): string =>
  `Deviation, ${unit ? symbolOf(unit) : "in the reference's units"}`;

export const Range = ({ stretch, onChange }: { stretch: number; onChange(stretch: number): void }) => (
  <label class="field">
    Range
    <input
      type="range"
      min={-STRETCHES}
      max={STRETCHES}
      value={stretch}
      onInput={({ currentTarget }) => onChange(currentTarget.valueAsNumber)}
    />
  </label>
);

interface MeasuresProps {
  fit: Omit<Fit, 'overlay'> & { p95?: number; max?: number; tolerance?: number };
  unit?: string;
  round?(length: number): string;
}

export function Measures({ fit, unit, round }: MeasuresProps) {
  const length = (value?: number) => (value === undefined ? undefined : lengthIn(unit, value, round));
  const share = (value?: number) => (value === undefined ? undefined : percent(value));
  return (
    <Facts
      facts={{
        ...(fit.tolerance === undefined && { Overlap: share(fit.overlap), RMS: length(fit.rms) }),
        Coverage: share(fit.coverage),
        Resolution: length(fit.resolution),
        '95% within': length(fit.p95),
        Largest: length(fit.max),
        Scaled: (fit.scale ?? 1) === 1 ? undefined : `× ${times(fit.scale as number)}`,
      }}
    />
  );
}

export const NoSurfaces = () => (
  <div class="card evidence">
    <Empty title="No surfaces to show">
      <p>This gallery compares landmarks, and aligns nothing.</p>
    </Empty>
  </div>
);
