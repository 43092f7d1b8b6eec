"""Makes rigid bodies of fragments and constraints of bonds.

An object gets either by joining a collection of the rigid body world. Operators evaluate the scene at each call.
"""

from typing import Any

import bpy
import numpy as np

from .surface import Array, Fragment

# The custom property of a constraint's object that holds its bond's strength, in newtons.
STRENGTH = "strength"
SOLVER_ITERATIONS = 100
# Bodies that touch sleep once all have stayed under this speed, in m/s, for two seconds.
SLEEP_SPEED = 0.25
# Cells interlock. Without play between their hulls, one that is hit is a wedge that splits the whole prop.
HULL_SCALE = 0.96


def ensure_world(scene: Any) -> Any:
    """A world that the scene already has keeps its settings."""
    if not scene.rigidbody_world:
        bpy.ops.rigidbody.world_add()
        scene.rigidbody_world.solver_iterations = SOLVER_ITERATIONS
        scene.rigidbody_world.point_cache.frame_start = scene.frame_start
        scene.rigidbody_world.point_cache.frame_end = scene.frame_end
    world = scene.rigidbody_world
    if world.collection is None:
        world.collection = bpy.data.collections.new("RigidBodyWorld")
    if world.constraints is None:
        world.constraints = bpy.data.collections.new("RigidBodyConstraints")
    return world


def stop_colliding(body: Any) -> None:
    body.collision_collections = [False] * len(body.collision_collections)


def loosened(vertices: Array) -> Array:
    """Shrinks a hull about its own middle, so that it stays within its old bounds even in a hollow fragment."""
    middle = vertices.mean(axis=0)
    shrunk: Array = middle + (vertices - middle) * HULL_SCALE
    return shrunk


def add_shape(world: Any, target: Any, shape: str) -> Any:
    world.collection.objects.link(target)
    body = target.rigid_body
    # Neighbours all but touch, and Bullet adds a margin on the outside, so any would push them apart.
    body.collision_shape, body.mesh_source, body.use_margin, body.collision_margin = shape, "BASE", True, 0
    return body


def add_body(world: Any, piece: Any, hulls: list[Any], fragment: Fragment, asleep: bool) -> None:
    """Even one hull needs a compound, since Blender would take the hull of the rough mesh."""
    body = add_shape(world, piece, "COMPOUND")
    body.type = "PASSIVE" if fragment.anchored else "ACTIVE"
    body.mass, body.friction, body.restitution = fragment.mass, fragment.friction, fragment.restitution
    body.use_deactivation, body.use_start_deactivated, body.deactivate_linear_velocity = True, asleep, SLEEP_SPEED
    # A chip that trembles turns fast, and would keep a whole wall awake.
    radius = max(np.linalg.norm(vertices, axis=1).max() for vertices in fragment.hulls)
    body.deactivate_angular_velocity = SLEEP_SPEED / radius
    for hull in hulls:
        # A compound ignores this. It keeps the hull of a deleted fragment from becoming an unseen obstacle.
        stop_colliding(add_shape(world, hull, "CONVEX_HULL"))


def add_constraint(world: Any, joint: Any, first: Any, second: Any) -> None:
    world.constraints.objects.link(joint)
    constraint = joint.rigid_body_constraint
    constraint.object1, constraint.object2, constraint.use_breaking = first, second, True
    # Collisions that a constraint disables stay so after it breaks.
    constraint.disable_collisions = False


def set_thresholds(scene: Any, joints: list[Any], toughness: float) -> None:
    """Bullet breaks a constraint by its impulse within one substep."""
    world = scene.rigidbody_world
    substep_seconds = world.time_scale * scene.render.fps_base / scene.render.fps / world.substeps_per_frame
    for joint in joints:
        joint.rigid_body_constraint.breaking_threshold = joint[STRENGTH] * toughness * substep_seconds


def joints_of(scene: Any, pieces: set[Any]) -> list[Any]:
    """The bonds in every collection of fragments that has one of `pieces`."""
    world = scene.rigidbody_world
    joints = world.constraints.objects if world and world.constraints else []
    homes = {home for home in scene.collection.children_recursive if not pieces.isdisjoint(home.objects)}
    helpers = {each for home in homes for child in home.children for each in child.objects}
    return [joint for joint in joints if joint in helpers and STRENGTH in joint]
