import { randomUUID } from 'node:crypto';
import { PassThrough, type Readable } from 'node:stream';
import { ShapeprintError } from '../errors.ts';

/**
 * A line of JSON for each step that a thread tells of on `channel`, and then its answer. Work that fails before its
 * first step rejects, and so gets its usual status. A later failure is the last line.
 */
export function withProgress(work: (channel: string) => Promise<string>): Promise<Readable> {
  const [channel, lines] = [new BroadcastChannel(randomUUID()), new PassThrough()];
  const { promise, resolve, reject } = Promise.withResolvers<Readable>();
  channel.onmessage = ({ data }) => {
    lines.write(`${JSON.stringify(data)}\n`);
    resolve(lines);
  };
  work(channel.name)
    .catch((thrown: Error) => {
      reject(thrown);
      const code = thrown instanceof ShapeprintError ? thrown.code : 'stopped';
      return JSON.stringify({ error: { code, message: thrown.message } });
    })
    .then((last) => {
      channel.close();
      resolve(lines.end(`${last}\n`));
    });
  return promise;
}
