"""What lies in each part of a cutter becomes a fragment, and so does the rest."""

import itertools
import math
import random

import numpy as np
import pytest

from decoder_files import fbx
from meshes import boxes
from results import Gltf, check_fragments, read_gltf
from service import multipart

CUBE = boxes(("paint", (0, 0, 0), (4, 4, 4)))


def blocks(*corners):
    return boxes(*((None, low, high) for low, high in corners))


def send(daemon, cutter, mesh=CUBE, **parameters):
    fields = [("mesh", ("mesh", mesh))] if mesh else []
    body, headers = multipart([*fields, ("file", ("tool.obj", cutter))])
    return daemon.fracture(body, headers, cutter="tool.obj", **parameters)


def cut(daemon, cutter, volume=64, **parameters):
    data = send(daemon, cutter, bonds="true", **parameters).expect(200).body
    return check_fragments(read_gltf(data), volume), Gltf(data).report


def cut_area(fragments):
    sides = np.concatenate([fragment.positions[fragment.interior] for fragment in fragments])
    return np.linalg.norm(np.cross(sides[:, 1] - sides[:, 0], sides[:, 2] - sides[:, 0]), axis=1).sum() / 4


OCTANTS = [(low, [x + 2 for x in low]) for low in itertools.product((0, 2), repeat=3)]


@pytest.mark.parametrize("corners, volumes, area", [
    ([((3, 1, -9), (9, 2, 9))], [4, 60], 12),
    ([((1, 1, 1), (2, 2, 3))], [2, 62], 10),
    ([((0, 0, 0), (1, 4, 4))], [16, 48], 16),
    ([((-50, 0, 0), (1, 4, 4))], [16, 48], 16),
    ([((-9000, -9000, -9000), (1, 9000, 9000))], [16, 48], 16),
    (OCTANTS, [8] * 8, 48),
    ([((-1, -1, -1), (1, 5, 5)), ((-1, -1, -1), (3, 5, 5))], [16, 16, 32], 32),
    ([((-1, -1, -1), (1, 5, 5)), ((4, 1, 1), (5, 2, 2)), ((7, 7, 7), (8, 8, 8))], [16, 48], 16),
    ([((1, -1, -1), (2, 5, 5))], [16, 16, 32], 32),
], ids=["bite", "inside", "flush", "flush and long", "huge", "side by side", "nested", "touching", "slab"])
def test_volumes_and_bonds(daemon, corners, volumes, area):
    fragments, report = cut(daemon, blocks(*corners))
    assert sorted(fragment.volume for fragment in fragments) == pytest.approx(volumes, rel=2e-3)
    assert sum(bond["area"] for bond in report["bonds"]) == pytest.approx(area, rel=1e-4)
    assert cut_area(fragments) == pytest.approx(area, rel=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_each_unit_cube_goes_to_the_smallest_block_that_holds_it(daemon, seed):
    source = random.Random(seed)
    lows = [[source.randint(-1, 3) for _ in range(3)] for _ in range(4)]
    corners = [(low, [max(x, 0) + source.randint(1, 3) for x in low]) for low in lows]
    # Blocks of one size, or with a corner in common, would leave the answer to repair.
    by_size = sorted({math.prod(np.subtract(high, low)): (low, high) for low, high in corners}.items())
    corners = [(np.subtract(low, i * 1e-6), np.add(high, i * 1e-6)) for i, (_, (low, high)) in enumerate(by_size)]
    owners = [next((i for i, (low, high) in enumerate(corners) if (low < middle).all() and (middle < high).all()), -1)
              for middle in np.array(list(np.ndindex(4, 4, 4))) + 0.5]
    fragments, _ = cut(daemon, blocks(*corners), islands="keep")
    volumes = sorted(fragment.volume for fragment in fragments if fragment.volume > 0.01)
    assert volumes == pytest.approx(sorted(np.unique(owners, return_counts=True)[1]), abs=0.01)


@pytest.mark.parametrize("parameters, count", [
    ({"roughness": 0.05}, 2), ({"layout": "bodies"}, 2), ({"levels": '[{"count":3}]'}, 6), ({"merge_small": 0.9}, 1)])
def test_it_combines(daemon, parameters, count):
    data = send(daemon, blocks(((3, 1, -9), (9, 2, 9))), bonds="true", format="json", **parameters).expect(200).json()
    finest = [item for item in data["fragments"] if item.get("level", 1) == 1]
    assert len(finest) == count and sum(item["volume"] for item in finest) == pytest.approx(64, rel=1e-5)
    assert len(data["fracture"]["bonds"]) >= count - 1


def test_it_is_in_the_models_units_and_axes(daemon):
    fragments, _ = cut(daemon, blocks(((-1, -1, 3), (5, 5, 5))), volume=8, unit=0.5, up="z")
    assert min(fragments, key=lambda each: each.volume).positions[..., 1].min() == pytest.approx(1.5)


def test_separate_parts_are_each_cut(daemon):
    mesh = boxes(("a", (0, 0, 0), (4, 1, 1)), ("b", (0, 1, 0), (5, 2, 1)))
    fragments, report = cut(daemon, blocks(((-1, -1, -1), (1, 3, 3))), volume=9, mesh=mesh, overlaps="separate")
    assert sorted(each.volume for each in fragments) == pytest.approx([1, 1, 3, 4], rel=1e-4)
    assert len(report["bonds"]) == 4


def test_any_format_cuts_a_box(daemon):
    fragments, _ = cut(daemon, fbx(), volume=1e6, mesh=None, box="100,100,100")
    assert len(fragments) == 2


@pytest.mark.parametrize("cutter, parameters, code, words", [
    (blocks(((7, 7, 7), (8, 8, 8))), {}, "pattern_misses", "same units"),
    (blocks(((4, 1, 1), (5, 2, 2))), {}, "pattern_misses", "same units"),
    (b"\x89PNG\r\n", {}, "unknown_format", "In 'cutter'"),
    (CUBE, {"gap": 0.1}, "conflicting_parameter", "no 'gap'"),
    (CUBE, {"levels": '[{"cutter":"tool.obj"}]'}, "conflicting_parameter", "only level 0"),
], ids=["far", "touching", "no mesh", "gap", "level"])
def test_refusals(daemon, cutter, parameters, code, words):
    problem = send(daemon, cutter, **parameters).json()
    assert problem["code"] == code and words in problem["detail"]
