import type { Command } from 'commander';

/** Every command, in the order of the help. Each file imports its work inside its action, so that help is quick. */
export const COMMANDS: Record<string, () => Promise<{ default: Command }>> = {
  info: () => import('./commands/info.ts'),
  enroll: () => import('./commands/enroll.ts'),
  identify: () => import('./commands/identify.ts'),
  locate: () => import('./commands/locate.ts'),
  verify: () => import('./commands/verify.ts'),
  duplicates: () => import('./commands/duplicates.ts'),
  similar: () => import('./commands/similar.ts'),
  describe: () => import('./commands/describe.ts'),
  train: () => import('./commands/train.ts'),
  classify: () => import('./commands/classify.ts'),
  gallery: () => import('./commands/gallery.ts'),
  worker: () => import('./commands/worker.ts'),
  evaluate: () => import('./commands/evaluate.ts'),
  calibrate: () => import('./commands/calibrate.ts'),
  clean: () => import('./commands/clean.ts'),
  split: () => import('./commands/split.ts'),
  augment: () => import('./commands/augment.ts'),
  serve: () => import('./commands/serve.ts'),
  demo: () => import('./commands/demo.ts'),
};
