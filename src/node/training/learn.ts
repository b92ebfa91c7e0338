import { methodOf } from '../../methods.ts';
import type { Input } from '../files/inputs.ts';
import { stoppable } from '../threads/stoppable.ts';
import type { Learned, LearnOptions } from './options.ts';

/** Learns a model for the task and method of the options, and loads only the code that those need. */
export const learn = stoppable(import.meta.url, async (inputs: Input[], options: LearnOptions): Promise<Learned> => {
  const { isPublished, network } = methodOf(options);
  const published = () => import('../../published/node/train.ts');
  if (options.task === 'match')
    return (await (isPublished ? published() : import('./matcher.ts'))).trainMatcher(inputs, options);
  return (await (network ? published() : import('./classifier.ts'))).trainClassifier(inputs, options);
});
