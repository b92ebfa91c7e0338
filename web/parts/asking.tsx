import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { getJson } from '../api.ts';
import { type Summary, useBatch } from '../batch.ts';
import type { Enrolling } from '../enrolment.ts';
import { useServer } from '../server.ts';
import { EmptyGallery } from './enrolment.tsx';
import { UnitSelect, useDrop } from './inputs.tsx';
import { Pickers, Prompt, Results } from './results.tsx';
import { Samples } from './samples.tsx';
import { Heading } from './states.tsx';

interface AskingProps<Value> {
  /** The screen's name, which is its route's too. */
  title: string;
  about: string;
  noun: string;
  doing: string;
  enrolment: Enrolling;
  /** Whether the route heeds size, and so takes a unit and draws an overlay. */
  aligns?: boolean;
  top?: number;
  summarise(value: Value): Summary;
  children(value: Value, file: File, unit?: string): ComponentChildren;
}

/** A screen that asks the gallery about each of some files. */
export function Asking<Value>(props: AskingProps<Value>) {
  const { title, about, noun, doing, enrolment, aligns, top, summarise, children } = props;
  const { identities, notify } = useServer();
  const [files, setFiles] = useState<File[]>([]);
  const [unit, setUnit] = useState<string>();
  const isEmpty = identities.length === 0;
  const batch = useBatch({
    files,
    ask: (file, signal, isShown) =>
      getJson<Value>(title.toLowerCase(), {
        query: { unit, top, overlay: aligns && isShown },
        files: { file },
        signal,
      }),
    summarise,
    options: [unit],
    usesGallery: true,
  });
  useDrop(isEmpty ? () => notify('There is nothing to compare with yet. Enroll some shapes first.') : setFiles);
  return (
    <>
      <Heading title={title} about={about}>
        {aligns && !isEmpty && <UnitSelect unit={unit} onChange={setUnit} />}
        {(batch.value || batch.busy) && <Pickers noun={noun} onFiles={setFiles} />}
      </Heading>
      <Results
        batch={batch}
        doing={doing}
        prompt={
          isEmpty ? (
            <EmptyGallery enrolment={enrolment} />
          ) : (
            <Prompt noun={noun} onFiles={setFiles}>
              Any pose will do.
            </Prompt>
          )
        }
      >
        {(value, file) => children(value, file, unit)}
      </Results>
      <Samples onFiles={setFiles} />
    </>
  );
}
