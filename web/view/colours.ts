import { Vector3 } from 'three';

/** Ramps of evenly spaced colours, which the 3D view and its legend share. Each has as many as the first. */
export const HEAT = ['#3b74d9', '#36b9cf', '#f2e25c', '#f5923a', '#d92b32'];
export const DISTANCE = ['#fde79a', '#7fd0a8', '#2f9fb8', '#34609f', '#2a2a5e'];
export const PLAIN = HEAT.map(() => '#c9ced6');

/** Colours stay in sRGB all the way to the screen, as in a CSS gradient. */
export const rampUniform = (ramp: string[]) => ({
  value: ramp.map((hex) => new Vector3(...[1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255))),
});

export const RAMP_GLSL = `
  uniform vec3 ramp[${HEAT.length}];
  vec3 rampAt(float share) {
    float place = clamp(share, 0.0, 0.9999) * ${HEAT.length - 1}.0;
    return mix(ramp[int(place)], ramp[int(place) + 1], fract(place));
  }`;

/** How bright a surface is, whichever way its normal points. */
export const LIGHT_GLSL = `
  float lightOn(vec3 normal) {
    vec3 facing = normalize(normal.z < 0.0 ? -normal : normal);
    return 0.4 + 0.64 * pow(0.5 + 0.5 * dot(facing, normalize(vec3(-0.35, 0.6, 0.72))), 2.5);
  }`;
