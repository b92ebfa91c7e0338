import { createDecoderModule, type Draco } from 'draco3dgltf';
import { checkLimit } from '../limits.ts';
import { decoder } from '../parsing/decoders.ts';
import { malformed } from '../parsing/faults.ts';

const withDraco = decoder('Draco data', () => createDecoderModule({ print() {}, printErr() {} }));

/** Copies out what `fill` writes to the decoder's memory. */
function collect(draco: Draco, bytes: number, fill: (pointer: number) => boolean): ArrayBuffer {
  const pointer = draco._malloc(bytes);
  if (!fill(pointer)) throw malformed('its Draco data is damaged.');
  const copy = draco.HEAPU8.buffer.slice(pointer, pointer + bytes);
  draco._free(pointer);
  return copy;
}

/** The triangles, and the values of those attributes among `names` that have an id in the compressed data. */
export function decodeDraco(bytes: Uint8Array, ids: Record<string, number>, names: string[]) {
  return withDraco((draco) => {
    const [reader, mesh] = [new draco.Decoder(), new draco.Mesh()];
    if (!reader.DecodeArrayToMesh(bytes, bytes.length, mesh).ok()) throw malformed('its Draco data is damaged.');
    checkLimit('points', mesh.num_points());
    const values = new Map<string, Float32Array>();
    for (const name of names.filter((each) => each in ids)) {
      const attribute = reader.GetAttributeByUniqueId(mesh, ids[name]);
      const size = name === 'POSITION' ? 3 : 4;
      if (!attribute.ptr || attribute.num_components() !== size) throw malformed('its Draco data lacks an attribute.');
      const length = 4 * size * mesh.num_points();
      const fill = (to: number) =>
        reader.GetAttributeDataArrayForAllPoints(mesh, attribute, draco.DT_FLOAT32, length, to);
      values.set(name, new Float32Array(collect(draco, length, fill)));
    }
    const faceBytes = 12 * mesh.num_faces();
    const triangles = collect(draco, faceBytes, (to) => reader.GetTrianglesUInt32Array(mesh, faceBytes, to));
    draco.destroy(mesh);
    draco.destroy(reader);
    return { values, triangles: new Uint32Array(triangles) };
  });
}
