import { type ErrorCode, ShapeprintError, withoutPasswords } from './errors.ts';

/** What a bad file gives in place of its result. */
export interface Failure {
  file: string;
  error: { code: ErrorCode; message: string };
}

export const isFailure = (result: object): result is Failure => 'error' in result;

/** Reports what was thrown against `file`, which the message then names. */
export function failure(file: string, thrown: unknown): Failure {
  const cause = thrown instanceof Error ? thrown.message : String(thrown);
  const code = thrown instanceof ShapeprintError ? thrown.code : 'internal';
  const name = withoutPasswords(file);
  return { file: name, error: { code, message: cause.startsWith(`${name}: `) ? cause : `${name}: ${cause}` } };
}

/** What `work` gives, or the failure of `file` if it throws. */
export const attempt = <T>(file: string, work: () => T | Promise<T>): Promise<T | Failure> =>
  Promise.try(work).catch((thrown) => failure(file, thrown));

/** For work that cannot go on without this result. */
export function orThrow<T extends object>(result: T | Failure): T {
  if (isFailure(result)) throw new ShapeprintError(result.error.code, result.error.message);
  return result;
}

/** All the results that are no failures, and all that are. */
export async function apart<T extends object>(stream: AsyncIterable<T | Failure>): Promise<[T[], Failure[]]> {
  const all = await Array.fromAsync(stream);
  return [all.filter((result): result is Awaited<T> => !isFailure(result)), all.filter(isFailure)];
}

/**
 * Results in input order. `await` gives them all as an array; `for await` gives each as it is ready, and keeps none.
 * The work starts when either asks.
 */
export interface Results<T> extends AsyncIterable<T>, PromiseLike<T[]> {}

export function results<T>(stream: AsyncIterable<T>): Results<T> {
  let collected: Promise<T[]> | undefined;
  return {
    [Symbol.asyncIterator]: () => stream[Symbol.asyncIterator](),
    // biome-ignore lint/suspicious/noThenProperty: being awaitable is the point
    then(onDone, onError) {
      collected ??= Array.fromAsync(stream);
      return collected.then(onDone, onError);
    },
  };
}
