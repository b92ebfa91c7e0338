import { across, compose, cross, ontoAxes, rotationAbout, type Vector } from '../geometry/transform.ts';
import { nearestTriangles, normalsAt, withTriangles } from '../geometry/triangle-tree.ts';
import type { Inspection } from '../inspect/inspect.ts';
import { presentation, TILT } from './discs.ts';
import { cameraOn, painterOf } from './heat.ts';

const VIEW = { width: 720, height: 500 };
const CLOSE_UP = { width: 400, height: 300 };
/** A close-up is this many times as wide as its region, and at least this many radii. */
const ZOOM = { regions: 3, radii: 0.8 };
/** It looks this far off the surface's normal, so that heights show. */
const ASLANT = compose(rotationAbout([1, 0, 0], -0.5), rotationAbout([0, 1, 0], 0.3));
const MAX_CLOSE_UPS = 12;

/** PNGs of the reference from four sides, and of the worst regions. `span` is in the reference's radii. */
export function picturesOf({ gauge, reference, flaws, reach, regions }: Inspection, span: number) {
  const { tree } = gauge;
  const paint = painterOf({ tree, surface: reference, flaws, dot: reach / 4, span });
  const front = presentation(gauge.reference);
  // Half turns about the axes of the tilted pose face the other corners of the reference's box.
  const tilt = TILT.solid;
  const axes = [2, 0, 1].map((k) => [tilt[k], tilt[4 + k], tilt[8 + k]] as Vector);
  const turns = [front, ...axes.map((axis) => compose(rotationAbout(axis, Math.PI), front))];
  return withTriangles(tree, () => ({
    views: turns.map((turn) => paint(cameraOn(reference.points, turn, VIEW.width, VIEW.height))),
    closeUps: regions.slice(0, MAX_CLOSE_UPS).map(({ centre, radius }) => {
      const normal = [...normalsAt(tree, nearestTriangles(tree, Float32Array.from(centre)).places)] as Vector;
      const turn = compose(ASLANT, ontoAxes([across(normal), cross(normal, across(normal)), normal]));
      return paint({ turn, centre, breadth: Math.max(2 * ZOOM.regions * radius, ZOOM.radii), ...CLOSE_UP });
    }),
  }));
}
