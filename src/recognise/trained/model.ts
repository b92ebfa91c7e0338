import type { Judge } from '../../compare/decide.ts';
import { decodeModel, type Model } from '../../learn/model-file.ts';
import { decodeRelief } from '../../retrieve/relief.ts';
import type { Template } from '../../retrieve/template.ts';
import { decodeSurface, encodeSurface } from '../../surface/codec.ts';
import type { Surface } from '../../surface/surface.ts';
import { type Head, headOdds, measurePair } from './head.ts';

/** What `train --task match` writes by default. */
export interface MatcherModel extends Model {
  task: 'match';
  /** The bytes of the template's surface, one to a number, as a model file holds no other kind of array. */
  template: Float32Array;
  head: Head;
  /** The digests of the training scans. */
  trainedOn: string[];
}

export const packSurface = (surface: Surface): Float32Array => new Float32Array(encodeSurface(surface));

export const unpackSurface = (packed: Float32Array): Surface => decodeSurface(new Uint8Array(packed));

/** Reads a matcher's model file. `name` goes in front of any error. */
export function decodeMatcher(bytes: Uint8Array, name: string): Template {
  const { template, head, trainedOn } = decodeModel<MatcherModel>(bytes, name, 'match');
  const surface = unpackSurface(template);
  const judge =
    (relief: Uint8Array): Judge =>
    ({ pair, motion }) =>
      headOdds(head, measurePair(surface, pair, motion, decodeRelief(relief)));
  return { surface, head: { variation: head.variation, judge }, trainedOn };
}
