// One result as three.js objects, and everything that it holds on the GPU.
import {
  Group,
  LineSegments,
  Mesh,
  MeshDepthMaterial,
  MeshPhysicalMaterial,
  MeshStandardMaterial,
  Points,
  Vector3,
  type BufferGeometry,
  type Material,
  type Object3D,
  type Ray,
} from "three";
import { buildBatches, type Batch } from "./batches";
import { Glb, item } from "./glb";
import { Layout } from "./layout";
import { Materials } from "./materials";
import { Motion } from "./motion";
import { OVERLAYS } from "./overlays";
import { Picker } from "./picker";
import { Poses } from "./poses";
import type { Display, Point, Shown } from "./types";

export interface Pick {
  /** On the unbroken model, in world space. */
  point: Point;
  normal: Point;
  /** Where it is drawn, in stage space. */
  drawn: Vector3;
}

interface Surface {
  batch: Batch;
  mesh: Mesh;
  own: Material;
  colored: Material;
}

/** Lets lines that lie in a face win over it. */
const BEHIND_LINES = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
const FRAGMENT_SHADING = "diffuseColor.rgb *= vFragmentColor;";

export class Model {
  readonly root = new Group();
  readonly glb: Glb;
  readonly layout: Layout;
  readonly poses: Poses;
  readonly shown: Shown;
  private readonly materials: Materials;
  private readonly shadowMaterial: Material;
  private readonly surfaces: Surface[];
  /** Overlays and pickers are built when first needed. */
  private readonly overlays = new Map<string, Object3D>();
  private readonly pickers = new Map<number, Picker>();
  private level = 0;

  static async load(buffer: ArrayBuffer): Promise<Model> {
    const glb = new Glb(buffer);
    return new Model(glb, await Materials.load(glb));
  }

  private constructor(glb: Glb, materials: Materials) {
    const motion = new Motion(glb);
    this.glb = glb;
    this.materials = materials;
    this.layout = new Layout(glb);
    this.poses = new Poses(this.layout, motion);
    this.shadowMaterial = this.poses.bind(new MeshDepthMaterial());
    this.surfaces = buildBatches(glb, this.layout, (node) => node.mesh).map((batch) => this.addSurface(batch));
    this.shown = {
      report: glb.report,
      duration: motion.duration,
      fragmentCounts: glb.json.scenes.map((_, at) => this.layout.fragments.filter(({ level }) => level === at).length),
      hasColliders: glb.report.params.physics === true,
      bounds: { min: this.layout.bounds.min.toArray(), max: this.layout.bounds.max.toArray() },
    };
  }

  /** The height of the ground in stage space: the animation's floor, or else the model's bottom. */
  get floor(): number {
    const { floor } = this.glb.report.params;
    return this.layout.toStage(new Vector3(0, typeof floor === "number" ? floor : this.layout.bounds.min.y, 0)).y;
  }

  update(display: Display, time: number): void {
    const finest = this.shown.fragmentCounts.length - 1;
    this.level = Math.min(display.level ?? finest, finest);
    this.poses.update(time, display.explode);
    for (const { batch, mesh, own, colored } of this.surfaces) {
      mesh.visible = batch.level === this.level;
      mesh.material = display.colorByFragment ? colored : own;
      mesh.castShadow = !(mesh.material instanceof MeshPhysicalMaterial && mesh.material.transmission > 0);
    }
    for (const overlay of this.overlays.values()) overlay.visible = false;
    for (const { name, build } of OVERLAYS) {
      if (!display[name]) continue;
      const key = [name, this.level].join();
      const overlay = this.overlays.get(key) ?? build(this, this.level);
      overlay.visible = true;
      this.overlays.set(key, overlay);
      this.root.add(overlay);
    }
  }

  /** Where a world point goes, in stage space, when it explodes with the fragment nearest to it. */
  exploded(point: Point, explode: number): Vector3 {
    const staged = this.layout.toStage(new Vector3(...point));
    return explode > 0 ? staged.addScaledVector(this.layout.nearestPivot(staged, this.level), explode) : staged;
  }

  pick(ray: Ray): Pick | null {
    const batches = this.surfaces.map(({ batch }) => batch).filter(({ level }) => level === this.level);
    const picker = this.pickers.get(this.level) ?? new Picker(batches, this.poses);
    this.pickers.set(this.level, picker);
    const hit = picker.pick(ray);
    if (!hit) return null;
    const point = this.layout.toWorld(hit.point.add(item(this.layout.fragments, hit.fragment).pivot));
    return { point: point.toArray(), normal: hit.normal.toArray(), drawn: ray.at(hit.distance, new Vector3()) };
  }

  dispose(): void {
    this.root.removeFromParent();
    for (const { batch, own, colored } of this.surfaces) {
      for (const resource of [batch.geometry, own, colored]) resource.dispose();
    }
    this.root.traverse((object) => {
      if (object instanceof Points || object instanceof LineSegments) {
        (object.geometry as BufferGeometry).dispose();
        (object.material as Material).dispose();
      }
    });
    for (const resource of [this.shadowMaterial, this.materials, this.poses]) resource.dispose();
  }

  private addSurface(batch: Batch): Surface {
    const own = this.poses.bind(this.materials.create(batch, this.layout.scale));
    own.setValues(BEHIND_LINES);
    const color = own.userData.interior ? 0xc8c8c8 : 0xffffff;
    const colored = new MeshStandardMaterial({ ...BEHIND_LINES, color, roughness: 0.7 });
    const mesh = new Mesh(batch.geometry, own);
    mesh.customDepthMaterial = this.shadowMaterial;
    this.root.add(mesh);
    return { batch, mesh, own, colored: this.poses.bind(colored, FRAGMENT_SHADING) };
  }
}
