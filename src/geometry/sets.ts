/** Numbered things that are joined into sets. */
export class DisjointSets {
  private readonly parents: Uint32Array;

  /** So many that each stand alone, or for each the first of its set, as `firstEquals` gives. That array is taken over. */
  constructor(start: number | Uint32Array) {
    this.parents = typeof start === 'number' ? new Uint32Array(start).map((_, i) => i) : start;
  }

  /** The same number for all of one set. */
  rootOf(member: number): number {
    const { parents } = this;
    let root = member;
    while (parents[root] !== root) root = parents[root] = parents[parents[root]];
    return root;
  }

  join(a: number, b: number): void {
    this.parents[this.rootOf(a)] = this.rootOf(b);
  }

  /** Joins each to its neighbours, of which all have as many. -1 is none. */
  joinNeighbours(neighbours: Int32Array): void {
    const each = neighbours.length / this.parents.length;
    for (let at = 0; at < neighbours.length; at++)
      if (neighbours[at] >= 0) this.join(neighbours[at], Math.floor(at / each));
  }
}
