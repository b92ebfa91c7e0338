import { LRUCache } from 'lru-cache';
import { useEffect } from 'preact/hooks';
import { getBlob } from '../api.ts';
import { type Request, useRequest } from '../request.ts';

/** Many screens' worth, at about 20 kB each. */
const pictures = new LRUCache<string, string>({ max: 2000, dispose: (url) => URL.revokeObjectURL(url) });

/** A tile that scrolls past within this time asks for nothing. */
const LINGER_MS = 80;

export const forgetThumbnail = (id: string): void => void pictures.delete(id);
export const forgetThumbnails = (): void => pictures.clear();

async function load(id: string, signal: AbortSignal): Promise<string> {
  await new Promise((resume) => setTimeout(resume, LINGER_MS));
  const blob = await getBlob('gallery/thumbnail', { query: { id }, signal });
  if (!pictures.has(id)) pictures.set(id, URL.createObjectURL(blob));
  return pictures.get(id) as string;
}

/** A name always stands beside it, so it needs no text of its own. */
const Frame = ({ value, busy }: Request<string>) => (
  <span class={`thumbnail ${busy ? 'waiting' : ''}`}>{value && <img src={value} alt="" />}</span>
);

export function Thumbnail({ id }: { id: string }) {
  const known = pictures.get(id);
  return <Frame value={known} {...useRequest(known ? undefined : (signal) => load(id, signal), [id, !known])} />;
}

export function FileThumbnail({ file, shape }: { file?: File; shape?: number }) {
  const request = useRequest(
    async (signal) => URL.createObjectURL(await getBlob('thumbnail', { query: { shape }, files: { file }, signal })),
    [file, shape],
  );
  useEffect(() => () => URL.revokeObjectURL(request.value ?? ''), [request.value]);
  return <Frame {...request} />;
}
