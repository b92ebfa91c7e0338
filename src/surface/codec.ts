import { estimateError } from './scanner-error.ts';
import type { Surface } from './surface.ts';
import type { Viewpoint } from './viewpoint.ts';

// A stored surface: the length of a JSON header, the header, then twelve bytes a disc in planes:
// positions (3 × int16), normals (3 × int8), roughness, cover, and exposure with the boundary flag in its top bit.

type Header = Pick<Surface, 'spacing' | 'noise' | 'open' | 'origin' | 'radius' | 'unit'> & {
  /** The largest coordinate. */
  extent: number;
  /** Galleries and models of format 2 and older hold neither. */
  scannerError?: number;
  /** A range of 0 is unknown, as JSON has no Infinity. */
  viewpoint?: Viewpoint;
};

const DISC_BYTES = 12;
/** Steps in one spacing, for roughness and cover. */
const LENGTH_STEPS = 40;
const BOUNDARY_BIT = 128;

export function encodeSurface(surface: Surface): Uint8Array {
  const {
    points,
    normals,
    roughness,
    cover,
    exposure,
    boundary,
    spacing,
    noise,
    open,
    origin,
    radius,
    unit,
    scannerError,
  } = surface;
  const viewpoint = surface.viewpoint && {
    ...surface.viewpoint,
    range: Number.isFinite(surface.viewpoint.range) ? surface.viewpoint.range : 0,
  };
  const extent = points.reduce((largest, part) => Math.max(largest, Math.abs(part)), 0);
  const header = new TextEncoder().encode(
    JSON.stringify({ spacing, noise, open, origin, radius, unit, extent, scannerError, viewpoint } satisfies Header),
  );
  const lengths = (values: Float32Array) => new Uint8ClampedArray(values.map((x) => (x * LENGTH_STEPS) / spacing));
  const planes = [
    Uint32Array.of(header.length),
    header,
    new Int16Array(points.map((part) => Math.round((part * 32767) / extent))),
    new Int8Array(normals.map((part) => Math.round(part * 127))),
    lengths(roughness),
    lengths(cover),
    exposure.map((views, i) => views + BOUNDARY_BIT * boundary[i]),
  ];
  const bytes = new Uint8Array(4 + header.length + DISC_BYTES * cover.length);
  let at = 0;
  for (const plane of planes) {
    bytes.set(new Uint8Array(plane.buffer, plane.byteOffset, plane.byteLength), at);
    at += plane.byteLength;
  }
  return bytes;
}

export function decodeSurface(bytes: Uint8Array): Surface {
  let at = 0;
  const take = (length: number): ArrayBuffer => {
    at += length;
    return new Uint8Array(bytes.subarray(at - length, at)).buffer;
  };
  const { extent, ...header }: Header = JSON.parse(new TextDecoder().decode(take(new Uint32Array(take(4))[0])));
  const count = (bytes.length - at) / DISC_BYTES;
  const points = scaled(new Int16Array(take(6 * count)), extent / 32767);
  const normals = scaled(new Int8Array(take(3 * count)), 1 / 127);
  const [roughness, cover] = [0, 1].map(() => scaled(new Uint8Array(take(count)), header.spacing / LENGTH_STEPS));
  const flags = new Uint8Array(take(count));
  const [exposure, boundary] = [flags.map((flag) => flag % BOUNDARY_BIT), flags.map((flag) => flag / BOUNDARY_BIT)];
  const scannerError = header.scannerError ?? estimateError({ points, normals });
  const viewpoint = header.viewpoint && { ...header.viewpoint, range: header.viewpoint.range || Infinity };
  return { ...header, scannerError, viewpoint, points, normals, roughness, cover, exposure, boundary };
}

function scaled(steps: ArrayLike<number>, step: number): Float32Array {
  const values = new Float32Array(steps);
  for (let i = 0; i < values.length; i++) values[i] *= step;
  return values;
}
