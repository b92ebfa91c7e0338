import { spatialOrder } from '../geometry/neighbours.ts';
import { distinctPoints } from '../geometry/repeats.ts';
import { evenIndices, gatherPoints } from '../geometry/sample.ts';
import { movePoints } from '../geometry/transform.ts';
import { withoutBlankPixels } from '../surface/depth-image.ts';
import { perSurface } from '../surface/derived.ts';
import type { Reading } from '../surface/readings.ts';
import { toUnitSize } from '../surface/surface.ts';
import type { CloudPart } from './cloud-survey.ts';
import { MESH_MARKS, precisionOf } from './gauge.ts';
import { allMarks } from './marks.ts';
import type { MeshPart } from './mesh-survey.ts';
import { meshOf, solidOf } from './solid.ts';

/** A probe that is ready to be measured. `even` covers it evenly, for alignment. */
export type Part = (CloudPart | MeshPart) & { even: Float32Array; order?: Uint32Array };

const inOrder = (points: Float32Array): Float32Array => gatherPoints(points, spatialOrder(points));

/** A point that is stored several times would bear itself out. Some runs of the ordered points tell if any is. */
function hasRepeats(points: Float32Array): boolean {
  const starts = evenIndices(Math.floor(points.length / 48), 200);
  const some = gatherPoints(
    points,
    new Uint32Array(16 * starts.length).map((_, i) => 16 * starts[i >> 4] + (i & 15)),
  );
  return distinctPoints(some).length < 0.9 * some.length;
}

/** A mesh that is not closed is a scan like any other: what it lacks is unseen. */
export const partOf = perSurface((surface: Reading): Part => {
  const { shape, radius } = surface;
  const rounding = precisionOf(shape, radius);
  if (!shape.triangles?.length) {
    const filed = movePoints(withoutBlankPixels(shape).positions, toUnitSize(surface));
    const order = spatialOrder(filed);
    const all = gatherPoints(filed, order);
    const points = hasRepeats(all) ? inOrder(distinctPoints(all)) : all;
    return { points, even: points, surface, rounding, order: points === all ? order : undefined };
  }
  const solid = solidOf(meshOf(shape, toUnitSize(surface)));
  const marks = allMarks(solid, MESH_MARKS);
  const even = marks.points.subarray(0, 3 * MESH_MARKS);
  return solid.isClosed
    ? { ...marks, even, solid, rounding }
    : { points: inOrder(marks.points), even, surface, rounding };
});
