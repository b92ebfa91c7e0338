import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type Object3D, type Ray, Raycaster, Vector2, Vector3 } from 'three';
import { isLargeCloud, type Place, Stage } from '../view/stage.ts';
import { Problem } from './states.tsx';

interface ViewerProps {
  /** The view is fitted again whenever this changes. */
  label: string;
  /** They are drawn again with every render. */
  objects?: Record<string, Object3D>;
  /** Whether the objects are in their own axes, z up, and not already posed for viewing. */
  isUpright?: boolean;
  /** The view turns to this whenever it is new. */
  focus?: Place;
  /** Labels that follow places in the scene. */
  pins?: { centre: number[]; content: ComponentChildren }[];
  /** What to say of the place under the pointer. `pixel` is a pixel's width in the scene. */
  read?(ray: Ray, pixel: number): string | undefined;
  children?: ComponentChildren;
}

export function Viewer({ label, objects, isUpright = false, focus, pins = [], read, children }: ViewerProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const board = useRef<HTMLDivElement>(null);
  const [made, setMade] = useState<{ stage: Stage; antialias: boolean }>();
  const [error, setError] = useState<Error>();
  const [reading, setReading] = useState<{ text?: string; left: number; top: number }>();
  const antialias = !Object.values(objects ?? {}).some(isLargeCloud);
  const stage = made?.antialias === antialias ? made.stage : undefined;
  useEffect(() => {
    try {
      const fresh = new Stage(canvas.current as HTMLCanvasElement, isUpright, antialias);
      setMade({ stage: fresh, antialias });
      return () => fresh.dispose();
    } catch {
      setError(new Error('The 3D view needs WebGL 2, which this browser does not offer.'));
    }
  }, [antialias]);
  useEffect(() => stage?.show(Object.values(objects ?? {})), [stage, objects]);
  useEffect(() => stage?.reset(), [stage, label, !objects]);
  useEffect(() => focus && stage?.turnTo(focus), [stage, label, focus]);
  useEffect(() => {
    if (!stage) return;
    stage.onDraw = () => {
      for (const [i, pin] of [...(board.current?.children ?? [])].entries()) {
        const { x, y } = new Vector3(...(pins[i]?.centre ?? [])).project(stage.camera);
        Object.assign((pin as HTMLElement).style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
      }
    };
    stage.draw();
    // A reading alone changes nothing in the picture.
  }, [stage, children, pins.length && pins]);

  function point({ offsetX: left, offsetY: top, buttons, type }: PointerEvent) {
    if (!stage || !read || (buttons && type === 'pointermove')) return setReading(undefined);
    const { clientWidth, clientHeight } = canvas.current as HTMLCanvasElement;
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2((2 * left) / clientWidth - 1, 1 - (2 * top) / clientHeight), stage.camera);
    setReading({ text: read(caster.ray, (2 * stage.camera.top) / stage.camera.zoom / clientHeight), left, top });
  }

  return (
    <div class="viewer">
      <canvas
        key={antialias}
        ref={canvas}
        tabIndex={0}
        aria-label={`3D view of ${label}. Arrow keys turn it, and with Shift move it. Plus and minus zoom, and Home resets.`}
        aria-busy={!objects}
        onPointerMove={point}
        onPointerUp={point}
        onPointerLeave={({ pointerType }) => pointerType === 'touch' || setReading(undefined)}
      />
      <div ref={board} class="pins">
        {pins.map(({ content }, i) => (
          <span key={i}>{content}</span>
        ))}
      </div>
      {reading?.text && (
        <output class="reading" style={{ left: `${reading.left}px`, top: `${reading.top}px` }}>
          {reading.text}
        </output>
      )}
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
