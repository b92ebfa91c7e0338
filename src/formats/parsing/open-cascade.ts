// Turns the exact surfaces of a CAD file into triangles.
import type { Shape, Unit } from '../../geometry/shape.ts';
import { IDENTITY } from '../../geometry/transform.ts';
import { Assembly } from './assembly.ts';
import { decoder, optionalPackage } from './decoders.ts';
import { malformed, unsupported } from './faults.ts';

/** Triangles stay within this share of the part's size from the surface, and turn by at most this many radians. */
const TESSELLATION = { linearDeflectionType: 'bounding_box_ratio', linearDeflection: 0.0005, angularDeflection: 0.25 };
/** The units that Open CASCADE can give. It converts a file in any other to the first. */
const OUTPUT_UNITS: Unit[] = ['millimeter', 'centimeter', 'meter', 'inch', 'foot'];

const withOpenCascade = decoder('CAD data', async () => {
  const { default: start } = await optionalPackage('occt-import-js', () => import('occt-import-js'));
  return start({ print() {}, printErr() {} });
});

/** All surfaces of a file, with each part of an assembly in its place. */
export async function tessellate(format: 'step' | 'iges', bytes: Uint8Array, stated?: Unit): Promise<Shape> {
  const unit = OUTPUT_UNITS.find((known) => known === stated) ?? OUTPUT_UNITS[0];
  const { success, meshes } = await withOpenCascade((occt) =>
    occt.ReadFile(format, bytes, { ...TESSELLATION, linearUnit: unit }),
  );
  if (!success || meshes.length === 0)
    throw malformed(`its ${format.toUpperCase()} data is damaged, or holds no surfaces.`);
  // When the library runs out of memory, it gives the remaining parts no triangles and reports success.
  if (meshes.some(({ index }) => index.array.length === 0)) {
    throw unsupported('one of its parts could not be meshed. Export it as STL or 3MF.');
  }
  const assembly = new Assembly();
  for (const { attributes, index } of meshes) {
    const part = { positions: Float64Array.from(attributes.position.array), triangles: Uint32Array.from(index.array) };
    assembly.place(part, IDENTITY);
  }
  return { ...assembly.finish(), unit };
}
