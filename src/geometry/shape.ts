/** Metres in each length unit. */
export const METRES_PER_UNIT = {
  micron: 1e-6,
  millimeter: 1e-3,
  centimeter: 1e-2,
  meter: 1,
  inch: 0.0254,
  foot: 0.3048,
  'US survey foot': 1200 / 3937,
} as const;

export type Unit = keyof typeof METRES_PER_UNIT;

/** Flat x, y, z triples. Float64 where a file has more precision than float32 holds. */
export type Positions = Float32Array | Float64Array;

/** A point cloud, or a mesh when it has triangles, in its file's own coordinates. Every position is finite. */
export interface Shape {
  positions: Positions;
  /** Three indices into the positions for each triangle. */
  triangles?: Uint32Array;
  /** The length unit, where the file or the user states one. */
  unit?: Unit;
  /** The class, where the file states one. */
  label?: string;
  /** How many points the file held that were not finite. */
  dropped?: number;
  /** For a depth image, whose camera is at the origin and looks along z: its focal length in pixels. */
  focalLength?: number;
}
