import { encodePly } from '../../formats/encode.ts';
import { gatherPoints, gatherValues } from '../../geometry/sample.ts';
import { invert, movePoints } from '../../geometry/transform.ts';
import type { Inspection } from '../../inspect/inspect.ts';
import { writeColour } from '../../picture/scale.ts';
import { toUnitSize } from '../../surface/surface.ts';
import { writeAtomically } from './write.ts';

/** MeshLab reads the first as a vertex's quality, and CloudCompare the second as a scalar field. */
const NAMES = ['quality', 'scalar_deviation'];
/** In radii: nearer to the origin than this, float32 holds a position as finely as it was measured. */
const NEAR = 16;

function inFileOrder({ scan, order }: Inspection): Inspection['scan'] {
  if (!order) return scan;
  const places = new Uint32Array(order.length);
  for (let i = 0; i < order.length; i++) places[order[i]] = i;
  return { points: gatherPoints(scan.points, places), deviations: gatherValues(scan.deviations, places) };
}

/** The scan's points in the reference's coordinates. Their colours end at the tolerance, or at the largest deviation. */
export function writeDeviationMap(
  path: string,
  inspection: Inspection,
  tolerance?: number,
  tag?: string,
): Promise<void> {
  const { reference } = inspection.gauge;
  const { radius, origin, unit } = reference;
  const { points, deviations } = inFileOrder(inspection);
  const Positions = Math.hypot(...origin) < NEAR * radius ? Float32Array : Float64Array;
  const positions = movePoints(points, invert(toUnitSize(reference)), new Positions(points.length));
  const values = deviations.map((deviation) => deviation * radius);
  const span = tolerance ?? radius * Math.max(inspection.max, inspection.resolution);
  const colours = new Uint8Array(points.length);
  for (let i = 0; i < values.length; i++) writeColour(values[i] / span, colours, 3 * i);
  return writeAtomically(
    path,
    encodePly({ positions, unit }, { colours, scalars: { names: NAMES, values }, origin: 'verify' }),
    tag,
  );
}
