// Finds the part under the pointer, and draws parts over the model. A fragment may span several parts, so their
// shapes come from a result of their own, which has one fragment for each.
import { Group, Mesh, MeshLambertMaterial, type Material, type Ray } from "three";
import { buildBatches, type Batch } from "./batches";
import { Glb } from "./glb";
import { Layout } from "./layout";
import { Motion } from "./motion";
import { ON_TOP } from "./overlays";
import { Picker } from "./picker";
import { Poses } from "./poses";

const LOOK = { ...ON_TOP, color: 0xc86400, emissive: 0xb85a08 };
/** Where a part is in view, and where it shows through the model. */
const PASSES = [{ depthTest: true, opacity: 0.75 }, { opacity: 0.3 }];
/** A longer move between press and release turns the camera. */
const CLICK_PIXELS = 6;

class Shapes {
  readonly glb: Glb;
  readonly layout: Layout;
  readonly poses: Poses;
  readonly materials: Material[];
  private picker?: Picker;

  constructor(buffer: ArrayBuffer) {
    this.glb = new Glb(buffer);
    this.layout = new Layout(this.glb);
    this.poses = new Poses(this.layout, new Motion(this.glb));
    this.poses.update(0, 0);
    this.materials = PASSES.map((pass) => this.poses.bind(new MeshLambertMaterial({ ...LOOK, ...pass })));
  }

  batches(isWanted: (part: number) => boolean): Batch[] {
    return buildBatches(this.glb, this.layout, ({ extras, mesh }) => (isWanted(extras?.part ?? 0) ? mesh : undefined));
  }

  /** `ray` is in the shapes' own stage space. */
  partAt(ray: Ray): number | null {
    this.picker ??= new Picker(this.batches(() => true), this.poses);
    const hit = this.picker.pick(ray);
    return hit && (this.glb.leaves.find(({ extras }) => extras?.fragment === hit.fragment)?.extras?.part ?? 0);
  }

  dispose(): void {
    for (const resource of [...this.materials, this.poses]) resource.dispose();
  }
}

export class Highlight {
  readonly root = new Group();
  /** Asks for `setShapes`. */
  onNeed: () => void = () => undefined;
  onPoint: (part: number | null) => void = () => undefined;
  onClick: (part: number | null, event: MouseEvent) => void = () => undefined;
  private shapes: Shapes | null = null;
  private parts = new Set<number>();
  private drawn: Batch[] = [];
  private stage: Layout | null = null;
  private isPicking = false;
  /** What the pointer last did while the shapes were on their way. */
  private pending: (() => void) | null = null;

  constructor(
    canvas: HTMLElement,
    rayAt: (event: MouseEvent) => Ray,
    private readonly onChange: () => void,
  ) {
    this.root.renderOrder = 1; // After glass.
    let pressed: MouseEvent | null = null;
    canvas.addEventListener("pointerdown", (event) => (pressed = event));
    canvas.addEventListener("pointermove", (event) => {
      if (!event.buttons && !this.pending) this.pick(rayAt(event), (part) => this.onPoint(part), false);
    });
    canvas.addEventListener("pointerleave", () => this.isPicking && this.onPoint(null));
    canvas.addEventListener("click", (event) => {
      const isStill = pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) < CLICK_PIXELS;
      if (isStill) this.pick(rayAt(event), (part) => this.onClick(part, event), true);
    });
  }

  /** The parts are drawn where they rest, so the model has to rest too. */
  get isShown(): boolean {
    return this.drawn.length > 0;
  }

  setPicking(isPicking: boolean): void {
    this.isPicking = isPicking;
    this.pending = null;
    if (isPicking) this.onNeed();
    else this.onPoint(null);
  }

  setShapes(glb: ArrayBuffer | null): void {
    this.shapes?.dispose();
    this.shapes = glb && new Shapes(glb);
    if (!glb) this.parts.clear();
    if (!glb && this.isPicking) this.onNeed();
    this.draw();
    const { pending } = this;
    this.pending = null;
    if (glb) pending?.();
  }

  /** Fits the shapes to a result, whose bounds may differ from theirs. */
  setStage(stage: Layout | null): void {
    this.stage = stage;
    if (!stage || !this.shapes) return;
    stage.toStage(this.shapes.layout.toWorld(this.root.position.setScalar(0)));
    this.root.scale.setScalar(stage.scale / this.shapes.layout.scale);
  }

  show(parts: number[]): void {
    if (parts.length) this.onNeed();
    if (parts.join() === [...this.parts].join()) return;
    this.parts = new Set(parts);
    this.draw();
  }

  private pick(ray: Ray, report: (part: number | null) => void, mayWait: boolean): void {
    if (!this.isPicking) return;
    if (this.shapes) {
      ray.origin.sub(this.root.position).divide(this.root.scale);
      report(this.shapes.partAt(ray));
    } else if (mayWait) this.pending = () => this.pick(ray, report, false);
  }

  private draw(): void {
    for (const { geometry } of this.drawn) geometry.dispose();
    this.root.clear();
    this.drawn = this.shapes?.batches((part) => this.parts.has(part)) ?? [];
    for (const material of this.shapes?.materials ?? []) {
      for (const { geometry } of this.drawn) this.root.add(new Mesh(geometry, material));
    }
    this.setStage(this.stage);
    this.onChange();
  }
}
