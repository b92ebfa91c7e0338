export { type Augmented, type AugmentOptions, augment } from './commands/augment.ts';
export { type CalibrateOptions, calibrate, resetCalibration } from './commands/calibrate.ts';
export { type ClassifyOptions, classify } from './commands/classify.ts';
export { type Cleaned, type CleanOptions, clean } from './commands/clean.ts';
export { demo } from './commands/demo.ts';
export { type DescribeOptions, describe } from './commands/describe.ts';
export {
  type DuplicatesLine,
  type DuplicatesOptions,
  type DuplicatesSummary,
  duplicates,
} from './commands/duplicates.ts';
export { type Enrolled, type EnrollOptions, enroll } from './commands/enroll.ts';
export { evaluate, type ProtocolOptions } from './commands/evaluate.ts';
export { gallery, type RemoveOptions } from './commands/gallery.ts';
export { type Identified, type IdentifyOptions, identify } from './commands/identify.ts';
export { type Info, info } from './commands/info.ts';
export { type Located, type LocateOptions, locate } from './commands/locate.ts';
export { type Similar, type SimilarOptions, similar } from './commands/similar.ts';
export { type Split, type SplitOptions, split } from './commands/split.ts';
export { type Trained, type TrainOptions, train } from './commands/train.ts';
export { type Verified, type VerifyOptions, verify, verifyEach } from './commands/verify.ts';
export { type Worker, type WorkerOptions, worker } from './commands/worker.ts';
export type { Fit } from './compare/fit.ts';
export type { Relation } from './duplicates/relate.ts';
export type { Containment, Duplicate, DuplicateGroup, Revision, Spare } from './duplicates/results.ts';
export { type ErrorCode, ShapeprintError } from './errors.ts';
export type { Calibration } from './evaluate/calibrate.ts';
export { type ParseOptions, parseShapes, type ShapeFile } from './formats/index.ts';
export type { Geometry } from './formats/memory.ts';
export type { GalleryCopy } from './gallery/copy.ts';
export type { Identity, Scan } from './gallery/gallery.ts';
export type { Damage, GalleryCheck } from './gallery/inspect.ts';
export type { Shape, Unit } from './geometry/shape.ts';
export type { Region } from './inspect/regions.ts';
export type { Classified } from './learn/classifier.ts';
export type { Description } from './methods.ts';
export type { ClassifierEvaluation, ClassifierEvaluationOptions } from './node/evaluation/classifier.ts';
export type { MatcherEvaluation, MatcherEvaluationOptions } from './node/evaluation/matcher.ts';
export type { Source, Sources } from './node/files/inputs.ts';
export type { LabelOptions } from './node/files/labels.ts';
export { type ReadOptions, readShape, readShapes } from './node/files/read.ts';
export type { GalleryOptions } from './node/galleries/open.ts';
export type { ShapeOptions } from './node/threads/map-shapes.ts';
export type { Progress } from './progress.ts';
export type { PublishedEvaluation } from './published/node/protocol.ts';
export { reconstructField } from './published/reconstruct.ts';
export type { Candidate } from './recognise/identify.ts';
export type { Reason } from './recognise/recognise.ts';
export { type Failure, isFailure, type Results } from './results.ts';
export type { LocatedObject } from './scene/locate.ts';
export { type ServeOptions, type Serving, serve } from './server/serve.ts';
