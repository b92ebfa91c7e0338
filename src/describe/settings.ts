import { ShapeprintError } from '../errors.ts';
import { MIN_POINTS } from '../geometry/sample.ts';
import type { Method, Settings } from './method.ts';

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
  pose: oneOf('any', 'aligned'),
  points: wholeFrom(MIN_POINTS, 25000),
  probes: wholeFrom(256, 65536, 32),
  nodes: wholeFrom(4, 2048, 4),
  activation: oneOf('relu', 'leaky-relu'),
};

/** The names of the options that tune a method and were given. */
export const givenSettings = (options: MethodOptions) =>
  (Object.keys(RULES) as (keyof typeof RULES)[]).filter((name) => options[name] !== undefined);

/** Checks the options that tune a method, and fills in its defaults. */
export function settingsOf({ name: method, version, defaults }: Method, options: MethodOptions = {}): Settings {
  const settings = { method, version, pose: 'any', ...defaults } as Settings;
  for (const name of givenSettings(options)) {
    const [{ allows, wanted }, value] = [RULES[name], options[name]];
    if (!allows(value)) throw new ShapeprintError('bad-option', `--${name} must be ${wanted}, not ${value}.`);
    if (!(name in settings)) throw new ShapeprintError('bad-option', `the ${method} method has no --${name}.`);
    Object.assign(settings, { [name]: value });
  }
  return settings;
}
