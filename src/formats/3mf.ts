import { Parser } from 'saxen';
import { METRES_PER_UNIT, type Shape, type Unit } from '../geometry/shape.ts';
import { compose, IDENTITY, scaling, type Transform } from '../geometry/transform.ts';
import { checkLimit } from './limits.ts';
import { Assembly } from './parsing/assembly.ts';
import { FaceList } from './parsing/faces.ts';
import { malformed, quote, unsupported } from './parsing/faults.ts';
import { parseNumber } from './parsing/scanner.ts';
import { unzip } from './parsing/zip.ts';
import { decodeText, type Source } from './source.ts';
import { unitNamed } from './units.ts';

/** Extensions whose geometry is not triangles: leaving it out would give another shape. */
const OTHER_GEOMETRY = ['beam', 'booleanshape', 'displacementmesh', 'levelset'];

type Attributes = Record<string, string | undefined>;

/** A build item or a component: an object, perhaps of another model part, and where it goes. */
interface Reference {
  id?: string;
  path?: string;
  transform: Transform;
}

interface PackagePart {
  unit: Unit;
  objects: Map<string | undefined, { mesh?: Shape; components: Reference[] }>;
  build: Reference[];
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** Part names are URIs in which letter case does not count. */
const partKey = (name: string): string =>
  name
    .replace(/^\.?\//, '')
    .replace(/(%[0-7][\da-f])|(%[89a-f][\da-f])+/gi, decodeEscapes)
    .toLowerCase();

const decodeEscapes = (escapes: string): string => decodeText(Uint8Array.fromHex(escapes.replaceAll('%', '')));

function walkXml(
  bytes: Uint8Array,
  open: (name: string, attributes: Attributes) => void,
  close?: (name: string) => void,
) {
  checkLimit('documentBytes', bytes.length, 'bytes of XML in one part');
  const parser = new Parser();
  parser.on('openTag', (name, attributes) => open(localName(name), attributes()));
  parser.on('closeTag', (name) => close?.(localName(name)));
  parser.on('error', () => {
    throw malformed('its XML is damaged or cut short.');
  });
  parser.parse(decodeText(bytes));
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

function parseModel(bytes: Uint8Array): PackagePart {
  const model: PackagePart = { unit: 'millimeter', objects: new Map(), build: [] };
  let object: { mesh?: Shape; components: Reference[] } = { components: [] };
  let coordinates: number[] = [];
  let faces = new FaceList();
  let inMesh = false;
  const open = (name: string, attributes: Attributes): void => {
    if (name === 'vertex' && inMesh) coordinates.push(number(attributes.x), number(attributes.y), number(attributes.z));
    else if (name === 'triangle' && inMesh) {
      for (const corner of [attributes.v1, attributes.v2, attributes.v3]) faces.addCorner(number(corner));
      faces.endFace();
    } else if (name === 'mesh') [coordinates, faces, inMesh] = [[], new FaceList(), true];
    else if (name === 'component') object.components.push(parseReference(attributes));
    else if (name === 'item') model.build.push(parseReference(attributes));
    else if (name === 'object') {
      object = { components: [] };
      model.objects.set(attributes.id, object);
    } else if (name === 'model' && attributes.unit) {
      const unit = unitNamed(attributes.unit);
      if (!unit) throw malformed(`its model has the unknown unit ${quote(attributes.unit)}.`);
      model.unit = unit;
    } else if (OTHER_GEOMETRY.includes(name)) {
      throw unsupported(`it holds <${name}> geometry. Export it as a plain mesh.`);
    }
  };
  walkXml(bytes, open, (name) => {
    if (name !== 'mesh') return;
    object.mesh = faces.finish(Float64Array.from(coordinates));
    inMesh = false;
  });
  return model;
}

function findRootPart(relationships?: Uint8Array): string {
  let target = '3D/3dmodel.model';
  if (relationships) {
    walkXml(relationships, (_, { Type, Target }) => {
      if (Target && Type?.endsWith('/3dmodel')) target = Target;
    });
  }
  return target;
}

export async function read(source: Source): Promise<Shape[]> {
  const members = Object.entries(await unzip(source, /\.(model|rels)$/i));
  const parts = new Map(members.map(([name, bytes]) => [partKey(name), bytes]));
  const models = new Map<string, PackagePart>();
  const modelAt = (path: string): PackagePart => {
    const key = partKey(path);
    const bytes = parts.get(key);
    if (!bytes) throw malformed(`its model part ${quote(path)} is missing.`);
    return models.getOrInsertComputed(key, () => parseModel(bytes));
  };

  const assembly = new Assembly();
  const place = (reference: Reference, from: PackagePart, above: Transform, depth: number): void => {
    assembly.visit(depth);
    const model = reference.path ? modelAt(reference.path) : from;
    const object = model.objects.get(reference.id);
    if (!object) throw malformed(`it places the object ${quote(reference.id ?? '')}, which it does not hold.`);
    const transform = compose(
      above,
      reference.transform,
      scaling(METRES_PER_UNIT[model.unit] / METRES_PER_UNIT[from.unit]),
    );
    if (object.mesh) assembly.place(object.mesh, transform);
    for (const component of object.components) place(component, model, transform, depth + 1);
  };
  const root = modelAt(findRootPart(parts.get('_rels/.rels')));
  for (const item of root.build) place(item, root, IDENTITY, 1);
  return [{ ...assembly.finish(), unit: root.unit }];
}
