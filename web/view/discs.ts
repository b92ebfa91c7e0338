import { BufferAttribute, BufferGeometry, DoubleSide, Mesh, ShaderMaterial } from 'three';
import type { Picture } from '../api.ts';
import { LIGHT_GLSL, RAMP_GLSL, rampUniform } from './colours.ts';
import { floats } from './packed.ts';
import { rimsOf, SPOKES } from './rims.ts';

const CORNERS = SPOKES + 1;
/** In disc radii: how far a centre is raised toward the viewer, so that where discs overlap the nearest centre shows. */
const PEAK = 0.4;
/** In disc radii: how far a reference is set back, so that a scan that fits it hides it and does not flicker with it. */
const SET_BACK = 2.5;

const vertexShader = `
  ${RAMP_GLSL}
  ${LIGHT_GLSL}
  uniform float span;
  attribute float value, lift;
  varying vec3 colour;
  void main() {
    colour = (value < 0.0 ? vec3(0.72, 0.6, 0.82) : rampAt(value / span)) * lightOn(normalMatrix * normal);
    gl_Position = projectionMatrix * (modelViewMatrix * vec4(position, 1.0) + vec4(0.0, 0.0, lift, 0.0));
  }`;

const fragmentShader = 'varying vec3 colour; void main() { gl_FragColor = vec4(colour, 1.0); }';

interface Look {
  ramp: string[];
  /** A place on the ramp for each disc, from 0 to the `span` uniform. */
  values?: Float32Array;
  isBehind?: boolean;
}

export function discMesh(picture: Picture, { ramp, values, isBehind }: Look) {
  const [points, normals, radii] = [picture.points, picture.normals, picture.radii].map(floats);
  const attribute = (size: number, part: (disc: number, place: number) => number) => {
    const each = size * CORNERS;
    const parts = new Float32Array(each * radii.length).map((_, i) => part(Math.floor(i / each), i % each));
    return new BufferAttribute(parts, size);
  };
  const indices = new Uint32Array(3 * SPOKES * radii.length).map((_, i) => {
    const [triangle, corner] = [Math.floor(i / 3), i % 3];
    return CORNERS * Math.floor(triangle / SPOKES) + (corner && 1 + ((triangle + corner) % SPOKES));
  });
  const geometry = new BufferGeometry()
    .setIndex(new BufferAttribute(indices, 1))
    .setAttribute('position', new BufferAttribute(rimsOf({ points, normals, radii }), 3))
    .setAttribute(
      'normal',
      attribute(3, (disc, place) => normals[3 * disc + (place % 3)]),
    )
    .setAttribute(
      'value',
      attribute(1, (disc) => (Number.isNaN(values?.[disc]) ? -1 : (values?.[disc] ?? 0))),
    )
    .setAttribute(
      'lift',
      attribute(1, (disc, place) => radii[disc] * ((place ? 0 : PEAK) - (isBehind ? SET_BACK : 0))),
    );
  const uniforms = { ramp: rampUniform(ramp), span: { value: 1 } };
  return new Mesh(geometry, new ShaderMaterial({ vertexShader, fragmentShader, uniforms, side: DoubleSide }));
}
