// A world of each engine with a floor at y = 0, as a game would make it, behind the few calls that the tests need.
import RAPIER from "@dimforge/rapier3d-compat";
import { JoltPhysics } from "fracture-client/jolt";
import { RapierPhysics } from "fracture-client/rapier";
import initJolt from "jolt-physics";
import { Vector3 } from "three";

await RAPIER.init();
export const Jolt = await initJolt();

const STEP = 1 / 60;
const FLOOR = [200, 1, 200];
const FRICTION = 0.8;

function withClock(world, advance) {
  const step = () => world.physics.step(STEP, advance);
  const run = (seconds) => Array.from({ length: Math.round(seconds / STEP) }, step);
  return { ...world, step, run };
}

function rapier(gravity = 9.81) {
  const world = new RAPIER.World({ x: 0, y: -gravity, z: 0 });
  world.createCollider(RAPIER.ColliderDesc.cuboid(...FLOOR).setTranslation(0, -FLOOR[1], 0).setFriction(FRICTION));
  const physics = new RapierPhysics(RAPIER, world);
  return withClock({
    physics,
    bodyCount: () => world.bodies.len(),
    throwBall({ radius, mass }, from, velocity) {
      const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(...from).setLinvel(...velocity).setCcdEnabled(true));
      world.createCollider(RAPIER.ColliderDesc.ball(radius).setMass(mass), body);
      return body;
    },
    remove: (body) => world.removeRigidBody(body),
    rayHits: (from, along) => world.castRay(new RAPIER.Ray(new Vector3(...from), new Vector3(...along)), 1, true) !== null,
    free() {
      physics.dispose();
      world.free();
    },
  }, () => world.step());
}

function jolt(gravity = 9.81, listener) {
  const layers = { fixed: 0, moving: 1 };
  const temporaries = [];
  const temporary = (object) => temporaries[temporaries.push(object) - 1];
  const pairs = new Jolt.ObjectLayerPairFilterTable(2);
  const broad = new Jolt.BroadPhaseLayerInterfaceTable(2, 2);
  for (const layer of [0, 1]) {
    pairs.EnableCollision(layer, layers.moving);
    broad.MapObjectToBroadPhaseLayer(layer, temporary(new Jolt.BroadPhaseLayer(layer)));
  }
  const settings = temporary(new Jolt.JoltSettings());
  settings.mObjectLayerPairFilter = pairs;
  settings.mBroadPhaseLayerInterface = broad;
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(broad, 2, pairs, 2);
  const world = new Jolt.JoltInterface(settings);
  const system = world.GetPhysicsSystem();
  const api = system.GetBodyInterface();
  const vector = (values) => temporary(new Jolt.Vec3(...values));
  const place = (values) => temporary(new Jolt.RVec3(...values));
  system.SetGravity(vector([0, -gravity, 0]));
  if (listener) system.SetContactListener(listener);

  function add(shape, at, type, layer, change) {
    const body = temporary(new Jolt.BodyCreationSettings(shape, place(at), Jolt.Quat.prototype.sIdentity(), type, layer));
    change(body);
    const native = api.CreateBody(body);
    api.AddBody(native.GetID(), Jolt.EActivation_Activate);
    return native;
  }
  add(new Jolt.BoxShape(vector(FLOOR)), [0, -FLOOR[1], 0], Jolt.EMotionType_Static, layers.fixed, (body) => (body.mFriction = FRICTION));
  const physics = new JoltPhysics(Jolt, system, layers);
  return withClock({
    physics,
    bodyCount: () => system.GetNumBodies() - 1,
    throwBall: ({ radius, mass }, from, velocity) => add(new Jolt.SphereShape(radius), from, Jolt.EMotionType_Dynamic, layers.moving, (body) => {
      body.mLinearVelocity = vector(velocity);
      body.mMotionQuality = Jolt.EMotionQuality_LinearCast;
      body.mOverrideMassProperties = Jolt.EOverrideMassProperties_CalculateInertia;
      body.mMassPropertiesOverride.mMass = mass;
    }),
    remove(body) {
      api.RemoveBody(body.GetID());
      api.DestroyBody(body.GetID());
    },
    rayHits(from, along) {
      const found = temporary(new Jolt.CastRayAnyHitCollisionCollector());
      const filters = [Jolt.BroadPhaseLayerFilter, Jolt.ObjectLayerFilter, Jolt.BodyFilter, Jolt.ShapeFilter];
      const ray = temporary(new Jolt.RRayCast(place(from), vector(along)));
      system.GetNarrowPhaseQuery().CastRay(ray, temporary(new Jolt.RayCastSettings()), found, ...filters.map((Filter) => temporary(new Filter())));
      return found.HadHit();
    },
    free() {
      physics.dispose();
      for (const object of [...temporaries, world]) Jolt.destroy(object);
    },
  }, () => world.Step(STEP, 1));
}

export const WORLDS = { Rapier: rapier, Jolt: jolt };
