// A slicer stores all volumes of an object as plain geometry, and says in a file of its own what each one is for.
import type { Shape } from '../../geometry/shape.ts';
import { malformed, parseCount } from '../parsing/faults.ts';
import { childrenNamed, parseXml, type XmlElement } from '../parsing/xml.ts';

/** PrusaSlicer's, SuperSlicer's, and that of Bambu Studio and OrcaSlicer. */
export const SETTINGS_FILE = /^metadata\/(slic3r_pe_model|superslicer_model|model_settings)\.config$/i;

/** A helper is a modifier, a support blocker or a support enforcer. */
export type Role = 'solid' | 'negative' | 'helper';

/** PrusaSlicer's volume is a range of one mesh's triangles. Bambu Studio's is a component, and has its id. */
export interface Volume {
  role: Role;
  id?: string;
  range?: [number, number];
}

function roleOf(volume: XmlElement): Role {
  const stated = (key: string) => childrenNamed(volume, 'metadata').find(({ attributes }) => attributes.key === key);
  const type = (stated('volume_type') ?? stated('part_type'))?.attributes.value ?? volume.attributes.subtype;
  // Before there were types, there was only this flag.
  if (type === undefined) return stated('modifier')?.attributes.value === '1' ? 'helper' : 'solid';
  return /^(ModelPart|normal_part)$/.test(type) ? 'solid' : /^negative/i.test(type) ? 'negative' : 'helper';
}

function parseVolume(element: XmlElement): Volume {
  const { id, firstid, lastid } = element.attributes;
  const role = roleOf(element);
  if (firstid === undefined) return { role, id };
  return { role, range: [parseCount(firstid, 'a triangle'), parseCount(lastid, 'a triangle') + 1] };
}

/** The volumes of each object, by its id. */
export function parseVolumes(settings: Uint8Array): [string | undefined, Volume[]][] {
  return childrenNamed(parseXml(settings), 'object').map(({ attributes, children }) => [
    attributes.id,
    children.filter(({ name }) => name === 'volume' || name === 'part').map(parseVolume),
  ]);
}

/** A range of a mesh's triangles, with the span of vertices that they use. */
export function meshRange({ positions, triangles = new Uint32Array() }: Shape, [from, to]: [number, number]): Shape {
  if (from >= to || 3 * to > triangles.length) throw malformed("a slicer's volume has triangles that its mesh lacks.");
  const corners = triangles.subarray(3 * from, 3 * to);
  const first = corners.reduce((least, corner) => Math.min(least, corner));
  const last = corners.reduce((most, corner) => Math.max(most, corner));
  return { positions: positions.subarray(3 * first, 3 * last + 3), triangles: corners.map((corner) => corner - first) };
}
