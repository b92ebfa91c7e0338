import start, { type Manifold } from 'manifold-3d';
import type { Shape } from '../../geometry/shape.ts';
import { decoder } from '../parsing/decoders.ts';
import { unsupported } from '../parsing/faults.ts';

const withManifold = decoder('negative volume', async () => {
  const library = await start();
  library.setup();
  return library;
});

/** What is left of a solid without the `negatives`. */
export function carve(solid: Shape, negatives: Shape[]): Promise<Shape> {
  return withManifold(({ Manifold, ManifoldError, Mesh64 }) => {
    using made = new DisposableStack();
    const keep = (manifold: Manifold): Manifold => made.adopt(manifold, () => manifold.delete());
    const closed = ({ positions, triangles = new Uint32Array() }: Shape): Manifold => {
      const mesh = new Mesh64({ numProp: 3, vertProperties: Float64Array.from(positions), triVerts: triangles });
      try {
        return keep(new Manifold(mesh.merge()));
      } catch (thrown) {
        if (!(thrown instanceof ManifoldError)) throw thrown;
        throw unsupported(
          'a negative volume cannot be cut out, as a mesh is not closed. Export it from the slicer as STL.',
        );
      }
    };
    const { vertProperties, triVerts } = keep(Manifold.difference([solid, ...negatives].map(closed))).getMesh64();
    return { positions: vertProperties, triangles: triVerts };
  });
}
