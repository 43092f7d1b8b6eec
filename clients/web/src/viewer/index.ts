// The playground's view of a result.
import { Vector3, WebGLRenderer, type Ray } from "three";
import { Gestures } from "./gestures";
import { Highlight } from "./highlight";
import { Marks } from "./marks";
import { Model } from "./model";
import { Orbit } from "./orbit";
import { Studio } from "./studio";
import type { Display, Point, Shown, StandIn, Tool } from "./types";

export type { Display, Part, Point, Report, Shown, Tool } from "./types";

const MOST_PIXEL_RATIO = 2;
/** How much the view widens at full explosion, which doubles the model's size. */
const EXPLODED_WIDENING = 0.7;
/** The explosion closes as an animation starts, so that the pieces land where the file has them. */
const CLOSING_SECONDS = 0.2;

export class Viewer {
  /** After a click with the impact tool. In the unbroken model's world space, also when exploded. */
  onImpact: (point: Point, normal: Point) => void = () => undefined;
  /** After a stroke over the model with the curve tool, in the same space. */
  onCurve: (points: Point[]) => void = () => undefined;
  /** After a click with the smash tool. In stage space. */
  onThrow: (ray: Ray) => void = () => undefined;

  readonly highlight: Highlight;
  private readonly renderer = new WebGLRenderer({ antialias: true });
  private readonly studio = new Studio(this.renderer);
  private readonly marks = new Marks();
  private readonly orbit: Orbit;
  private readonly gestures: Gestures;
  private model: Model | null = null;
  private standIn: StandIn | null = null;
  private display: Display = {
    explode: 0,
    colorByFragment: false,
    sites: false,
    bonds: false,
    colliders: false,
    level: null,
  };
  private time = 0;
  private center: Point | null = null;
  private curve: Point[] = [];
  private stroke: Vector3[] = [];
  private latestShow = 0;
  private mustFrame = true;
  private modelIsStale = false;
  private marksAreStale = false;
  private frameIsRequested = false;

  /** Fills `container`, which must have a size of its own. Throws where the browser has no WebGL 2. */
  constructor(container: HTMLElement) {
    const canvas = this.renderer.domElement;
    Object.assign(canvas.style, { display: "block", width: "100%", height: "100%", contain: "size" });
    Object.assign(canvas, { tabIndex: 0, ariaLabel: "The model. Arrows turn it, and plus and minus zoom." });
    container.append(canvas);
    this.studio.scene.add(this.marks.root);
    this.orbit = new Orbit(canvas, this.requestFrame.bind(this));
    this.gestures = this.listen(canvas);
    this.highlight = new Highlight(canvas, (event) => this.orbit.rayAt(event), this.invalidateModel.bind(this));
    this.studio.scene.add(this.highlight.root);
    canvas.addEventListener("webglcontextrestored", () => {
      this.studio.renderEnvironment(this.renderer);
      this.invalidateModel();
    });
    this.resize();
    new ResizeObserver(() => {
      this.resize();
      this.render(); // At once, since resizing clears the canvas.
    }).observe(canvas);
  }

  /**
   * Of overlapping calls only the last is displayed. A call that fails leaves the view as it was.
   * `keepCamera` gives way for a model of a quite different size or place.
   */
  async show(glb: ArrayBuffer, keepCamera: boolean): Promise<Shown> {
    const ticket = ++this.latestShow;
    this.mustFrame ||= !keepCamera;
    const model = await Model.load(glb);
    if (ticket === this.latestShow) this.replaceModel(model);
    else model.dispose();
    return model.shown;
  }

  setDisplay(display: Display): void {
    this.display = { ...display };
    this.marksAreStale = true;
    this.invalidateModel();
  }

  setTime(seconds: number): void {
    if (seconds === this.time) return;
    this.time = seconds;
    this.marksAreStale = true;
    this.invalidateModel();
  }

  setTool(tool: Tool): void {
    this.gestures.setTool(tool);
    this.highlight.setPicking(tool === "parts");
    this.orbit.setDrawing(tool === "curve");
    this.renderer.domElement.style.cursor = tool === "orbit" ? "grab" : "crosshair";
  }

  /** Call it again whenever the stand-in has moved. Null brings the result back. */
  setStandIn(standIn: StandIn | null): void {
    this.standIn?.root.removeFromParent();
    this.standIn = standIn;
    if (standIn) this.studio.scene.add(standIn.root);
    this.invalidateModel();
  }

  setMarks(center: Point | null, curve: Point[]): void {
    this.center = center;
    this.curve = curve;
    this.invalidateMarks();
  }

  /** Returns the camera to where it shows the whole model. */
  frame(): void {
    if (this.model) this.orbit.frame(this.model.layout.bounds.getSize(new Vector3()));
  }

  /** Moves the camera, and returns true, if the key is one of the camera's. */
  steer(event: KeyboardEvent): boolean {
    return this.orbit.steer(event);
  }

  private listen(canvas: HTMLElement): Gestures {
    return new Gestures(canvas, {
      pick: (event) => {
        this.refresh();
        return this.model?.pick(this.orbit.rayAt(event)) ?? null;
      },
      click: ({ point, normal }) => {
        this.onImpact(point, normal);
      },
      aim: (event) => {
        this.onThrow(this.orbit.rayAt(event));
      },
      draw: (stroke) => {
        this.stroke = stroke.map(({ drawn }) => drawn);
        this.invalidateMarks();
      },
      finish: (stroke) => {
        this.onCurve(stroke.map(({ point }) => point));
      },
    });
  }

  private replaceModel(model: Model): void {
    const previous = this.model;
    this.model = model;
    if (!this.mustFrame && previous?.layout.resembles(model.layout)) this.orbit.carry(previous.layout, model.layout);
    else this.frame();
    this.mustFrame = false;
    this.studio.scene.add(model.root);
    this.highlight.setStage(model.layout);
    this.modelIsStale = this.marksAreStale = true;
    previous?.root.removeFromParent();
    this.render(); // While the previous materials still hold their shaders, which the new ones mostly share.
    previous?.dispose();
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, MOST_PIXEL_RATIO));
    this.orbit.setAspect(clientWidth / clientHeight);
  }

  private invalidateModel(): void {
    this.modelIsStale = true;
    this.requestFrame();
  }

  private invalidateMarks(): void {
    this.marksAreStale = true;
    this.requestFrame();
  }

  private requestFrame(): void {
    if (this.frameIsRequested) return;
    this.frameIsRequested = true;
    requestAnimationFrame(() => {
      if (this.frameIsRequested) this.render();
    });
  }

  /** Brings the scene up to date with the settings. */
  private refresh(): void {
    const { model, display } = this;
    if (model && this.modelIsStale) {
      const [opening, time] = this.highlight.isShown ? [0, 0] : [display.explode, this.time];
      const explode = opening * Math.max(0, 1 - time / Math.min(CLOSING_SECONDS, model.shown.duration || 1));
      model.update({ ...display, explode }, time);
      this.studio.setFloor(model.floor + explode * Math.min(model.floor, 0));
      this.orbit.camera.zoom = 1 / (1 + EXPLODED_WIDENING * explode);
      this.orbit.camera.updateProjectionMatrix();
      this.renderer.shadowMap.needsUpdate = true;
    }
    if (model && this.marksAreStale) {
      const place = (point: Point): Vector3 => model.exploded(point, display.explode);
      // The marks belong to the model at rest.
      if (this.time > 0) this.marks.set(null, this.stroke);
      else this.marks.set(this.center && place(this.center), this.stroke.length > 0 ? this.stroke : this.curve.map(place));
    }
    const standIn = this.highlight.isShown ? null : this.standIn;
    if (model) model.root.visible = !standIn;
    this.marks.root.visible = !standIn;
    if (this.standIn) this.standIn.root.visible = !!standIn;
    if (standIn) this.studio.setFloor(standIn.floor);
    this.modelIsStale = this.marksAreStale = false;
  }

  private render(): void {
    this.frameIsRequested = false;
    this.refresh();
    this.renderer.render(this.studio.scene, this.orbit.camera);
  }
}
