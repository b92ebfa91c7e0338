import type { Progress } from '../progress.ts';
import { widthOf, windowOf, wrapped } from './text.ts';

/** Work that ends sooner than this shows no bar. */
const QUIET_MS = 500;

/** A terminal's bar is redrawn in place; a log gets a line now and then. */
const REDRAW_MS = 100;
const LOG_MS = 10_000;
const BAR_WIDTH = 24;
const ERASE_LINE = '\r\x1b[K';

let stageStart = { stage: '', ms: 0, done: 0 };
let dueMs = process.stderr.isTTY ? QUIET_MS : LOG_MS;
let lastDone = 0;
let lastMs = 0;
/** The bar that is on the terminal. */
let drawn = '';

function duration(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (minutes < 2) return `${Math.ceil(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A line that fits the window, since one that wraps cannot be redrawn. The bar gives way first, and the time last. */
export function progressLine({ stage, done, total, note }: Progress, secondsLeft: number, window: number): string {
  const left = secondsLeft > 0 && secondsLeft < Infinity ? `${duration(secondsLeft)} left` : '';
  const facts = [note ?? `${done}/${total}`, left].filter(Boolean).join(', ');
  const width = Math.min(BAR_WIDTH, window - 1 - widthOf(`${stage}  ${facts}`));
  if (width > 0) return `${stage} ${'█'.repeat((width * done) / total).padEnd(width, '░')} ${facts}`;
  return wrapped([left, `${Math.floor((100 * done) / total)}%`, stage].filter(Boolean).join(', '), window - 1)[0];
}

/** Draws from the caller's turn, because long synchronous work leaves no turn for a timer. */
export function showProgress(progress: Progress): void {
  const { stage, done, total } = progress;
  const ms = performance.now();
  if (stage !== stageStart.stage || done < lastDone) {
    // A stage that is first heard of after one item began about when the last news came.
    stageStart = done === 1 ? { stage, ms: lastMs, done: 0 } : { stage, ms, done };
  }
  lastMs = ms;
  lastDone = done < total ? done : Infinity;
  if (done >= total) endProgress();
  if (done >= total || ms < dueMs) return;
  const secondsLeft = (((ms - stageStart.ms) / (done - stageStart.done)) * (total - done)) / 1000;
  const line = progressLine(progress, secondsLeft, windowOf(process.stderr));
  drawn = process.stderr.isTTY ? line : '';
  dueMs = ms + (drawn ? REDRAW_MS : LOG_MS);
  process.stderr.write(drawn ? ERASE_LINE + line : `${line}\n`);
}

export function endProgress(): void {
  if (drawn) process.stderr.write(ERASE_LINE);
  drawn = '';
}

/** Lets `print` write whole lines, and puts the bar back below them. */
export function aboveProgress<T>(print: () => T): T {
  if (drawn) process.stderr.write(ERASE_LINE);
  const printed = print();
  if (drawn) process.stderr.write(drawn);
  return printed;
}

process.on('exit', endProgress);
