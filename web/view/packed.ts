/** The bytes of a typed array that came as base64. */
export const unpack = (text: string): ArrayBuffer => Uint8Array.fromBase64(text).buffer;

export const floats = (text: string): Float32Array => new Float32Array(unpack(text));
