import type { Unit } from '../../geometry/shape.ts';
import { unitNamed } from '../units.ts';
import { SEPARATORS, type Separator, splitCells } from './cells.ts';

/** For x, y and z, in order of preference: the letter, ParaView's name, and what surveyors call it. */
const AXIS_NAMES = [
  [/^x$/, /^y$/, /^z$/],
  [/^(points ?0|px|vx)$/, /^(points ?1|py|vy)$/, /^(points ?2|pz|vz)$/],
  [/^(x|e|east|easting)$/, /^(y|n|north|northing)$/, /^(z|h|rl|elev|elevation|height|alt|altitude|level|depth)$/],
];
/** Words that may stand beside the axis, as in "Position X". "Normal X" is something else. */
const FILLER = /^(pos|position|point|pt|coords?|coordinates?|vertex|loc|location|value|axis)$/;
/** The names that programs make up for columns that have none. */
const MADE_UP = /^((v|var|c|col|column|field|dim|x)[ _]?\d+)?$/i;

export interface ColumnNames {
  separator: Separator;
  width: number;
  /** How many columns without a name follow the named ones. */
  unnamed: number;
  /** The columns of x, y and z. */
  columns: number[];
  unit?: Unit;
}

export const isMadeUp = (name: string): boolean => MADE_UP.test(name);

/** The unit that all three cells name, with or without brackets. */
export function commonUnit(cells: (string | undefined)[]): Unit | undefined {
  const [x, y, z] = cells.map((cell) => unitNamed(cell?.replace(/[()[\]]/g, '')));
  return x === y && y === z ? x : undefined;
}

function parseName(cell: string): { name: string; unit?: string } {
  const words =
    cell
      .replace(/([a-z])([XYZ])\b/, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? [];
  const unit = words.slice(1).findLast(unitNamed);
  const bracketed = /[([]([^)\]]*)/.exec(cell.toLowerCase())?.[1] ?? '';
  const rest = words.filter(
    (word) => !FILLER.test(word) && (word === words[0] || !(unitNamed(word) || bracketed.includes(word))),
  );
  return { name: rest.join(' '), unit };
}

/** Where x, y and z are, if the line is a header that names them. */
export function parseColumnNames(line: string): ColumnNames | undefined {
  // Without a comment sign or a lead such as "Columns:", and with "X [mm]" as one word.
  const text = line
    .replace(/^[#/%]+ ?/, '')
    .replace(/^ *\w+ ?: /, '')
    .replace(/ (?=[([])/g, '');
  for (const separator of SEPARATORS.filter((mark) => text.includes(mark))) {
    const names = splitCells(text, separator).map(parseName);
    const columns = AXIS_NAMES.map((axes) => axes.map((axis) => names.findIndex(({ name }) => axis.test(name)))).find(
      (places) => !places.includes(-1),
    );
    if (columns)
      return {
        separator,
        width: names.length,
        unnamed: separator === ' ' ? 0 : text.split(separator).length - names.length,
        columns,
        unit: commonUnit(columns.map((i) => names[i].unit)),
      };
  }
  return undefined;
}
