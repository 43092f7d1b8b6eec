"""Copies an object, as its modifiers leave it, out of Blender."""

from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

from .frame import Frame
from .materials import describe
from .surface import Array, Material, Refusal, Surface

# A datablock's name and its library's path. Unlike a reference, it outlives an undo while the job runs.
Key = tuple[str, Optional[str]]


@dataclass
class Layers:
    names: list[str]
    active: int
    rendered: int


@dataclass
class Source:
    key: Key
    frame: Frame
    surface: Surface
    materials: list[Optional[Key]]
    sent_materials: list[Material]
    uvs: Layers
    colors: Layers


def key_of(block: Any) -> Key:
    return block.name, block.library.filepath if block.library else None


def gather(items: Any, member: str, width: int, kind: type = np.float32) -> Array:
    values: Array = np.empty(len(items) * width, kind)
    items.foreach_get(member, values)
    return values.reshape(-1, width)


def corner_normals(mesh: Any) -> Array:
    if hasattr(mesh, "calc_normals_split"):  # Before Blender 4.1
        mesh.calc_normals_split()
        return gather(mesh.loops, "normal", 3)
    return gather(mesh.corner_normals, "vector", 3)


def read_surface(mesh: Any, linear: Array, slot_count: int) -> Surface:
    mesh.calc_loop_triangles()
    loops = gather(mesh.loop_triangles, "loops", 3, np.int32)
    mirrored = np.linalg.det(linear) < 0
    loops = (loops[:, ::-1] if mirrored else loops).ravel()
    vertices = gather(mesh.loops, "vertex_index", 1, np.int32).ravel()[loops]
    normals = corner_normals(mesh)[loops] @ np.linalg.inv(linear)
    corners = {"POSITION": (gather(mesh.vertices, "co", 3) @ linear.T)[vertices],
               "NORMAL": normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)}
    for number, layer in enumerate(mesh.uv_layers):
        corners[f"TEXCOORD_{number}"] = gather(layer.data, "uv", 2)[loops]
    for number, layer in enumerate(mesh.color_attributes):
        corners[f"COLOR_{number}"] = gather(layer.data, "color", 4)[vertices if layer.domain == "POINT" else loops]
    slots = gather(mesh.loop_triangles, "material_index", 1, np.int32).ravel()
    return Surface(corners, slots.clip(0, slot_count - 1))


def capture(target: Any, depsgraph: Any) -> Source:
    evaluated = target.evaluated_get(depsgraph)
    matrix = np.array(evaluated.matrix_world)
    if not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise Refusal(f"{target.name} is scaled flat. Give it a scale other than 0 along each axis.")
    frame = Frame(matrix)
    materials = [slot.material and slot.material.original for slot in evaluated.material_slots] or [None]
    mesh = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=depsgraph)
    try:
        if not mesh.polygons:
            raise Refusal(f"{target.name} has no faces. Give it some, or realize its instances.")
        uvs, colors = mesh.uv_layers, mesh.color_attributes
        rendered_uvs = next((number for number, layer in enumerate(uvs) if layer.active_render), 0)
        return Source(
            key_of(target), frame, read_surface(mesh, frame.from_object, len(materials)),
            [material and key_of(material) for material in materials], [describe(each) for each in materials],
            Layers([layer.name for layer in uvs], uvs.active_index, rendered_uvs),
            Layers([layer.name for layer in colors], colors.active_color_index, colors.render_color_index))
    finally:
        evaluated.to_mesh_clear()
