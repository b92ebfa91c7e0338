// A zip of models, as model sites deliver them. It is read like a folder.
import { ShapeprintError } from '../errors.ts';
import type { Shape } from '../geometry/shape.ts';
import { type CameraSource, type Context, isMerePicture, sceneCameraOf } from './camera.ts';
import { checkLimit } from './limits.ts';
import { checkMembers, listMembers, type Member, unpack } from './parsing/zip.ts';
import { isHidden, memorySource, type ReadBeside, type Source } from './source.ts';

export type Members = Map<string, Member>;

/** The names, in order, of the members that are `wanted` and not hidden. */
export function namesIn(source: Source, members: Members, wanted: (name: string) => boolean): string[] {
  const found = [...members.values()].filter(({ name }) => wanted(name) && !name.split('/').some(isHidden));
  checkMembers(source, found);
  return found.map(({ name }) => name).sort();
}

/** A member's contents, and a way to those of its neighbours. */
export function openMember(source: Source, members: Members, name: string) {
  const member = members.get(name.normalize());
  if (!member) throw new ShapeprintError('not-found', 'there is no such file in the archive.');
  const folder = name.split('/').slice(0, -1);
  const readBeside: ReadBeside = (path) => {
    const beside = members.get([...folder, ...path.split('/').filter((step) => step !== '.')].join('/').normalize());
    return beside && unpack(source, beside);
  };
  return { content: memorySource(unpack(source, member)), readBeside };
}

/** The other formats, which the table of formats lends, since it imports this file. */
interface Formats {
  isSearchedFor(name: string): boolean;
  isMeantAsShape(
    name: string,
    open: (look: (source: Source) => Promise<boolean>) => Promise<boolean>,
    camera?: CameraSource,
  ): Promise<boolean>;
  parseShapes(
    content: Source,
    name: string,
    options: { readBeside: ReadBeside; camera?: CameraSource },
  ): Promise<{ shapes: Shape[] }>;
}

const stemOf = (name: string): string => name.replace(/^.*\/|\.\w+(\.gz)?$/gi, '');

/** Reads all models at once. Each is labelled with its file's stem, or its path where two have one stem. */
export const readerWith = ({ isSearchedFor, isMeantAsShape, parseShapes }: Formats) => ({
  async read(source: Source, _: ReadBeside, { camera: given }: Context): Promise<Shape[]> {
    const members = listMembers(source);
    const models: Shape[][] = [];
    let points = 0;
    const names = namesIn(source, members, (name) => isSearchedFor(name) && !isMerePicture(name, given));
    const byStem = Map.groupBy(names, stemOf);
    for (const name of names) {
      const { content, readBeside } = openMember(source, members, name);
      const sceneCamera = members.get(sceneCameraOf(name) ?? '');
      const camera = given ?? (sceneCamera && unpack(source, sceneCamera));
      if (!(await isMeantAsShape(name, (look) => look(content), camera))) continue;
      const { shapes } = await parseShapes(content, name, { readBeside, camera });
      points += shapes.reduce((sum, { positions }) => sum + positions.length / 3, 0);
      checkLimit('points', points, 'or more points');
      const label = byStem.get(stemOf(name))?.length === 1 ? stemOf(name) : name;
      models.push(shapes.map((shape) => ({ label, ...shape })));
    }
    if (models.length === 0) throw new ShapeprintError('not-found', 'this archive holds no 3D files.');
    return models.flat();
  },
});
