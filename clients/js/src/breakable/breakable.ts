// A prop that stands as one body until it is hit (docs/breakable.md).
import { Matrix4, Object3D, type Object3DEventMap, Quaternion, type QuaternionLike, Vector3, type Vector3Like } from "three";

import { type BreakableIsland, Chunk } from "./chunk.js";
import { ageDebris } from "./debris.js";
import { BondGraph, type Island } from "./graph.js";
import type { BreakableModel } from "./model.js";
import { Body, type Collision, type Motion, Physics, approachSpeed, reducedMass, velocityAt } from "./physics.js";
import { type Piece, centreOf, massOf, scalePiece } from "./piece.js";
import { type Share, keepMomentum, scatter, sharesOf } from "./scatter.js";
import { View } from "./view.js";

const DEFAULTS = { toughness: 1, minSpeed: 1, debrisMassShare: 0.01, debrisLifetime: 10, maxDebris: 200 };

export interface BreakableOptions extends Partial<typeof DEFAULTS> {
  position?: Vector3Like;
  quaternion?: QuaternionLike;
  scale?: number;
  /** The unbroken model, to be drawn until a bond breaks. It becomes a child of the prop. */
  intact?: Object3D;
}

export interface BreakableEvents<Native> extends Object3DEventMap {
  break: { point: Vector3; impulse: Vector3; bonds: number; area: number };
  loose: { island: BreakableIsland<Native> };
  swap: { piece: Piece; children: readonly Piece[] };
  /** The island's body no longer exists. */
  debrisremoved: { island: BreakableIsland<Native> };
}

/** For so long, what came loose takes no hits and gives none, so that one burst does not set off the next. */
const GRACE_SECONDS = 0.1;
/** The most that `hit` adds to a piece's speed, in m/s. */
const MAX_SPEED = 30;
const CREEP_SPEED = 0.1;
const SCALE_TOLERANCE = 1e-4;

function checkNumber(name: string, value: number, zero: "or 0" | "not 0"): void {
  if (Number.isFinite(value) && (value > 0 || (value === 0 && zero === "or 0"))) return;
  throw new RangeError(`${name} must be a finite number ${zero === "or 0" ? "of 0 or more" : "above 0"}, but is ${value}.`);
}

function checkVector(name: string, value: Vector3Like): Vector3 {
  if (![value?.x, value?.y, value?.z].every(Number.isFinite)) throw new TypeError(`${name} must have a finite x, y and z.`);
  return new Vector3().copy(value);
}

export class Breakable<Native = unknown> extends Object3D<BreakableEvents<Native>> {
  private readonly settings = { ...DEFAULTS };
  private readonly view: View;
  private readonly chunks = new Set<Chunk<Native>>();
  /** The prop's world matrix when its meshes were last placed. */
  private readonly drawnAt = new Matrix4();
  /** Events wait until the prop is in order, so that a listener may hit, reset or dispose of it. */
  private readonly pending: (() => void)[] = [];
  private graph!: BondGraph<Piece>;
  private pieces: readonly Piece[] = [];
  private worldScale = 0;
  private debrisMass = 0;
  private whole = true;
  private reshaped = false;
  private disposed = false;

  constructor(readonly model: BreakableModel, private readonly physics: Physics<Native>, options: BreakableOptions = {}) {
    super();
    if (!model?.surfaces) throw new TypeError("model must be the result of await readBreakable(gltf).");
    if (!(physics instanceof Physics)) throw new TypeError("physics must be a RapierPhysics or a JoltPhysics.");
    physics.checkAlive();
    const { position, quaternion, scale = 1, intact, ...settings } = options;
    for (const [name, value] of Object.entries(settings)) {
      if (!Object.hasOwn(DEFAULTS, name)) throw new TypeError(`Breakable has no option ${name}.`);
      if (value === undefined) continue;
      checkNumber(name, value, name === "toughness" ? "not 0" : "or 0");
      this.settings[name as keyof typeof DEFAULTS] = value;
    }
    checkNumber("scale", scale, "not 0");
    this.scale.setScalar(scale);
    if (position) this.position.copy(checkVector("position", position));
    if (quaternion) this.quaternion.set(quaternion.x, quaternion.y, quaternion.z, quaternion.w).normalize();
    this.view = new View(this, model, intact);
    this.reset();
    physics.props.add(this);
  }

  get islands(): BreakableIsland<Native>[] {
    return [...this.chunks];
  }

  /** The size of the impulse, in N·s, whose hit reaches this far. It suits a weapon or a ball to any prop. */
  impulseFor(radius: number): number {
    checkNumber("radius", radius, "or 0");
    return this.graph.impulseFor(radius);
  }

  /** Makes the prop whole, where its transform now places it. */
  reset(): void {
    this.checkAlive();
    this.updateWorldMatrix(true, false);
    const [position, quaternion, scales] = [new Vector3(), new Quaternion(), new Vector3()];
    if (!this.matrixWorld.elements.every(Number.isFinite)) throw new RangeError("position, quaternion and scale must be finite.");
    this.matrixWorld.decompose(position, quaternion, scales);
    const scale = scales.x;
    if (!(this.matrixWorld.determinant() > 0 && scales.toArray().every((value) => Math.abs(value / scale - 1) < SCALE_TOLERANCE))) {
      throw new RangeError(`scale must be above 0 and the same on all axes, but is ${scales.toArray().join(", ")}.`);
    }
    this.clearBodies();
    if (scale !== this.worldScale) {
      this.physics.release(this.pieces);
      this.pieces = this.model.pieces.map((piece) => scalePiece(piece, scale));
      this.worldScale = scale;
    }
    const bonds = this.model.bonds.map(({ a, b, area, strength, centroid }) => (
      { a, b, area: area * scale ** 2, strength: strength * scale ** 2, centroid: new Vector3().addScaledVector(centroid, scale) }
    ));
    this.graph = new BondGraph(this.pieces, bonds, this.settings.toughness);
    this.debrisMass = this.settings.debrisMassShare * massOf(this.graph.islands.flatMap(({ pieces }) => pieces));
    for (const island of this.graph.islands) this.addChunk(island, new Vector3(), position, quaternion);
    this.whole = this.chunks.size === 1;
    this.reshaped = true;
    this.finish(true);
  }

  /** Strikes at a point of the world with an impulse in N·s. Returns the number of bonds that broke. */
  hit(point: Vector3Like, impulse: Vector3Like, radius?: number): number {
    this.checkAlive();
    const [at, blow] = [checkVector("point", point), checkVector("impulse", impulse)];
    if (radius !== undefined) checkNumber("radius", radius, "not 0");
    const reach = radius ?? this.graph.radiusFor(blow.length());
    if (!reach || !blow.length()) return 0;

    const shares: Share<Native>[] = [];
    const total = { bonds: 0, area: 0 };
    for (const chunk of [...this.chunks]) {
      if (chunk.size < 1) continue;
      this.physics.readPose(chunk.rigid);
      const local = chunk.toLocal(at);
      const { loose, bonds, area } = this.crack(chunk, local, blow.length(), reach, this.physics.motionOf(chunk.body));
      shares.push(...sharesOf(chunk, loose, local, reach));
      total.bonds += bonds;
      total.area += area;
    }
    // What stays anchored takes its share too, so that a lone chip does not get the whole blow.
    const mass = shares.reduce((sum, share) => sum + share.mass, 0);
    scatter(this.physics, shares, blow.clone().normalize(), Math.min(MAX_SPEED, blow.length() / mass));
    if (total.bonds) this.pending.unshift(() => this.dispatchEvent({ type: "break", point: at, impulse: blow, ...total }));
    this.finish(total.bonds > 0);
    return total.bonds;
  }

  /** The physics calls this after each step. */
  update(seconds: number): void {
    let moved = false;
    for (const chunk of [...this.chunks]) {
      const { collision } = chunk.rigid;
      chunk.rigid.collision = undefined;
      // The contact was found before the bodies moved on.
      const point = collision && chunk.toLocal(collision.point);
      if (!chunk.anchored) {
        const [wasAwake, before] = [chunk.awake, chunk.rigid.position.clone()];
        chunk.awake = this.physics.readPose(chunk.rigid);
        chunk.asleep = before.distanceTo(chunk.rigid.position) < CREEP_SPEED * seconds;
        moved ||= wasAwake || chunk.awake;
      }
      if (chunk.rigid.harmless) chunk.rigid.harmless = (chunk.graceLeft -= seconds) > 0;
      if (chunk.passLeft > 0 && (chunk.passLeft -= seconds) <= 0) this.physics.passThrough(chunk.rigid, []);
      if (point && chunk.size === 1) this.collide(chunk, point, collision);
    }
    const debris = [...this.chunks].filter((chunk) => !chunk.anchored && chunk.mass < this.debrisMass);
    ageDebris(debris, seconds, this.settings.debrisLifetime, this.settings.maxDebris);
    for (const island of debris) {
      moved ||= island.size < 1;
      if (island.size > 0) continue;
      this.physics.remove(island.rigid);
      this.chunks.delete(island);
      [this.whole, this.reshaped] = [false, true];
      this.pending.push(() => this.dispatchEvent({ type: "debrisremoved", island }));
    }
    this.finish(moved);
  }

  /** Removes the bodies and frees the geometry. The materials and textures belong to the glTF. */
  dispose(): void {
    this.disposed = true;
    this.clearBodies();
    this.physics.release(this.pieces);
    this.physics.props.delete(this);
    this.view.dispose();
    this.removeFromParent();
  }

  private checkAlive(): void {
    if (this.disposed) throw new Error("This Breakable has been disposed of.");
  }

  private clearBodies(): void {
    for (const { rigid } of this.chunks) this.physics.remove(rigid);
    this.chunks.clear();
    this.pending.length = 0;
  }

  /** Makes the body of an island, in a space whose point `origin` has this pose. */
  private addChunk(island: Island<Piece>, origin: Vector3, position: Vector3, quaternion: Quaternion): Chunk<Native> {
    const rigid = new Body<Native>(centreOf(island.pieces), island.anchored, this.settings.minSpeed);
    rigid.position.subVectors(rigid.origin, origin).applyQuaternion(quaternion).add(position);
    rigid.quaternion.copy(quaternion);
    this.physics.add(rigid, island.pieces);
    const chunk = new Chunk(island, rigid);
    this.chunks.add(chunk);
    return chunk;
  }

  /** Breaks the bonds of one island. If it falls apart, all its parts go on with `motion`. */
  private crack(chunk: Chunk<Native>, point: Vector3, impulse: number, radius: number, motion: Motion) {
    const damage = this.graph.hit(chunk.island, point, impulse, radius);
    if (damage.bonds) [this.whole, this.reshaped] = [false, true];
    for (const piece of damage.swapped) {
      const children = this.graph.childrenOf(piece);
      this.pending.push(() => this.dispatchEvent({ type: "swap", piece, children }));
    }
    const { origin, position, quaternion } = chunk.rigid;
    const loose = damage.loose.map((island) => this.addChunk(island, origin, position, quaternion));
    if (loose.length || damage.swapped.length) {
      this.physics.reshape(chunk.rigid, chunk.pieces);
      if (!chunk.anchored) {
        for (const part of [chunk, ...loose]) this.physics.setVelocity(part.body, velocityAt(motion, part.position), motion.angular);
      }
    }
    for (const island of loose) {
      island.rigid.harmless = true;
      island.graceLeft = GRACE_SECONDS;
      this.pending.push(() => this.dispatchEvent({ type: "loose", island }));
    }
    return { ...damage, loose };
  }

  /** The engine has already bounced the two bodies off each other, as if nothing had broken. */
  private collide(chunk: Chunk<Native>, point: Vector3, collision: Collision<Native>): void {
    const { own, other, normal, settled } = collision;
    // The other body may have lost speed to another island since.
    const speed = settled ? collision.impulse / reducedMass(own.mass, other.mass) : approachSpeed(collision);
    if (speed <= this.settings.minSpeed) return;
    const impulse = speed * reducedMass(own.mass, other.mass);
    const radius = this.graph.radiusFor(impulse);

    // A blow is taken back, to be shared out. After a landing the parts keep half of their fall, and so spread out
    // without grinding each other down.
    const motion = this.physics.motionOf(chunk.body);
    motion.linear.lerp(own.linear, other.fixed ? 0.5 : 1);
    motion.angular.lerp(own.angular, other.fixed ? 0.5 : 1);
    const { loose, bonds, area } = this.crack(chunk, point, impulse, radius, motion);
    if (!bonds) return;
    const event = { point: collision.point.clone(), impulse: normal.clone().multiplyScalar(impulse), bonds, area };
    this.pending.unshift(() => this.dispatchEvent({ type: "break", ...event }));
    if (other.fixed || settled || !loose.length) return;

    // The striker and what is at the point go on at one speed, which keeps momentum and adds no energy.
    const shares = sharesOf(chunk, loose, point, radius);
    const mass = shares.reduce((sum, share) => sum + (share.chunk.anchored ? 0 : share.mass), 0);
    const common = speed / (1 + mass / other.mass);
    const through = scatter(this.physics, shares, normal, common);
    if (!chunk.anchored) {
      keepMomentum(this.physics, [chunk, ...loose], own.linear, normal.clone().multiplyScalar(mass * common));
    }
    if (through || !chunk.anchored) this.physics.settle(collision, normal.clone().multiplyScalar(common - speed));
  }

  /** Draws what has changed, and sends the events. */
  private finish(moved: boolean): void {
    if (this.disposed) return;
    if (this.reshaped) {
      this.view.draw(this.chunks, this.whole, (id) => this.model.open || this.graph.isExposed(this.pieces[id]));
    }
    this.updateWorldMatrix(true, false);
    if (moved || this.reshaped || !this.drawnAt.equals(this.matrixWorld)) {
      const worldToProp = this.drawnAt.copy(this.matrixWorld).clone().invert();
      for (const chunk of this.chunks) chunk.pose(worldToProp, this.worldScale);
      this.view.place();
    }
    this.reshaped = false;
    while (this.pending.length) this.pending.shift()!();
  }
}
