// The units in a LAS file's coordinate system, which it gives as WKT or as GeoTIFF keys.
import { METRES_PER_UNIT, type Unit } from '../geometry/shape.ts';
import { decodeText, viewOf } from './source.ts';
import { unitNamed, unitOfLength } from './units.ts';

/** Metres in one unit, where the file states it. */
export interface AxisUnits {
  horizontal?: number;
  vertical?: number;
}

const GEOTIFF_KEYS = { horizontal: 3076, vertical: 4099 };
const EPSG_UNITS: Record<number, Unit> = { 9001: 'meter', 9002: 'foot', 9003: 'US survey foot' };

const HORIZONTAL_SYSTEM = /\b(PROJCS|PROJCRS|LOCAL_CS|ENGCRS|GEOCCS)\[/;
const VERTICAL_SYSTEM = /\b(VERT_CS|VERTCS|VERTCRS)\[/;
const ANGLE = /deg|rad|gon|minute|second/i;

/** The first length unit of a system. */
function wktUnit(wkt: string, system: RegExp): number | undefined {
  const start = wkt.search(system);
  if (start < 0) return undefined;
  const text = wkt.slice(start);
  // In WKT 2, the ellipsoid and the projection's parameters have units of their own in front of the axes.
  const axes = text.slice(Math.max(0, text.search(/\bCS\[/)));
  const unit = axes.matchAll(/UNIT\["([^"]*)",\s*([\d.]+)/g).find(([, name]) => !ANGLE.test(name));
  if (!unit) return undefined;
  const metres = Number(unit[2]);
  // Some writers give every unit a length of 1, and each rounds a length in its own way.
  const known = (metres === 1 && unitNamed(unit[1])) || unitOfLength(metres);
  return known ? METRES_PER_UNIT[known] : metres || undefined;
}

function geoTiffUnit(keys: Uint8Array, key: number): number | undefined {
  const view = viewOf(keys);
  for (let at = 8; at + 8 <= keys.length; at += 8) {
    if (view.getUint16(at, true) === key) return METRES_PER_UNIT[EPSG_UNITS[view.getUint16(at + 6, true)]];
  }
  return undefined;
}

export function axisUnits(wkt: Uint8Array = new Uint8Array(), keys: Uint8Array = new Uint8Array()): AxisUnits {
  const text = decodeText(wkt);
  return {
    horizontal: wktUnit(text, HORIZONTAL_SYSTEM) ?? geoTiffUnit(keys, GEOTIFF_KEYS.horizontal),
    vertical: wktUnit(text, VERTICAL_SYSTEM) ?? geoTiffUnit(keys, GEOTIFF_KEYS.vertical),
  };
}
