"""World-space points from empties, curves and particle systems."""

from typing import Any

import bpy

from .source import gather
from .surface import Refusal


def child_points(empty: Any, depsgraph: Any) -> list[Any]:
    return [child.evaluated_get(depsgraph).matrix_world.translation.copy() for child in empty.children]


def curve_points(guide: Any, depsgraph: Any) -> list[Any]:
    """The curve's middle line, whatever its bevel."""
    if guide.type != "CURVE" or len(guide.data.splines) != 1:
        raise Refusal(f"{guide.name} is not a curve with one spline. Choose such a curve as the guide.")
    curve = guide.data.copy()
    curve.dimensions, curve.bevel_mode = "3D", "ROUND"
    curve.bevel_depth = curve.extrude = curve.offset = 0
    bare = bpy.data.objects.new("Fracture Guide", curve)
    try:
        matrix, mesh = guide.evaluated_get(depsgraph).matrix_world, bare.to_mesh()
        points = [matrix @ vertex.co for vertex in mesh.vertices] if mesh else []
    finally:
        bpy.data.objects.remove(bare)
        bpy.data.curves.remove(curve)
    if not points:
        raise Refusal(f"{guide.name} has no length. Give it at least two points.")
    return points + points[:1] if guide.data.splines[0].use_cyclic_u else points


def particle_points(emitter: Any, depsgraph: Any) -> Any:
    evaluated = emitter.evaluated_get(depsgraph)
    system = evaluated.particle_systems.active
    if system is None or not system.particles:
        raise Refusal(f"{emitter.name} has no particles. Give it a particle system that shows in the viewport.")
    if system.settings.type != "HAIR":
        return gather(system.particles, "location", 3)
    # A hair's `location` is not where it grows.
    modifier = next(each for each in evaluated.modifiers if getattr(each, "particle_system", None) == system)
    return [evaluated.matrix_world @ hair.hair_keys[0].co_object(evaluated, modifier, hair)
            for hair in system.particles if hair.hair_keys]
