// What a prop needs from an engine, and the part of a step that is the same in all.
import { Quaternion, Vector3 } from "three";

import type { Piece } from "./piece.js";

/** A body's velocities and centre of mass, in the world. */
export interface Motion {
  readonly centre: Vector3;
  readonly linear: Vector3;
  readonly angular: Vector3;
}

export const velocityAt = ({ centre, linear, angular }: Motion, point: Vector3): Vector3 =>
  point.clone().sub(centre).cross(angular).negate().add(linear);

/** One of two bodies that touch, as it moved before the step. */
export interface Party<Native> extends Motion {
  readonly native: Native;
  /** Infinite unless it is dynamic. */
  readonly mass: number;
  readonly fixed: boolean;
}

export interface Collision<Native> {
  readonly own: Party<Native>;
  readonly other: Party<Native>;
  readonly point: Vector3;
  /** Into the struck body. */
  readonly normal: Vector3;
  readonly impulse: number;
  /** The other body is a prop's too, and has already shared out the impulse between them. */
  settled?: boolean;
}

export const approachSpeed = <Native>({ own, other, point, normal }: Omit<Collision<Native>, "impulse">): number =>
  velocityAt(other, point).sub(velocityAt(own, point)).dot(normal);

export const reducedMass = (a: number, b: number): number => 1 / (1 / a + 1 / b);

/** An island's rigid body. */
export class Body<Native> {
  /** The pose of `origin`, as it was last read. */
  readonly position = new Vector3();
  readonly quaternion = new Quaternion();
  /** While it has just come loose, it neither takes a hit nor gives one. */
  harmless = false;
  /** The strongest of this step. */
  collision?: Collision<Native>;
  native!: Native;

  /** `origin` is the point of the whole prop at which the body's own space begins. */
  constructor(readonly origin: Vector3, readonly fixed: boolean, readonly minSpeed: number) {}
}

/** Slower than this, in m/s and rad/s, two bodies are not looked at for a hit. */
const SLOW = 0.1;

export const isSlow = ({ linear, angular }: Motion): boolean => linear.lengthSq() + angular.lengthSq() < SLOW ** 2;

/** Stands in for the rolling resistance of rough pieces, in 1/s. */
export const ANGULAR_DAMPING = 0.5;

/** Joins props to a world. One serves all the props of that world. */
export abstract class Physics<Native> {
  readonly props = new Set<{ update(seconds: number): void; dispose(): void }>();
  protected readonly bodies = new Map<Native, Body<Native>>();
  protected disposed = false;

  /** Calls `advance`, in which you step your world once by `seconds`, and then breaks what was hit. */
  step(seconds: number, advance: () => void): void {
    this.checkAlive();
    if (!(Number.isFinite(seconds) && seconds >= 0)) throw new RangeError(`seconds must be a finite number of 0 or more, but is ${seconds}.`);
    this.watch(advance);
    for (const prop of [...this.props]) prop.update(seconds);
  }

  /** Disposes of every prop. Call it before you free the world. */
  dispose(): void {
    for (const prop of [...this.props]) prop.dispose();
    this.disposed = true;
  }

  checkAlive(): void {
    if (this.disposed) throw new Error("This physics has been disposed of.");
  }

  add(body: Body<Native>, pieces: readonly Piece[]): void {
    body.native = this.create(body, pieces);
    this.bodies.set(body.native, body);
  }

  /** Also wakes what lay on the body. */
  remove(body: Body<Native>): void {
    this.bodies.delete(body.native);
    this.destroy(body);
  }

  /** Lets the striker of a collision go on with this change to the velocity that it had before. */
  settle({ own, other }: Collision<Native>, change: Vector3): void {
    if (other.mass === Infinity || !this.exists(other.native)) return;
    this.setVelocity(other.native, other.linear.add(change), other.angular);
    const mirror = this.bodies.get(other.native)?.collision;
    if (mirror?.other === own) mirror.settled = true;
  }

  /** Takes a contact of the step. The normal points from `a` to `b`. */
  protected touch(a: Party<Native>, b: Party<Native>, point: Vector3, normal: Vector3): void {
    const [bodyA, bodyB] = [this.bodies.get(a.native), this.bodies.get(b.native)];
    if (bodyA?.harmless || bodyB?.harmless) return;
    const speed = approachSpeed({ own: b, other: a, point, normal });
    const impulse = speed * reducedMass(a.mass, b.mass);
    const takes = (body?: Body<Native>): body is Body<Native> =>
      !!body && speed > body.minSpeed && impulse < Infinity && impulse > (body.collision?.impulse ?? 0);
    if (takes(bodyA)) bodyA.collision = { own: a, other: b, point, normal: normal.clone().negate(), impulse };
    if (takes(bodyB)) bodyB.collision = { own: b, other: a, point, normal, impulse };
  }

  /** Calls `advance`, and `touch` for its contacts. */
  protected abstract watch(advance: () => void): void;
  protected abstract create(body: Body<Native>, pieces: readonly Piece[]): Native;
  protected abstract destroy(body: Body<Native>): void;
  /** Gives the body the hulls and mass of these pieces, and wakes what lay on it. */
  abstract reshape(body: Body<Native>, pieces: readonly Piece[]): void;
  /** Lets the body pass through these others, and no more through any else. */
  abstract passThrough(body: Body<Native>, others: readonly Body<Native>[]): void;
  /** Reads the body's pose. Returns whether it is awake. */
  abstract readPose(body: Body<Native>): boolean;
  abstract exists(native: Native): boolean;
  abstract motionOf(native: Native): Motion;
  abstract setVelocity(native: Native, linear: Vector3, angular: Vector3): void;
  abstract push(native: Native, impulse: Vector3, point: Vector3): void;
  /** Frees what was kept for these pieces. */
  abstract release(pieces: readonly Piece[]): void;
}
