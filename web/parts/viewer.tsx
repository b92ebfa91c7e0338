import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Object3D } from 'three';
import { Stage } from '../view/stage.ts';
import { Problem } from './states.tsx';

interface ViewerProps {
  label: string;
  /** The view is fitted again whenever these are new. They are drawn again with every render. */
  objects?: Record<string, Object3D>;
  /** Whether the objects are in their own axes, z up, and not already posed for viewing. */
  isUpright?: boolean;
  children?: ComponentChildren;
}

export function Viewer({ label, objects, isUpright = false, children }: ViewerProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [stage, setStage] = useState<Stage>();
  const [error, setError] = useState<Error>();
  useEffect(() => {
    try {
      const made = new Stage(canvas.current as HTMLCanvasElement, isUpright);
      setStage(made);
      return () => made.dispose();
    } catch {
      setError(new Error('The 3D view needs WebGL 2, which this browser does not offer.'));
    }
  }, []);
  useEffect(() => stage?.show(Object.values(objects ?? {})), [stage, objects]);
  useEffect(() => stage?.draw());
  return (
    <div class="viewer">
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label={`3D view of ${label}. Arrow keys turn it, plus and minus zoom, Home resets.`}
        aria-busy={!objects}
      />
      {children}
      <Problem error={error} />
      <button type="button" class="reset" onClick={() => stage?.reset()}>
        Reset view
      </button>
      <span class="caption">{label}</span>
      <span class="hint">Drag or use the arrow keys to turn</span>
    </div>
  );
}
