import { useState } from 'preact/hooks';
import { type Call, getLast, type Step, type Trained } from '../api.ts';
import { bytesOf, renamed } from '../companions.ts';
import { save } from '../files.ts';
import { counted, percent } from '../format.ts';
import { Facts } from '../parts/facts.tsx';
import { Picker, UnitSelect, useDrop } from '../parts/inputs.tsx';
import { Empty, Heading, Problem, Problems } from '../parts/states.tsx';
import { plainly } from '../problems.ts';
import { useRequest } from '../request.ts';
import { useServer } from '../server.ts';
import { unpack } from '../view/packed.ts';

const OPTIONS = [
  { name: 'size', value: true, label: 'True size', about: 'Size tells the classes apart, and new shapes have theirs' },
  {
    name: 'pose',
    value: 'aligned',
    label: 'Upright',
    about: 'All shapes stand the same way up, and new ones will too',
  },
  { name: 'views', value: true, label: 'Single views', about: 'The examples are whole, and new scans show one side' },
];

/** The server takes the first folder of a name for the one that was given, so several are put into one. */
function inOneFolder(files: File[]): File[] {
  const roots = new Set(files.map(({ name }) => name.split('/')[0]));
  return roots.size === 1 ? files : files.map((file) => renamed(file, `classes/${file.name}`));
}

export function Train({ onModel }: { onModel(model: File): void }) {
  const { status, notify } = useServer();
  const [files, setFiles] = useState<File[]>();
  const [step, setStep] = useState<Step>();
  const [query, setQuery] = useState<NonNullable<Call['query']>>({});

  async function train(given: File[], signal: AbortSignal) {
    setStep(undefined);
    if (bytesOf(given) > status.maxUploadBytes)
      throw new Error('These files are too large to send together. Run "shapeprint train FOLDER --out my.model".');
    const trained = await getLast<Trained>('train', { query, files: { file: given }, signal }, setStep);
    const file = new File([unpack(trained.model)], `${given[0].name.split('/')[0]}.model`);
    onModel(file);
    return { ...trained, file };
  }
  const { value, error, busy } = useRequest(files && ((signal) => train(files, signal)), [files, query]);
  function take(given: File[]): void {
    if (busy) notify('A training is running. Cancel it first.');
    else if (given.some(({ name }) => name.includes('/'))) setFiles(inOneFolder(given));
    else notify('Single files name no class. Drop a folder with a subfolder for each class.');
  }
  useDrop(take);
  const picker = (
    <Picker onFiles={take} takes="folder" isPrimary={!value}>
      Choose a folder
    </Picker>
  );
  return (
    <>
      <Heading title="Train" about="Teach a classifier your own kinds of object.">
        {OPTIONS.map(({ name, value, label, about }) => (
          <label key={name} class="field" title={about}>
            <input
              type="checkbox"
              checked={!!query[name]}
              onChange={() => setQuery({ ...query, [name]: query[name] ? undefined : value })}
            />
            {label}
          </label>
        ))}
        {query.size && <UnitSelect unit={query.unit as string} onChange={(unit) => setQuery({ ...query, unit })} />}
        {value && picker}
      </Heading>
      <Problem error={error} />
      {busy && (
        <div class="card progress">
          <div class="row">
            <b role="status">{step ? `${plainly(step.stage)}… ${step.done} of ${step.total}` : 'Reading the files…'}</b>
            <progress aria-label="Training" {...(step && { value: step.done, max: step.total })} />
            <button type="button" onClick={() => setFiles(undefined)}>
              Cancel
            </button>
          </div>
        </div>
      )}
      {value && <Outcome {...value} />}
      {!value && !busy && (
        <div class="card target">
          <Empty title="Drop a folder of classes here">
            <p>Each subfolder is a class, and holds its examples. The server keeps neither them nor the model.</p>
            {picker}
          </Empty>
        </div>
      )}
    </>
  );
}

const Outcome = ({ file, labels, samples, validation, failures, warnings }: Trained & { file: File }) => (
  <div class="card trained">
    <h2>
      Trained {file.name} on {counted(samples, 'shape')}
    </h2>
    <Facts
      facts={{
        [counted(labels.length, 'class', 'classes')]: labels.join(', '),
        [`Accuracy on ${counted(validation.samples, 'held-out shape')}`]:
          validation.samples > 0 ? percent(validation.accuracy) : undefined,
      }}
    />
    <Problems messages={failures.map(({ error }) => plainly(error.message))} />
    {warnings.map((warning) => (
      <p key={warning} class="stale">
        {plainly(warning)}
      </p>
    ))}
    <div class="row">
      <a class="button primary" href="#classify">
        Classify with it
      </a>
      <button type="button" onClick={() => save(file)}>
        Save the model
      </button>
      <small>It is lost with this tab unless you save it.</small>
    </div>
  </div>
);
