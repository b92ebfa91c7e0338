// Errors in words for someone at the page, who has no command line and did not write the request.

const REWORDINGS: [RegExp, string][] = [
  [/ \(--replace takes its place\)/, ''],
  [
    /Give it another name, or an id with --id or --labels\./,
    'Type an id for it, or open that identity to replace its model.',
  ],
  [/To choose, give --id or --labels\./, 'To choose, type an id before you enroll.'],
  [/Give --id to enroll/, 'Type an id to enroll'],
  [/is not beside it\./, 'was not given with it. Drop the two together.'],
  [/Give --camera an intrinsics file.*/, 'Drop it together with its intrinsics file, such as scene_camera.json.'],
  [/give --unit/, 'choose it under Unit'],
  [/train with --size/, 'tick “True size”'],
  [/train with --pose aligned/, 'tick “Upright”'],
  [/, or use --labels\. With --views/, '. With “Single views”'],
  [/Lower --subsamples\./, 'Train on fewer shapes.'],
  [/^querystring\/(\w+) must/, 'The $1 must'],
];

/** A message that does not start with a file's name starts with a capital. */
export const plainly = (message: string): string =>
  REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), message).replace(
    /^[a-z](?![^:]*[./]\w+: )/,
    (letter) => letter.toUpperCase(),
  );

export class ApiError extends Error {
  readonly code: string;

  constructor({ code, message }: { code: string; message: string }) {
    super(plainly(message));
    this.code = code;
  }
}

const OFFLINE = { code: 'offline', message: 'The server does not answer. Is "shapeprint serve" still running?' };
const TOO_LARGE = { code: 'too-large', message: 'A proxy in front of the server refused an upload this large.' };

/** An answer that is not in the server's own form came from a proxy. */
export async function refusalOf(response: Response): Promise<ApiError> {
  const { error } = await response.json().catch(() => ({}));
  return new ApiError(error?.code ? error : response.status === 413 ? TOO_LARGE : OFFLINE);
}

export const unreadable = (name: string): ApiError =>
  new ApiError({
    code: 'unreadable',
    message: `${name}: the browser cannot read it. It may be locked, or have been changed or moved since you chose it.`,
  });

/** A browser fails a request in the same way whether the server is gone or a file is. */
export async function whyUnsent(files: File[]): Promise<ApiError> {
  for (const file of files) {
    if (
      await file.arrayBuffer().then(
        () => false,
        () => true,
      )
    )
      return unreadable(file.name);
  }
  return new ApiError(OFFLINE);
}
