export type ErrorCode =
  | 'not-found'
  | 'unreadable'
  | 'empty-file'
  | 'truncated'
  | 'malformed'
  | 'unsupported'
  | 'too-large'
  | 'too-few-points'
  | 'missing-dependency'
  | 'bad-option'
  | 'bad-data-set'
  | 'bad-model'
  | 'bad-gallery'
  | 'unknown-id'
  | 'id-taken'
  | 'enrolled-probe'
  | 'trained-probe'
  | 'write-failed'
  | 'unreachable'
  | 'internal';

/** Text with the password of any URL or connection string in it left out: a gallery's may be given where a path was expected. */
export const withoutPasswords = (text: string): string =>
  text
    .replace(/(:\/\/[^\s:/]*:)(?:\S*|(?:(?!: ).)*)@/g, '$1***@')
    .replace(/(password\s*=\s*)(?:'(?:\\.|[^'])*'|[^\s&']*)/gi, '$1***');

/** A fault in what the user gave. The message is one line: where, what, and what to do. */
export class ShapeprintError extends Error {
  override readonly name = 'ShapeprintError';

  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(withoutPasswords(message));
    this.code = code;
  }
}
