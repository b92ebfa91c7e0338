import { BufferAttribute, BufferGeometry, DoubleSide, Mesh, Points, ShaderMaterial, Vector3 } from 'three';
import { type Colour, EXCESS, MISSING, UNMEASURED, WITHIN } from '../../src/picture/scale.ts';
import type { Body } from '../api.ts';
import { LIGHT_GLSL } from './colours.ts';
import { floats, unpack } from './packed.ts';

export type Drawn = (Mesh | Points) & { material: ShaderMaterial };

export const GREY: Colour = [201, 206, 214];
/** Stands for NaN, which a shader cannot be trusted to see. */
export const NO_VALUE = 1e30;

const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** A face is this much brighter for each radius that it is nearer, so that a rib stands out from the plate below it. */
const DEPTH_CUE = 0.15;

const glsl = (colour: Colour): string => `vec3(${colour.map((part) => (part / 255).toFixed(3))})`;

const MESH = {
  vertexShader: `
    uniform float lift;
    varying vec3 place;
    void main() {
      place = (modelViewMatrix * vec4(position, 1.0)).xyz - modelViewMatrix[3].xyz;
      gl_Position = projectionMatrix * (modelViewMatrix * vec4(position, 1.0) + vec4(0.0, 0.0, lift, 0.0));
    }`,
  fragmentShader: `
    ${LIGHT_GLSL}
    uniform vec3 tint;
    varying vec3 place;
    void main() {
      float nearness = 1.0 + ${DEPTH_CUE} * clamp(place.z, -1.0, 1.0);
      gl_FragColor = vec4(tint * nearness * lightOn(cross(dFdx(place), dFdy(place))), 1.0);
    }`,
};

const DOTS = {
  vertexShader: `
    ${LIGHT_GLSL}
    uniform vec3 tint;
    uniform float lift, radius, spread, height, span, least;
    attribute float value;
    varying vec3 colour, facing;
    vec3 colourOf(float share) {
      if (value > ${NO_VALUE / 10}) return ${glsl(UNMEASURED)};
      if (abs(share) > 1.0) return share > 0.0 ? ${glsl(EXCESS)} : ${glsl(MISSING)};
      return mix(${glsl(WITHIN[1])}, share < 0.0 ? ${glsl(WITHIN[0])} : ${glsl(WITHIN[2])}, abs(share));
    }
    void main() {
      facing = normalize(normalMatrix * normal);
      colour = (span > 0.0 ? colourOf(value / span) : tint) * lightOn(facing);
      gl_PointSize = max(1.5, radius * spread * projectionMatrix[1][1] * height);
      gl_Position = projectionMatrix * (modelViewMatrix * vec4(position, 1.0) + vec4(0.0, 0.0, lift, 0.0));
      if (abs(value) < least * span) gl_Position.z = 2.0;
    }`,
  // A dot lies in its surface, so it is an ellipse.
  fragmentShader: `
    varying vec3 colour, facing;
    void main() {
      vec2 at = vec2(2.0, -2.0) * (gl_PointCoord - 0.5);
      float depth = dot(at, facing.xy) / max(0.3, abs(facing.z));
      if (dot(at, at) + depth * depth > 1.0) discard;
      gl_FragColor = vec4(colour, 1.0);
    }`,
};

export const tintOf = (colour: Colour): Vector3 => new Vector3(...colour).divideScalar(255);

/**
 * Uniforms: `lift` draws it that much nearer the viewer, `span` colours dots by their deviations, and `least` leaves
 * out those below that share of the span.
 */
export function drawBody({ points, triangles, normals = '', dot = 0, deviations }: Body, colour = GREY): Drawn {
  const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(floats(points), 3));
  const numbers = { lift: 0, radius: dot, height: 1, spread: 1, span: 0, least: 0, tint: tintOf(colour) };
  const uniforms = Object.fromEntries(Object.entries(numbers).map(([name, value]) => [name, { value }]));
  if (triangles) {
    geometry.setIndex(new BufferAttribute(new Uint32Array(unpack(triangles)), 1));
    return new Mesh(geometry, new ShaderMaterial({ ...MESH, uniforms, side: DoubleSide }));
  }
  const values = deviations ? floats(deviations) : new Float32Array(geometry.attributes.position.count);
  for (let i = 0; i < values.length; i++) if (Number.isNaN(values[i])) values[i] = NO_VALUE;
  geometry.setAttribute('normal', new BufferAttribute(new Int8Array(unpack(normals)), 3, true));
  geometry.setAttribute('value', new BufferAttribute(values, 1));
  const dots = new Points(geometry, new ShaderMaterial({ ...DOTS, uniforms }));
  dots.frustumCulled = false;
  dots.onBeforeRender = ({ domElement }) => {
    uniforms.height.value = domElement.height;
  };
  const count = values.length;
  // Any start of this order is spread evenly, even over the rows of an image.
  let order: BufferAttribute | undefined;
  dots.userData.thinTo = (most: number): boolean => {
    const isThinned = count > most;
    if (isThinned)
      order ??= new BufferAttribute(
        new Uint32Array(count).map((_, i) => ((i * GOLDEN) % 1) * count),
        1,
      );
    geometry.setIndex((isThinned && order) || null).setDrawRange(0, Math.min(count, Math.round(most)));
    uniforms.spread.value = Math.sqrt(Math.max(1, count / most));
    return isThinned;
  };
  return dots;
}
