// V8's flags hold for a whole process and its threads, so the CLI sets them and the library never does.
// Once one has changed, Node's own modules are slower to load.
import { setFlagsFromString } from 'node:v8';

/** It is experimental, so only the engine on which test/wide-kernels.test.js passes gets it. */
export const WIDE_FLAG =
  process.arch === 'x64' && process.versions.v8.startsWith('14.6.') ? '--experimental-wasm-revectorize' : undefined;

/**
 * The heap is small beside the arrays that each shape passes through. Left alone, V8 would collect all of it every few
 * shapes, and throw away compiled code each time: a tenth of the work, and more when every core is busy.
 */
export const collectSeldom = (): void => setFlagsFromString('--heap-growing-percent=600');

/**
 * For commands that multiply matrices: lets V8 join pairs of 128-bit operations into 256-bit ones, with the same
 * results. Call it once the command's code is loaded, and before any kernel has run.
 */
export function tuneForMatrices(): void {
  collectSeldom();
  if (WIDE_FLAG) setFlagsFromString(WIDE_FLAG);
}
