import type { Shape, Unit } from '../geometry/shape.ts';
import { checkLimit } from './limits.ts';
import { cutShort, malformed, quote, unsupported } from './parsing/faults.ts';
import { tessellate } from './parsing/open-cascade.ts';
import { decodeText, readBytes, type Source, withoutByteOrderMark } from './source.ts';
import { unitNamed } from './units.ts';

/** How an assembly refers to a part that it does not hold, in AP214 and AP242, and in AP203. */
const PART_FILE =
  /\b(?:DOCUMENT_FILE|APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT|DOCUMENT)\s*\(\s*(?:''\s*,\s*)?'([^']*\.(?:ste?p[xz]?|jt))'/i;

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
  const outside = PART_FILE.exec(text)?.[1];
  if (outside)
    throw unsupported(`its part ${quote(outside)} is in a file of its own. Export the assembly as one file.`);
  return [await tessellate('step', withoutByteOrderMark(bytes), statedUnit(text))];
}
