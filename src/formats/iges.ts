// IGES is lines of 80 columns, the 73rd of which names the section: Start, Global, Directory, Parameters, Terminate.
import type { Shape, Unit } from '../geometry/shape.ts';
import { checkLimit } from './limits.ts';
import { cutShort, malformed } from './parsing/faults.ts';
import { tessellate } from './parsing/open-cascade.ts';
import { readBytes, type Source, withoutByteOrderMark } from './source.ts';
import { unitNamed } from './units.ts';

const SECTION_COLUMN = 72;
/** Among the global parameters. The unit's name follows its flag. */
const UNIT_FLAG = 13;
const UNITS: Record<string, Unit> = { '': 'inch', 1: 'inch', 2: 'millimeter', 4: 'foot', 6: 'meter', 10: 'centimeter' };

/** A string is its length, an H and its characters, which may be delimiters. The first parameter sets the delimiter. */
function globalParameters(text: string): string[] {
  const delimiter = /^\s*1H(.)/.exec(text)?.[1] ?? ',';
  const parameters: string[] = [];
  for (let at = 0; parameters.length <= UNIT_FLAG + 1; ) {
    const [prefix = '', length = 0] = /^\s*(\d+)H/.exec(text.slice(at)) ?? [];
    const end = text.indexOf(delimiter, at + prefix.length + Number(length));
    if (end < 0) break;
    parameters.push(text.slice(at + prefix.length, end).trim());
    at = end + 1;
  }
  return parameters;
}

export async function read(source: Source): Promise<Shape[]> {
  checkLimit('documentBytes', source.size, 'bytes');
  const bytes = withoutByteOrderMark(readBytes(source));
  // One character for each byte, as columns and the lengths of strings count bytes.
  const text = new TextDecoder('latin1').decode(bytes);
  const section = (letter: string) => [
    ...text.matchAll(new RegExp(`^(.{${SECTION_COLUMN}})${letter}([ \\d]{7})`, 'gm')),
  ];
  const global = section('G');
  if (global.length === 0 || global.some(([, , number], i) => Number(number) !== i + 1))
    throw malformed('its global section is not in numbered lines of 80 columns, as that of an IGES file is.');
  if (section('T').length === 0) throw cutShort('the file ends without its terminate section');
  const [flag, name] = globalParameters(global.map(([, data]) => data).join('')).slice(UNIT_FLAG);
  return [await tessellate('iges', bytes, flag === '3' ? unitNamed(name) : UNITS[flag])];
}
