"""Runs the commands of docs/patterns.md and draws each result, coloured by fragment: draw_patterns.py BUILD_DIRECTORY

A plate is drawn from the front, and anything deeper from a corner with its fragments a little apart.
"""

import base64
import json
import sys
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from page_commands import find_commands, serving

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

DOCS = Path(__file__).resolve().parents[1]
WIDTH, HEIGHT, MARGIN, OVERSAMPLING, COLOURS = 210, 144, 3, 3, 24
PLATE_DEPTH, SPREAD = 0.1, 0.16
PALETTE = np.array([(47, 143, 163), (242, 195, 139), (134, 196, 200), (224, 140, 98), (236, 228, 208)], float)
INK, PAPER = (30, 46, 56), (255, 255, 255)
CORNER_VIEW = np.array([(0.848, 0, -0.530), (-0.215, 0.914, -0.345), (0.484, 0.407, 0.775)])
LIGHT = np.array([-0.3, 0.5, 0.81])
COMPONENT_TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
FAST_OCTREE: Final = 2


def read_fragments(path: Path) -> list[Floats]:
    """Each fragment of a .gltf result, as the corners of its triangles in world space."""
    document = json.loads(path.read_text())
    buffer = base64.b64decode(document["buffers"][0]["uri"].partition(",")[2])

    def array(index: int, width: int) -> NDArray[Any]:
        accessor = document["accessors"][index]
        view = document["bufferViews"][accessor["bufferView"]]
        component = np.dtype(COMPONENT_TYPES[accessor["componentType"]])
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * component.itemsize), component.itemsize)
        return np.ndarray((accessor["count"], width), component, buffer, start, strides)

    def corners(node: dict[str, Any]) -> Floats:
        parts = [array(primitive["attributes"]["POSITION"], 3)[array(primitive["indices"], 1).reshape(-1, 3)]
                 for primitive in document["meshes"][node["mesh"]]["primitives"]]
        return np.asarray(np.concatenate(parts) + node.get("translation", 0), float)

    return [corners(node) for node in document["nodes"] if "mesh" in node]


def pose(fragments: list[Floats]) -> Floats:
    """All the triangles with x to the right, y up and z toward the viewer."""
    triangles = np.concatenate(fragments)
    size = np.ptp(triangles, axis=(0, 1))
    if size[2] < PLATE_DEPTH * size.max():
        return triangles
    apart = [part + SPREAD * (part.min((0, 1)) + part.max((0, 1))) / 2 for part in fragments]
    return np.asarray(np.concatenate(apart) @ CORNER_VIEW.T)


def fit(triangles: Floats) -> Floats:
    low, high = triangles.min((0, 1)), triangles.max((0, 1))
    scale = min((WIDTH - 2 * MARGIN) / (high - low)[0], (HEIGHT - 2 * MARGIN) / (high - low)[1])
    return np.asarray(((triangles - (low + high) / 2) * scale + (WIDTH / 2, HEIGHT / 2, 0)) * OVERSAMPLING)


def nearest_triangles(triangles: Floats, normals: Floats) -> Integers:
    """For each pixel the number of the triangle seen there, or -1."""
    seen = np.full((HEIGHT * OVERSAMPLING, WIDTH * OVERSAMPLING), -1)
    depth = np.full(seen.shape, -np.inf)
    for number in np.flatnonzero(normals[:, 2] > 1e-3):
        corners, normal = triangles[number], normals[number]
        (left, bottom, _), (right, top, _) = corners.min(0).astype(int), corners.max(0).astype(int) + 1
        window = np.s_[bottom:top, left:right]
        y, x = np.mgrid[window] + 0.5
        z = corners[0, 2] - ((x - corners[0, 0]) * normal[0] + (y - corners[0, 1]) * normal[1]) / normal[2]
        covered = z > depth[window]
        for start, end in zip(corners, np.roll(corners, -1, 0)):
            covered &= (end[0] - start[0]) * (y - start[1]) - (end[1] - start[1]) * (x - start[0]) >= -1e-3
        depth[window][covered] = z[covered]
        seen[window][covered] = number
    return seen


def draw(fragments: list[Floats]) -> Image.Image:
    triangles = fit(pose(fragments))
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    owners = np.repeat(np.arange(len(fragments)), [len(part) for part in fragments])
    tints = PALETTE[np.random.RandomState(1).randint(len(PALETTE), size=len(fragments))]
    shades = np.clip(0.55 + 0.55 * normals @ LIGHT, 0.45, 1)

    seen = nearest_triangles(triangles, normals)[::-1]
    pixels = np.vstack([tints[owners] * shades[:, None], PAPER])[seen]
    owner = np.append(owners, -1)[seen]
    for axis in 0, 1:
        pixels[owner != np.roll(owner, 2, axis)] = INK
    picture = Image.fromarray(pixels.astype(np.uint8)).reduce(OVERSAMPLING)
    return picture.quantize(COLOURS, FAST_OCTREE)


def main(build: Path) -> None:
    with serving(build) as (address, scratch):
        pictures = {command.name: draw(read_fragments(command.run(address, scratch)))
                    for command in find_commands(DOCS / "patterns.md")}
    directory = DOCS / "images" / "patterns"
    directory.mkdir(exist_ok=True)
    for old in directory.glob("*.png"):
        old.unlink()
    for name, picture in pictures.items():
        picture.save(directory / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
