"""Runs the commands of docs/gallery.md and renders each result.

    blender --background --factory-startup --python-exit-code 1 --python docs/tools/render_gallery.py -- BUILD [NAME...]
"""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

import bpy

# Blender does not look for modules beside the script.
sys.path.append(str(Path(__file__).parent))
sys.dont_write_bytecode = True

import render  # noqa: E402
from page_commands import find_commands, serving  # noqa: E402

DOCS = Path(__file__).resolve().parents[1]
QUALITY = 82


@dataclass(frozen=True)
class Shot:
    """Without colours, it shows the result's own materials."""
    surface: str | None
    interior: str | None
    view: tuple[float, float]
    explode: float = 0
    seconds: float = 0
    roughness: float = 0.9
    samples: int = 24
    size: tuple[int, int] = (480, 320)


SHOTS = {
    "hit": Shot(None, None, (-24, 8), seconds=0.12, samples=20, size=(840, 560)),
    "urn": Shot(None, None, (18, 20), explode=0.25),
    "column": Shot("cfc8b8", "c9a478", (20, 12)),
    "wall": Shot("c4b79e", "a8805e", (22, 12)),
    "rock": Shot("9c9a94", "cdb592", (20, 22), explode=0.9),
    "crack": Shot("b5b3ab", "70594a", (8, 48)),
    "breach": Shot("93a8b8", "f09040", (32, 15), seconds=10, roughness=0.45),
    "explosion": Shot("7cc0d0", "e4fbf4", (48, 12), seconds=0.17, roughness=0.35),
    "bullet": Shot("7cc0d0", "e4fbf4", (30, 10), seconds=0.05, roughness=0.35),
    "plank": Shot("94633a", None, (20, 42), explode=0.9),
    "bricks": Shot("a8523a", "c08a6c", (24, 12)),
    "jigsaw": Shot("4f86b0", "e3c79a", (22, 16), explode=0.55),
    "window": Shot(None, None, (24, 10), samples=48),
    "barrel": Shot(None, None, (15, 20), samples=48),
    "table": Shot(None, None, (28, 30), explode=0.45),
    "post": Shot(None, None, (24, 14), explode=0.45),
}


def add_daylight(azimuth: float) -> None:
    """One sun leaves flat faces free of grain, which keeps a JPEG small."""
    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    world.color = (0.13, 0.145, 0.175)
    world.cycles.sampling_method = "NONE"
    sun = bpy.data.lights.new("sun", "SUN")
    sun.energy, sun.angle = 3.4, 0.1
    render.add_object(sun, azimuth - 42, 40)


def shoot(model: Path, shot: Shot, picture: Path, draft: bool) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(model))
    scene = bpy.context.scene
    fragments = [item for item in scene.objects if item.type == "MESH"]
    frame, subframe = divmod(shot.seconds * scene.render.fps, 1)
    scene.frame_set(int(frame), subframe=subframe)
    render.configure(picture, shot.size, 4 if draft else shot.samples)
    scene.render.image_settings.quality = QUALITY
    render.explode(fragments, shot.explode, False)
    if shot.surface:
        render.paint(render.parse_color(shot.surface), render.parse_color(shot.interior) if shot.interior else None)
        for material in bpy.data.materials:
            material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = shot.roughness
    add_daylight(shot.view[0])
    render.add_camera(fragments, *shot.view)
    bpy.ops.render.render(write_still=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="render_gallery.py", description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("names", nargs="*", help="render only these")
    parser.add_argument("--draft", action="store_true", help="quick and grainy")
    arguments = parser.parse_args(sys.argv[sys.argv.index("--") + 1:])
    with serving(arguments.build) as (address, scratch):
        for command in find_commands(DOCS / "gallery.md"):
            if command.name in arguments.names or not arguments.names:
                picture = DOCS / "images" / "gallery" / f"{command.name}.jpg"
                shoot(command.run(address, scratch), SHOTS[command.name], picture, arguments.draft)


if __name__ == "__main__":
    main()
