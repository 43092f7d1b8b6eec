"""Renders a result with its fragments drawn apart.

    blender --background --factory-startup --python-exit-code 1 --python docs/tools/render.py -- IN.glb OUT.jpg

Materials and textures are the file's own, unless --surface or --interior gives a colour.
"""

import argparse
import sys
from math import cos, radians, sin, sqrt
from pathlib import Path
from typing import Any

import bpy
import numpy
from mathutils import Matrix, Vector

# The glTF importer of Blender 3.4 still uses this alias, which Debian 12's NumPy has dropped.
setattr(numpy, "bool", bool)

# Blender's rigid bodies are steady at about this size, so a model is scaled to it.
SCATTER_DIAGONAL = 6
SCATTER_FRAMES = 90
COLLISION_LAYERS = 20


def parse_color(text: str) -> tuple[float, ...]:
    """From sRGB in hex to Blender's linear RGBA."""
    return (*((channel / 255) ** 2.2 for channel in bytes.fromhex(text)), 1.0)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="render.py", description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("picture", type=Path, help="ends in .jpg or .png")
    parser.add_argument("--explode", type=float, default=0.3, help="how far fragments move, by their distance out")
    parser.add_argument("--time", type=float, metavar="SECONDS", help="show the animation then, instead of exploding")
    parser.add_argument("--floor", action="store_true", help="stand it on a floor, in soft light")
    parser.add_argument("--scatter", type=float, nargs="?", const=1.0, metavar="FORCE",
                        help="push the fragments apart and let them fall on the floor, instead of exploding")
    parser.add_argument("--ramp", action="store_true", help="leave the left whole, and explode more to the right")
    parser.add_argument("--surface", type=parse_color, metavar="RRGGBB")
    parser.add_argument("--interior", type=parse_color, metavar="RRGGBB")
    parser.add_argument("--view", type=float, nargs=2, default=(15, 15), metavar=("AZIMUTH", "ELEVATION"))
    parser.add_argument("--size", type=int, nargs=2, default=(1000, 560), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--samples", type=int, default=24)
    return parser.parse_args(sys.argv[sys.argv.index("--") + 1:] if "--" in sys.argv else [])


def corners_of(fragments: list[Any]) -> Any:
    bpy.context.view_layer.update()
    return numpy.array([part.matrix_world @ Vector(corner) for part in fragments for corner in part.bound_box])


def explode(fragments: list[Any], amount: float, ramp: bool) -> None:
    corners = corners_of(fragments)
    low, high = Vector(corners.min(axis=0)), Vector(corners.max(axis=0))
    for fragment in fragments:
        place = fragment.matrix_world.translation.copy()
        offset = place - (low + high) / 2
        if ramp:
            share = max(0.0, (place.x - low.x) / (high.x - low.x) * 1.4 - 0.4) ** 2
            offset = (offset * 0.6 + Vector(((high.x - low.x) / 2, 0, 0))) * share
        fragment.matrix_world.translation = place + offset * amount


def add_floor(fragments: list[Any]) -> Any:
    corners = corners_of(fragments)
    size = float(numpy.linalg.norm(numpy.ptp(corners, axis=0)))
    lowest = min((part.matrix_world @ vertex.co).z for part in fragments for vertex in part.data.vertices)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(*corners.mean(axis=0)[:2], lowest - size / 2))
    floor = bpy.context.object
    floor.data.transform(Matrix.Diagonal((40 * size, 40 * size, size, 1)))
    material = bpy.data.materials.new("floor")
    material.diffuse_color, material.roughness, material.specular_intensity = (0.16, 0.17, 0.19, 1), 1, 0
    floor.data.materials.append(material)
    return floor


def free(fragments: list[Any]) -> None:
    """Takes the fragments out of their hierarchy and animation, and scales the whole to SCATTER_DIAGONAL."""
    corners = corners_of(fragments)
    scale = SCATTER_DIAGONAL / numpy.linalg.norm(numpy.ptp(corners, axis=0))
    whole = Matrix.Scale(scale, 4) @ Matrix.Translation(-corners.mean(axis=0))
    for fragment, place in [(fragment, whole @ fragment.matrix_world) for fragment in fragments]:
        fragment.animation_data_clear()
        fragment.parent = None
        fragment.data.transform(place.to_3x3().to_4x4())
        fragment.matrix_world = Matrix.Translation(place.translation)
        fragment.data.update()


def scatter(fragments: list[Any], floor: Any, force: float) -> None:
    """Each fragment is animated outward until it is clear of the others, and then let go with that speed."""
    scene, random = bpy.context.scene, numpy.random.default_rng(1)
    bottom = corners_of(fragments)[:, 2].min()
    bpy.ops.rigidbody.world_add()
    scene.rigidbody_world.collection = bpy.data.collections.new("bodies")
    for part in [*fragments, floor]:
        scene.rigidbody_world.collection.objects.link(part)
    bpy.context.view_layer.update()
    floor.rigid_body.type, floor.rigid_body.collision_shape, floor.rigid_body.friction = "PASSIVE", "BOX", 1
    floor.rigid_body.collision_collections = [True] * COLLISION_LAYERS
    for number, part in enumerate(fragments):
        body = part.rigid_body
        # A chip lies within its parent's hull, which would shoot it away, so it is on another layer.
        layer = 1 + number % (COLLISION_LAYERS - 1) if part.get("chip") else 0
        body.collision_collections = [each == layer for each in range(COLLISION_LAYERS)]
        body.linear_damping = 0.4
        body.mass, body.friction, body.angular_damping = sqrt(numpy.prod(part.dimensions)) + 0.01, 0.8, 0.5
        body.use_margin, body.collision_margin = True, 0.002
        step = Vector((part.location.x, part.location.y, (part.location.z - bottom) / 3)) * 0.012
        step += Vector((*random.normal(0, 0.008, 2), 0))
        for frame in 1, 16:
            part.keyframe_insert("location", frame=frame)
            part.location += step * 15 * force
        for curve in part.animation_data.action.fcurves:
            curve.keyframe_points[0].interpolation = "LINEAR"
        for frame, is_animated in (16, True), (17, False):
            body.kinematic = is_animated
            body.keyframe_insert("kinematic", frame=frame)
    for frame in range(1, SCATTER_FRAMES):
        scene.frame_set(frame)


def without_strays(fragments: list[Any]) -> list[Any]:
    """Leaves out the tenth that lies furthest from the middle."""
    places = numpy.array([part.matrix_world.translation for part in fragments])
    distances = numpy.linalg.norm(places - numpy.median(places, axis=0), axis=1)
    return [fragments[index] for index in distances.argsort()[:len(fragments) - len(fragments) // 10]]


def paint(surface: tuple[float, ...] | None, interior: tuple[float, ...] | None) -> None:
    for material in bpy.data.materials:
        is_interior = material.get("interior")
        color = interior if is_interior else surface
        if color:
            inputs = material.node_tree.nodes["Principled BSDF"].inputs
            inputs["Base Color"].default_value = color
            inputs["Metallic"].default_value = 0
            inputs["Roughness"].default_value = 0.9 if is_interior else 0.3


def add_object(data: Any, azimuth: float, elevation: float) -> Any:
    """Adds a camera or a light that looks from this direction, given in degrees from the front."""
    turn, rise = radians(azimuth), radians(elevation)
    added = bpy.data.objects.new(data.name, data)
    backward = Vector((sin(turn) * cos(rise), -cos(turn) * cos(rise), sin(rise)))
    added.rotation_euler = backward.to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(added)
    return added


def add_lights(azimuth: float) -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    world.color = (0.03, 0.035, 0.045)
    for turn, elevation, energy in ((-40, 45, 3.2), (65, 10, 1.5), (170, 35, 3.0), (-10, -40, 0.5)):
        sun = bpy.data.lights.new("sun", "SUN")
        sun.energy, sun.angle = energy, radians(12)
        add_object(sun, azimuth + turn, elevation)


def add_soft_lights(azimuth: float) -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    world.color = (0.22, 0.24, 0.28)
    for turn, elevation, energy, width in ((-55, 42, 3.0, 14), (70, 25, 0.6, 40)):
        sun = bpy.data.lights.new("sun", "SUN")
        sun.energy, sun.angle = energy, radians(width)
        add_object(sun, azimuth + turn, elevation)


def add_camera(fragments: list[Any], azimuth: float, elevation: float) -> None:
    camera = bpy.context.scene.camera = add_object(bpy.data.cameras.new("camera"), azimuth, elevation)
    camera.data.lens = 70
    corners = corners_of(fragments)
    camera.location, _ = camera.camera_fit_coords(bpy.context.evaluated_depsgraph_get(), corners.ravel().tolist())
    distance = (camera.location - Vector(corners.mean(axis=0))).length
    camera.data.clip_start, camera.data.clip_end = distance / 100, distance * 100
    camera.data.lens *= 0.95


def configure(picture: Path, size: tuple[int, int], samples: int) -> None:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    # Debian's Blender has no denoiser. Suns and few bounces leave little noise to remove.
    scene.cycles.use_denoising = False
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.sample_clamp_indirect = samples, 3, 1.5
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format = "PNG" if picture.suffix == ".png" else "JPEG"
    scene.render.image_settings.quality = 88
    scene.render.filepath = str(picture.resolve())


def main() -> None:
    arguments = parse_arguments()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(arguments.model))
    fragments = [item for item in bpy.context.scene.objects if item.type == "MESH"]
    configure(arguments.picture, arguments.size, arguments.samples)
    paint(arguments.surface, arguments.interior)
    if arguments.scatter is not None:
        free(fragments)
        scatter(fragments, add_floor(fragments), arguments.scatter)
        fragments = without_strays(fragments)
    elif arguments.time is None:
        explode(fragments, arguments.explode, arguments.ramp)
    else:
        frame = arguments.time * bpy.context.scene.render.fps
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    if arguments.floor and arguments.scatter is None:
        add_floor(fragments)
    (add_soft_lights if arguments.floor or arguments.scatter is not None else add_lights)(arguments.view[0])
    add_camera(fragments, *arguments.view)
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
