import type { Tree } from '../geometry/neighbours.ts';

/** Places with a deviation each: positive where there is too much material, and NaN where nothing was measured. */
export interface Field {
  points: Float32Array;
  deviations: Float32Array;
}

/** The places past the tolerance, as one direction of the measurement finds them. */
export interface Flaws extends Field {
  areas: Float32Array;
  /** For each, a place of the other direction that shows the same defect. */
  partners?: Float32Array;
}

/** A probe measured against a gauge both ways, in the gauge's coordinates. */
export interface Survey {
  /** Every point of the probe. */
  scan: Field;
  /** The reference's marks: NaN where they are unseen. */
  reference: Field;
  flaws: [ofScan: Flaws, ofReference: Flaws];
  /** The scan's points, if it is a cloud. */
  cloud?: Tree;
  /** Flaws that lie this close are of one defect. */
  reach: number;
  p95: number;
  max: number;
  coverage: number;
  resolution: number;
  /** How many points past the tolerance were set aside, as their neighbours do not bear them out. */
  strays: number;
}
