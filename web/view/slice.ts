import {
  Box3,
  Data3DTexture,
  DataUtils,
  DoubleSide,
  HalfFloatType,
  LinearFilter,
  Mesh,
  PlaneGeometry,
  RedFormat,
  ShaderMaterial,
  Vector3,
} from 'three';
import type { Canonical } from '../api.ts';
import { DISTANCE, RAMP_GLSL, rampUniform } from './colours.ts';
import { floats } from './packed.ts';

/** In root mean square radii: the distance at the end of the ramp. */
export const SLICE_SPAN = 0.6;
const CONTOURS = 8;

const vertexShader = `
  uniform vec3 low, size;
  uniform float side;
  varying vec3 place;
  void main() {
    vec4 world = modelMatrix * vec4(position, 1.0);
    place = ((world.xyz - low) / size * (side - 1.0) + 0.5) / side;
    gl_Position = projectionMatrix * viewMatrix * world;
  }`;

const fragmentShader = `
  ${RAMP_GLSL}
  uniform highp sampler3D field;
  varying vec3 place;
  void main() {
    float share = texture(field, place).r / ${SLICE_SPAN};
    float level = share * ${CONTOURS}.0;
    float line = 1.0 - min(1.0, abs(fract(level + 0.5) - 0.5) / fwidth(level));
    gl_FragColor = vec4(mix(rampAt(share), vec3(1.0), 0.35 * line * step(0.5, level) * step(share, 1.05)), 1.0);
  }`;

/** A plane through a distance field, with contour lines. */
export class Slice extends Mesh<PlaneGeometry, ShaderMaterial> {
  private readonly box: Box3;

  constructor({ side, min, max, distances }: Canonical['field']) {
    const field = new Data3DTexture(Uint16Array.from(floats(distances), DataUtils.toHalfFloat), side, side, side);
    Object.assign(field, { format: RedFormat, type: HalfFloatType, minFilter: LinearFilter, magFilter: LinearFilter });
    field.needsUpdate = true;
    const box = new Box3(new Vector3(...min), new Vector3(...max));
    const uniforms = {
      ramp: rampUniform(DISTANCE),
      field: { value: field },
      side: { value: side },
      low: { value: box.min },
      size: { value: box.getSize(new Vector3()) },
    };
    super(new PlaneGeometry(), new ShaderMaterial({ vertexShader, fragmentShader, uniforms, side: DoubleSide }));
    this.box = box;
    this.material.addEventListener('dispose', () => field.dispose());
  }

  /** Lays the plane across an axis, a `share` of the way along it. */
  place(axis: number, share: number): void {
    const size = this.box.getSize(new Vector3());
    this.box.getCenter(this.position);
    this.position.setComponent(axis, this.box.min.getComponent(axis) + share * size.getComponent(axis));
    this.rotation.set(axis === 1 ? Math.PI / 2 : 0, axis === 0 ? Math.PI / 2 : 0, 0);
    this.scale.set(axis === 0 ? size.z : size.x, axis === 1 ? size.z : size.y, 1);
  }
}
