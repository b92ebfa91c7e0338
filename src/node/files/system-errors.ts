import { getSystemErrorMap } from 'node:util';

/** The operating system's own words for a failed call, without Node's code and path around them. */
export function systemCause(thrown: unknown): string {
  const { errno = 0, message } = thrown as NodeJS.ErrnoException;
  return `${getSystemErrorMap().get(errno)?.[1] ?? message}.`;
}
