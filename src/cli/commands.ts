import type { Command } from 'commander';

/** Every command, in the order of the help. Each file imports its work inside its action, so that help is quick. */
export const COMMANDS: Record<string, () => Promise<{ default: Command }>> = {
  info: () => import('./commands/info.js'),
  enroll: () => import('./commands/enroll.js'),
  identify: () => import('./commands/identify.js'),
  verify: () => import('./commands/verify.js'),
  duplicates: () => import('./commands/duplicates.js'),
  similar: () => import('./commands/similar.js'),
  describe: () => import('./commands/describe.js'),
  train: () => import('./commands/train.js'),
  classify: () => import('./commands/classify.js'),
  gallery: () => import('./commands/gallery.js'),
  worker: () => import('./commands/worker.js'),
  evaluate: () => import('./commands/evaluate.js'),
  calibrate: () => import('./commands/calibrate.js'),
  clean: () => import('./commands/clean.js'),
  augment: () => import('./commands/augment.js'),
  serve: () => import('./commands/serve.js'),
  demo: () => import('./commands/demo.js'),
};
