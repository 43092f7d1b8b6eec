// Puts a GLB result into a Rapier world, as a game would.
import RAPIER from "@dimforge/rapier3d-compat";

const UNTURNED = { x: 0, y: 0, z: 0, w: 1 };

// Rapier can take hulls that touch exactly for deeply overlapping ones, and then throws them apart.
const HULL_SCALE = 0.999;

const vector = ([x, y, z]) => ({ x, y, z });
const quaternion = ([x, y, z, w]) => ({ x, y, z, w });

export function parseGlb(bytes) {
  const end = 20 + bytes.readUInt32LE(12);
  return { gltf: JSON.parse(bytes.toString("utf8", 20, end)), binary: bytes.subarray(end + 8) };
}

function positions({ gltf, binary }, mesh) {
  const accessor = gltf.accessors[gltf.meshes[mesh].primitives[0].attributes.POSITION];
  const view = gltf.bufferViews[accessor.bufferView];
  const start = (view.byteOffset ?? 0) + (accessor.byteOffset ?? 0);
  const offset = (i) => start + Math.floor(i / 3) * (view.byteStride ?? 12) + (i % 3) * 4;
  return Float32Array.from({ length: 3 * accessor.count }, (_, i) => binary.readFloatLE(offset(i)));
}

function addBody(world, glb, node) {
  const { motion, collider } = node.extensions.KHR_physics_rigid_bodies;
  const description = motion ? RAPIER.RigidBodyDesc.dynamic() : RAPIER.RigidBodyDesc.fixed();
  description.setTranslation(...(node.translation ?? [0, 0, 0]));
  if (motion) {
    description.setAdditionalMassProperties(
      motion.mass,
      vector(motion.centerOfMass ?? [0, 0, 0]),
      vector(motion.inertiaDiagonal),
      quaternion(motion.inertiaOrientation ?? [0, 0, 0, 1]),
    );
  }
  const body = world.createRigidBody(description);
  const points = positions(glb, collider.geometry.mesh).map((coordinate) => coordinate * HULL_SCALE);
  const hull = RAPIER.ColliderDesc.convexHull(points);
  world.createCollider(hull.setDensity(0).setFriction(0.7), body);
  return body;
}

function addJoint(world, bodies, bond) {
  const [a, b] = [bodies.get(bond.a), bodies.get(bond.b)];
  const within = (body) => vector(["x", "y", "z"].map((axis, k) => bond.centroid[k] - body.translation()[axis]));
  const joint = RAPIER.JointData.fixed(within(a), UNTURNED, within(b), UNTURNED);
  world.createImpulseJoint(joint, a, b, true).setContactsEnabled(false);
}

// Returns a body for each fragment. Bonds, if the report has them, become fixed joints.
export function addFragments(world, glb) {
  const { nodes, scenes, scene, extras } = glb.gltf;
  const fragments = nodes[scenes[scene].nodes[0]].children.map((index) => nodes[index]);
  const bodies = new Map(fragments.map((node) => [node.extras.fragment, addBody(world, glb, node)]));
  for (const bond of extras.fracture.bonds ?? []) addJoint(world, bodies, bond);
  return [...bodies.values()];
}
