"""Writes the models and the stencil of docs/gallery.md: props.py DIRECTORY"""

import base64
import json
import struct
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from math import cos, hypot, pi, sin
from pathlib import Path
from typing import Any

Vector = tuple[float, float, float]

FLUTES, FLUTE_DEPTH = 16, 0.08
# From the foot up: height, radius, and whether the ring is fluted.
COLUMN_PROFILE = [(0, 0.62, False), (0.14, 0.62, False), (0.15, 0.54, False), (0.22, 0.56, False), (0.3, 0.47, False),
                  (0.36, 0.46, True), (1.3, 0.44, True), (2.3, 0.39, True), (2.36, 0.41, False), (2.52, 0.55, False),
                  (2.53, 0.58, False), (2.66, 0.58, False)]
BOULDER_RINGS = 11
# From the foot up: height and radius.
URN_PROFILE = [(0.1, 0.2), (0.13, 0.2), (0.17, 0.11), (0.23, 0.06), (0.3, 0.06), (0.35, 0.13), (0.44, 0.23),
               (0.56, 0.29), (0.68, 0.3), (0.77, 0.26), (0.83, 0.16), (0.88, 0.085), (0.98, 0.065), (1.08, 0.085),
               (1.15, 0.16), (1.18, 0.16)]
STAVES, BARREL_HEIGHT, BARREL_RINGS = 16, 0.9, 9
JIGSAW_COLUMNS, JIGSAW_ROWS, JIGSAW_PIXELS = 4, 3, 80


@dataclass(frozen=True)
class Shell:
    points: list[Vector]
    faces: list[list[int]]  # Convex, and counter-clockwise from outside.


@dataclass(frozen=True)
class Material:
    name: str
    color: str  # sRGB, in hex.
    roughness: float = 0.8
    metallic: float = 0
    alpha: float = 1


Part = tuple[str, Material, Shell]

PAINT, GLASS = Material("Paint", "e6e0d0", 0.5), Material("Glass", "8fd0dc", 0.1, alpha=0.55)
OAKS = [Material("Oak", "94633a"), Material("Oak light", "a5733f"), Material("Oak dark", "7d5130")]
IRON, CONCRETE = Material("Iron", "5c626b", 0.45, 0.5), Material("Concrete", "b0aea6", 0.95)
LIMESTONE = Material("Limestone", "cbbfa6")


def tube(point: Callable[[int, float], Vector], rings: int, sides: int, is_loop: bool = False) -> Shell:
    """Rings stacked along y and capped at both ends, or in a loop, where the last is joined to the first."""
    def corner(ring: int, side: int) -> int:
        return ring % rings * sides + side % sides

    points = [point(ring, 2 * pi * side / sides) for ring in range(rings) for side in range(sides)]
    faces = [[corner(ring, side), corner(ring + 1, side), corner(ring + 1, side + 1), corner(ring, side + 1)]
             for ring in range(rings if is_loop else rings - 1) for side in range(sides)]
    caps = [[corner(0, side) for side in range(sides)], [corner(rings - 1, -side) for side in range(sides)]]
    return Shell(points, faces if is_loop else faces + caps)


def block(low: Vector, high: Vector, bevel: float = 0.005) -> Shell:
    """A box whose four long edges are bevelled."""
    along = max(range(3), key=lambda axis: high[axis] - low[axis])
    u, v = (along + 2) % 3, (along + 1) % 3
    outline = [(high[u], high[v] - bevel), (high[u] - bevel, high[v]), (low[u] + bevel, high[v]),
               (low[u], high[v] - bevel), (low[u], low[v] + bevel), (low[u] + bevel, low[v]),
               (high[u] - bevel, low[v]), (high[u], low[v] + bevel)][::1 if bevel else 2]

    def point(ring: int, angle: float) -> Vector:
        at = dict(zip((u, v), outline[round(angle / (2 * pi) * len(outline))])) | {along: (low, high)[ring][along]}
        return (at[0], at[1], at[2])

    return tube(point, 2, len(outline))


def lathe(profile: list[tuple[float, float, float]], is_loop: bool = False) -> Shell:
    """Each ring has a height, a radius, and the depth of the grooves between the staves."""
    def point(ring: int, angle: float) -> Vector:
        height, radius, groove = profile[ring]
        stave, step = divmod(round(angle / (2 * pi) * 3 * STAVES), 3)
        turn = 2 * pi * (stave + (0, 0.07, 0.93)[step]) / STAVES
        radius -= groove * (step == 0)
        return (radius * cos(turn), height, radius * sin(turn))

    return tube(point, len(profile), 3 * STAVES, is_loop)


def column(ring: int, angle: float) -> Vector:
    height, radius, fluted = COLUMN_PROFILE[ring]
    radius *= 1 - fluted * FLUTE_DEPTH * abs(sin(FLUTES * angle / 2))
    return (radius * cos(angle), height, radius * sin(angle))


def boulder(ring: int, angle: float) -> Vector:
    latitude = pi * (ring + 0.5) / BOULDER_RINGS
    x, y, z = sin(latitude) * cos(angle), -cos(latitude), sin(latitude) * sin(angle)
    radius = 1 + 0.12 * sin(3 * x + 2 * y + 1) + 0.08 * sin(5 * z - 3 * y) + 0.05 * sin(9 * x + 7 * z + 8 * y)
    return (1.2 * radius * x, 0.8 * radius * y, 0.9 * radius * z)


def window() -> list[Part]:
    return [("pane", GLASS, block((-0.8, 0.08, -0.004), (0.8, 1.12, 0.004), 0)),
            ("left jamb", PAINT, block((-0.88, 0.08, -0.05), (-0.8, 1.12, 0.05), 0.012)),
            ("right jamb", PAINT, block((0.8, 0.08, -0.05), (0.88, 1.12, 0.05), 0.012)),
            ("head", PAINT, block((-0.91, 1.12, -0.06), (0.91, 1.21, 0.07), 0.012)),
            ("sill", PAINT, block((-0.95, 0.01, -0.06), (0.95, 0.08, 0.14), 0.012))]


def barrel() -> list[Part]:
    def radius(height: float) -> float:
        return 0.36 - 0.07 * (2 * height / BARREL_HEIGHT - 1) ** 2

    def hoop(low: float, high: float) -> Shell:
        section = [(low, -0.004), (low, 0.008), (high, 0.008), (high, -0.004)]
        return lathe([(height, radius(height) + out, 0) for height, out in section], is_loop=True)

    heights = [BARREL_HEIGHT * ring / (BARREL_RINGS - 1) for ring in range(BARREL_RINGS)]
    chime = [(BARREL_HEIGHT, radius(0) - 0.03, 0.0), (BARREL_HEIGHT - 0.035, radius(0) - 0.03, 0.0)]
    staves = lathe([(height, radius(height), 0.008) for height in heights] + chime)
    return [("staves", OAKS[0], staves)] + [(f"hoop {number}", IRON, hoop(low, low + 0.05))
                                            for number, low in enumerate((0.04, 0.24, 0.61, 0.81), 1)]


def table() -> list[Part]:
    """The planks lie along x, on battens along z."""
    parts = [(f"plank {number}", OAKS[number % 2], block((-0.8, 0.71, z), (0.8, 0.75, z + 0.17)))
             for number, z in enumerate((-0.435, -0.26, -0.085, 0.09, 0.265), 1)]
    for end, x in ("left", -0.66), ("right", 0.58):
        parts += [(f"{end} batten", OAKS[2], block((x, 0.63, -0.4), (x + 0.08, 0.71, 0.4))),
                  (f"{end} rail", OAKS[2], block((x + 0.015, 0.18, -0.28), (x + 0.065, 0.25, 0.28)))]
        parts += [(f"{end} {side} leg", OAKS[2], block((x, 0, z), (x + 0.08, 0.63, z + 0.08)))
                  for side, z in (("back", -0.36), ("front", 0.28))]
    return parts + [("stretcher", OAKS[2], block((-0.595, 0.19, -0.04), (0.595, 0.24, 0.04)))]


def post() -> list[Part]:
    return [("footing", CONCRETE, block((-0.32, 0, -0.32), (0.32, 0.18, 0.32), 0)),
            ("post", CONCRETE, block((-0.2, 0.1, -0.2), (0.2, 1.7, 0.2), 0.025)),
            ("beam", OAKS[0], block((-0.45, 1.25, -0.09), (2.1, 1.49, 0.09), 0.012))]


def panel() -> list[Part]:
    return [("panel", CONCRETE, block((-1.5, 0, -0.15), (1.5, 2, 0.15), 0))]


def urn() -> list[Part]:
    def body(ring: int, angle: float) -> Vector:
        height, radius = URN_PROFILE[ring]
        return (radius * cos(angle), height, radius * sin(angle))

    def handle(side: int) -> Shell:
        """An arc from the shoulder to the neck."""
        def point(ring: int, angle: float) -> Vector:
            turn, radius = 0.24 * ring - 1.75, 0.19 + 0.03 * cos(angle)
            return (side * (0.23 + radius * cos(turn)), 0.91 + radius * sin(turn), side * 0.04 * sin(angle))

        return tube(point, 20, 10)

    return [("plinth", LIMESTONE, block((-0.25, 0, -0.25), (0.25, 0.11, 0.25), 0)),
            ("body", LIMESTONE, tube(body, len(URN_PROFILE), 40)),
            ("left handle", LIMESTONE, handle(-1)), ("right handle", LIMESTONE, handle(1))]


def jigsaw_piece(x: float, y: float) -> int:
    """Pieces are unit squares, with knobs on two opposite sides and sockets on the others."""
    column, row = int(x), int(y)
    for right, down in ((1, 0), (-1, 0)) if (column + row) % 2 else ((0, 1), (0, -1)):
        has_neighbour = 0 <= column + right < JIGSAW_COLUMNS and 0 <= row + down < JIGSAW_ROWS
        if has_neighbour and hypot(x - column - 0.5 - 0.37 * right, y - row - 0.5 - 0.37 * down) < 0.17:
            return (row + down) * JIGSAW_COLUMNS + column + right
    return row * JIGSAW_COLUMNS + column


def jigsaw_png() -> bytes:
    """Each piece has a grey of its own."""
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    width, height = JIGSAW_COLUMNS * JIGSAW_PIXELS, JIGSAW_ROWS * JIGSAW_PIXELS
    rows = b"".join(b"\0" + bytes(20 + 20 * jigsaw_piece(x / JIGSAW_PIXELS, y / JIGSAW_PIXELS) for x in range(width))
                    for y in range(height))
    header = struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + zlib.compress(rows)) + chunk(b"IEND")


def obj_text(shell: Shell) -> str:
    return "".join(["v {:.6f} {:.6f} {:.6f}\n".format(*position) for position in shell.points]
                   + ["f " + " ".join(str(point + 1) for point in face) + "\n" for face in shell.faces])


def gltf_material(material: Material) -> dict[str, Any]:
    color = [round((channel / 255) ** 2.2, 4) for channel in bytes.fromhex(material.color)]
    return {"name": material.name, "alphaMode": "BLEND" if material.alpha < 1 else "OPAQUE",
            "pbrMetallicRoughness": {"baseColorFactor": [*color, material.alpha], "metallicFactor": material.metallic,
                                     "roughnessFactor": material.roughness}}


def gltf_text(parts: list[Part]) -> str:
    """Each part has a node, a mesh and a buffer of its own, with positions only."""
    materials = list(dict.fromkeys(material for _, material, _ in parts))
    lists: dict[str, list[Any]] = {key: [] for key in ("nodes", "meshes", "accessors", "bufferViews", "buffers")}
    for number, (name, material, shell) in enumerate(parts):
        corners = [shell.points[point] for face in shell.faces for k in range(2, len(face))
                   for point in (face[0], face[k - 1], face[k])]
        data = b"".join(struct.pack("<3f", *corner) for corner in corners)
        axes = list(zip(*struct.iter_unpack("<3f", data)))
        lists["nodes"].append({"name": name, "mesh": number})
        lists["meshes"].append({"primitives": [{"attributes": {"POSITION": number},
                                                "material": materials.index(material)}]})
        lists["accessors"].append({"bufferView": number, "componentType": 5126, "type": "VEC3", "count": len(corners),
                                   "min": list(map(min, axes)), "max": list(map(max, axes))})
        lists["bufferViews"].append({"buffer": number, "byteLength": len(data)})
        lists["buffers"].append({"byteLength": len(data),
                                 "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()})
    return json.dumps({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": list(range(len(parts)))}],
                       "materials": list(map(gltf_material, materials)), **lists})


def write_props(directory: Path) -> None:
    directory.mkdir(exist_ok=True)
    (directory / "column.obj").write_text(obj_text(tube(column, len(COLUMN_PROFILE), 4 * FLUTES)))
    (directory / "boulder.obj").write_text(obj_text(tube(boulder, BOULDER_RINGS, 18)))
    (directory / "jigsaw.png").write_bytes(jigsaw_png())
    for prop in window, barrel, table, post, panel, urn:
        (directory / f"{prop.__name__}.gltf").write_text(gltf_text(prop()))


if __name__ == "__main__":
    write_props(Path(sys.argv[1]))
