import { command, count, galleryOption, numberThat } from '../options.ts';

const port = numberThat((value) => value === (value & 0xffff), 'a whole number from 0 to 65535');

export default command(
  'serve',
  'start the web page and the HTTP API on this machine',
  'serve --gallery parts.db',
  'serve --model furniture.model --port 0',
)
  .addOption(galleryOption())
  .option('--model <file>', 'a classifier from train')
  .option('--port <n>', 'the port; 0 picks a free one (default: 7433)', port)
  .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
  .option('--allow-host <name...>', 'other names that clients know the server by')
  .option('--no-token', 'let every program on this machine in; to choose the token, set SHAPEPRINT_TOKEN')
  .option('--max-upload <mb>', 'the most megabytes in one request (default: 256)', count)
  .option('--queue <n>', 'requests that may wait for a thread (default: 32)', count)
  .option('--timeout <seconds>', "the longest that a request's work may take (default: 600)", count)
  .option('--upload-timeout <seconds>', 'the longest that an upload may stall (default: 10)', count)
  .action(async (options) => {
    const { printResult, reporting, warn } = await import('../output.ts');
    const { serve } = await import('../../server/serve.ts');
    const { url, token, close } = await serve({
      ...reporting(options),
      token: options.token && process.env.SHAPEPRINT_TOKEN,
    });
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, close);
    await printResult({ url, token }, options, { open: url, token: token ?? undefined });
    if (!options.json) warn('Press Ctrl+C to stop.');
  });
