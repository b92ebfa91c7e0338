import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { droppedFiles, pickedFiles } from '../files.ts';
import { symbolOf, UNITS } from '../format.ts';

interface TakesFiles {
  onFiles(files: File[]): void;
  children: ComponentChildren;
}

export function DropZone({ onFiles, children, kind = '' }: TakesFiles & { kind?: string }) {
  const [isOver, setOver] = useState(false);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: each zone holds a button that does the same
    <div
      class={`zone ${kind} ${isOver ? 'over' : ''}`}
      onDragOver={() => setOver(true)}
      onDragLeave={() => setOver(false)}
      onDrop={async ({ dataTransfer }) => {
        setOver(false);
        const files = dataTransfer ? await droppedFiles(dataTransfer) : [];
        if (files.length > 0) onFiles(files);
      }}
    >
      {children}
    </div>
  );
}

interface PickerProps extends TakesFiles {
  takes?: 'file' | 'files' | 'folder';
  isPrimary?: boolean;
  disabled?: boolean;
}

export const Picker = ({ onFiles, children, takes = 'file', isPrimary, disabled }: PickerProps) => (
  <label class={`button ${isPrimary ? 'primary' : ''}`}>
    {children}
    <input
      class="unseen"
      type="file"
      disabled={disabled}
      multiple={takes === 'files'}
      {...{ webkitdirectory: takes === 'folder' }}
      onChange={({ currentTarget: input }) => {
        const files = pickedFiles(input.files);
        input.value = '';
        if (files.length > 0) onFiles(files);
      }}
    />
  </label>
);

export const UnitSelect = ({ unit, onChange }: { unit?: string; onChange(unit?: string): void }) => (
  <label class="field" title="The unit of files that state none">
    Unit
    <select value={unit ?? ''} onChange={({ currentTarget }) => onChange(currentTarget.value || undefined)}>
      <option value="">as in the file</option>
      {UNITS.map((name) => (
        <option key={name} value={name}>
          {symbolOf(name)}
        </option>
      ))}
    </select>
  </label>
);

interface ChoiceProps<Option> {
  label: string;
  options: readonly Option[];
  value: Option;
  onChange(option: NoInfer<Option>): void;
}

export const Choice = <Option extends string>({ label, options, value, onChange }: ChoiceProps<Option>) => (
  <fieldset class="choice" aria-label={label}>
    {options.map((option) => (
      <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
        {option}
      </button>
    ))}
  </fieldset>
);
