import type { Variation } from './compare-fields.js';
export interface Head {
  variation: Variation;
}
