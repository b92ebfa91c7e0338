import { type Described, descriptorOf } from '../../retrieve/likeness.ts';
import { decodeSurface, encodeSurface } from '../../surface/codec.ts';
import { prepareReference } from '../../surface/readings.ts';
import type { ShapeWork } from '../threads/map-shapes.ts';
import { defineTask } from '../threads/task.ts';

/** A probe takes the way of an enrolled scan, so that the same file has the same descriptor on both sides. */
export const describedTask = defineTask(
  import.meta.url,
  ({ seed, size }: { seed?: number; size?: boolean }): ShapeWork<Described> =>
    ({ shape }) => {
      const surface = decodeSurface(encodeSurface(prepareReference(shape, { seed })));
      const { radius, unit } = surface;
      return { descriptor: descriptorOf(surface), size: size ? { radius, unit } : undefined };
    },
);
