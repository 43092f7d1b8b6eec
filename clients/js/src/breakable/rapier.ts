// Props in a world of Rapier. Each hull is a collider, and Rapier sums their masses.
import type * as Rapier from "@dimforge/rapier3d-compat";
import { Vector3 } from "three";

import { ANGULAR_DAMPING, type Body, type Motion, type Party, Physics, isSlow } from "./physics.js";
import type { Piece } from "./piece.js";

type Native = Rapier.RigidBody;

/** Passing through uses solver groups, and leaves the collision groups to the game. */
interface Colliders {
  readonly ofPiece: Map<Piece, Rapier.Collider[]>;
  membership: number;
  filter: number;
}

const ALL = 0xffff;
const groupsOf = ({ membership, filter }: Colliders): number => ((membership << 16) | filter) >>> 0;

export class RapierPhysics extends Physics<Native> {
  private readonly colliders = new WeakMap<Body<Native>, Colliders>();
  private groupsUsed = 0;

  constructor(private readonly rapier: Pick<typeof Rapier, "ColliderDesc" | "RigidBodyDesc">, readonly world: Rapier.World) {
    super();
  }

  protected watch(advance: () => void): void {
    const parties = new Map<Native, Party<Native>>();
    this.world.forEachRigidBody((native) => {
      if (!native.isFixed() && !native.isSleeping()) parties.set(native, this.party(native, this.motionOf(native)));
    });
    const moving = [...parties.values()].filter((party) => !isSlow(party));
    advance();
    const done = new Set<Native>();
    for (const party of moving) {
      done.add(party.native);
      if (!this.exists(party.native) || this.bodies.get(party.native)?.harmless) continue;
      for (let i = 0, count = party.native.numColliders(); i < count; i++) {
        const collider = party.native.collider(i);
        const touched: Rapier.Collider[] = [];
        this.world.contactPairsWith(collider, (other) => touched.push(other));
        for (const other of touched) {
          const native = other.parent()!; // Null for a collider without a body, which is fixed.
          if (done.has(native)) continue;
          if (!parties.has(native)) parties.set(native, this.party(native));
          if (this.bodies.has(party.native)) this.readContacts(collider, other, party, parties.get(native)!);
          else if (this.bodies.has(native)) this.readContacts(other, collider, parties.get(native)!, party);
        }
      }
    }
  }

  private party(native: Native | null, motion?: Motion): Party<Native> {
    return {
      ...(motion ?? { centre: new Vector3(), linear: new Vector3(), angular: new Vector3() }),
      native: native!,
      mass: native?.isDynamic() ? native.mass() : Infinity,
      fixed: native?.isFixed() ?? true,
    };
  }

  private readContacts(collider: Rapier.Collider, other: Rapier.Collider, own: Party<Native>, party: Party<Native>): void {
    const { position, quaternion } = this.bodies.get(own.native)!;
    const contacts: [Vector3, Vector3][] = [];
    this.world.contactPair(collider, other, (manifold, flipped) => {
      if (!manifold.numSolverContacts()) return;
      let deepest = 0;
      for (let i = 1; i < manifold.numContacts(); i++) if (manifold.contactDist(i) < manifold.contactDist(deepest)) deepest = i;
      const point = flipped ? manifold.localContactPoint2(deepest) : manifold.localContactPoint1(deepest);
      if (point) contacts.push([new Vector3().copy(point), new Vector3().copy(manifold.normal()).multiplyScalar(flipped ? -1 : 1)]);
    });
    for (const [point, normal] of contacts) {
      this.touch(own, party, point.add(collider.translationWrtParent()!).applyQuaternion(quaternion).add(position), normal);
    }
  }

  protected create(body: Body<Native>, pieces: readonly Piece[]): Native {
    const { RigidBodyDesc } = this.rapier;
    const description = body.fixed ? RigidBodyDesc.fixed() : RigidBodyDesc.dynamic().setAngularDamping(ANGULAR_DAMPING);
    body.native = this.world.createRigidBody(description.setTranslation(...body.position.toArray()).setRotation(body.quaternion));
    this.colliders.set(body, { ofPiece: new Map(), membership: body.fixed ? this.nextGroup() : ALL, filter: ALL });
    this.reshape(body, pieces);
    return body.native;
  }

  protected destroy({ native }: Body<Native>): void {
    this.world.removeRigidBody(native);
  }

  reshape(body: Body<Native>, pieces: readonly Piece[]): void {
    const colliders = this.colliders.get(body)!;
    const wanted = new Set(pieces);
    for (const [piece, own] of colliders.ofPiece) {
      if (wanted.delete(piece)) continue;
      for (const collider of own) this.world.removeCollider(collider, true);
      colliders.ofPiece.delete(piece);
    }
    for (const piece of wanted) {
      const offset = piece.centre.clone().sub(body.origin).toArray();
      colliders.ofPiece.set(piece, piece.hulls.map(({ points }, i) => {
        const hull = this.rapier.ColliderDesc.convexHull(points)!.setTranslation(...offset).setDensity(0);
        if (i === 0 && !body.fixed) hull.setMassProperties(piece.mass, new Vector3(), piece.moments, piece.axes);
        hull.setFriction(piece.friction).setRestitution(piece.restitution).setSolverGroups(groupsOf(colliders));
        return this.world.createCollider(hull, body.native);
      }));
    }
    if (!body.fixed) body.native.recomputeMassPropertiesFromColliders();
  }

  private nextGroup(): number {
    return 1 << this.groupsUsed++ % 16;
  }

  passThrough(body: Body<Native>, others: readonly Body<Native>[]): void {
    const change = (colliders: Colliders, groups: Partial<Colliders>): void => {
      const value = groupsOf(Object.assign(colliders, groups));
      for (const own of colliders.ofPiece.values()) for (const collider of own) collider.setSolverGroups(value);
    };
    let filter = ALL;
    for (const other of others) {
      const colliders = this.colliders.get(other)!;
      if (colliders.membership === ALL) change(colliders, { membership: this.nextGroup() });
      filter &= ~colliders.membership;
    }
    change(this.colliders.get(body)!, { filter });
  }

  readPose({ native, position, quaternion }: Body<Native>): boolean {
    native.translation(position);
    const { x, y, z, w } = native.rotation();
    quaternion.set(x, y, z, w);
    return !native.isSleeping();
  }

  exists(native: Native): boolean {
    return native.isValid();
  }

  motionOf(native: Native): Motion {
    const motion = { centre: new Vector3(), linear: new Vector3(), angular: new Vector3() };
    native.worldCom(motion.centre);
    native.linvel(motion.linear);
    native.angvel(motion.angular);
    return motion;
  }

  setVelocity(native: Native, linear: Vector3, angular: Vector3): void {
    native.setLinvel(linear, true);
    native.setAngvel(angular, true);
  }

  push(native: Native, impulse: Vector3, point: Vector3): void {
    native.applyImpulseAtPoint(impulse, point, true);
  }

  release(): void {
    // A collider owns its shape.
  }
}
