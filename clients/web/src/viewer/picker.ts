// Finds where a ray meets the posed fragments. Triangles are tested only in runs whose bounding sphere it meets.
import { Box3, Quaternion, Ray, Sphere, Triangle, Vector3, type BufferGeometry } from "three";
import type { Batch } from "./batches";
import type { Poses } from "./poses";

export interface Hit {
  fragment: number;
  distance: number;
  /** From the fragment's pivot, before its rotation, as is the normal. */
  point: Vector3;
  normal: Vector3;
}

/** Neighbouring indices that belong to one fragment. */
interface Run {
  geometry: BufferGeometry;
  fragment: number;
  first: number;
  end: number;
  sphere: Sphere;
}

const INDICES_PER_RUN = 3 * 256;

function findRuns({ geometry }: Batch): Run[] {
  const { index } = geometry;
  const [positions, fragments] = [geometry.getAttribute("position"), geometry.getAttribute("fragment")];
  const [box, point] = [new Box3(), new Vector3()];
  const runs: Run[] = [];
  for (let end = 0; index && end < index.count; ) {
    const first = end;
    const limit = Math.min(first + INDICES_PER_RUN, index.count);
    const fragment = fragments.getX(index.getX(first));
    box.makeEmpty();
    for (; end < limit && fragments.getX(index.getX(end)) === fragment; end++) {
      box.expandByPoint(point.fromBufferAttribute(positions, index.getX(end)));
    }
    runs.push({ geometry, fragment, first, end, sphere: box.getBoundingSphere(new Sphere()) });
  }
  return runs;
}

/** The nearer of `nearest` and the run's own first hit. `ray` is in the fragment's frame. */
function hitRun({ geometry, fragment, first, end }: Run, ray: Ray, nearest: Hit | null): Hit | null {
  const { index } = geometry;
  const positions = geometry.getAttribute("position");
  const [triangle, point] = [new Triangle(), new Vector3()];
  for (let i = first; index && i < end; i += 3) {
    triangle.setFromAttributeAndIndices(positions, index.getX(i), index.getX(i + 1), index.getX(i + 2));
    // Fragments are closed, so back faces can only be met from inside one.
    if (!ray.intersectTriangle(triangle.a, triangle.b, triangle.c, true, point)) continue;
    const distance = point.distanceTo(ray.origin);
    if (!nearest || distance < nearest.distance) {
      nearest = { fragment, distance, point: point.clone(), normal: triangle.getNormal(new Vector3()) };
    }
  }
  return nearest;
}

export class Picker {
  private readonly runs: Run[];
  private readonly poses: Poses;

  constructor(batches: Batch[], poses: Poses) {
    this.runs = batches.flatMap(findRuns);
    this.poses = poses;
  }

  /** `ray` is in stage space. */
  pick(ray: Ray): Hit | null {
    const [position, rotation, local] = [new Vector3(), new Quaternion(), new Ray()];
    let nearest: Hit | null = null;
    for (const run of this.runs) {
      this.poses.read(run.fragment, position, rotation);
      rotation.invert();
      local.origin.subVectors(ray.origin, position).applyQuaternion(rotation);
      local.direction.copy(ray.direction).applyQuaternion(rotation).normalize();
      if (local.intersectsSphere(run.sphere)) nearest = hitRun(run, local, nearest);
    }
    return nearest;
  }
}
