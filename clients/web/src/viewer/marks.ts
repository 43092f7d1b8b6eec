// The impact point and the curve, drawn over the model.
import { BufferGeometry, Group, Points, PointsMaterial, Vector3 } from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { DISC_SHADING, ON_TOP } from "./overlays";
import { afterChunk } from "./poses";

const COLOR = 0xff6a3d;

export class Marks {
  readonly root = new Group();
  private readonly center: Points;
  private readonly curve = new Line2(new LineGeometry(), new LineMaterial({ ...ON_TOP, color: COLOR, linewidth: 4 }));

  constructor() {
    const material = new PointsMaterial({ ...ON_TOP, color: COLOR, size: 20, sizeAttenuation: false });
    material.onBeforeCompile = (shader) => {
      shader.fragmentShader = afterChunk(shader.fragmentShader, "color_fragment", DISC_SHADING);
    };
    this.center = new Points(new BufferGeometry().setFromPoints([new Vector3()]), material);
    this.root.add(this.center, this.curve);
    this.root.renderOrder = 3;
    this.set(null, []);
  }

  /** In stage space. */
  set(center: Vector3 | null, curve: Vector3[]): void {
    this.center.visible = center !== null;
    if (center) this.center.position.copy(center);
    this.curve.visible = curve.length > 1;
    if (!this.curve.visible) return;
    this.curve.geometry.dispose();
    this.curve.geometry = new LineGeometry().setFromPoints(curve);
  }
}
