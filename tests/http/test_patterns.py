"""Patterns, kinds of cell and modifiers together, on a concave mesh."""

import itertools
import json
import random

import numpy as np
import pytest

from contract import problem
from meshes import U, U_OUTLINE, U_VOLUME, prism
from results import Gltf, check_fragments, read_gltf

CENTER = "0.5,1,0.5"
SITES = "[[0.5,2.5,0.2],[0.4,0.5,0.8],[1.6,0.4,0.5],[2.5,0.7,0.1],[2.6,2.4,0.9],[1.5,2,0.5]]"
COUNTED = {
    "uniform": {},
    "impact": {"center": CENTER, "radius": 0.6},
    "sphere": {"center": CENTER, "radius": 1.2},
    "disk": {"center": CENTER, "radius": 1.2, "steps": 3},
    "curve": {"points": "[[0.5,3,0.5],[0.5,0.5,0.5],[3,0.5,0.5]]", "radius": 0.3},
}
PLACED = {
    "radial": {"center": CENTER, "rings": 3, "spokes": 7},
    "grid": {"divisions": "4,3,2"},
    "sites": {"sites": SITES},
}
CUTS = {
    "slice": {"divisions": "4,3,2", "jitter": 0.6},
    "brick": {"brick": "1,0.5,0.5"},
    "planes": {"planes": "[[1,0,0,1],[1,1,1,3],[0,1,0,1]]"},
}
COUNT = 20
PATTERNS = {**{name: {"count": COUNT, **rest} for name, rest in COUNTED.items()}, **PLACED, **CUTS}
CELLS = ["solid", "prism", "triangle"]
MODIFIERS = {"min_distance": 0.1, "relax": 2, "stretch": "1,4,1", "size_variation": 0.7}
AXES = ["x", "z", "1,2,3", "-1,0.01,0"]


def makes_sense(cells, modifier):
    return not (cells == "triangle" and modifier == "size_variation")


def combinations():
    """Every pattern of sites with every kind of cell, under two of the modifiers that it can take."""
    chance = random.Random(4)
    for pattern, cells in itertools.product([*COUNTED, *PLACED], CELLS):
        for modifier in chance.sample([name for name in MODIFIERS if makes_sense(cells, name)], 2):
            extra = {modifier: MODIFIERS[modifier], "seed": chance.randrange(1000)}
            if cells != "solid":
                extra["axis"] = chance.choice(AXES)
            yield pytest.param(pattern, {"cells": cells, **extra}, id=f"{pattern}-{cells}-{modifier}")


def request(daemon, pattern, **extra):
    return daemon.fracture(U, **{"pattern": pattern, **PATTERNS[pattern], **extra})


def broken(reply):
    fragments = check_fragments(read_gltf(reply.expect(200).body), U_VOLUME)
    assert len(fragments) > 1
    return fragments


def sites_of(reply):
    return np.array(Gltf(reply.expect(200).body).report["sites"])


def are_in_the_u(sites):
    x, y, _ = sites.T
    in_notch = (abs(x - 1.5) < 0.5 - 1e-5) & (y > 1 + 1e-5)
    return (abs(sites - (1.5, 1.5, 0.5)) <= np.add((1.5, 1.5, 0.5), 1e-5)).all() and not in_notch.any()


@pytest.mark.parametrize("pattern", PATTERNS)
def test_each_pattern_gives_closed_fragments_that_add_up(daemon, pattern):
    broken(request(daemon, pattern))


@pytest.mark.parametrize("pattern, extra", combinations())
def test_so_does_each_combination(daemon, pattern, extra):
    broken(request(daemon, pattern, **extra))


@pytest.mark.parametrize("pattern", ["impact", "sphere", "disk", "radial", "grid", "slice", "brick"])
def test_the_defaults_suit_the_mesh(daemon, pattern):
    broken(daemon.fracture(U, pattern=pattern))


@pytest.mark.parametrize("relax", [0, 5])
@pytest.mark.parametrize("pattern", COUNTED)
def test_counted_sites_are_all_placed_in_the_solid(daemon, pattern, relax):
    sites = sites_of(request(daemon, pattern, relax=relax))
    assert len(sites) == COUNT and are_in_the_u(sites)


@pytest.mark.parametrize("cells", ["prism", "triangle"])
def test_cut_faces_run_along_the_axis(daemon, cells):
    for fragment in broken(daemon.fracture(U, cells=cells, axis="1,2,3", count=COUNT)):
        assert abs(fragment.normals[fragment.interior] @ (1, 2, 3)).max() < 1e-2


@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize("wobble", [0, 1e-12, 1e-7, 1e-4])
def test_nearly_collinear_sites_give_no_far_corner(daemon, cells, wobble):
    sites = [[0.1 * step, 0.09 * step + wobble * (step % 3), 0.5] for step in range(1, 30)]
    for fragment in broken(daemon.fracture(U, sites=json.dumps(sites), cells=cells)):
        assert are_in_the_u(fragment.positions.reshape(-1, 3))


@pytest.mark.parametrize("seed", range(8))
def test_shards_do_not_overlap_far_from_the_origin(daemon, seed):
    far = prism([(x + 100000, y - 200000) for x, y in U_OUTLINE])
    broken(daemon.fracture(far, cells="triangle", axis="x", seed=seed))


def test_stretch_along_the_axis_loses_no_shard(daemon):
    plain, stretched = (Gltf(daemon.fracture(box="3,3,0.001", cells="triangle", axis="y", stretch=stretch).body).report
                        for stretch in ("1,1,1", "1,64,1"))
    assert stretched["fragments"] == plain["fragments"]
    assert stretched["volume"] == pytest.approx(plain["volume"])


@pytest.mark.parametrize("pattern, name, value", [
    ("uniform", "radius", 1), ("uniform", "weights", "[1]"), ("impact", "steps", 2), ("sphere", "rings", 2),
    ("disk", "points", "[[0,0,0],[1,1,1]]"), ("curve", "jitter", 0.5), ("radial", "count", 5), ("grid", "spokes", 5),
    ("sites", "divisions", "2,2,2"), ("slice", "brick", "1,1,1"), ("brick", "planes", "[[1,0,0,1]]"),
    ("planes", "count", 5), ("slice", "cells", "prism"), ("brick", "relax", 2), ("planes", "min_distance", 0.1),
])
def test_a_parameter_of_another_pattern_is_refused_by_name(daemon, pattern, name, value):
    assert problem(request(daemon, pattern, **{name: value}), 400)["parameter"] == name


@pytest.mark.parametrize("pattern, name, value", [
    ("disk", "axis", "0,0,0"), ("planes", "planes", "[[0,0,0,1]]"), ("sites", "weights", "[1,2]"),
    ("uniform", "stretch", "1,0,1"), ("uniform", "relax", 101), ("impact", "radius", 0), ("grid", "divisions", "0,1,1"),
])
def test_a_senseless_value_is_refused_by_name(daemon, pattern, name, value):
    assert problem(request(daemon, pattern, **{name: value}), 400)["parameter"] == name


@pytest.mark.parametrize("pattern, extra", [
    ("impact", {"center": "90,0,0"}), ("sphere", {"center": "1.5,2,0.5", "radius": 0.4}),
    ("disk", {"center": "1,1,5"}), ("curve", {"points": "[[1.5,1.5,0.5],[1.5,9,0.5]]"}),
    ("radial", {"center": "90,0,0"}), ("planes", {"planes": "[[1,0,0,50]]"}),
])
def test_a_pattern_that_misses_the_solid_says_so(daemon, pattern, extra):
    error = problem(request(daemon, pattern, **extra), 422)
    assert error["code"] == "pattern_misses" and error["parameter"] in extra


@pytest.mark.parametrize("pattern, extra, status", [
    ("brick", {"brick": "1e-6,1e-6,1e-6"}, 422), ("slice", {"divisions": "5000,5000,5000"}, 400),
    ("grid", {"divisions": "5000,5000,5000"}, 400), ("radial", {"rings": 9000, "spokes": 9000}, 400),
])
def test_too_many_cells_are_refused(daemon, pattern, extra, status):
    assert problem(request(daemon, pattern, **extra), status)["parameter"] in extra
