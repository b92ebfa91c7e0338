import type { Command } from 'commander';

/** Every command, in the order of the help. Each file imports its work inside its action, so that help is quick. */
export const COMMANDS: Record<string, () => Promise<{ default: Command }>> = {
  gallery: () => import('./commands/gallery.js'),
  augment: () => import('./commands/augment.js'),
};
