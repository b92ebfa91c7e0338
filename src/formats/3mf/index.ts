import { METRES_PER_UNIT, type Shape } from '../../geometry/shape.ts';
import { compose, IDENTITY, scaling, type Transform } from '../../geometry/transform.ts';
import { Assembly } from '../parsing/assembly.ts';
import { malformed, quote } from '../parsing/faults.ts';
import { parseXml } from '../parsing/xml.ts';
import { unzip } from '../parsing/zip.ts';
import { decodeText, type Source } from '../source.ts';
import { type PackagePart, type PartObject, parsePart, type Reference } from './part.ts';
import { meshRange, parseVolumes, type Role, SETTINGS_FILE, type Volume } from './slicers.ts';

/** Part names are URIs in which letter case does not count. */
const partKey = (name: string): string =>
  name
    .replace(/^\.?\//, '')
    .replace(/(%[0-7][\da-f])|(%[89a-f][\da-f])+/gi, decodeEscapes)
    .toLowerCase();

const decodeEscapes = (escapes: string): string => decodeText(Uint8Array.fromHex(escapes.replaceAll('%', '')));

function findRootPart(relationships?: Uint8Array): string {
  const links = relationships ? parseXml(relationships).children : [];
  return (
    links.findLast(({ attributes }) => attributes.Type?.endsWith('/3dmodel'))?.attributes.Target ?? '3D/3dmodel.model'
  );
}

/** The meshes that make up one build item, in the file's order. */
type Placed = { mesh: Shape; transform: Transform; role: Role }[];

function joined(placed: Placed): Shape {
  const assembly = new Assembly();
  for (const { mesh, transform } of placed) assembly.place(mesh, transform);
  return assembly.finish();
}

/** As in the slicers, a negative volume cuts the solids that are listed before it. */
async function withoutNegatives(placed: Placed): Promise<Placed> {
  const lastNegative = placed.findLastIndex(({ role }) => role === 'negative');
  const solids: Placed = [];
  for (const [i, each] of placed.entries()) {
    if (each.role !== 'solid') continue;
    if (i > lastNegative) solids.push(each);
    else {
      const negatives = placed.slice(i).flatMap((later) => (later.role === 'negative' ? joined([later]) : []));
      const { carve } = await import('./carve.ts');
      solids.push({ mesh: await carve(joined([each]), negatives), transform: IDENTITY, role: 'solid' });
    }
  }
  return solids;
}

/** Two volumes that share a mesh have one id, so the one in the component's own place comes first. */
const volumeOf = (volumes: Volume[], { id }: Reference, place: number): Volume | undefined =>
  volumes[place]?.id === id ? volumes[place] : volumes.find((volume) => volume.id === id);

export async function read(source: Source): Promise<Shape[]> {
  const files = new Map(unzip(source, /\.(model|rels|config)$/i).map(([name, unpack]) => [partKey(name), unpack]));
  const parts = new Map<string, PackagePart>();
  const partAt = (path: string): PackagePart =>
    parts.getOrInsertComputed(partKey(path), (key) => {
      const unpack = files.get(key);
      if (!unpack) throw malformed(`its model part ${quote(path)} is missing.`);
      return parsePart(unpack());
    });
  const root = partAt(findRootPart(files.get('_rels/.rels')?.()));
  const slicerVolumes = new Map<PartObject | undefined, Volume[]>(
    [...files]
      .flatMap(([name, unpack]) => (SETTINGS_FILE.test(name) ? parseVolumes(unpack()) : []))
      .map(([id, volumes]) => [root.objects.get(id), volumes]),
  );

  const assembly = new Assembly();
  const ranges = new Map<Volume, Shape>();
  const collect = (reference: Reference, from: PackagePart, above: Transform, depth: number, given?: Role): Placed => {
    assembly.visit(depth);
    const part = reference.path ? partAt(reference.path) : from;
    const object = part.objects.get(reference.id);
    if (!object) throw malformed(`it places the object ${quote(reference.id ?? '')}, which it does not hold.`);
    const resize = scaling(METRES_PER_UNIT[part.unit] / METRES_PER_UNIT[from.unit]);
    const transform = compose(above, reference.transform, resize);
    const role = given ?? (object.isHelper ? 'helper' : undefined);
    const volumes = slicerVolumes.get(object) ?? [];
    const { mesh, components } = object;
    const placed = components.flatMap((component, place) =>
      collect(component, part, transform, depth + 1, volumeOf(volumes, component, place)?.role ?? role),
    );
    if (!mesh) return placed;
    if (volumes.every((volume) => !volume.range || volume.role === 'solid')) {
      return [{ mesh, transform, role: role ?? 'solid' }, ...placed];
    }
    return volumes.flatMap((volume) => {
      const { range, role } = volume;
      return range ? { mesh: ranges.getOrInsertComputed(volume, () => meshRange(mesh, range)), transform, role } : [];
    });
  };
  for (const item of root.build) {
    const solids = await withoutNegatives(collect(item, root, IDENTITY, 1));
    for (const { mesh, transform } of solids) assembly.place(mesh, transform);
  }
  if (root.build.length === 0 && files.has('metadata/slice_info.config')) {
    throw malformed('it is a sliced plate, which holds no model. Save the project from the slicer.');
  }
  return [{ ...assembly.finish(), unit: root.unit }];
}
