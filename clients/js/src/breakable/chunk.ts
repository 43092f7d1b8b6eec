// An island with its body.
import { Matrix4, Vector3 } from "three";

import type { DebrisState } from "./debris.js";
import type { Island, Point } from "./graph.js";
import type { Body } from "./physics.js";
import { type Piece, centreOf } from "./piece.js";

/** What a game may read of an island. */
export interface BreakableIsland<Native> {
  /** The engine's own body. The prop removes it. */
  readonly body: Native;
  readonly pieces: readonly Piece[];
  readonly mass: number;
  readonly anchored: boolean;
  /** Of the centre of mass, in the world. */
  readonly position: Vector3;
}

export class Chunk<Native> implements BreakableIsland<Native>, DebrisState {
  readonly matrix = new Matrix4();
  awake = true;
  /** Also true of a body that only creeps or trembles, which an engine may never put to sleep. */
  asleep = false;
  secondsAsleep = 0;
  size = 1;
  /** The seconds for which it is still harmless, and for which it still passes through its parent. */
  graceLeft = 0;
  passLeft = 0;

  constructor(readonly island: Island<Piece>, readonly rigid: Body<Native>) {}

  get body(): Native {
    return this.rigid.native;
  }

  get pieces(): Piece[] {
    return this.island.pieces;
  }

  get mass(): number {
    return this.island.mass;
  }

  get anchored(): boolean {
    return this.island.anchored;
  }

  get position(): Vector3 {
    return this.toWorld(centreOf(this.pieces));
  }

  /** Takes a point of the whole prop to where this island has carried it. */
  toWorld(point: Point): Vector3 {
    const { origin, position, quaternion } = this.rigid;
    return new Vector3().subVectors(point, origin).applyQuaternion(quaternion).add(position);
  }

  toLocal(point: Point): Vector3 {
    return this.turnToLocal(new Vector3().subVectors(point, this.rigid.position)).add(this.rigid.origin);
  }

  turnToLocal(vector: Vector3): Vector3 {
    return vector.clone().applyQuaternion(this.rigid.quaternion.clone().invert());
  }

  /** Sets `matrix` from the body's pose. A fading island shrinks toward its centre. */
  pose(worldToProp: Matrix4, scale: number): void {
    const position = this.toWorld(new Vector3());
    if (this.size < 1) position.lerp(this.position, 1 - this.size);
    this.matrix.compose(position, this.rigid.quaternion, new Vector3().setScalar(scale * this.size)).premultiply(worldToProp);
  }
}
