import type { Shape } from '../../geometry/shape.ts';
import { cross, dot, movePoints, type Transform } from '../../geometry/transform.ts';
import { checkLimit } from '../limits.ts';

export const reflects = (t: Transform): boolean =>
  dot(cross([t[0], t[1], t[2]], [t[4], t[5], t[6]]), [t[8], t[9], t[10]]) < 0;

/** Joins the placed parts of a scene into one shape. Where there are meshes, loose points are left out. */
export class Assembly {
  private readonly placed: { part: Shape; transform: Transform }[] = [];
  private visits = 0;
  private points = 0;
  private corners = 0;

  /** Counts a visit to a node, so that a cycle or a tree that doubles at each level is refused early. */
  visit(depth: number): void {
    checkLimit('nesting', depth, 'or more levels of nested parts');
    checkLimit('parts', ++this.visits, 'or more placed parts');
  }

  place(part: Shape, transform: Transform): void {
    checkLimit('parts', this.placed.length + 1, 'or more placed parts');
    this.points += part.positions.length / 3;
    this.corners += part.triangles?.length ?? 0;
    checkLimit('points', this.points, 'or more points');
    checkLimit('triangles', this.corners / 3, 'or more triangles');
    this.placed.push({ part, transform });
  }

  finish(): Shape {
    const kept = this.placed.filter(({ part }) => this.corners === 0 || part.triangles?.length);
    const positions = new Float64Array(kept.reduce((sum, { part }) => sum + part.positions.length, 0));
    const triangles = new Uint32Array(this.corners);
    let [first, corner] = [0, 0];
    for (const { part, transform } of kept) {
      movePoints(part.positions, transform, positions.subarray(3 * first));
      const own = part.triangles ?? [];
      // A reflection would turn the surface inside out.
      const second = reflects(transform) ? 2 : 1;
      for (let t = 0; t < own.length; t += 3) {
        triangles[corner++] = first + own[t];
        triangles[corner++] = first + own[t + second];
        triangles[corner++] = first + own[t + 3 - second];
      }
      first += part.positions.length / 3;
    }
    return this.corners > 0 ? { positions, triangles } : { positions };
  }
}
