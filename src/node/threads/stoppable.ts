import { randomUUID } from 'node:crypto';
import { BroadcastChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import type { Progress } from '../../progress.ts';
import { inSpareThread, type RunOptions } from './pool.ts';
import { defineTask } from './task.ts';

/** The options that can go to another thread. */
export const plainOptions = <Options extends RunOptions>({ signal: _, ...options }: Options): Options =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => typeof value !== 'function')) as Options;

/**
 * Makes a long function stop as soon as its `signal` says, by running it in another thread whenever it has one.
 * Work on a GPU stays in this thread, where its native driver is never cut off, and looks at the signal itself.
 * Call it at the top level of a module, with `import.meta.url`.
 */
export function stoppable<Item, Options extends RunOptions & { device?: string }, Result>(
  module: string,
  run: (item: Item, options: Options) => Promise<Result>,
): typeof run {
  const task = defineTask(module, ({ options, name }: { options: Options; name: string }) => async (item: Item) => {
    using opened = new DisposableStack();
    const channel = opened.adopt(new BroadcastChannel(name), (each) => each.close());
    const tell = (news: Progress | string) => channel.postMessage(news);
    return await run(item, { ...options, onProgress: tell, onWarning: tell });
  });

  return async (item, options) => {
    if (!options.signal || options.device === 'gpu') return run(item, options);
    using opened = new DisposableStack();
    const channel = opened.adopt(new BroadcastChannel(randomUUID()), (each) => each.close());
    // A listener that throws ends the work, as it would in this thread.
    const failed = new AbortController();
    const signal = AbortSignal.any([options.signal, failed.signal]);
    const hear = (news: Progress | string) =>
      typeof news === 'string' ? options.onWarning?.(news) : options.onProgress?.(news);
    channel.onmessage = ({ data }) => Promise.try(hear, data).catch((thrown) => failed.abort(thrown));
    using thread = await inSpareThread(task({ options: plainOptions(options), name: channel.name }, ''), signal);
    const result = await thread.work(item);
    // The result can overtake the last news. Node takes a channel here, though its types do not say so.
    const next = () => receiveMessageOnPort(channel as unknown as MessagePort);
    for (let last = next(); last; last = next()) hear(last.message);
    return result;
  };
}
