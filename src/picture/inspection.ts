import {
  across,
  compose,
  cross,
  dot,
  ontoAxes,
  rotationAbout,
  type Transform,
  type Vector,
} from '../geometry/transform.ts';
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

const painterFor = ({ gauge, reference, flaws, reach }: Inspection, span: number) =>
  painterOf({ tree: gauge.tree, surface: reference, flaws, dot: reach / 4, span });

/** The usual pose, and the half turns of it that face the other corners of the reference's box. */
function turnsOf({ gauge }: Inspection): Transform[] {
  const front = presentation(gauge.reference);
  const axes = [2, 0, 1].map((k) => [0, 4, 8].map((row) => TILT.solid[row + k]) as Vector);
  return [front, ...axes.map((axis) => compose(rotationAbout(axis, Math.PI), front))];
}

const normalNear = ({ gauge: { tree } }: Inspection, place: Vector): Vector =>
  [...normalsAt(tree, nearestTriangles(tree, Float32Array.from(place)).places)] as Vector;

/** PNGs of the reference from four sides, and of the worst regions. `span` is in the reference's radii. */
export function picturesOf(inspection: Inspection, span: number) {
  const { gauge, reference, regions } = inspection;
  const paint = painterFor(inspection, span);
  return withTriangles(gauge.tree, () => ({
    views: turnsOf(inspection).map((turn) => paint(cameraOn(reference.points, turn, VIEW.width, VIEW.height))),
    closeUps: regions.slice(0, MAX_CLOSE_UPS).map(({ centre, radius }) => {
      const normal = normalNear(inspection, centre);
      const turn = compose(ASLANT, ontoAxes([across(normal), cross(normal, across(normal)), normal]));
      return paint({ turn, centre, breadth: Math.max(2 * ZOOM.regions * radius, ZOOM.radii), ...CLOSE_UP });
    }),
  }));
}

/** A PNG of the whole reference, from the side of its worst region. */
export function changePicture(inspection: Inspection): Uint8Array {
  const [worst] = inspection.regions;
  const normal = worst ? normalNear(inspection, worst.centre) : [0, 0, 0];
  const facing = (turn: Transform): number => dot([turn[8], turn[9], turn[10]], normal);
  const turn = turnsOf(inspection).reduce((a, b) => (facing(b) > facing(a) ? b : a));
  const camera = cameraOn(inspection.reference.points, turn, CLOSE_UP.width, CLOSE_UP.height);
  return painterFor(inspection, inspection.max)(camera);
}
