import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { getJson } from '../api.ts';
import { type Summary, useBatch } from '../batch.ts';
import { lacksCamera, mayBeCamera, withCamera } from '../companions.ts';
import type { Enrolling } from '../enrolment.ts';
import { useServer } from '../server.ts';
import { CameraForm } from './camera.tsx';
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
  const [given, setGiven] = useState<File[]>([]);
  const [camera, setCamera] = useState<File>();
  const files = useMemo(
    () => given.map((file) => (camera && lacksCamera(file) ? withCamera(file, camera) : file)),
    [given, camera],
  );
  const take = (taken: File[]) => (taken.length === 1 && mayBeCamera(taken[0]) ? setCamera(taken[0]) : setGiven(taken));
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
  useDrop(isEmpty ? () => notify('There is nothing to compare with yet. Enroll some shapes first.') : take);
  return (
    <>
      <Heading title={title} about={about}>
        {aligns && !isEmpty && <UnitSelect unit={unit} onChange={setUnit} />}
        {(batch.value || batch.busy) && <Pickers noun={noun} onFiles={take} />}
      </Heading>
      {(given.some(lacksCamera) || (camera && given.length === 0)) && (
        <CameraForm camera={camera} onCamera={setCamera} />
      )}
      <Results
        batch={batch}
        doing={doing}
        prompt={
          isEmpty ? (
            <EmptyGallery enrolment={enrolment} />
          ) : (
            <Prompt noun={noun} onFiles={take}>
              Any pose will do. Drop a depth PNG with its camera file.
            </Prompt>
          )
        }
      >
        {(value, file) => children(value, file, unit)}
      </Results>
      <Samples onFiles={take} />
    </>
  );
}
