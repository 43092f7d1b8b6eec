"""Objects to break, and measures of what comes back. This runs inside Blender."""

import bmesh
import bpy
import numpy as np
from mathutils import Vector

TOKEN = "a-token-for-the-tests"


def connect(port, token=""):
    preferences = bpy.context.preferences.addons["fracture_blender"].preferences
    preferences.server, preferences.token = f"http://127.0.0.1:{port}", token


def install(archive):
    bpy.ops.preferences.addon_install(filepath=archive)
    bpy.ops.preferences.addon_enable(module="fracture_blender")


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


def world_mesh(target):
    mesh = bmesh.new()
    mesh.from_object(target, bpy.context.evaluated_depsgraph_get())
    mesh.transform(target.matrix_world)
    return mesh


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
                                             bpy.data.collections)]
