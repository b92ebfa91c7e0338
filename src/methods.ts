import { field } from './describe/field.ts';
import type { Describer, Method, Settings } from './describe/method.ts';
import { pointnet } from './describe/pointnet.ts';
import { ShapeprintError } from './errors.ts';
import { MIN_POINTS } from './geometry/sample.ts';
import { elm } from './published/elm.ts';
import { landmarks } from './published/landmarks.ts';

const METHODS: Record<string, Method> = { field, elm, pointnet, landmarks };

export type MethodOptions = Partial<Omit<Settings, 'version'>>;

const wholeFrom = (least: number, most: number, step = 1) => ({
  allows: (value: unknown) => typeof value === 'number' && value >= least && value <= most && value % step === 0,
  wanted: `a ${step === 1 ? 'whole number' : `multiple of ${step}`} from ${least} to ${most}`,
});

const oneOf = (...names: string[]) => ({
  allows: (value: unknown) => names.includes(value as string),
  wanted: names.join(' or '),
});

const RULES = {
  method: oneOf(...Object.keys(METHODS)),
  pose: oneOf('any', 'aligned'),
  points: wholeFrom(MIN_POINTS, 25000),
  probes: wholeFrom(256, 65536, 32),
  nodes: wholeFrom(4, 2048, 4),
  activation: oneOf('relu', 'leaky-relu'),
};

/** The names of the options that concern a method and were given. */
export const givenSettings = (options: MethodOptions) =>
  (Object.keys(RULES) as (keyof typeof RULES)[]).filter((name) => options[name] !== undefined);

/** Checks the options that concern a method, and fills in its defaults. */
export function methodSettings(options: MethodOptions = {}): Settings {
  const given = givenSettings(options);
  const refused = given.find((name) => !RULES[name].allows(options[name]));
  if (refused) {
    throw new ShapeprintError('bad-option', `--${refused} must be ${RULES[refused].wanted}, not ${options[refused]}.`);
  }
  const method = options.method ?? 'field';
  const settings = { method, version: METHODS[method].version, pose: 'any', ...METHODS[method].defaults } as Settings;
  const foreign = given.find((name) => !(name in settings));
  if (foreign) throw new ShapeprintError('bad-option', `the ${method} method has no --${foreign}.`);
  return Object.assign(settings, Object.fromEntries(given.map((name) => [name, options[name]])));
}

/** The method that made `settings`, unless this release lacks it or computes it differently. */
export const methodOf = ({ method, version }: Settings): Method | undefined =>
  Object.hasOwn(METHODS, method) && METHODS[method].version === version ? METHODS[method] : undefined;

export const createDescriber = (settings: Settings): Describer => METHODS[settings.method].create(settings);

export const defaultSubsamples = ({ method, pose }: Settings, shapes: number): number =>
  METHODS[method].subsamples(shapes, pose);
