import {
  Box3,
  type Material,
  type Mesh,
  type Object3D,
  OrthographicCamera,
  Points,
  Scene,
  Vector3,
  WebGLRenderer,
} from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const TURN = Math.PI / 18;
const SHIFT_PIXELS = 40;
const ZOOM = 0.85;
/** The share of the canvas that a fitted object spans. */
const FILL = 0.76;
/** Objects are about one unit in radius. This is far outside any. */
const DISTANCE = 100;

/** How many of a cloud's dots are drawn while the view moves. Their number follows the time that a frame takes. */
const PACE = { first: 60_000, least: 20_000, most: 2_000_000, frameMs: 40, change: 1.3 };
const REST_MS = 300;

/** A close view takes in this many of a place's radii, but shows no less than a share of the whole. */
const CLOSE = { radii: 7, zoom: 1.8 };

/** Smooth edges would double the time of its picture without a GPU, and its dots are too small to gain by them. */
export const isLargeCloud = (object: Object3D): boolean =>
  object instanceof Points && object.geometry.attributes.position.count > PACE.first;

/** Somewhere to look at, and the side to look from. */
export interface Place {
  centre: number[];
  radius: number;
  direction: number[];
}

/** A canvas that draws when something changes, and that the mouse, a finger or the keyboard can turn. */
export class Stage {
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  readonly camera = new OrthographicCamera(-1, 1, 1, -1, 0, 2 * DISTANCE);
  private readonly controls: OrbitControls;
  private readonly resizes = new ResizeObserver(() => this.resize());
  private readonly direction: Vector3;
  /** The objects' width and height, as first seen. */
  private readonly extent = new Vector3(1, 1, 1);
  /** Hears of each picture, to move what is laid over it. */
  onDraw?: () => void;
  private frame = 0;
  private rest = 0;
  private dots = PACE.first;
  private readonly canvas: HTMLCanvasElement;

  constructor(canvas: HTMLCanvasElement, isUpright: boolean, antialias: boolean) {
    this.canvas = canvas;
    this.renderer = new WebGLRenderer({ canvas, antialias, alpha: true });
    this.direction = isUpright ? new Vector3(0.45, -0.8, 0.7).normalize() : new Vector3(0, 0, 1);
    if (isUpright) this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener('change', () => this.draw());
    canvas.addEventListener('keydown', (event) => this.press(event));
    this.resizes.observe(canvas);
  }

  /** Takes over `objects`, and frees those that it showed before. The camera stays. */
  show(objects: Object3D[]): void {
    for (const { geometry, material } of this.scene.children as Mesh[]) {
      geometry.dispose();
      (material as Material).dispose();
    }
    this.scene.clear();
    for (const object of objects) this.scene.add(object);
    this.draw();
  }

  turnTo({ centre, radius, direction }: Place): void {
    const { camera, controls } = this;
    controls.target.fromArray(centre);
    camera.position.fromArray(direction).setLength(DISTANCE).add(controls.target);
    camera.zoom = Math.max(0.8, Math.min(CLOSE.zoom, (2 * camera.top) / (CLOSE.radii * radius)));
    camera.updateProjectionMatrix();
    controls.update();
    this.draw();
  }

  reset(): void {
    const { camera, controls, scene } = this;
    camera.position.copy(this.direction);
    camera.lookAt(0, 0, 0);
    scene.quaternion.copy(camera.quaternion).invert();
    scene.updateMatrixWorld();
    const seen = new Box3();
    for (const object of scene.children) if (!object.userData.isAside) seen.expandByObject(object, true);
    scene.quaternion.identity();
    if (!seen.isEmpty()) seen.getSize(this.extent);
    seen.getCenter(controls.target).applyQuaternion(camera.quaternion);
    camera.position.copy(controls.target).addScaledVector(this.direction, DISTANCE);
    camera.zoom = 1;
    controls.update();
    this.resize();
  }

  /** Large clouds are drawn by fewer and larger dots at once, and in full when the view has come to rest. */
  draw(dots = this.dots): void {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.rest);
    this.frame = requestAnimationFrame((start) => {
      const thinned = this.scene.children.filter(({ visible, userData }) => visible && userData.thinTo?.(dots));
      this.renderer.render(this.scene, this.camera);
      this.onDraw?.();
      if (thinned.length === 0) return;
      this.rest = window.setTimeout(() => this.draw(Infinity), REST_MS);
      requestAnimationFrame((end) => {
        const change = end - start < PACE.frameMs ? PACE.change : 1 / PACE.change;
        this.dots = Math.max(PACE.least, Math.min(PACE.most, change * dots));
      });
    });
  }

  dispose(): void {
    this.show([]);
    cancelAnimationFrame(this.frame);
    clearTimeout(this.rest);
    this.resizes.disconnect();
    this.controls.dispose();
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0) return;
    const perPixel = Math.max(this.extent.x / width, this.extent.y / height) / FILL;
    const [right, top] = [(perPixel * width) / 2, (perPixel * height) / 2];
    Object.assign(this.camera, { left: -right, right, top, bottom: -top }).updateProjectionMatrix();
    this.renderer.setDrawingBufferSize(width, height, devicePixelRatio);
    this.draw();
  }

  private press(event: KeyboardEvent): void {
    const { controls } = this;
    function move(right: number, down: number): void {
      if (event.shiftKey) controls.pan(SHIFT_PIXELS * right, SHIFT_PIXELS * down);
      else if (right) controls.rotateLeft(TURN * right);
      else controls.rotateUp(TURN * down);
    }
    const actions: Record<string, () => void> = {
      ArrowLeft: () => move(-1, 0),
      ArrowRight: () => move(1, 0),
      ArrowUp: () => move(0, -1),
      ArrowDown: () => move(0, 1),
      '+': () => controls.dollyIn(ZOOM),
      '=': () => controls.dollyIn(ZOOM),
      '-': () => controls.dollyOut(ZOOM),
      Home: () => this.reset(),
    };
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }
}
