import type { Command } from 'commander';
import { count } from './options.ts';

/** Adds the options that choose and tune a method. */
export const withMethodOptions = (command: Command): Command =>
  command
    .option('--method <name>', 'field (default), or as published: elm, pointnet or landmarks')
    .option('--pose <pose>', 'any (default), or aligned when all shapes share their axes')
    .option('--points <n>', 'most surface points to use (default: 1024; elm: 2048)', count)
    .option('--probes <n>', 'elm: places where the distance field is sampled (default: 4096)', count)
    .option('--nodes <n>', 'elm: hidden nodes, and so the length of the vector (default: 256)', count)
    .option('--activation <name>', 'elm: relu (default) or leaky-relu');
