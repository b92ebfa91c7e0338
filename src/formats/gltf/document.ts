import { ShapeprintError } from '../../errors.ts';
import { checkLimit } from '../limits.ts';
import { cutShort, malformed, quote, unsupported } from '../parsing/faults.ts';
import { decodeText, type ReadBeside, readBytes, readStart, type Source, viewOf } from '../source.ts';

/** The parts of glTF 2.0 that hold geometry. */
export interface Gltf {
  asset: { version: string };
  extensionsRequired?: string[];
  scene?: number;
  scenes?: { nodes?: number[] }[];
  nodes?: SceneNode[];
  meshes: { primitives: Primitive[]; weights?: number[] }[];
  skins?: Skin[];
  accessors: Accessor[];
  bufferViews: BufferView[];
  buffers: { uri?: string }[];
}

export interface SceneNode {
  children?: number[];
  mesh?: number;
  skin?: number;
  weights?: number[];
  matrix?: number[];
  translation?: ArrayLike<number>;
  rotation?: ArrayLike<number>;
  scale?: ArrayLike<number>;
  extensions?: { EXT_mesh_gpu_instancing?: { attributes: Record<string, number | undefined> } };
}

export interface Primitive {
  mode?: number;
  indices?: number;
  attributes: Record<string, number>;
  targets?: { POSITION?: number }[];
  extensions?: { KHR_draco_mesh_compression?: { bufferView: number; attributes: Record<string, number> } };
}

export interface Skin {
  joints: number[];
  inverseBindMatrices?: number;
}

export interface Values {
  bufferView?: number;
  byteOffset?: number;
  componentType: number;
}

export interface Accessor extends Values {
  count: number;
  type: string;
  normalized?: boolean;
  sparse?: { count: number; indices: Values; values: Omit<Values, 'componentType'> };
}

export interface Range {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
}

type Meshopt = Range & { count: number; byteStride: number; mode: string; filter?: string };

export interface BufferView extends Range {
  byteStride?: number;
  extensions?: { EXT_meshopt_compression?: Meshopt; KHR_meshopt_compression?: Meshopt };
}

export interface Document {
  json: Gltf;
  bytesOf(range: Range): Uint8Array;
}

const GLB_HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;

/** A GLB file's first chunk is its JSON, and its second the buffer that has no URI. */
function readChunks(source: Source): Uint8Array[] {
  const header = viewOf(readBytes(source, 0, GLB_HEADER_BYTES));
  if (header.getUint32(4, true) !== 2) throw unsupported('it is not glTF 2.0, the only version that can be read.');
  const end = header.getUint32(8, true);
  if (end > source.size) throw cutShort('the file is shorter than its header says');
  const chunks: Uint8Array[] = [];
  for (let at = GLB_HEADER_BYTES; chunks.length < 2 && at + CHUNK_HEADER_BYTES <= end; ) {
    const length = viewOf(readBytes(source, at, 4)).getUint32(0, true);
    chunks.push(readBytes(source, at + CHUNK_HEADER_BYTES, length));
    at += CHUNK_HEADER_BYTES + length;
  }
  return chunks;
}

function loadBuffer(uri: string, readBeside: ReadBeside): Uint8Array {
  if (uri.startsWith('data:')) return Uint8Array.fromBase64(uri.slice(uri.indexOf(',') + 1));
  // Some exporters leave the name unescaped, so a percent sign may stand for itself.
  const path = uri.replace(/(%[\da-f]{2})+/gi, decodeURIComponent).replaceAll('\\', '/');
  if (/^([a-z][a-z\d+.-]*:|\/)/i.test(path) || path.split('/').includes('..')) {
    throw unsupported(`its buffer ${quote(uri)} is outside its own folder, and is not loaded. Put it beside the file.`);
  }
  const bytes = readBeside(path);
  if (!bytes) throw new ShapeprintError('not-found', `its buffer ${quote(uri)} is not beside it.`);
  return bytes;
}

/** Parses a .gltf or .glb file. Buffers load when first needed, and images never. */
export function openDocument(source: Source, readBeside: ReadBeside): Document {
  const [text, binary] = decodeText(readStart(source, 4)) === 'glTF' ? readChunks(source) : [readBytes(source)];
  checkLimit('documentBytes', text.length, 'bytes of JSON');
  const json: Gltf = JSON.parse(decodeText(text).replace(/\0{1,3}$/, ''));
  if (!json.asset.version.startsWith('2')) throw unsupported('it is not glTF 2.0, the only version that can be read.');
  const buffers = new Map<string | undefined, Uint8Array>([[undefined, binary]]);
  let loaded = 0;
  const load = (uri = ''): Uint8Array => {
    const bytes = loadBuffer(uri, readBeside);
    loaded += bytes.length;
    checkLimit('unpackedBytes', loaded, 'or more bytes of buffers');
    return bytes;
  };
  const bytesOf = ({ buffer, byteOffset = 0, byteLength }: Range): Uint8Array => {
    const bytes = buffers.getOrInsertComputed(json.buffers[buffer].uri, load);
    if (!bytes || !(byteOffset >= 0 && byteLength >= 0)) throw malformed('a buffer view points at no data.');
    if (byteOffset + byteLength > bytes.length) throw cutShort('a buffer is shorter than the file says');
    return bytes.subarray(byteOffset, byteOffset + byteLength);
  };
  return { json, bytesOf };
}
