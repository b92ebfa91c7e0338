import type { ComponentChildren } from 'preact';
import { brief } from '../format.ts';

interface LegendProps {
  title: string;
  ramp: string[];
  /** The value at the end of the ramp, once it is known. */
  span?: number;
  /** What is coloured, for a histogram over the ramp. */
  values?: (number | null)[];
  children?: ComponentChildren;
}

const BINS = 48;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** Heights go by the square root of the count, so that a small feature shows beside a whole surface. */
function histogramPath(values: (number | null)[], span: number): string {
  const counts = new Array<number>(BINS).fill(0);
  for (const value of values) if (value !== null) counts[Math.min(BINS - 1, Math.floor((BINS * value) / span))]++;
  const most = Math.max(1, ...counts);
  return counts.map((count, bin) => `M${bin + 0.1} 1v${-Math.sqrt(count / most)}h.8V1z`).join('');
}

export const Legend = ({ title, ramp, span, values, children }: LegendProps) => (
  <figure class="legend">
    <figcaption>
      {title}
      {children}
    </figcaption>
    {values && (
      <svg viewBox={`0 0 ${BINS} 1`} preserveAspectRatio="none" aria-hidden="true">
        <path d={histogramPath(values, span ?? 1)} />
      </svg>
    )}
    <div class="ramp" style={{ background: `linear-gradient(to right, ${ramp.join()})` }} />
    <div class="ticks">
      {span && TICKS.map((tick) => <span key={tick}>{`${tick === 1 ? '≥ ' : ''}${brief(tick * span, 3)}`}</span>)}
    </div>
  </figure>
);
