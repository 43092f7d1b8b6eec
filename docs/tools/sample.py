"""Writes the sample model, a fluted trefoil knot with UVs, as OBJ: sample.py OUT.obj"""

import sys
from collections.abc import Iterator
from math import cos, pi, sin, sqrt
from pathlib import Path

Vector = tuple[float, float, float]

RINGS, SIDES = 240, 40
FLUTES, TWISTS = 5, 9
TUBE_RADIUS, FLUTE_DEPTH = 0.19, 0.014


def step(start: Vector, direction: Vector, length: float) -> Vector:
    return (start[0] + direction[0] * length, start[1] + direction[1] * length, start[2] + direction[2] * length)


def unit_cross(a: Vector, b: Vector) -> Vector:
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    length = sqrt(x * x + y * y + z * z)
    return (x / length, y / length, z / length)


def spine(angle: float) -> Vector:
    return ((sin(angle) + 2 * sin(2 * angle)) / 3, (2 * cos(2 * angle) - cos(angle)) / 3, -sin(3 * angle) / 3)


def surface(along: float, around: float) -> Vector:
    # The knot never runs along z, so z gives a frame that closes without a seam.
    tangent = step(spine(along + 1e-4), spine(along - 1e-4), -1)
    sideways = unit_cross(tangent, (0, 0, 1))
    upward = unit_cross(tangent, sideways)
    radius = TUBE_RADIUS + FLUTE_DEPTH * cos(FLUTES * around + TWISTS * along)
    return step(step(spine(along), sideways, radius * cos(around)), upward, radius * sin(around))


def corner(ring: int, side: int) -> str:
    """Positions wrap around, while UVs run on to the far edge of the texture."""
    return f"{ring % RINGS * SIDES + side % SIDES + 1}/{ring * (SIDES + 1) + side + 1}"


def lines() -> Iterator[str]:
    yield "o knot"
    for ring in range(RINGS):
        for side in range(SIDES):
            yield "v {:.6f} {:.6f} {:.6f}".format(*surface(2 * pi * ring / RINGS, 2 * pi * side / SIDES))
    for ring in range(RINGS + 1):
        for side in range(SIDES + 1):
            yield f"vt {8 * ring / RINGS:.5f} {side / SIDES:.5f}"
    for ring in range(RINGS):
        for side in range(SIDES):
            quad = (corner(ring, side), corner(ring, side + 1), corner(ring + 1, side + 1), corner(ring + 1, side))
            yield "f " + " ".join(quad)


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("\n".join(lines()) + "\n")
