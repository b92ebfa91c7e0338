import type { Judge } from '../compare/decide.ts';
import { decodeModel, type Model } from '../learn/model-file.ts';
import { decodeField } from '../retrieve/field.ts';
import type { Template } from '../retrieve/template.ts';
import { decodeSurface, encodeSurface } from '../surface/codec.ts';
import type { Surface } from '../surface/surface.ts';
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

export const packTemplate = (surface: Surface): Float32Array => new Float32Array(encodeSurface(surface));

export const unpackTemplate = (packed: Float32Array): Surface => decodeSurface(new Uint8Array(packed));

/** Reads a matcher's model file. `name` goes in front of any error. */
export function decodeMatcher(bytes: Uint8Array, name: string): Template {
  const { template, head, trainedOn } = decodeModel<MatcherModel>(bytes, name, 'match');
  const surface = unpackTemplate(template);
  const judge =
    (field: Uint8Array): Judge =>
    ({ pair, motion }) =>
      headOdds(head, measurePair(surface, pair, motion, decodeField(field)));
  return { surface, head: { variation: head.variation, judge }, trainedOn };
}
