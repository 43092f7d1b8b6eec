"""Writes the models of docs/gallery.md, column.obj and boulder.obj: props.py DIRECTORY"""

import sys
from collections.abc import Callable
from math import cos, pi, sin
from pathlib import Path

Vector = tuple[float, float, float]

FLUTES, FLUTE_DEPTH = 16, 0.08
# From the foot up: height, radius, and whether the ring is fluted.
COLUMN_PROFILE = [(0, 0.62, False), (0.14, 0.62, False), (0.15, 0.54, False), (0.22, 0.56, False), (0.3, 0.47, False),
                  (0.36, 0.46, True), (1.3, 0.44, True), (2.3, 0.39, True), (2.36, 0.41, False), (2.52, 0.55, False),
                  (2.53, 0.58, False), (2.66, 0.58, False)]
BOULDER_RINGS = 11


def tube(point: Callable[[int, float], Vector], rings: int, sides: int) -> str:
    """OBJ text of rings stacked along y, capped at both ends."""
    def corner(ring: int, side: int) -> int:
        return ring * sides + side % sides + 1

    points = [point(ring, 2 * pi * side / sides) for ring in range(rings) for side in range(sides)]
    faces = [[corner(ring, side), corner(ring + 1, side), corner(ring + 1, side + 1), corner(ring, side + 1)]
             for ring in range(rings - 1) for side in range(sides)]
    faces += [[corner(0, side) for side in range(sides)], [corner(rings - 1, -side) for side in range(sides)]]
    return "".join(["v {:.6f} {:.6f} {:.6f}\n".format(*position) for position in points]
                   + ["f " + " ".join(map(str, face)) + "\n" for face in faces])


def column(ring: int, angle: float) -> Vector:
    height, radius, fluted = COLUMN_PROFILE[ring]
    radius *= 1 - fluted * FLUTE_DEPTH * abs(sin(FLUTES * angle / 2))
    return (radius * cos(angle), height, radius * sin(angle))


def boulder(ring: int, angle: float) -> Vector:
    latitude = pi * (ring + 0.5) / BOULDER_RINGS
    x, y, z = sin(latitude) * cos(angle), -cos(latitude), sin(latitude) * sin(angle)
    radius = 1 + 0.12 * sin(3 * x + 2 * y + 1) + 0.08 * sin(5 * z - 3 * y) + 0.05 * sin(9 * x + 7 * z + 8 * y)
    return (1.2 * radius * x, 0.8 * radius * y, 0.9 * radius * z)


def write_props(directory: Path) -> None:
    directory.mkdir(exist_ok=True)
    (directory / "column.obj").write_text(tube(column, len(COLUMN_PROFILE), 4 * FLUTES))
    (directory / "boulder.obj").write_text(tube(boulder, BOULDER_RINGS, 18))


if __name__ == "__main__":
    write_props(Path(sys.argv[1]))
