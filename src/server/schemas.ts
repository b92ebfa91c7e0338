import { type TSchema, Type } from 'typebox';
import { METRES_PER_UNIT, type Unit } from '../geometry/shape.ts';

const number = (description: string) => Type.Number({ description });
const numbers = (description: string) => Type.Array(Type.Number(), { description });
const packed = (description: string) => Type.String({ contentEncoding: 'base64', description });
const orNull = (description: string) => Type.Union([Type.String(), Type.Null()], { description });
const { Optional } = Type;

/** Each candidate costs an alignment, and no one request may hold a thread for long. */
const MAX_TOP = 100;

const file = Type.String({ description: 'The name that the file was sent under.' });
const unit = Type.Unsafe<Unit>({ type: 'string', enum: Object.keys(METRES_PER_UNIT) });
export const id = Type.String({ minLength: 1, description: 'An identity in the gallery.' });
export const top = Optional(Type.Integer({ minimum: 1, maximum: MAX_TOP, description: 'How many to list.' }));
export const givenUnit = Optional(Type.Unsafe<Unit>({ ...unit, description: 'The unit of files that state none.' }));
export const camera = Optional(
  Type.String({ description: 'For 16-bit depth PNGs in millimetres: `fx,fy,cx,cy`, in pixels.' }),
);
const tolerance = Optional(
  Type.Number({ exclusiveMinimum: 0, description: "The largest deviation that passes, in the reference's units." }),
);
export const inspecting = {
  tolerance,
  minCoverage: Optional(Type.Number({ minimum: 0, maximum: 1, description: 'The least coverage that can pass.' })),
  scanUnit: Optional(Type.Unsafe<Unit>({ ...unit, description: "The scan's unit, if it states none." })),
  referenceUnit: Optional(Type.Unsafe<Unit>({ ...unit, description: "The reference's unit, if it states none." })),
  report: Optional(Type.Boolean({ description: 'Adds the inspection report.' })),
};
export const teaching = {
  size: Optional(Type.Boolean({ description: 'Size is evidence for the class.' })),
  pose: Optional(Type.Literal('aligned', { description: 'All shapes stand the same way up.' })),
  views: Optional(Type.Boolean({ description: 'The shapes are whole, and single views will be classified.' })),
};
export const place = Optional(
  Type.Integer({ minimum: 0, description: "A shape's place in a file that holds several." }),
);
const transform = Type.Array(Type.Number(), {
  minItems: 16,
  maxItems: 16,
  description: "A row-major 4×4 from the scan's coordinates onto the reference's.",
});

const error = Type.Object({ code: Type.String(), message: Type.String() });
const Failure = Type.Object({ file, error });
const Problem = (description: string) => Type.Object({ error }, { description });

/** A route's answers: `success`, and the ways to fail that all have. */
export const answers = <Success extends TSchema | { content: object }>(success: Success) => ({
  200: success,
  '4xx': Problem('What is wrong with the request or its file.'),
  503: Problem('The queue is full. Retry-After says how many seconds to wait.'),
});

export const bytesOf = (type: string) => ({ content: { [type]: { schema: Type.Unsafe<Uint8Array>({}) } } });

/** A gallery of landmarks aligns nothing, and leaves out the optional fields. */
const fit = {
  score: number('From 0 to 1; higher is more alike.'),
  mirrored: Type.Boolean({ description: 'The scan fits only as a mirror image, which is not a match.' }),
  transform: Optional(transform),
  scale: Optional(number('The factor in the transform.')),
  rms: Optional(number("The distance left over the overlap, in the reference's units.")),
  overlap: Optional(number('The share of the scan that lies on the reference.')),
  coverage: Optional(number("The share of the reference's surface that the scan shows.")),
  resolution: Optional(
    number("The smallest difference in shape that the scan could have shown, in the reference's units."),
  ),
};
const reason = Optional(
  Type.Enum(['different', 'too-little-seen', 'ambiguous', 'mirrored', 'size', 'out-of-tolerance'], {
    description: 'Why there is no name, or no match.',
  }),
);
const threshold = number('The lowest score that is a match.');
const guessedScale = Optional(number("The factor that was guessed between the files' units."));

export const Status = Type.Object({
  version: Type.String(),
  gallery: Type.String(),
  model: orNull('The classifier, if the server has one.'),
  maxUploadBytes: Type.Integer(),
  extensions: Type.Array(Type.String(), { description: 'Those of the formats that can be read.' }),
});

export const Identity = Type.Object({ id, scans: Type.Integer() });

export const Scan = Type.Object({
  id,
  scan: Type.String({ description: "The start of its shape's digest." }),
  file: orNull('The path or name that it was enrolled from.'),
});

export const Info = Type.Object({
  file,
  format: Type.String(),
  points: Optional(Type.Integer()),
  triangles: Optional(Type.Integer()),
  area: Optional(Type.Number()),
  min: numbers('The low corner of the bounding box.'),
  max: numbers('The high corner.'),
  unit: Optional(unit),
  label: Optional(Type.Union([Type.String(), Type.Number()])),
  dropped: Optional(Type.Integer()),
});

export const Description = Type.Object({ file, method: Type.String(), vector: numbers('The descriptor.') });

export const Picture = Type.Object({
  points: packed('Float32: the x, y and z of each disc, in root mean square radii.'),
  normals: packed('Float32: a unit normal, of either sign, for each disc.'),
  radii: packed('Float32: the radius of each disc.'),
});

const radius = number("The reference's root mean square radius, in its units.");

export const Overlay = Type.Object({
  scan: Picture,
  reference: Picture,
  deviations: packed("Float32, for each disc of the scan, in the reference's units; NaN where it is not measured."),
  radius,
  unit: Optional(unit),
});

export const Body = Type.Object({
  points: packed('Float32: the x, y and z of each point, in root mean square radii.'),
  triangles: Optional(packed('Uint32: three points for each. Without them, each point is drawn as a dot.')),
  normals: Optional(packed('Int8: a normal, of either sign, for each dot.')),
  dot: Optional(number('The radius of a dot.')),
  deviations: Optional(packed("Float32, in the reference's units; NaN where nothing was measured.")),
});

export const Defects = Type.Object({
  reference: Body,
  scan: Body,
  scanMesh: Optional(Body),
  flaws: Body,
  places: Type.Array(
    Type.Object({
      centre: numbers('Where it is drawn.'),
      radius: Type.Number(),
      direction: numbers('A side from which it can be seen.'),
    }),
    { description: 'One for each region.' },
  ),
  radius,
  ratio: number("The scan's radius over the reference's, as they were compared."),
  signed: Type.Boolean(),
  unit: Optional(unit),
});

export const Identified = Type.Object({
  file,
  id: orNull('Null when nothing fits well enough, or when several fit equally.'),
  ambiguous: Type.Boolean(),
  several: Optional(Type.Boolean({ description: 'The scan seems to be a scene of several objects, for `locate`.' })),
  reason,
  threshold,
  candidates: Type.Array(Type.Object({ id, ...fit, overlay: Optional(Overlay) }), {
    description: 'Best first, one for each id.',
  }),
  guessedScale,
  hint: Optional(Type.Object({ id, scale: number('A factor, never guessed, under which this id would match.') })),
});

const Region = Type.Object({
  kind: Type.Enum(['excess', 'missing']),
  deviation: number('Its largest, negative where material is missing.'),
  area: Type.Number(),
  centre: numbers("In the reference's coordinates."),
});

export const Verified = Type.Object({
  file,
  match: Type.Boolean(),
  reason,
  threshold,
  ...fit,
  p95: Optional(number("The 95th percentile of the deviations, in the reference's units.")),
  max: Optional(number('The largest deviation.')),
  tolerance,
  regions: Optional(Type.Array(Region, { description: 'Each connected place past the tolerance, worst first.' })),
  signed: Optional(
    Type.Boolean({ description: 'Whether the reference has an inside, so that deviations have a sign.' }),
  ),
  notes: Optional(Type.Array(Type.String(), { description: 'What limits the inspection.' })),
  overlay: Optional(Defects),
  report: Optional(Type.String({ description: 'The inspection report, as HTML.' })),
  guessedScale,
  hint: Optional(Type.Object({ scale: number('A factor, never guessed, under which the scan would match.') })),
});

export const Laid = Type.Object({
  scene: Body,
  objects: Type.Array(Type.Object({ model: Body, centre: numbers('Where it is drawn.'), radius: Type.Number() })),
});

export const Located = Type.Object({
  file,
  objects: Type.Array(
    Type.Object({
      id,
      score: fit.score,
      pose: numbers("A row-major 4×4 from the enrolled file's coordinates into the scene's."),
      visible: number("The share of the object's outline that is in sight."),
    }),
    { description: 'Best first, one for each instance.' },
  ),
  overlay: Optional(Laid),
  guessedScale,
});

export const Similar = Type.Object({ file, candidates: Type.Array(Type.Object({ id, score: Type.Number() })) });

export const Classified = Type.Object({
  file,
  label: orNull('Null for a shape unlike every class.'),
  top: Type.Array(Type.Object({ label: Type.String(), probability: Type.Number() })),
  novelty: number('How far the shape is from the known ones. Above 1, the label is null.'),
  hint: Type.Optional(
    Type.Object(
      { scale: Type.Number(), text: Type.String() },
      { description: 'Present if its size withheld the label.' },
    ),
  ),
});

export const Step = Type.Object({ stage: Type.String(), done: Type.Integer(), total: Type.Integer() });

export const Trained = Type.Object({
  model: packed('The model file.'),
  labels: Type.Array(Type.String()),
  samples: Type.Integer(),
  validation: Type.Object({ samples: Type.Integer(), accuracy: Type.Number() }),
  failures: Type.Array(Failure),
  warnings: Type.Array(Type.String()),
});

export const Training = {
  description: 'Steps, and then the model or an error.',
  content: { 'application/jsonl': { schema: Type.Union([Step, Trained, Type.Object({ error })]) } },
} as unknown as ReturnType<typeof bytesOf>;

export const Enrolment = Type.Object({
  results: Type.Array(
    Type.Union([Type.Object({ file, id, added: Type.Boolean(), replaced: Optional(Type.Integer()) }), Failure]),
  ),
  warnings: Type.Array(Type.String()),
});

export const Duplicate = Type.Object({
  file,
  shape: place,
  id: Optional(id),
  relation: Type.Enum(['identical', 'moved', 'remeshed', 'rescaled', 'mirrored']),
  scale: number('The factor that takes this file onto the first of its group.'),
});

export const Group = Type.Object({
  files: Type.Array(Duplicate),
  keep: Type.String({ description: 'The file that is best to keep.' }),
  spare: Type.Array(Type.Object({ file, copyOf: file, bytes: Type.Integer() }), {
    description: 'The files that another can stand for.',
  }),
  spareBytes: Type.Integer(),
  resolution: Optional(number('The width of a feature that a cloud of this group could have missed.')),
});

const Plate = Type.Object({ plate: file, contains: file, count: Type.Integer() });

const Revision = Type.Object({
  revisions: Type.Array(file),
  changed: number('The share of the surface that differs.'),
  max: number("The largest difference, in the first file's units."),
  regions: Type.Array(Region),
  png: Optional(packed('The first file, with the changes in colour.')),
});

const Sheet = Type.Object({ sheet: Type.String({ description: 'CSV text.' }) });

export const Duplicates = Type.Array(Type.Union([Group, Plate, Revision, Failure, Sheet]));

export const Canonical = Type.Object({
  shape: Picture,
  field: Type.Object({
    side: Type.Integer({ description: 'Samples along each axis.' }),
    min: numbers('Where the first sample lies.'),
    max: numbers('Where the last lies.'),
    distances: packed('Float32: from each sample to the surface; x runs fastest.'),
  }),
});
