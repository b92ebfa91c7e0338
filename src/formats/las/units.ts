// The units in a LAS file's coordinate system, which it gives as WKT or as GeoTIFF keys.
import { METRES_PER_UNIT } from '../../geometry/shape.ts';
import { decodeText, viewOf } from '../source.ts';
import { unitNamed, unitOfLength } from '../units.ts';
import EPSG from './epsg.json' with { type: 'json' };

/** What the file states. */
export interface AxisUnits {
  /** Metres in one unit of x and y. */
  horizontal?: number;
  /** Radians in one unit of x and y, where those are longitude and latitude. */
  angular?: number;
  /** Metres in one unit of z. */
  vertical?: number;
}

const DEGREE = Math.PI / 180;

/** `KEYWORD["name", 1, CHILD[...]]` */
interface Clause {
  keyword: string;
  values: string[];
  children: Clause[];
}

/** All clauses of a text, each before its children. */
function parseWkt(text: string): Clause[] {
  const [all, open]: Clause[][] = [[], []];
  for (const [token, keyword] of text.matchAll(/"[^"]*"|\b(\w{1,32})\s{0,8}[[(]|[\])]|[\w.+-]+/g)) {
    if (keyword) {
      const clause = { keyword: keyword.toUpperCase(), values: [], children: [] };
      open.at(-1)?.children.push(clause);
      open.push(clause);
      all.push(clause);
    } else if (token === ']' || token === ')') open.pop();
    else open.at(-1)?.values.push(token.replaceAll('"', ''));
  }
  return all;
}

const unitIn = (clause?: Clause) => clause?.children.find(({ keyword }) => keyword.endsWith('UNIT'));
const axesIn = (system?: Clause) => system?.children.filter(({ keyword }) => keyword === 'AXIS') ?? [];
/** WKT 2 may give each axis a unit of its own. */
const unitOfSystem = (system?: Clause) => unitIn(axesIn(system)[0]) ?? unitIn(system);

function metresIn(unit?: Clause): number | undefined {
  const [name, length] = [unit?.values[0], Number(unit?.values[1])];
  // Some writers give every unit a length of 1, and each rounds a length in its own way.
  const known = (length === 1 && unitNamed(name)) || unitOfLength(length);
  return known ? METRES_PER_UNIT[known] : length > 0 ? length : undefined;
}

function wktUnits(text: string): AxisUnits {
  const clauses = parseWkt(text);
  const system = clauses.find(({ keyword }) => /^(PROJ|LOCAL_|ENG|GEO[CDG])\w*(CS|CRS)$/.test(keyword));
  const heights = clauses.find(({ keyword }) => /^VERT\w*(CS|CRS)$/.test(keyword));
  const unit = unitOfSystem(system);
  // ESRI gives the heights of a geographic system a LINUNIT.
  const ownHeights = unitIn(axesIn(system)[2]) ?? system?.children.find(({ keyword }) => keyword === 'LINUNIT');
  const vertical = metresIn(unitOfSystem(heights) ?? ownHeights);
  const isAngle = system?.keyword.startsWith('GEOG') || unit?.keyword === 'ANGLEUNIT';
  return isAngle ? { angular: Number(unit?.values[1]) || DEGREE, vertical } : { horizontal: metresIn(unit), vertical };
}

const KEYS = {
  model: 1024,
  geographic: 2048,
  geocentricUnit: 2052,
  angleUnit: 2054,
  projected: 3072,
  projectedUnit: 3076,
  projectedUnitSize: 3077,
  vertical: 4096,
  verticalUnit: 4099,
};
const [GEOGRAPHIC, GEOCENTRIC] = [2, 3];
/** Where a key's value is kept, if not in the key. */
const IN_DOUBLES = 34736;
const RADIANS_IN_UNIT: Record<number, number> = { 9101: 1, 9105: Math.PI / 200, 9106: Math.PI / 200 };

function parseKeys(directory: Uint8Array, doubles: Uint8Array): Map<number, number> {
  const view = viewOf(directory);
  const keys = new Map<number, number>();
  for (let at = 8; at + 8 <= directory.length; at += 8) {
    const [key, place, , value] = [0, 2, 4, 6].map((k) => view.getUint16(at + k, true));
    if (place === 0) keys.set(key, value);
    else if (place === IN_DOUBLES && 8 * value + 8 <= doubles.length)
      keys.set(key, viewOf(doubles).getFloat64(8 * value, true));
  }
  return keys;
}

const metresInUnit = (code: number | string = 0): number | undefined =>
  (EPSG.metresInUnit as Record<string, number>)[code];

/** Many writers name a system by its code, and leave its unit to be looked up. */
function metresInSystem(code?: number): number | undefined {
  if (code === undefined) return undefined;
  const holdsCode = ([, first, last = first]: string[]) => Number(first) <= code && code <= Number(last);
  const found = Object.entries(EPSG.systemsInUnit).find(([, ranges]) =>
    ranges.matchAll(/(\d+)(?:-(\d+))?/g).some(holdsCode),
  );
  return metresInUnit(found?.[0]);
}

function geoTiffUnits(keys: Map<number, number>): AxisUnits {
  const value = (name: keyof typeof KEYS) => keys.get(KEYS[name]);
  const vertical = metresInUnit(value('verticalUnit')) ?? metresInSystem(value('vertical'));
  if (value('model') === GEOCENTRIC) return { horizontal: metresInUnit(value('geocentricUnit')) ?? 1 };
  const horizontal =
    metresInUnit(value('projectedUnit')) ?? value('projectedUnitSize') ?? metresInSystem(value('projected'));
  const isAngle = value('model')
    ? value('model') === GEOGRAPHIC
    : value('geographic') && !value('projected') && !horizontal;
  return isAngle ? { angular: RADIANS_IN_UNIT[value('angleUnit') ?? 0] ?? DEGREE, vertical } : { horizontal, vertical };
}

const RECORDS = { wkt: 2112, keys: 34735 };

/** `records` holds the coordinate system's records by their number. */
export function axisUnits(records: Map<number, Uint8Array>): AxisUnits {
  const record = (id: number) => records.get(id) ?? new Uint8Array();
  const fromWkt = wktUnits(decodeText(record(RECORDS.wkt)));
  const fromKeys = geoTiffUnits(parseKeys(record(RECORDS.keys), record(IN_DOUBLES)));
  return {
    ...((fromWkt.horizontal ?? fromWkt.angular) ? fromWkt : fromKeys),
    vertical: fromWkt.vertical ?? fromKeys.vertical,
  };
}
