"""Grain, the size of pieces, and plates that lie askew."""

import json

import numpy as np
import pytest

from meshes import boxes, prism

PRESETS = ["none", "concrete", "stone", "glass", "ceramic", "wood", "brick", "metal"]

# Its rows are where x, y and z go.
TURN = np.array([[2, 3, 6], [3, -6, 2], [6, 2, -3]]) / 7


def report(daemon, mesh=b"", **parameters):
    return json.loads(daemon.fracture(mesh, **parameters).expect(200).body)["extras"]["fracture"]


def turned(mesh):
    lines = [line.split() for line in mesh.decode().splitlines()]
    return "".join(" ".join(["v", *map(str, np.array(words[1:], float) @ TURN)] if words[0] == "v" else words) + "\n"
                   for words in lines).encode()


def block(*size):
    return boxes((None, (0, 0, 0), size))


def is_along(direction, wanted):
    return abs(np.dot(direction, wanted)) > 0.999 * np.linalg.norm(direction) * np.linalg.norm(wanted)


def wall_normal(daemon, **parameters):
    """That of the wall between two sites that differ by (1, 1, 0)."""
    made = report(daemon, box="4,4,4", sites="[[0,0,0],[1,1,0]]", bonds=True, **parameters)
    return made["bonds"][0]["normal"]


def test_distances_along_the_grain_count_an_eighth(daemon):
    assert is_along(wall_normal(daemon, grain="x"), (1, 64, 0))
    assert is_along(wall_normal(daemon, grain="x", stretch="1,8,1"), (1, 1, 0))
    assert is_along(wall_normal(daemon, grain="2,3,6"), (1, 1, 0) - TURN[0] * 5 / 7 * 63 / 64)


def test_prisms_with_a_grain_run_along_their_axis(daemon):
    bonds = report(daemon, box="2,2,2", cells="prism", axis="z", grain="1,2,3", count=8, bonds=True)["bonds"]
    assert bonds and all(abs(bond["normal"][2]) < 1e-4 for bond in bonds)


def test_auto_is_the_long_axis(daemon):
    assert is_along(report(daemon, turned(block(0.4, 3, 0.1)), preset="wood")["params"]["grain"], TURN[1])
    assert report(daemon, box="1,1,1", grain="auto")["params"]["grain"] == [0, 1, 0]
    square = report(daemon, turned(block(2, 2, 0.1)), grain="auto")["params"]["grain"]
    assert is_along(square, TURN[0]) or is_along(square, TURN[1])


def test_auto_follows_the_grooves_of_a_square_board(daemon):
    grooves = [(x + dx, y) for x in (3, 2, 1) for dx, y in ((0.05, 0.3), (0, 0.25), (-0.05, 0.3))]
    board = prism([(0, 0), (4, 0), (4, 0.3), *grooves, (0, 0.3)], depth=3.8)
    assert report(daemon, board, preset="wood")["params"]["grain"] == [0, 0, 1]
    assert is_along(report(daemon, turned(board), preset="wood")["params"]["grain"], TURN[2])


def test_a_stretch_replaces_the_grain_of_wood(daemon):
    plain, stretched = (report(daemon, box="3,1,1", preset="wood", **given) for given in ({}, {"stretch": "1,1,1"}))
    assert "grain" not in stretched["params"] and plain["key"] != stretched["key"]


def test_levels_take_a_grain(daemon):
    made = report(daemon, box="4,1,1", count=1, levels='[{"grain":"auto","count":6}]', bonds=True)
    areas, along = zip(*((bond["area"], abs(bond["normal"][0])) for bond in made["bonds"]))
    assert np.average(along, weights=areas) < 0.2


@pytest.mark.parametrize("parameter, given", [
    ("grain", {"grain": "0,0,0"}), ("grain", {"grain": "w"}), ("grain", {"grain": "x", "pattern": "slice"}),
    ("stretch", {"grain": "x", "stretch": "126,1,1"}), ("piece_size", {"piece_size": 0}),
    ("piece_size", {"piece_size": 1, "pattern": "grid"})])
def test_refusals(daemon, parameter, given):
    assert daemon.fracture(box="1,1,1", **given).expect(400).json()["parameter"] == parameter


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("box, pieces", [("3,2,2", 96), ("4,4,0.02", 64), ("0.05,12,0.05", 24), ("0.5,0.5,12", 24)])
def test_piece_size_suits_blocks_plates_and_bars(daemon, preset, box, pieces):
    count = report(daemon, box=box, piece_size=0.5, preset=preset, chipping=0)["fragments"]
    assert 0.6 * pieces <= count <= 1.7 * pieces


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("box", ["0.2,0.1,0.125", "0.03,0.03,0.003"])
def test_what_is_smaller_than_a_piece_still_breaks(daemon, preset, box):
    assert 2 <= report(daemon, box=box, piece_size=0.5, preset=preset, chipping=0)["fragments"] <= 4


@pytest.mark.parametrize("cells", ["prism", "triangle"])
def test_piece_size_is_measured_across_prisms(daemon, cells):
    assert 55 <= report(daemon, box="4,4,3", piece_size=0.5, cells=cells)["fragments"] <= 75


def test_count_is_a_ceiling(daemon):
    assert [report(daemon, box="2,2,2", piece_size=0.5, count=count)["fragments"] for count in (9, 99)] == [9, 64]
    assert report(daemon, box="1e4,1e4,1e4", piece_size=1e-9, count=7)["fragments"] == 7


def test_levels_count_for_each_fragment(daemon):
    assert 58 <= report(daemon, box="2,2,2", count=4, levels='[{"piece_size":0.5}]')["fragments"] <= 75


@pytest.mark.parametrize("parameter, given", [
    ("piece_size", {"piece_size": 1e-9}), ("piece_size", {"piece_size": 1e-9, "preset": "brick"}),
    ("levels", {"levels": '[{"piece_size":1e-9}]'})])
def test_too_many_pieces_are_refused(daemon, parameter, given):
    problem = daemon.fracture(box="1e4,1e4,1e4", **given).expect(422).json()
    assert (problem["code"], problem["parameter"]) == ("too_many_cells", parameter)


@pytest.mark.parametrize("preset", ["none", "glass", "ceramic", "metal"])
@pytest.mark.parametrize("size", [(3, 2, 0.02), (2, 2, 0.1)])
def test_a_pane_gets_the_same_values_however_it_lies(daemon, preset, size):
    upright, askew = (report(daemon, mesh, preset=preset)["params"] for mesh in (block(*size), turned(block(*size))))
    assert is_along(askew["axis"], TURN[2]) and np.allclose(askew["center"], upright["center"] @ TURN, atol=1e-4)
    for name in "pattern", "cells", "radius", "rings", "hole":
        assert askew.get(name) == pytest.approx(upright.get(name), rel=1e-4)


def test_a_pane_of_many_triangles_is_seen_to_lie_askew(daemon):
    angles = np.linspace(0, 2 * np.pi, 1500, endpoint=False)
    disk = prism(list(zip(np.cos(angles), np.sin(angles))), depth=0.05)
    assert is_along(report(daemon, turned(disk), count=2)["params"]["axis"], TURN[2])


def test_other_solids_keep_to_their_bounds(daemon):
    wedge = prism([(0, 0), (4, 0), (0, 0.5)], depth=3)
    for mesh in wedge, turned(block(1, 1, 1)), turned(block(5, 0.2, 0.1)):
        assert sorted(report(daemon, mesh, count=2)["params"]["axis"]) == [0, 0, 1]
