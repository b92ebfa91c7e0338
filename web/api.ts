import type { Static } from 'typebox';
import type * as schemas from '../src/server/schemas.ts';

export type Status = Static<typeof schemas.Status>;
export type Identity = Static<typeof schemas.Identity>;
export type Identified = Static<typeof schemas.Identified>;
export type Verified = Static<typeof schemas.Verified>;
export type Classified = Static<typeof schemas.Classified>;
export type Enrolment = Static<typeof schemas.Enrolment>;
export type Duplicate = Static<typeof schemas.Duplicate>;
export type Duplicates = Static<typeof schemas.Duplicates>;
export type Picture = Static<typeof schemas.Picture>;
export type Overlay = Static<typeof schemas.Overlay>;
export type Canonical = Static<typeof schemas.Canonical>;
export type Fit = Omit<Identified['candidates'][number], 'id'>;

export class ApiError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export interface Call {
  method?: 'PATCH' | 'DELETE';
  query?: Record<string, string | number | number[] | undefined>;
  files?: Record<string, File | File[] | undefined>;
  signal?: AbortSignal;
}

/** How often a busy server is asked again before the user hears of it. */
const RETRIES = 30;
const BUSY = 503;

export const keepToken = (token: string): void => sessionStorage.setItem('token', token);

function entriesOf<Value>(fields: Record<string, Value | Value[] | undefined> = {}): [string, Value][] {
  return Object.entries(fields).flatMap(([name, values = []]) =>
    ([values].flat() as Value[]).map((value): [string, Value] => [name, value]),
  );
}

async function send(path: string, { method, query, files, signal }: Call): Promise<Response> {
  const search = new URLSearchParams(entriesOf(query).map(([name, value]) => [name, String(value)]));
  const body = files && new FormData();
  for (const [name, file] of entriesOf(files)) body?.append(name, file);
  const headers = { authorization: `Bearer ${encodeURI(sessionStorage.getItem('token') ?? '')}` };
  for (let tries = 0; ; tries++) {
    const request = { method: method ?? (body ? 'POST' : 'GET'), headers, body, signal };
    const response = await fetch(`api/${path}?${search}`, request).catch(() => {
      throw new ApiError('offline', 'The server does not answer. Is "shapeprint serve" still running?');
    });
    if (response.ok) return response;
    const { error } = await response.json();
    if (response.status !== BUSY || tries === RETRIES) throw new ApiError(error.code, error.message);
    await new Promise((resume) => setTimeout(resume, 1000 * Number(response.headers.get('retry-after'))));
  }
}

export const getJson = async <Result>(path: string, call: Call = {}): Promise<Result> =>
  (await send(path, call)).json();
export const getBlob = async (path: string, call: Call): Promise<Blob> => (await send(path, call)).blob();

export const demoNames = async (folder: string): Promise<string[]> =>
  (await getJson<string[]>('demo')).filter((name) => name.startsWith(`${folder}/`));

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const demoFile = async (name: string): Promise<File> =>
  new File([await getBlob('demo/file', { query: { name } })], baseName(name));
