"""Meshes as plain arrays, which can pass between threads."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


class Refusal(Exception):
    """The scene or the settings cannot be used, and the message says what to change."""


@dataclass
class Surface:
    """Triangles with a material slot each. `corners` has three rows for each triangle, under glTF's attribute names.

    Cut faces have negative slots: ~0 for the first interior, ~1 for the second."""

    corners: dict[str, Array]
    slots: Array


@dataclass
class Material:
    """What the server needs of a material to choose repairs and the colour of cut faces."""

    color: list[float]
    double_sided: bool
    transmission: float


@dataclass
class Interior:
    """A material of cut faces. Its maps are image files, or empty."""

    color: list[float]
    roughness: float
    transmission: float
    color_map: bytes
    normal_map: bytes


@dataclass
class Fragment:
    """Each hull is its vertices, relative to `center`."""

    surface: Surface
    center: Array
    mass: float
    anchored: bool
    hulls: list[Array]
    friction: float
    restitution: float


@dataclass
class Bond:
    first: int
    second: int
    centroid: Array
    strength: float


@dataclass
class Outcome:
    """`fragments` are the finest level, which `bonds` join. `coarser` has the others, the coarsest first."""

    fragments: list[Fragment]
    coarser: list[list[Fragment]]
    bonds: list[Bond]
    interiors: list[Interior]
    warnings: list[str]
