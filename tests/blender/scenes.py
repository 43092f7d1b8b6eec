"""Objects to break, and measures of what comes back. This runs inside Blender."""

import importlib
import os
import sys

import bmesh
import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

TOKEN = "a-token-for-the-tests"
IS_EXTENSION = bpy.app.version >= (4, 2, 0)
PACKAGE = "bl_ext.user_default." * IS_EXTENSION + "fracture_blender"


def preferences():
    return bpy.context.preferences.addons[PACKAGE].preferences


def connect(port, token=""):
    preferences().server, preferences().token = f"http://127.0.0.1:{port}", token


def install(archive):
    if IS_EXTENSION:
        sys.executable = os.environ.get("FRACTURE_TEST_PYTHON", sys.executable)
        bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=False)
    else:
        bpy.ops.preferences.addon_install(filepath=archive)
    bpy.ops.preferences.addon_enable(module=PACKAGE)


def module(name):
    return importlib.import_module(f"{PACKAGE}.{name}")


def cube(**transform):
    bpy.ops.mesh.primitive_cube_add(size=2)
    made = bpy.context.object
    made.name = "Block"
    for name, value in transform.items():
        setattr(made, name, value)
    return made


def empty(location, parent=None):
    made = bpy.data.objects.new("Empty", None)
    bpy.context.scene.collection.objects.link(made)
    made.location, made.parent = location, parent
    return made


def fracture(target, **settings):
    for name, value in settings.items():
        setattr(bpy.context.scene.fracture, name, value)
    bpy.context.view_layer.objects.active = target
    assert bpy.ops.object.fracture() == {"FINISHED"}
    bpy.context.view_layer.update()
    return list(bpy.data.collections[f"{target.name} Fragments"].objects)


def floor():
    made = cube(name="Floor", scale=(60, 60, 0.5), location=(0, 0, -0.5))
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    made.rigid_body.collision_shape, made.rigid_body.friction = "BOX", 1
    return made


def throw(target, velocity, frame, radius, mass):
    """A ball that reaches `target` after `frame`. It is animated up to there, and then keeps its speed."""
    bpy.ops.mesh.primitive_ico_sphere_add(radius=radius)
    ball = bpy.context.object
    ball.name = "Ball"
    bpy.ops.rigidbody.object_add()
    body = ball.rigid_body
    body.collision_shape, body.mass, body.angular_damping, body.linear_damping = "SPHERE", mass, 0.9, 0.3
    for before in (3, 2, 1):
        ball.location = Vector(target) - Vector(velocity) * before / bpy.context.scene.render.fps
        ball.keyframe_insert("location", frame=frame - before)
    for body.kinematic, when in (True, frame - 1), (False, frame):
        body.keyframe_insert("kinematic", frame=when)
    for curve in ball.animation_data.action.fcurves:
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR" if curve.data_path == "location" else "CONSTANT"
    return ball


def play_to(last):
    for frame in range(bpy.context.scene.frame_current, last + 1):
        bpy.context.scene.frame_set(frame)


def places(objects):
    return np.array([each.matrix_world.translation for each in objects])


def distances(objects, before):
    return np.linalg.norm(places(objects) - before, axis=1)


def standing_share(pieces, before):
    return np.average(distances(pieces, before) < 0.03, weights=[piece.rigid_body.mass for piece in pieces])


def import_gltf(path):
    vars(np).setdefault("bool", bool)  # The importer of Blender 3.4 uses this alias, which NumPy 1.24 lacks.
    bpy.ops.import_scene.gltf(filepath=str(path))
    return bpy.context.selected_objects


def world_mesh(target):
    mesh = bmesh.new()
    mesh.from_object(target, bpy.context.evaluated_depsgraph_get())
    mesh.transform(target.matrix_world)
    return mesh


def blocked(pieces, start):
    meshes = [world_mesh(piece) for piece in pieces]
    return any(BVHTree.FromBMesh(mesh).ray_cast(start, (0, 1, 0), 1)[0] for mesh in meshes)


def bounds(objects):
    meshes = [world_mesh(each) for each in objects]
    points = np.array([vertex.co for mesh in meshes for vertex in mesh.verts])
    return np.array([points.min(0), points.max(0)])


def volume(target):
    return world_mesh(target).calc_volume(signed=True)


def center_of_mass(piece):
    """In its own coordinates."""
    corners = [[piece.data.vertices[index].co for index in face.vertices] for face in piece.data.polygons]
    weights = [a.dot(b.cross(c)) for a, b, c in corners]
    return sum(((a + b + c) * weight for (a, b, c), weight in zip(corners, weights)), Vector()) / (4 * sum(weights))


def corner_normals(mesh):
    if hasattr(mesh, "calc_normals_split"):
        mesh.calc_normals_split()
    return [loop.normal.copy() for loop in mesh.loops]


def census():
    return [sorted(each.keys()) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.materials,
                                             bpy.data.collections, bpy.data.images, bpy.data.actions)]
