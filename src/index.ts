export { type ErrorCode, ShapeprintError } from './errors.js';
export type { Shape, Unit } from './geometry/shape.js';
export type { Source, Sources } from './node/inputs.js';
export type { LabelOptions } from './node/labels.js';
export type { ShapeOptions } from './node/map-shapes.js';
export type { Progress } from './node/pool.js';
export { type Failure, isFailure, type Results } from './node/results.js';
