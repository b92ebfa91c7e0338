import type { Static } from 'typebox';
import type * as schemas from '../src/server/schemas.ts';
import { companionsOf } from './companions.ts';
import { ApiError, refusalOf, whyUnsent } from './problems.ts';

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
export type Body = Static<typeof schemas.Body>;
export type Defects = Static<typeof schemas.Defects>;
export type Located = Static<typeof schemas.Located>;
export type Laid = Static<typeof schemas.Laid>;
export type Scan = Static<typeof schemas.Scan>;
export type Similar = Static<typeof schemas.Similar>;
export type Step = Static<typeof schemas.Step>;
export type Trained = Static<typeof schemas.Trained>;
export type Fit = Omit<Identified['candidates'][number], 'id'>;

export interface Call {
  method?: 'PATCH' | 'DELETE';
  query?: Record<string, string | number | boolean | undefined>;
  files?: Record<string, File | File[] | undefined>;
  signal?: AbortSignal;
}

/** How often a busy server is asked again before the user hears of it. */
const RETRIES = 30;

function entriesOf<Value>(fields: Record<string, Value | Value[] | undefined> = {}): [string, Value][] {
  return Object.entries(fields).flatMap(([name, values = []]) =>
    ([values].flat() as Value[]).map((value): [string, Value] => [name, value]),
  );
}

async function send(path: string, { method, query, files, signal }: Call): Promise<Response> {
  const search = new URLSearchParams(entriesOf(query).map(([name, value]) => [name, String(value)]));
  const body = files && new FormData();
  const sent = entriesOf(files).flatMap(([name, file]): [string, File][] => [[name, file], ...companionsOf(file)]);
  for (const [name, file] of sent) body?.append(name, file);
  const token = sessionStorage.getItem('token');
  const headers = { authorization: `Bearer ${encodeURI(token ?? '')}` };
  for (let tries = 0; ; tries++) {
    const request = { method: method ?? (body ? 'POST' : 'GET'), headers, body, signal };
    const response = await fetch(`api/${path}?${search}`, request).catch(async () => {
      signal?.throwIfAborted();
      throw await whyUnsent(sent.map(([, file]) => file));
    });
    if (response.ok) return response;
    const error = await refusalOf(response);
    if (error.code === 'unauthorized' && token === sessionStorage.getItem('token')) dispatchEvent(new Event('locked'));
    if (error.code !== 'busy' || tries === RETRIES) throw error;
    await new Promise((resume) => setTimeout(resume, 1000 * Number(response.headers.get('retry-after'))));
  }
}

/** For a route that answers with a line for each step, and then its result. */
export async function getLast<Result>(path: string, call: Call, onStep: (step: Step) => void): Promise<Result> {
  const { body } = await send(path, call);
  let rest = '';
  for await (const text of (body as NonNullable<Response['body']>).pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() as string;
    for (const line of lines.map((each) => JSON.parse(each))) {
      if (line.error) throw new ApiError(line.error);
      if (!line.stage) return line;
      onStep(line);
    }
  }
  throw await whyUnsent([]);
}

export const getJson = async <Result>(path: string, call: Call = {}): Promise<Result> =>
  (await send(path, call)).json();
export const getBlob = async (path: string, call: Call): Promise<Blob> => (await send(path, call)).blob();

export const demoNames = async (folder: string): Promise<string[]> =>
  (await getJson<string[]>('demo')).filter((name) => name.startsWith(`${folder}/`));

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const demoFile = async (name: string): Promise<File> =>
  new File([await getBlob('demo/file', { query: { name } })], baseName(name));
