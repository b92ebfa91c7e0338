// One `.model` file of a 3MF package.
import type { Shape, Unit } from '../../geometry/shape.ts';
import { IDENTITY, type Transform } from '../../geometry/transform.ts';
import { FaceList } from '../parsing/faces.ts';
import { malformed, quote, unsupported } from '../parsing/faults.ts';
import { parseNumber } from '../parsing/scanner.ts';
import { type Attributes, localName, walkXml } from '../parsing/xml.ts';
import { unitNamed } from '../units.ts';

/** Extensions whose geometry is not triangles: leaving it out would give another shape. */
const OTHER_GEOMETRY = ['beam', 'booleanshape', 'displacementmesh', 'levelset'];
/** What a file may require: the extensions that are read, and those that change only how it looks. */
const KNOWN_EXTENSION =
  /^http:\/\/schemas\.microsoft\.com\/3dmanufacturing\/((core|material)\/2015\/02|production\/2015\/06|trianglesets\/2021\/07)$/;
const HELPER_TYPES = ['support', 'solidsupport', 'other'];
/** Cura's settings that make a mesh a support, a support blocker or a modifier. */
const CURA_HELPER = /^cura:(support|anti_overhang|infill|cutting)_mesh$/;

/** A build item or a component: an object, perhaps of another part, and where it goes. */
export interface Reference {
  id?: string;
  path?: string;
  transform: Transform;
}

export interface PartObject {
  id?: string;
  mesh?: Shape;
  components: Reference[];
  /** It only guides the printing. */
  isHelper?: boolean;
}

export interface PackagePart {
  unit: Unit;
  objects: Map<string | undefined, PartObject>;
  build: Reference[];
}

function number(text = ''): number {
  const plain = text === '' ? Number.NaN : Number(text);
  const value = Number.isNaN(plain) ? parseNumber(text) : plain;
  if (value === undefined) throw malformed(`its model has ${quote(text)} where a number belongs.`);
  return value;
}

function parseReference(attributes: Attributes): Reference {
  const path = Object.entries(attributes).find(([name]) => localName(name) === 'path')?.[1];
  const values = attributes.transform?.trim().split(/\s+/).map(number);
  if (values && values.length !== 12) throw malformed('a transform in its model does not have twelve numbers.');
  // 3MF lists the matrix column by column.
  const transform = values ? values.map((_, i) => values[3 * (i % 4) + Math.floor(i / 4)]) : IDENTITY;
  return { id: attributes.objectid, path, transform };
}

/** Checks the attributes of `<model>`, and gives its unit. */
function parseRoot(attributes: Attributes): Unit {
  for (const prefix of attributes.requiredextensions?.match(/\S+/g) ?? []) {
    const extension = attributes[`xmlns:${prefix}`] ?? prefix;
    if (KNOWN_EXTENSION.test(extension)) continue;
    const name = extension.replace(/.*3dmanufacturing\//, '');
    throw unsupported(`it needs the 3MF extension ${quote(name)}. Export it as a plain mesh.`);
  }
  const unit = unitNamed(attributes.unit || 'millimeter');
  if (!unit) throw malformed(`its model has the unknown unit ${quote(attributes.unit ?? '')}.`);
  return unit;
}

export function parsePart(bytes: Uint8Array): PackagePart {
  const part: PackagePart = { unit: 'millimeter', objects: new Map(), build: [] };
  let object: PartObject = { components: [] };
  let coordinates: number[] = [];
  let faces = new FaceList();
  let inMesh = false;
  let setting = '';
  const open = (tag: string, attributes: Attributes): void => {
    const name = localName(tag);
    if (name === 'vertex' && inMesh) coordinates.push(number(attributes.x), number(attributes.y), number(attributes.z));
    else if (name === 'triangle' && inMesh) {
      for (const corner of [attributes.v1, attributes.v2, attributes.v3]) faces.addCorner(number(corner));
      faces.endFace();
    } else if (name === 'mesh') [coordinates, faces, inMesh] = [[], new FaceList(), true];
    else if (name === 'component') object.components.push(parseReference(attributes));
    else if (name === 'item') part.build.push(parseReference(attributes));
    else if (name === 'metadata') setting = attributes.name ?? '';
    else if (name === 'object') {
      object = { id: attributes.id, components: [], isHelper: HELPER_TYPES.includes(attributes.type ?? '') };
      part.objects.set(object.id, object);
    } else if (name === 'model') part.unit = parseRoot(attributes);
    else if (OTHER_GEOMETRY.includes(name))
      throw unsupported(`it holds <${name}> geometry. Export it as a plain mesh.`);
  };
  const text = (value: string): void => {
    if (setting && CURA_HELPER.test(setting) && /^\s*true\s*$/i.test(value)) object.isHelper = true;
  };
  const close = (tag: string): void => {
    setting = '';
    if (localName(tag) !== 'mesh') return;
    object.mesh = faces.finish(Float64Array.from(coordinates));
    inMesh = false;
  };
  walkXml(bytes, { open, text, close });
  return part;
}
