import type { MatcherFile } from '../../gallery/model.ts';
import type { Unit } from '../../geometry/shape.ts';
import { matcherOf } from './matcher.ts';
import { galleries } from './open.ts';

/** What an enrolment goes into, as plain data. The gallery need not exist yet. */
export interface Target {
  path: string;
  model?: MatcherFile;
  seed?: number;
  unit?: Unit;
}

export async function targetOf({ path, seed, model }: Target) {
  const gallery = await (await galleries()).openGalleryIfAny(path);
  const { searchOf } = await import('../../gallery/search.ts');
  return { gallery, matcher: await matcherOf(await searchOf(gallery), { seed }, model) };
}
