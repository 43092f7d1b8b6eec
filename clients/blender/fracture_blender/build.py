"""Makes Blender objects of the fragments."""

from typing import Any, Iterator

import bpy
import numpy as np
from mathutils import Matrix

from . import physics
from .frame import Y_UP
from .materials import make_interior
from .source import Source
from .surface import Array, Bond, Fragment, Outcome, Refusal, Surface


def fill(items: Any, member: str, values: Array, kind: type = np.float32) -> None:
    items.foreach_set(member, np.ascontiguousarray(values, kind).ravel())


def add_triangles(mesh: Any, surface: Surface, slots: Array) -> None:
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
    fill(mesh.polygons, "material_index", slots, np.int32)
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


def retire(original: Any, view_layer: Any) -> None:
    """Hides it. A hidden rigid body would still collide with its own fragments."""
    original.hide_render = True
    if original.name in view_layer.objects:
        original.select_set(False)
        original.hide_set(True)
    if original.rigid_body:
        physics.stop_colliding(original.rigid_body)


class Builder:
    """Works outside the scene until `finish`, so that `discard` leaves no trace."""

    def __init__(self, source: Source, outcome: Outcome, settings: Any) -> None:
        self.source, self.outcome, self.settings = source, outcome, settings
        self.original = bpy.data.objects.get(source.key)
        if self.original is None:
            raise Refusal(f"{source.key[0]} was deleted or renamed while the job ran. Fracture it again.")
        self.stem = self.original.name[:40]
        self.made: list[Any] = []
        self.pieces: list[Any] = []
        self.hulls: list[list[Any]] = []
        self.joints: list[Any] = []
        self.bonds = [bond for bond in outcome.bonds if outcome.fragments[0].hulls
                      and not (outcome.fragments[bond.first].anchored and outcome.fragments[bond.second].anchored)]
        # Any other prop rests on its hulls, and would drop if they shrank.
        self.is_held = bool(self.bonds) and any(fragment.anchored for fragment in outcome.fragments)
        self.step_count = len(outcome.fragments) + sum(map(len, outcome.coarser)) + len(self.bonds)

    def keep(self, block: Any) -> Any:
        self.made.append(block)
        return block

    def add_interiors(self) -> list[Any]:
        if self.settings.interior:
            return [self.settings.interior]
        images: dict[bytes, Any] = {}
        interiors = [self.keep(make_interior(f"{self.original.name} Interior", interior, images))
                     for interior in self.outcome.interiors]
        self.made += images.values()
        return interiors

    def add_hidden_collection(self, suffix: str) -> Any:
        collection = self.keep(bpy.data.collections.new(f"{self.original.name} {suffix}"))
        collection.hide_viewport = collection.hide_render = True
        self.collection.children.link(collection)
        return collection

    def add_object(self, name: str, mesh: Any, collection: Any) -> Any:
        made = self.keep(bpy.data.objects.new(name, mesh))
        collection.objects.link(made)
        return made

    def add_piece(self, name: str, fragment: Fragment, collection: Any) -> Any:
        mesh = self.keep(bpy.data.meshes.new(name))
        for material in self.materials:
            mesh.materials.append(material)
        slots = fragment.surface.slots
        interior_slots = np.minimum(len(self.source.materials) + ~slots, len(self.materials) - 1)
        add_triangles(mesh, fragment.surface, np.where(slots < 0, interior_slots, slots))
        add_layers(mesh, fragment.surface.corners, self.source)
        add_normals(mesh, fragment.surface.corners["NORMAL"])
        piece = self.add_object(name, mesh, collection)
        piece.matrix_world = Matrix(self.source.frame.placement(fragment.center).tolist())
        return piece

    def add_hull(self, name: str, vertices: Array, piece: Any) -> Any:
        """Bullet needs no faces, and without them no exporter can show it."""
        mesh = self.keep(bpy.data.meshes.new(name))
        mesh.vertices.add(len(vertices))
        fill(mesh.vertices, "co", (physics.loosened(vertices) if self.is_held else vertices) @ Y_UP)
        hull = self.add_object(name, mesh, self.helpers)
        hull.parent, hull.hide_render = piece, True
        return hull

    def add_joint(self, name: str, bond: Bond) -> Any:
        joint = self.add_object(name, None, self.helpers)
        joint.matrix_world = Matrix(self.source.frame.placement(bond.centroid).tolist())
        joint.empty_display_size, joint.hide_render, joint[physics.STRENGTH] = 0.02, True, float(bond.strength)
        return joint

    def steps(self) -> Iterator[None]:
        """Yields after each fragment and each bond, `step_count` times."""
        self.materials = [key and bpy.data.materials.get(key) for key in self.source.materials] + self.add_interiors()
        self.collection = self.keep(bpy.data.collections.new(f"{self.original.name} Fragments"))
        self.helpers = self.add_hidden_collection("Physics") if self.outcome.fragments[0].hulls else None
        for number, fragment in enumerate(self.outcome.fragments):
            piece = self.add_piece(f"{self.original.name[:48]}_{number:04}", fragment, self.collection)
            self.pieces.append(piece)
            self.hulls.append([self.add_hull(f"{self.stem}_{number:04}_hull_{index:02}", vertices, piece)
                               for index, vertices in enumerate(fragment.hulls)])
            yield
        for number, bond in enumerate(self.bonds):
            self.joints.append(self.add_joint(f"{self.stem}_bond_{number:05}", bond))
            yield
        for level, fragments in enumerate(self.outcome.coarser):
            collection = self.add_hidden_collection(f"Level {level}")
            for number, fragment in enumerate(fragments):
                self.add_piece(f"{self.stem}_level_{level}_{number:04}", fragment, collection)
                yield

    def add_physics(self, scene: Any) -> None:
        world = physics.ensure_world(scene)
        for piece, hulls, fragment in zip(self.pieces, self.hulls, self.outcome.fragments):
            physics.add_body(world, piece, hulls, fragment, self.settings.asleep)
        for joint, bond in zip(self.joints, self.bonds):
            physics.add_constraint(world, joint, self.pieces[bond.first], self.pieces[bond.second])
        physics.set_thresholds(scene, self.joints, self.settings.toughness)

    def finish(self, context: Any) -> None:
        scene = context.scene
        if self.helpers:
            self.add_physics(scene)
        homes = (each for each in scene.collection.children_recursive
                 if each in self.original.users_collection and not each.library and not each.override_library)
        next(homes, scene.collection).children.link(self.collection)
        retire(self.original, context.view_layer)
        self.made = []

    def discard(self) -> None:
        bpy.data.batch_remove(self.made)
        self.made = []
