// Props in a world of Jolt. An island is a compound of hulls, which are cooked once.
import type Jolt from "jolt-physics";
import { Vector3 } from "three";

import { ANGULAR_DAMPING, type Body, type Motion, type Party, Physics, isSlow } from "./physics.js";
import { type Piece, centreOf, inertiaOf, massOf } from "./piece.js";

type Native = Jolt.Body;

/** The object layers of your world for bodies that never move, and for those that do. */
export interface JoltLayers {
  fixed: number;
  moving: number;
}

/** How near a body must be to one that changes to be woken, in metres. */
const WAKE_MARGIN = 0.05;
/** As shares of a piece's radius. Jolt's builder fails on a few hulls at any one tolerance, and takes them at another. */
const HULL_TOLERANCES = [1e-3, 1e-4, 1e-2, 1e-5];
const SPECK_RADIUS = 0.0005;

const read = (value: Jolt.Vec3 | Jolt.RVec3): Vector3 => new Vector3(value.GetX(), value.GetY(), value.GetZ());

export class JoltPhysics extends Physics<Native> {
  private readonly api: Jolt.BodyInterface;
  private readonly hulls = new Map<Piece, Jolt.Shape[]>();
  private readonly passing = new Map<Native, Set<Native>>();
  private readonly parties = new Map<Native, Party<Native>>();
  /** Which body each party of this step was, since the game may destroy it and Jolt reuse its memory. */
  private readonly ids = new Map<Native, number>();
  private readonly earlierListener: Jolt.ContactListener;
  private readonly scratch;

  /** A contact listener that the system already has is still called. */
  constructor(private readonly jolt: typeof Jolt, readonly system: Jolt.PhysicsSystem, private readonly layers: JoltLayers) {
    super();
    if (!Number.isInteger(layers?.fixed) || !Number.isInteger(layers.moving)) {
      throw new TypeError("layers must give your world's object layers, as in { fixed: 0, moving: 1 }.");
    }
    this.api = system.GetBodyInterface();
    this.earlierListener = system.GetContactListener();
    this.scratch = {
      vector: new jolt.Vec3(),
      second: new jolt.Vec3(),
      place: new jolt.RVec3(),
      turn: new jolt.Quat(),
      anyBroadLayer: new jolt.BroadPhaseLayerFilter(),
      anyLayer: new jolt.ObjectLayerFilter(),
      listener: this.createListener(),
    };
    system.SetContactListener(this.scratch.listener);
  }

  override dispose(): void {
    if (this.disposed) return;
    super.dispose();
    this.system.SetContactListener(this.earlierListener);
    for (const object of Object.values(this.scratch)) this.jolt.destroy(object);
  }

  private createListener(): Jolt.ContactListenerJS {
    const { jolt } = this;
    const address = jolt.getPointer(this.earlierListener);
    const earlier = address ? jolt.wrapPointer(address, jolt.ContactListenerJS) : undefined;
    const native = (pointer: number): Native => jolt.wrapPointer(pointer, jolt.Body);
    const listener = new jolt.ContactListenerJS();
    listener.OnContactValidate = (a, b, offset, result) =>
      this.passing.get(native(a))?.has(native(b)) || this.passing.get(native(b))?.has(native(a))
        ? jolt.ValidateResult_RejectAllContactsForThisBodyPair
        : (earlier?.OnContactValidate(a, b, offset, result) ?? jolt.ValidateResult_AcceptAllContactsForThisBodyPair);
    for (const name of ["OnContactAdded", "OnContactPersisted"] as const) {
      listener[name] = (a, b, manifold, settings) => {
        earlier?.[name](a, b, manifold, settings);
        if (jolt.wrapPointer(settings, jolt.ContactSettings).mIsSensor) return;
        this.readContact(native(a), native(b), jolt.wrapPointer(manifold, jolt.ContactManifold));
      };
    }
    listener.OnContactRemoved = (pair) => earlier?.OnContactRemoved(pair);
    return listener;
  }

  private readContact(nativeA: Native, nativeB: Native, manifold: Jolt.ContactManifold): void {
    if (!this.bodies.has(nativeA) && !this.bodies.has(nativeB)) return;
    const [a, b] = [this.party(nativeA), this.party(nativeB)];
    if (isSlow(a) && isSlow(b)) return;
    const [point, count] = [new Vector3(), manifold.mRelativeContactPointsOn1.size()];
    const onA = this.bodies.has(nativeA);
    for (let i = 0; i < count; i++) {
      point.add(read(onA ? manifold.GetWorldSpaceContactPointOn1(i) : manifold.GetWorldSpaceContactPointOn2(i)));
    }
    this.touch(a, b, point.divideScalar(count), read(manifold.mWorldSpaceNormal));
  }

  /** Jolt reports contacts before it solves them, so the velocities are still those of the approach. */
  private party(native: Native): Party<Native> {
    let party = this.parties.get(native);
    if (!party) {
      const mass = native.IsDynamic() ? 1 / native.GetMotionProperties().GetInverseMass() : Infinity;
      party = { ...this.motionOf(native), native, mass, fixed: native.IsStatic() };
      this.parties.set(native, party);
      this.ids.set(native, native.GetID().GetIndexAndSequenceNumber());
    }
    return party;
  }

  protected watch(advance: () => void): void {
    this.parties.clear();
    this.ids.clear();
    advance();
  }

  private vector({ x, y, z }: Vector3, target = this.scratch.vector): Jolt.Vec3 {
    target.Set(x, y, z);
    return target;
  }

  private place({ x, y, z }: Vector3): Jolt.RVec3 {
    this.scratch.place.Set(x, y, z);
    return this.scratch.place;
  }

  /** Destroys the settings. The caller releases the shape. A string says why Jolt refused. */
  private cook(settings: Jolt.ShapeSettings): Jolt.Shape | string {
    const result = settings.Create();
    const shape = result.HasError() ? result.GetError().c_str() : result.Get();
    if (typeof shape !== "string") shape.AddRef();
    result.Clear();
    this.jolt.destroy(settings);
    return shape;
  }

  /** A sliver that fails at every tolerance gives up corners until it is taken. A speck that never is becomes a tiny ball. */
  private cookHull(piece: Piece, points: Float32Array): Jolt.Shape {
    const point = new Vector3();
    for (let end = points.length; end >= 9; end -= 3) {
      for (const tolerance of HULL_TOLERANCES) {
        const settings = new this.jolt.ConvexHullShapeSettings();
        settings.mHullTolerance = tolerance * piece.radius;
        const list = settings.mPoints;
        for (let i = 0; i < end; i += 3) list.push_back(this.vector(point.fromArray(points, i)));
        const shape = this.cook(settings);
        if (typeof shape !== "string") return shape;
      }
    }
    const [ball, unturned] = [new this.jolt.SphereShapeSettings(SPECK_RADIUS), this.jolt.Quat.prototype.sIdentity()];
    return this.cook(new this.jolt.RotatedTranslatedShapeSettings(this.vector(point.fromArray(points)), unturned, ball)) as Jolt.Shape;
  }

  private hullsOf(piece: Piece): Jolt.Shape[] {
    const shapes = this.hulls.get(piece) ?? piece.hulls.map(({ points }) => this.cookHull(piece, points));
    this.hulls.set(piece, shapes);
    return shapes;
  }

  private shapeOf(body: Body<Native>, pieces: readonly Piece[]): Jolt.Shape {
    const [settings, offset] = [new this.jolt.StaticCompoundShapeSettings(), new Vector3()];
    this.scratch.turn.Set(0, 0, 0, 1);
    for (const piece of pieces) {
      const hulls = this.hullsOf(piece);
      const at = this.vector(offset.subVectors(piece.centre, body.origin));
      for (const hull of hulls) settings.AddShapeShape(at, this.scratch.turn, hull, piece.id);
    }
    const compound = this.cook(settings);
    if (typeof compound === "string") throw new Error(`Jolt refuses an island's shape: ${compound}`);
    if (body.fixed) return compound;
    // Jolt takes the centre of mass from the hulls, and the file has the pieces' own.
    const shift = centreOf(pieces).sub(body.origin).sub(read(compound.GetCenterOfMass()));
    const shape = new this.jolt.OffsetCenterOfMassShape(compound, this.vector(shift));
    shape.AddRef();
    compound.Release();
    return shape;
  }

  private weigh(properties: Jolt.MassProperties, pieces: readonly Piece[]): Jolt.MassProperties {
    const [tensor, column] = [inertiaOf(pieces), new Vector3()];
    properties.mMass = massOf(pieces);
    properties.mInertia = this.jolt.Mat44.prototype.sIdentity();
    for (let k = 0; k < 3; k++) properties.mInertia.SetColumn3(k, this.vector(column.setFromMatrix3Column(tensor, k)));
    return properties;
  }

  protected create(body: Body<Native>, pieces: readonly Piece[]): Native {
    const { jolt, scratch: { turn } } = this;
    const shape = this.shapeOf(body, pieces);
    turn.Set(body.quaternion.x, body.quaternion.y, body.quaternion.z, body.quaternion.w);
    const [type, layer] = body.fixed ? [jolt.EMotionType_Static, this.layers.fixed] : [jolt.EMotionType_Dynamic, this.layers.moving];
    const settings = new jolt.BodyCreationSettings(shape, this.place(body.position), turn, type, layer);
    const mass = massOf(pieces);
    settings.mFriction = pieces.reduce((sum, piece) => sum + (piece.friction * piece.mass) / mass, 0);
    settings.mRestitution = pieces.reduce((sum, piece) => sum + (piece.restitution * piece.mass) / mass, 0);
    if (!body.fixed) {
      this.weigh(settings.mMassPropertiesOverride, pieces);
      settings.mOverrideMassProperties = jolt.EOverrideMassProperties_MassAndInertiaProvided;
      // Jolt sweeps a compound whenever it moves further than its thinnest hull is thick, and then it sticks to the floor.
      if (pieces.length === 1 && pieces[0].hulls.length === 1) settings.mMotionQuality = jolt.EMotionQuality_LinearCast;
      // Merged into four points, the contacts of many hulls let a barrel sink by a centimetre.
      settings.mUseManifoldReduction = false;
      settings.mAngularDamping = ANGULAR_DAMPING;
    }
    const native = this.api.CreateBody(settings);
    jolt.destroy(settings);
    shape.Release();
    if (!jolt.getPointer(native)) throw new Error("Jolt has no room for another body. Raise mMaxBodies.");
    this.api.AddBody(native.GetID(), body.fixed ? jolt.EActivation_DontActivate : jolt.EActivation_Activate);
    return native;
  }

  private wakeAround(native: Native): void {
    const bounds = native.GetWorldSpaceBounds();
    bounds.ExpandBy(this.vector(new Vector3().setScalar(WAKE_MARGIN)));
    this.api.ActivateBodiesInAABox(bounds, this.scratch.anyBroadLayer, this.scratch.anyLayer);
  }

  protected destroy({ native }: Body<Native>): void {
    this.wakeAround(native);
    this.passing.delete(native);
    for (const others of this.passing.values()) others.delete(native);
    this.api.RemoveBody(native.GetID());
    this.api.DestroyBody(native.GetID());
  }

  reshape(body: Body<Native>, pieces: readonly Piece[]): void {
    this.wakeAround(body.native);
    const shape = this.shapeOf(body, pieces);
    this.api.SetShape(body.native.GetID(), shape, false, this.jolt.EActivation_DontActivate);
    shape.Release();
    if (body.fixed) return;
    const properties = this.weigh(new this.jolt.MassProperties(), pieces);
    body.native.GetMotionProperties().SetMassProperties(this.jolt.EAllowedDOFs_All, properties);
    this.jolt.destroy(properties);
  }

  passThrough({ native }: Body<Native>, others: readonly Body<Native>[]): void {
    if (others.length) this.passing.set(native, new Set(others.map((other) => other.native)));
    else this.passing.delete(native);
    this.api.InvalidateContactCache(native.GetID());
  }

  readPose({ native, position, quaternion }: Body<Native>): boolean {
    position.copy(read(native.GetPosition()));
    const turn = native.GetRotation();
    quaternion.set(turn.GetX(), turn.GetY(), turn.GetZ(), turn.GetW());
    return native.IsActive();
  }

  exists(native: Native): boolean {
    const id = new this.jolt.BodyID(this.ids.get(native)!);
    const added = this.api.IsAdded(id);
    this.jolt.destroy(id);
    return added;
  }

  motionOf(native: Native): Motion {
    return {
      centre: read(native.GetCenterOfMassPosition()),
      linear: read(native.GetLinearVelocity()),
      angular: read(native.GetAngularVelocity()),
    };
  }

  setVelocity(native: Native, linear: Vector3, angular: Vector3): void {
    this.api.SetLinearAndAngularVelocity(native.GetID(), this.vector(linear), this.vector(angular, this.scratch.second));
  }

  push(native: Native, impulse: Vector3, point: Vector3): void {
    this.api.AddImpulse(native.GetID(), this.vector(impulse), this.place(point));
  }

  release(pieces: readonly Piece[]): void {
    for (const piece of pieces) {
      for (const shape of this.hulls.get(piece) ?? []) shape.Release();
      this.hulls.delete(piece);
    }
  }
}
