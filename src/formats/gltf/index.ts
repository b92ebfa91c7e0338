import type { Shape } from '../../geometry/shape.ts';
import {
  compose,
  IDENTITY,
  quaternionRotation,
  scaling,
  type Transform,
  translation,
} from '../../geometry/transform.ts';
import { Assembly } from '../parsing/assembly.ts';
import { trusting } from '../parsing/decoders.ts';
import { checkIndices, FaceList, separateTriangles } from '../parsing/faces.ts';
import { malformed, quote, unsupported } from '../parsing/faults.ts';
import type { ReadBeside, Source } from '../source.ts';
import { Accessors, normalise } from './accessors.ts';
import { type Gltf, openDocument, type Primitive, type SceneNode } from './document.ts';

const [POINTS, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN] = [0, 4, 5, 6];

/** Extensions that a file may require: those that are read, and those that change only how it looks. */
const HARMLESS_EXTENSION =
  /^(KHR_(draco_mesh_compression|mesh_quantization|accessor_float\d+)|(EXT|KHR)_meshopt_compression|EXT_mesh_gpu_instancing)$|material|texture|light|technique|animation|xmp/i;

function connect(corners: ArrayLike<number>, mode: number): FaceList {
  const faces = new FaceList(mode === TRIANGLES ? Math.floor(corners.length / 3) : corners.length);
  for (let i = 2; i < corners.length; i += mode === TRIANGLES ? 3 : 1) {
    const flipped = mode === TRIANGLE_STRIP && i % 2 === 1;
    faces.addCorner(corners[mode === TRIANGLE_FAN ? 0 : flipped ? i - 1 : i - 2]);
    faces.addCorner(corners[flipped ? i - 2 : i - 1]);
    faces.addCorner(corners[i]);
    faces.endFace();
  }
  return faces;
}

/** A primitive's points or triangles; nothing for lines. */
async function readPrimitive(json: Gltf, accessors: Accessors, primitive: Primitive): Promise<Shape[]> {
  const { mode = TRIANGLES, indices, attributes, extensions } = primitive;
  if (attributes.POSITION === undefined || ![POINTS, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN].includes(mode)) return [];
  const draco = extensions?.KHR_draco_mesh_compression;
  if (draco) {
    const { decodeDraco } = await import('./draco.ts');
    const mesh = await decodeDraco(await accessors.view(draco.bufferView), draco.attributes.POSITION);
    checkIndices(mesh.triangles, mesh.positions.length / 3);
    normalise(mesh.positions, json.accessors[attributes.POSITION]);
    return [mesh];
  }
  const positions = await accessors.read(attributes.POSITION, 3);
  const corners = indices === undefined ? undefined : await accessors.read(indices, 1);
  if (mode !== POINTS) return [connect(corners ?? separateTriangles(positions.length / 3), mode).finish(positions)];
  if (!corners) return [{ positions }];
  checkIndices(Uint32Array.from(corners), positions.length / 3);
  return [
    {
      positions: new Float64Array(3 * corners.length).map(
        (_, i) => positions[3 * corners[Math.floor(i / 3)] + (i % 3)],
      ),
    },
  ];
}

function localTransform({
  matrix,
  translation: shift = [0, 0, 0],
  rotation = [0, 0, 0, 1],
  scale = [1, 1, 1],
}: SceneNode) {
  const transform = matrix
    ? Array.from({ length: 12 }, (_, i) => matrix[4 * (i % 4) + Math.floor(i / 4)])
    : compose(
        translation([shift[0], shift[1], shift[2]]),
        quaternionRotation([rotation[3], rotation[0], rotation[1], rotation[2]]),
        scaling(scale[0], scale[1], scale[2]),
      );
  if (!Array.from(transform).every(Number.isFinite)) throw malformed("a node's transform is not made of numbers.");
  return transform;
}

/** Where a node's mesh stands within the node: once, unless it is instanced. */
async function* instances(accessors: Accessors, node: SceneNode): AsyncGenerator<Transform> {
  const { TRANSLATION, ROTATION, SCALE } = node.extensions?.EXT_mesh_gpu_instancing?.attributes ?? {};
  const read = (index: number | undefined, size: 3 | 4) =>
    index === undefined ? undefined : accessors.read(index, size);
  const [shifts, turns, scales] = [await read(TRANSLATION, 3), await read(ROTATION, 4), await read(SCALE, 3)];
  const count = turns ? turns.length / 4 : ((shifts ?? scales)?.length ?? 3) / 3;
  for (let i = 0; i < count; i++) {
    yield localTransform({
      translation: shifts?.subarray(3 * i),
      rotation: turns?.subarray(4 * i),
      scale: scales?.subarray(3 * i),
    });
  }
}

/** The default scene's roots. A file without scenes is a library, all of which counts. */
function rootNodes({ scene = 0, scenes, nodes, meshes = [] }: Gltf): SceneNode[] {
  if (!nodes) return meshes.map((_, mesh) => ({ mesh }));
  if (scenes?.length) return (scenes[scene].nodes ?? []).map((index) => nodes[index]);
  const children = new Set(nodes.flatMap(({ children = [] }) => children));
  return nodes.filter((_, index) => !children.has(index));
}

async function readScene(source: Source, readBeside: ReadBeside): Promise<Shape> {
  const document = openDocument(source, readBeside);
  const { json } = document;
  const unknown = json.extensionsRequired?.find((name) => !HARMLESS_EXTENSION.test(name));
  if (unknown) throw unsupported(`it needs the glTF extension ${quote(unknown)}. Export it without.`);

  const accessors = new Accessors(document);
  const assembly = new Assembly();
  const parts = new Map<Primitive, Promise<Shape[]>>();
  const place = async (node: SceneNode, above: Transform, depth: number): Promise<void> => {
    assembly.visit(depth);
    const transform = compose(above, localTransform(node));
    for (const primitive of node.mesh === undefined ? [] : json.meshes[node.mesh].primitives) {
      const read = await parts.getOrInsertComputed(primitive, () => readPrimitive(json, accessors, primitive));
      for await (const instance of instances(accessors, node)) {
        for (const part of read) assembly.place(part, compose(transform, instance));
      }
    }
    for (const child of node.children ?? []) await place((json.nodes as SceneNode[])[child], transform, depth + 1);
  };
  for (const node of rootNodes(json)) await place(node, IDENTITY, 1);
  return { ...assembly.finish(), unit: 'meter' };
}

export const read = async (source: Source, readBeside: ReadBeside): Promise<Shape[]> => [
  await trusting('glTF structure', () => readScene(source, readBeside)),
];
