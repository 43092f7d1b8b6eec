// A fragment as a solid: its mass and its hulls.
import { Matrix3, Matrix4, type Quaternion, Ray, Vector3 } from "three";

import type { Fragment } from "./graph.js";

export interface Hull {
  /** Relative to the piece's centre. */
  readonly points: Float32Array;
  readonly indices: ArrayLike<number>;
}

export interface Piece extends Fragment {
  readonly centre: Vector3;
  /** Of a sphere about the centre that holds the hulls. */
  readonly radius: number;
  /** The principal moments of inertia, and their axes. An anchored piece has none. */
  readonly moments: Vector3;
  readonly axes: Quaternion;
  readonly hulls: readonly Hull[];
  readonly friction: number;
  readonly restitution: number;
}

export function scalePiece(piece: Piece, scale: number): Piece {
  return {
    ...piece,
    mass: piece.mass * scale ** 3,
    centre: piece.centre.clone().multiplyScalar(scale),
    radius: piece.radius * scale,
    moments: piece.moments.clone().multiplyScalar(scale ** 5),
    hulls: piece.hulls.map(({ points, indices }) => ({ points: points.map((value) => value * scale), indices })),
  };
}

export const massOf = (pieces: readonly Piece[]): number => pieces.reduce((sum, { mass }) => sum + mass, 0);

export function centreOf(pieces: readonly Piece[]): Vector3 {
  const moment = pieces.reduce((sum, { centre, mass }) => sum.addScaledVector(centre, mass), new Vector3());
  return moment.divideScalar(massOf(pieces));
}

/** The inertia tensor about the common centre of mass, by the parallel axis theorem. */
export function inertiaOf(pieces: readonly Piece[]): Matrix3 {
  const tensor = new Matrix3().multiplyScalar(0);
  const addOuter = (vector: Vector3, weight: number): void => {
    for (let i = 0; i < 9; i++) tensor.elements[i] += weight * vector.getComponent(i % 3) * vector.getComponent(Math.floor(i / 3));
  };
  const [common, axes, vector] = [centreOf(pieces), new Matrix4(), new Vector3()];
  for (const piece of pieces) {
    axes.makeRotationFromQuaternion(piece.axes);
    for (let k = 0; k < 3; k++) addOuter(vector.setFromMatrixColumn(axes, k), piece.moments.getComponent(k));
    addOuter(vector.subVectors(piece.centre, common), -piece.mass);
    for (const diagonal of [0, 4, 8]) tensor.elements[diagonal] += piece.mass * vector.lengthSq();
  }
  return tensor;
}

/** Whether a hull of these pieces lies on a ray, within `length` of its origin. */
export function blocks(pieces: readonly Piece[], ray: Ray, length: number): boolean {
  const [local, a, b, c, found] = [new Ray(), new Vector3(), new Vector3(), new Vector3(), new Vector3()];
  return pieces.some(({ centre, radius, hulls }) => {
    if (centre.distanceToSquared(ray.origin) > (length + radius) ** 2 || ray.distanceSqToPoint(centre) > radius ** 2) return false;
    local.copy(ray).origin.sub(centre);
    return hulls.some(({ points, indices }) => {
      for (let i = 0; i < indices.length; i += 3) {
        a.fromArray(points, 3 * indices[i]);
        b.fromArray(points, 3 * indices[i + 1]);
        c.fromArray(points, 3 * indices[i + 2]);
        if (local.intersectTriangle(a, b, c, false, found) && found.distanceTo(local.origin) < length) return true;
      }
      return false;
    });
  });
}
