import { command, galleryOption } from '../options.ts';

export default command(
  'worker',
  'do the jobs that "enroll --queue" and "identify --queue" send',
  'worker --gallery postgres://db.example/parts',
)
  .addOption(galleryOption())
  .action(async (options) => {
    const { printResult, reporting } = await import('../output.ts');
    const { worker } = await import('../../commands/worker.ts');
    const { close, ...started } = await worker(reporting(options));
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, close);
    await printResult(started, options, started);
  });
