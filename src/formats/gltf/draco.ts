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

export function decodeDraco(bytes: Uint8Array, positionId: number) {
  return withDraco((draco) => {
    const [reader, mesh] = [new draco.Decoder(), new draco.Mesh()];
    if (!reader.DecodeArrayToMesh(bytes, bytes.length, mesh).ok()) throw malformed('its Draco data is damaged.');
    checkLimit('points', mesh.num_points());
    const attribute = reader.GetAttributeByUniqueId(mesh, positionId);
    if (!attribute.ptr || attribute.num_components() !== 3) throw malformed('its Draco data has no positions.');
    const [pointBytes, faceBytes] = [12 * mesh.num_points(), 12 * mesh.num_faces()];
    const positions = collect(draco, pointBytes, (to) =>
      reader.GetAttributeDataArrayForAllPoints(mesh, attribute, draco.DT_FLOAT32, pointBytes, to),
    );
    const triangles = collect(draco, faceBytes, (to) => reader.GetTrianglesUInt32Array(mesh, faceBytes, to));
    draco.destroy(mesh);
    draco.destroy(reader);
    return { positions: new Float32Array(positions), triangles: new Uint32Array(triangles) };
  });
}
