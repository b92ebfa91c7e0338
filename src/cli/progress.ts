import type { Progress } from '../progress.ts';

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
let drawn = false;

/** Draws from the caller's turn, because long synchronous work leaves no turn for a timer. */
export function showProgress({ stage, done, total, note }: Progress): void {
  const ms = performance.now();
  if (stage !== stageStart.stage || done <= lastDone) stageStart = { stage, ms, done };
  lastDone = done;
  if (done >= total) clearProgress();
  if (done >= total || ms < dueMs) return;
  const secondsLeft = (((ms - stageStart.ms) / (done - stageStart.done)) * (total - done)) / 1000;
  const bar = '█'.repeat((BAR_WIDTH * done) / total).padEnd(BAR_WIDTH, '░');
  const line = `${stage} ${bar} ${note ?? `${done}/${total}`}${secondsLeft > 0 ? `, ${Math.ceil(secondsLeft)} s left` : ''}`;
  drawn = process.stderr.isTTY;
  dueMs = ms + (drawn ? REDRAW_MS : LOG_MS);
  process.stderr.write(drawn ? ERASE_LINE + line : `${line}\n`);
}

export function clearProgress(): void {
  if (drawn) process.stderr.write(ERASE_LINE);
  drawn = false;
}
