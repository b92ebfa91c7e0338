import { type PlotOptions, plot, text } from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { percent } from '../format.ts';

/** They read on light and dark alike, and to those who confuse red with green. */
export const BLUE = '#3f83e8';
export const ORANGE = '#e0762b';

export const wholePercent = (share: number): string => percent(share, 0);

const { document } = parseHTML('<html></html>');
const KEY_SPACING = 100;

interface ChartProps {
  title: string;
  about: string;
  /** A colour for each name. It is drawn into the plot, so that a saved one keeps it. */
  legend?: Record<string, string>;
  options: PlotOptions;
}

export function Chart({ title, about, legend = {}, options }: ChartProps) {
  const keys = Object.entries(legend).map(([name, fill], i, all) =>
    text([`● ${name}`], {
      frameAnchor: 'top-right',
      textAnchor: 'start',
      dx: KEY_SPACING * (i - all.length),
      dy: -28,
      fill,
    }),
  );
  const svg = plot({
    document,
    width: 500,
    height: 320,
    marginTop: 36,
    marginLeft: 56,
    marginRight: 24,
    marginBottom: 44,
    grid: true,
    ...options,
    marks: [options.marks, keys],
  });
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  svg.setAttribute('font-size', '12');
  const markup = svg.outerHTML;
  return (
    <figure class="card">
      <figcaption>
        <h2>{title}</h2>
        <a
          download={`${title.toLowerCase().replace(/\W+/g, '-')}.svg`}
          href={`data:image/svg+xml;base64,${Buffer.from(markup).toString('base64')}`}
        >
          Save as SVG
        </a>
        <p>{about}</p>
      </figcaption>
      {/* A DOM wrote this markup, and escaped the text in it. */}
      <div class="plot" role="img" aria-label={title} dangerouslySetInnerHTML={{ __html: markup }} />
    </figure>
  );
}
