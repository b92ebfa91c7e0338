// The parts that are used of packages that bring no types.

declare module 'saxen' {
  export class Parser {
    on(event: 'openTag', listener: (name: string, attributes: () => Record<string, string>) => void): void;
    on(event: 'closeTag' | 'text', listener: (value: string) => void): void;
    on(event: 'error', listener: () => void): void;
    parse(xml: string): void;
  }
}

declare module 'occt-import-js' {
  interface Result {
    success: boolean;
    meshes: { attributes: { position: { array: number[] } }; index: { array: number[] } }[];
  }
  export default function start(
    options: object,
  ): Promise<{ ReadFile(format: string, bytes: Uint8Array, options: object): Result }>;
}

declare module 'draco3dgltf' {
  interface Mesh {
    num_points(): number;
    num_faces(): number;
  }
  interface Decoder {
    DecodeArrayToMesh(bytes: Uint8Array, length: number, mesh: Mesh): { ok(): boolean };
    GetAttributeByUniqueId(mesh: Mesh, id: number): { ptr: number; num_components(): number };
    GetAttributeDataArrayForAllPoints(mesh: Mesh, attribute: object, type: number, bytes: number, to: number): boolean;
    GetTrianglesUInt32Array(mesh: Mesh, bytes: number, to: number): boolean;
  }
  export interface Draco {
    Decoder: new () => Decoder;
    Mesh: new () => Mesh;
    DT_FLOAT32: number;
    HEAPU8: Uint8Array<ArrayBuffer>;
    _malloc(bytes: number): number;
    _free(pointer: number): void;
    destroy(object: object): void;
  }
  export function createDecoderModule(options: object): Promise<Draco>;
}
