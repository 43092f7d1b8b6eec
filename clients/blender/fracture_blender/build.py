"""Makes Blender objects of the fragments."""

from typing import Any, Iterator

import bpy
import numpy as np
from mathutils import Matrix

from .frame import Y_UP
from .source import Source
from .surface import INTERIOR, Array, Fragment, Outcome, Refusal, Surface


def fill(items: Any, member: str, values: Array, kind: type = np.float32) -> None:
    items.foreach_set(member, np.ascontiguousarray(values, kind).ravel())


def add_triangles(mesh: Any, surface: Surface, interior_slot: int) -> None:
    """Corners in one place become one vertex, which closes the mesh."""
    positions, vertices = np.unique(surface.corners["POSITION"] @ Y_UP, axis=0, return_inverse=True)
    count = len(surface.slots)
    mesh.vertices.add(len(positions))
    mesh.loops.add(3 * count)
    mesh.polygons.add(count)
    fill(mesh.vertices, "co", positions)
    fill(mesh.loops, "vertex_index", vertices, np.int32)
    fill(mesh.polygons, "loop_start", 3 * np.arange(count), np.int32)
    if bpy.app.version < (3, 6, 0):
        fill(mesh.polygons, "loop_total", np.full(count, 3), np.int32)
    fill(mesh.polygons, "material_index", np.where(surface.slots == INTERIOR, interior_slot, surface.slots), np.int32)
    mesh.update(calc_edges=True)


def add_layers(mesh: Any, corners: dict[str, Array], source: Source) -> None:
    for number, name in enumerate(source.uvs.names or ["UVMap"]):
        layer = mesh.uv_layers.new(name=name, do_init=False)
        if layer and f"TEXCOORD_{number}" in corners:
            fill(layer.data, "uv", corners[f"TEXCOORD_{number}"])
    if 0 <= source.uvs.active < len(mesh.uv_layers) and source.uvs.rendered < len(mesh.uv_layers):
        mesh.uv_layers.active_index = source.uvs.active
        mesh.uv_layers[source.uvs.rendered].active_render = True
    for number, name in enumerate(source.colors.names):
        colors = corners.get(f"COLOR_{number}", np.ones((len(mesh.loops), 4)))
        fill(mesh.color_attributes.new(name, "FLOAT_COLOR", "CORNER").data, "color", colors)
    if source.colors.names:
        mesh.color_attributes.active_color_index = max(source.colors.active, 0)
        mesh.color_attributes.render_color_index = max(source.colors.rendered, 0)


def add_normals(mesh: Any, normals: Array) -> None:
    """Faces with one normal are flat, so that Blender does not have to undo a smoothing across the cuts."""
    spread = np.ptp(normals.reshape(-1, 3, 3), axis=1).max(axis=1)
    fill(mesh.polygons, "use_smooth", spread > 1e-5, bool)
    if hasattr(mesh, "use_auto_smooth"):  # Before Blender 4.1
        mesh.use_auto_smooth = True
    mesh.normals_split_custom_set((normals @ Y_UP).tolist())


def plain_material(name: str, color: list[float]) -> Any:
    material = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness, material.use_nodes = color, 0.9, True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = color
    shader.inputs["Roughness"].default_value = material.roughness
    return material


def add_rigid_bodies(scene: Any, objects: list[Any], fragments: list[Fragment]) -> None:
    if not scene.rigidbody_world:
        bpy.ops.rigidbody.world_add()
    world: Any = scene.rigidbody_world
    if world.collection is None:
        world.collection = bpy.data.collections.new("RigidBodyWorld")
    for piece, fragment in zip(objects, fragments):
        world.collection.objects.link(piece)
        body = piece.rigid_body
        body.type = "PASSIVE" if fragment.anchored else "ACTIVE"
        body.mass = fragment.mass
        # Neighbours touch, so any margin would push them apart.
        body.collision_shape, body.use_margin, body.collision_margin = "CONVEX_HULL", True, 0


def retire(original: Any, view_layer: Any) -> None:
    """Hides it. A hidden rigid body would still collide with its own fragments."""
    original.hide_render = True
    if original.name in view_layer.objects:
        original.select_set(False)
        original.hide_set(True)
    if original.rigid_body:
        original.rigid_body.collision_collections = [False] * len(original.rigid_body.collision_collections)


class Builder:
    """Works outside the scene until `finish`, so that `discard` leaves no trace."""

    def __init__(self, source: Source, outcome: Outcome, interior: Any) -> None:
        self.source, self.outcome = source, outcome
        self.original = bpy.data.objects.get(source.key)
        if self.original is None:
            raise Refusal(f"{source.key[0]} was deleted or renamed while the job ran. Fracture it again.")
        self.made: list[Any] = []
        self.objects: list[Any] = []
        if interior is None:
            interior = plain_material(f"{self.original.name} Interior", outcome.interior_color)
            self.made.append(interior)
        self.materials = [key and bpy.data.materials.get(key) for key in source.materials] + [interior]

    def steps(self) -> Iterator[float]:
        """Makes one object at a time, and yields the share that is done."""
        for number, fragment in enumerate(self.outcome.fragments):
            name = f"{self.original.name[:48]}_{number:04}"
            mesh = bpy.data.meshes.new(name)
            piece = bpy.data.objects.new(name, mesh)
            self.made += [piece, mesh]
            self.objects.append(piece)
            for material in self.materials:
                mesh.materials.append(material)
            add_triangles(mesh, fragment.surface, len(self.materials) - 1)
            add_layers(mesh, fragment.surface.corners, self.source)
            add_normals(mesh, fragment.surface.corners["NORMAL"])
            piece.matrix_world = Matrix(self.source.frame.placement(fragment.center).tolist())
            yield (number + 1) / len(self.outcome.fragments)

    def finish(self, context: Any, rigid_bodies: bool) -> None:
        scene = context.scene
        collection = bpy.data.collections.new(f"{self.original.name} Fragments")
        self.made.append(collection)
        for piece in self.objects:
            collection.objects.link(piece)
        if rigid_bodies:
            add_rigid_bodies(scene, self.objects, self.outcome.fragments)
        homes = (each for each in scene.collection.children_recursive
                 if each in self.original.users_collection and not each.library and not each.override_library)
        next(homes, scene.collection).children.link(collection)
        retire(self.original, context.view_layer)
        self.made = []

    def discard(self) -> None:
        bpy.data.batch_remove(self.made)
        self.made = []
