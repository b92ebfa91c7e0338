import type { Shape, Unit } from '../geometry/shape.ts';
import { IDENTITY } from '../geometry/transform.ts';
import { checkLimit } from './limits.ts';
import { Assembly } from './parsing/assembly.ts';
import { decoder, optionalPackage } from './parsing/decoders.ts';
import { cutShort, malformed } from './parsing/faults.ts';
import { decodeText, readBytes, type Source } from './source.ts';
import { unitNamed } from './units.ts';

/** Triangles stay within this share of the part's size from the surface, and turn by at most this many radians. */
const TESSELLATION = { linearDeflectionType: 'bounding_box_ratio', linearDeflection: 0.0005, angularDeflection: 0.25 };
/** The units that Open CASCADE can give. It converts a file in any other to the first. */
const OUTPUT_UNITS: Unit[] = ['millimeter', 'centimeter', 'meter', 'inch', 'foot'];

const withOpenCascade = decoder('STEP data', async () => {
  const { default: start } = await optionalPackage('occt-import-js', () => import('occt-import-js'));
  return start({ print() {}, printErr() {} });
});

/** The length unit of the first geometric context. Other length units in the file may only define that one. */
function statedUnit(text: string): Unit | undefined {
  const assigned = /GLOBAL_UNIT_ASSIGNED_CONTEXT\s*\(\s*\(([^)]*)\)/.exec(text)?.[1].match(/#\d+/g) ?? [];
  const length = assigned
    .slice(0, 8)
    .map((id) => new RegExp(`${id}\\s*=([^;]*)`).exec(text)?.[1] ?? '')
    .find((entity) => entity.includes('LENGTH_UNIT'));
  const metric = /SI_UNIT\s*\(\s*(?:\.(\w+)\.|\$)\s*,\s*\.METRE\./.exec(length ?? '');
  return unitNamed(metric ? `${metric[1] ?? ''}metre` : /CONVERSION_BASED_UNIT\s*\(\s*'(\w+)'/.exec(length ?? '')?.[1]);
}

export async function read(source: Source): Promise<Shape[]> {
  checkLimit('documentBytes', source.size, 'bytes');
  const bytes = readBytes(source);
  const text = decodeText(bytes);
  if (!text.includes('ISO-10303-21')) throw malformed('it does not start with "ISO-10303-21", as a STEP file does.');
  if (!text.includes('END-ISO-10303-21')) throw cutShort('the file ends without "END-ISO-10303-21"');
  const stated = statedUnit(text);
  const unit = OUTPUT_UNITS.find((known) => known === stated) ?? OUTPUT_UNITS[0];
  const start = text.startsWith('ISO') ? bytes.indexOf('I'.charCodeAt(0)) : 0;
  const { success, meshes } = await withOpenCascade((occt) =>
    // Open CASCADE stumbles over a byte-order mark.
    occt.ReadStepFile(bytes.subarray(start), { ...TESSELLATION, linearUnit: unit }),
  );
  if (!success) throw malformed('its STEP data is damaged, or holds no surfaces.');
  const assembly = new Assembly();
  for (const { attributes, index } of meshes) {
    const part = { positions: Float64Array.from(attributes.position.array), triangles: Uint32Array.from(index.array) };
    assembly.place(part, IDENTITY);
  }
  return [{ ...assembly.finish(), unit }];
}
