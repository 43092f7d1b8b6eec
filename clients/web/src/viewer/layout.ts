// Where a result's fragments rest. All drawing is in stage space, where the unbroken model's bounds are centred on
// the origin and their corners lie on the unit sphere, so neither its scale nor its offset costs precision.
import { Box3, Vector3 } from "three";
import { item, type Glb } from "./glb";
import type { Point } from "./types";

export const ORIGIN: Point = [0, 0, 0];
const MOST_SIMILAR_RATIO = 3;

export interface Fragment {
  /** The centre of mass, in stage space. */
  pivot: Vector3;
  cell: number;
  level: number;
  parent: number | undefined;
}

function measure(glb: Glb): Box3 {
  const bounds = new Box3();
  const corner = new Vector3();
  const offset = new Vector3();
  for (const node of glb.leaves) {
    offset.fromArray(node.translation ?? ORIGIN);
    for (const primitive of glb.primitives(node.mesh)) {
      const { min = ORIGIN, max = ORIGIN } = glb.accessor(primitive.attributes.POSITION);
      bounds.expandByPoint(corner.fromArray(min).add(offset));
      bounds.expandByPoint(corner.fromArray(max).add(offset));
    }
  }
  return bounds.isEmpty() ? new Box3(new Vector3(), new Vector3()) : bounds;
}

export class Layout {
  /** In world space. */
  readonly bounds: Box3;
  /** Stage units to a world unit. */
  readonly scale: number;
  /** By their number in the file. */
  readonly fragments: Fragment[];
  private readonly center: Vector3;

  constructor(glb: Glb) {
    this.bounds = measure(glb);
    this.center = this.bounds.getCenter(new Vector3());
    this.scale = 1 / (this.center.distanceTo(this.bounds.max) || 1);
    const pieces =
      glb.report.pieces ??
      glb.json.nodes.flatMap(({ extras, translation = ORIGIN }) =>
        extras ? [{ ...extras, pivot: translation }] : [],
      );
    this.fragments = pieces.map(({ pivot, cell, level = 0, parent }) => ({
      pivot: this.toStage(new Vector3(...pivot)),
      cell,
      level,
      parent,
    }));
  }

  /** Changes `point` in place. */
  toStage(point: Vector3): Vector3 {
    return point.sub(this.center).multiplyScalar(this.scale);
  }

  /** Changes `point` in place. */
  toWorld(point: Vector3): Vector3 {
    return point.divideScalar(this.scale).add(this.center);
  }

  /** Whether a camera that suits one of the two suits the other. */
  resembles(other: Layout): boolean {
    const ratio = Math.max(this.scale / other.scale, other.scale / this.scale);
    return ratio < MOST_SIMILAR_RATIO && this.bounds.intersectsBox(other.bounds);
  }

  /** The fragment of a level that is this one or holds it. */
  ancestor(fragment: number, level: number): number {
    const { parent, level: own } = item(this.fragments, fragment);
    return own > level && parent !== undefined ? this.ancestor(parent, level) : fragment;
  }

  /** The pivot nearest to a point of the stage. */
  nearestPivot(point: Vector3, level: number): Vector3 {
    let nearest = point;
    let least = Infinity;
    for (const fragment of this.fragments) {
      const distance = fragment.pivot.distanceToSquared(point);
      if (fragment.level === level && distance < least) [nearest, least] = [fragment.pivot, distance];
    }
    return nearest;
  }
}
