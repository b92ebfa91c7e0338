import type { Pairs } from './trials.ts';

/** How many genuine and impostor pairs each threshold accepts. A pair is accepted when its score is not below it. */
export class ErrorCurve {
  /** Falling, from infinity, which accepts nothing, to 0, which accepts all. */
  readonly thresholds = [Infinity];
  readonly genuineAccepted = [0];
  readonly impostorsAccepted = [0];
  readonly genuine: number = 0;
  readonly impostors: number = 0;

  /** A genuine pair counts as often as its identity, and an impostor pair as the product of its two. */
  constructor(
    { identities, enrolled, truths, scored }: Pairs,
    weights: Float64Array = new Float64Array(identities).fill(1),
  ) {
    const enrolledWeight = weights.subarray(0, enrolled).reduce((sum, weight) => sum + weight, 0);
    for (const truth of truths) {
      const own = truth < enrolled ? weights[truth] : 0;
      this.genuine += own;
      this.impostors += weights[truth] * (enrolledWeight - own);
    }
    let [genuine, impostors] = [0, 0];
    scored.forEach(({ score, truth, claim }, i) => {
      if (truth === claim) genuine += weights[truth];
      else impostors += weights[truth] * weights[claim];
      if (scored[i + 1]?.score !== score) this.addStep(score, genuine, impostors);
    });
    this.addStep(0, this.genuine, this.impostors);
  }

  private addStep(threshold: number, genuine: number, impostors: number): void {
    this.thresholds.push(threshold);
    this.genuineAccepted.push(genuine);
    this.impostorsAccepted.push(impostors);
  }

  /** The last step for which `holds`, which must hold from the first step up to some point and not after. */
  lastStep(holds: (step: number) => boolean): number {
    let [low, high] = [0, this.thresholds.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (holds(middle)) low = middle;
      else high = middle;
    }
    return low;
  }

  stepAt(threshold: number): number {
    return this.lastStep((step) => this.thresholds[step] >= threshold);
  }

  far(step: number): number {
    return this.impostorsAccepted[step] / this.impostors;
  }

  frr(step: number): number {
    return 1 - this.genuineAccepted[step] / this.genuine;
  }

  /** The lowest FRR of any threshold whose FAR is at most `far`. */
  frrAtFar(far: number): number {
    return this.frr(this.lastStep((step) => this.far(step) <= far));
  }

  /** Where FAR and FRR cross, between the two thresholds on either side. */
  equalErrorRate(): number {
    const step = this.lastStep((each) => this.far(each) < this.frr(each));
    const [before, after] = [this.frr(step) - this.far(step), this.far(step + 1) - this.frr(step + 1)];
    return this.far(step) + ((this.far(step + 1) - this.far(step)) * before) / (before + after);
  }

  /** The area under the ROC curve: the chance that a genuine pair outscores an impostor pair, ties counting half. */
  area(): number {
    const { genuineAccepted: up, impostorsAccepted: across } = this;
    let area = 0;
    for (let i = 1; i < up.length; i++) area += ((across[i] - across[i - 1]) * (up[i] + up[i - 1])) / 2;
    return area / (this.genuine * this.impostors);
  }
}
