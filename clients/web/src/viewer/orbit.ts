// The camera and its controls, in stage space.
import { MathUtils, MOUSE, PerspectiveCamera, Raycaster, TOUCH, Vector2, Vector3, type Ray } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Layout } from "./layout";

/** Across the narrower side of the view. */
const HALF_ANGLE = MathUtils.degToRad(16);
const MARGIN = 1.12;
/** A model is flat along an axis where its size is under this share of the others'. */
const FLAT = 0.3;

/** What one press of a key does. */
const TURN_STEP = Math.PI / 24;
const PAN_PIXELS = 24;
const ZOOM_STEP = 0.9;
const ARROWS: Record<string, [left: number, up: number] | undefined> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** From the front and a little above, but facing a flat model's broad side. */
function viewDirection({ x, y, z }: Vector3): Vector3 {
  if (y < FLAT * Math.min(x, z)) return new Vector3(0.4, 1, 1);
  if (x < FLAT * Math.min(y, z)) return new Vector3(1, 0.4, 0.5);
  return new Vector3(0.5, 0.4, 1);
}

export class Orbit {
  readonly camera = new PerspectiveCamera(undefined, 1, 0.02, 100);
  private readonly controls: OrbitControls;
  private readonly element: HTMLElement;

  constructor(element: HTMLElement, onChange: () => void) {
    this.element = element;
    this.controls = new OrbitControls(this.camera, element);
    this.controls.minDistance = 0.05;
    this.controls.maxDistance = 40;
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", onChange);
    this.frame(new Vector3(1, 1, 1));
  }

  /** Shows the whole of a model with these proportions. */
  frame(size: Vector3): void {
    this.camera.position.copy(viewDirection(size)).setLength(MARGIN / Math.sin(HALF_ANGLE));
    this.controls.target.set(0, 0, 0);
    this.controls.update();
  }

  /** A model that is framed stays so, whatever shape the view takes. */
  setAspect(aspect: number): void {
    this.camera.aspect = aspect;
    this.camera.fov = 2 * MathUtils.radToDeg(Math.atan(Math.tan(HALF_ANGLE) / Math.min(1, aspect)));
    this.camera.updateProjectionMatrix();
  }

  /** Arrows orbit, or pan with Shift; plus and minus zoom. Returns whether the key is one of these. */
  steer({ key, shiftKey }: KeyboardEvent): boolean {
    const arrow = ARROWS[key];
    if (arrow && shiftKey) this.controls.pan(PAN_PIXELS * arrow[0], PAN_PIXELS * arrow[1]);
    else if (arrow) {
      this.controls.rotateLeft(TURN_STEP * arrow[0]);
      this.controls.rotateUp(TURN_STEP * arrow[1]);
    } else if (key === "+" || key === "=") this.controls.dollyIn(ZOOM_STEP);
    else if (key === "-") this.controls.dollyOut(ZOOM_STEP);
    else return false;
    return true;
  }

  /** Keeps the view of world space when the stage passes from one result to the next. */
  carry(from: Layout, to: Layout): void {
    for (const point of [this.camera.position, this.controls.target]) to.toStage(from.toWorld(point));
    this.controls.update();
  }

  /** While the left button and one finger draw, the right button and two fingers orbit. */
  setDrawing(drawing: boolean): void {
    const { mouseButtons, touches } = this.controls;
    mouseButtons.LEFT = drawing ? null : MOUSE.ROTATE;
    mouseButtons.RIGHT = drawing ? MOUSE.ROTATE : MOUSE.PAN;
    touches.ONE = drawing ? null : TOUCH.ROTATE;
    touches.TWO = drawing ? TOUCH.DOLLY_ROTATE : TOUCH.DOLLY_PAN;
  }

  rayAt({ clientX, clientY }: MouseEvent): Ray {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const point = new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    const caster = new Raycaster();
    this.camera.updateMatrixWorld();
    caster.setFromCamera(point, this.camera);
    return caster.ray;
  }
}
