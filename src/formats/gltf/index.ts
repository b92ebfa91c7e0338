import type { Shape } from '../../geometry/shape.ts';
import {
  compose,
  IDENTITY,
  quaternionRotation,
  scaling,
  type Transform,
  translation,
} from '../../geometry/transform.ts';
import { checkLimit } from '../limits.ts';
import { Assembly, reflects } from '../parsing/assembly.ts';
import { trusting } from '../parsing/decoders.ts';
import { malformed, quote, unsupported } from '../parsing/faults.ts';
import type { ReadBeside, Source } from '../source.ts';
import { Accessors } from './accessors.ts';
import { type Gltf, openDocument, type Primitive, type SceneNode, type Skin } from './document.ts';
import { type Deformation, readPrimitive } from './primitives.ts';

/** Extensions that a file may require: those that are read, and those that change only how it looks. */
const HARMLESS_EXTENSION =
  /^(KHR_(draco_mesh_compression|mesh_quantization|accessor_float\d+)|(EXT|KHR)_meshopt_compression|EXT_mesh_gpu_instancing)$|material|texture|light|technique|animation|xmp/i;

/** glTF lists a 4×4 matrix column by column. */
const fromColumns = (matrix: ArrayLike<number>): Transform =>
  Array.from({ length: 12 }, (_, i) => matrix[4 * (i % 4) + Math.floor(i / 4)]);

function localTransform({
  matrix,
  translation: shift = [0, 0, 0],
  rotation = [0, 0, 0, 1],
  scale = [1, 1, 1],
}: SceneNode) {
  const transform = matrix
    ? fromColumns(matrix)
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

/** For each joint of a skin, the map from the mesh's coordinates to the scene's. */
async function jointsOf({ nodes = [] }: Gltf, accessors: Accessors, skin: Skin): Promise<Transform[]> {
  const parents = new Map(nodes.flatMap(({ children = [] }, parent) => children.map((child) => [child, parent])));
  const inScene = (index: number | undefined, depth = 1): Transform => {
    checkLimit('nesting', depth, 'or more levels of nested parts');
    return index === undefined
      ? IDENTITY
      : compose(inScene(parents.get(index), depth + 1), localTransform(nodes[index]));
  };
  const { joints, inverseBindMatrices: index } = skin;
  const binds = index === undefined ? undefined : await accessors.read(index, 16);
  if (binds && binds.length < 16 * joints.length) throw malformed('a skin has fewer matrices than joints.');
  return joints.map((joint, i) => compose(inScene(joint), binds ? fromColumns(binds.subarray(16 * i)) : IDENTITY));
}

async function readScene(source: Source, readBeside: ReadBeside): Promise<Shape> {
  const document = openDocument(source, readBeside);
  const { json } = document;
  const unknown = json.extensionsRequired?.find((name) => !HARMLESS_EXTENSION.test(name));
  if (unknown) throw unsupported(`it needs the glTF extension ${quote(unknown)}. Export it without.`);

  const accessors = new Accessors(document);
  const assembly = new Assembly();
  const plain = new Map<Primitive, Promise<Shape | undefined>>();
  const skins = new Map<Skin, Promise<Transform[]>>();
  const partOf = (primitive: Primitive, deformation: Deformation) => {
    const read = () => readPrimitive(json, accessors, primitive, deformation);
    return deformation.joints || deformation.weights?.some(Boolean)
      ? read()
      : plain.getOrInsertComputed(primitive, read);
  };
  const placeMesh = async (node: SceneNode, { primitives, weights }: Gltf['meshes'][number], transform: Transform) => {
    for (const primitive of primitives) {
      const skin = 'JOINTS_0' in primitive.attributes ? json.skins?.[node.skin ?? -1] : undefined;
      const joints = skin && (await skins.getOrInsertComputed(skin, () => jointsOf(json, accessors, skin)));
      // Joints alone place a skin. A reflection in them is left to the assembly, which keeps surfaces facing outwards.
      const frame = joints ? scaling(reflects(joints[0]) ? -1 : 1) : transform;
      const part = await partOf(primitive, {
        weights: node.weights ?? weights,
        joints: joints?.map((joint) => compose(frame, joint)),
      });
      if (!part) continue;
      for await (const instance of instances(accessors, node)) assembly.place(part, compose(frame, instance));
    }
  };
  const place = async (node: SceneNode, above: Transform, depth: number): Promise<void> => {
    assembly.visit(depth);
    const transform = compose(above, localTransform(node));
    if (node.mesh !== undefined) await placeMesh(node, json.meshes[node.mesh], transform);
    for (const child of node.children ?? []) await place((json.nodes as SceneNode[])[child], transform, depth + 1);
  };
  for (const node of rootNodes(json)) await place(node, IDENTITY, 1);
  return { ...assembly.finish(), unit: 'meter' };
}

export const read = async (source: Source, readBeside: ReadBeside): Promise<Shape[]> => [
  await trusting('glTF structure', () => readScene(source, readBeside)),
];
