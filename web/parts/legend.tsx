import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { figure } from '../format.ts';

interface LegendProps {
  title: string;
  ramp: string[];
  /** The value at the end of the ramp. */
  span: number;
  /** What is coloured, for a histogram over the ramp. */
  values?: Float32Array;
  /** Whether the ramp starts at minus `span`. */
  isSigned?: boolean;
  children?: ComponentChildren;
}

const BINS = 48;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** Heights go by the square root of the count, so that a small feature shows beside a whole surface. */
function histogramPath(values: Float32Array, low: number, high: number): string {
  const counts = new Array<number>(BINS).fill(0);
  for (const value of values) {
    if (!Number.isNaN(value))
      counts[Math.max(0, Math.min(BINS - 1, Math.floor((BINS * (value - low)) / (high - low))))]++;
  }
  const most = Math.max(1, ...counts);
  return counts.map((count, bin) => `M${bin + 0.1} 1v${-Math.sqrt(count / most)}h.8V1z`).join('');
}

export function Legend({ title, ramp, span, values, isSigned, children }: LegendProps) {
  const low = isSigned ? -span : 0;
  const path = useMemo(() => values && histogramPath(values, low, span), [values, low, span]);
  return (
    <figure class="legend">
      <figcaption>
        {title}
        {children}
      </figcaption>
      {values && (
        <svg viewBox={`0 0 ${BINS} 1`} preserveAspectRatio="none" aria-hidden="true">
          <path d={path} />
        </svg>
      )}
      <div class="ramp" style={{ background: `linear-gradient(to right, ${ramp.join()})` }} />
      <div class="ticks">
        {TICKS.map((tick) => (
          <span key={tick}>{`${tick === 1 ? '≥ ' : ''}${figure(low + tick * (span - low))}`}</span>
        ))}
      </div>
    </figure>
  );
}
