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
  | 'internal';

/** A fault in what the user gave. The message is one line: where, what, and what to do. */
export class ShapeprintError extends Error {
  override readonly name = 'ShapeprintError';

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}
