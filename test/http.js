/** Calls a server from `serve`. `files` holds `[name, bytes]` or `[name, bytes, field]`. */
export async function call({ url, token }, path, { files, headers, ...init } = {}) {
  const body = files && new FormData();
  for (const [name, bytes, field = 'file'] of files ?? []) body.append(field, new Blob([bytes]), name);
  const response = await fetch(new URL(`api/${path}`, url), {
    method: files ? 'POST' : 'GET',
    body,
    headers: { authorization: `Bearer ${token}`, ...headers },
    ...init,
  });
  const isJson = response.headers.get('content-type').startsWith('application/json');
  const content = isJson ? await response.json() : new Uint8Array(await response.arrayBuffer());
  return { status: response.status, headers: response.headers, body: content };
}

/** A library result as it reads after a trip through JSON. */
export const asJson = (result) => JSON.parse(JSON.stringify(result));
