import { useState } from 'preact/hooks';
import { useEnrolment } from './enrolment.ts';
import { EnrolmentPanel } from './parts/enrolment.tsx';
import { Classify } from './screens/classify.tsx';
import { Duplicates } from './screens/duplicates.tsx';
import { Gallery } from './screens/gallery.tsx';
import { Identify } from './screens/identify.tsx';
import { Locate } from './screens/locate.tsx';
import { Similar } from './screens/similar.tsx';
import { Train } from './screens/train.tsx';
import { type Claim, Verify } from './screens/verify.tsx';
import { IsShown } from './server.ts';

export const NAMES = ['Identify', 'Verify', 'Locate', 'Similar', 'Gallery', 'Classify', 'Train', 'Duplicates'] as const;
export type Screen = (typeof NAMES)[number];

/** Every screen, and what they hand to each other. */
export function Screens({ shown }: { shown: Screen }) {
  const enrolment = useEnrolment();
  const [claim, setClaim] = useState<Claim>({ files: [] });
  const [model, setModel] = useState<File>();
  const inspect = (file: File, reference: string, scanUnit?: string) => {
    setClaim(({ tolerance }) => ({ files: [file], reference, scanUnit, tolerance }));
    location.hash = 'verify';
  };
  const screens = {
    Identify: <Identify enrolment={enrolment} onInspect={inspect} />,
    Verify: <Verify claim={claim} onChange={(change) => setClaim((old) => ({ ...old, ...change }))} />,
    Locate: <Locate enrolment={enrolment} />,
    Similar: <Similar enrolment={enrolment} />,
    Gallery: <Gallery enrolment={enrolment} />,
    Classify: <Classify model={model} onModel={setModel} />,
    Train: <Train onModel={setModel} />,
    Duplicates: <Duplicates />,
  };
  return (
    <>
      <EnrolmentPanel enrolment={enrolment} />
      {NAMES.map((name) => (
        <section key={name} aria-label={name} hidden={name !== shown}>
          <IsShown.Provider value={name === shown}>{screens[name]}</IsShown.Provider>
        </section>
      ))}
    </>
  );
}
