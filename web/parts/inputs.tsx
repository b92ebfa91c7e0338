import type { ComponentChildren } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { droppedFiles, pickedFiles, shapeFiles } from '../files.ts';
import { symbolOf, UNITS } from '../format.ts';
import { IsShown, useServer } from '../server.ts';

interface TakesFiles {
  onFiles(files: File[]): void;
  children: ComponentChildren;
}

/** Hands on the 3D files among those given, or says why there are none. */
function useTaking(onFiles: TakesFiles['onFiles']) {
  const { status, notify } = useServer();
  return async (given: File[] | Promise<File[]>): Promise<void> => {
    notify();
    try {
      onFiles(await shapeFiles(await given, status));
    } catch (thrown) {
      notify((thrown as Error).message);
    }
  };
}

/** Takes what is dropped anywhere on the page, while the screen that holds it is shown. */
export function useDrop(onFiles: TakesFiles['onFiles']): void {
  const [isShown, take] = [useContext(IsShown), useTaking(onFiles)];
  useEffect(() => {
    if (!isShown) return;
    const drop = ({ dataTransfer }: DragEvent) => dataTransfer && take(droppedFiles(dataTransfer));
    addEventListener('drop', drop);
    return () => removeEventListener('drop', drop);
  });
}

/** A place that takes its own drops, before the screen does. */
export function DropZone({ onFiles, children, kind = '' }: TakesFiles & { kind?: string }) {
  const [isOver, setOver] = useState(false);
  const take = useTaking(onFiles);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: each zone holds a button that does the same
    <div
      class={`${kind} ${isOver ? 'over' : ''}`}
      onDragOver={() => setOver(true)}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        event.stopPropagation();
        setOver(false);
        if (event.dataTransfer) take(droppedFiles(event.dataTransfer));
      }}
    >
      {children}
    </div>
  );
}

interface PickerProps extends TakesFiles {
  takes?: 'files' | 'folder';
  isPrimary?: boolean;
  disabled?: boolean;
}

export function Picker({ onFiles, children, takes = 'files', isPrimary, disabled }: PickerProps) {
  const take = useTaking(onFiles);
  return (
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
          if (files.length > 0) take(files);
        }}
      />
    </label>
  );
}

interface UnitProps {
  label?: string;
  unit?: string;
  onChange(unit?: string): void;
}

export const UnitSelect = ({ label = 'Unit', unit, onChange }: UnitProps) => (
  <label class="field" title="For files that state no unit">
    {label}
    <select
      aria-label={label}
      value={unit ?? ''}
      onChange={({ currentTarget }) => onChange(currentTarget.value || undefined)}
    >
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
