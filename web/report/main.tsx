import { render } from 'preact-render-to-string';
import type { Report } from '../../src/evaluate/report.ts';
import { counted } from '../format.ts';
import { Facts } from '../parts/facts.tsx';
import theme from '../theme.css';
import { Classifier } from './classifier.tsx';
import { Duplicates } from './duplicates.tsx';
import { Inspection } from './inspection.tsx';
import { Matcher } from './matcher.tsx';
import layout from './report.css';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const Body = ({ report }: { report: Report }) => {
  if (report.kind === 'matcher') return <Matcher {...report} />;
  if (report.kind === 'inspection') return <Inspection {...report} />;
  return report.kind === 'classifier' ? <Classifier {...report} /> : <Duplicates {...report} />;
};

export const renderReport = (report: Report): string =>
  `<!doctype html>\n${render(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <title>{`shapeprint: ${report.kind} report`}</title>
        <style dangerouslySetInnerHTML={{ __html: theme + layout }} />
      </head>
      <body>
        <main>
          <Body report={report} />
          {report.origin && (
            <section class="origin" aria-label="Origin">
              <Facts facts={report.origin} />
            </section>
          )}
          {report.problems.length > 0 && (
            <section class="card">
              <h2>{counted(report.problems.length, 'file')} could not be used</h2>
              <ul class="problem">
                {report.problems.map((problem) => (
                  <li key={problem}>{problem}</li>
                ))}
              </ul>
            </section>
          )}
        </main>
      </body>
    </html>,
  )}\n`;
