"""Splintered ends."""

import json

import numpy as np
import pytest

from meshes import boxes
from results import check_fragments, read_gltf

POST = {"box": "2,0.2,0.2", "grain": "x"}
HALVES = POST | {"sites": "[[-0.5,0,0],[0.5,0,0]]"}


def fragments_of(daemon, mesh=b"", **parameters):
    return read_gltf(daemon.fracture(mesh, **parameters).expect(200).body)


def report(daemon, **parameters):
    return json.loads(daemon.fracture(b"", **parameters).expect(200).body)["extras"]["fracture"]


def cuts_of(fragment):
    """The corners of its interior triangles, and their normals, as long as twice their areas."""
    corners = fragment.positions[fragment.interior]
    return corners, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


@pytest.mark.parametrize("seed", range(4))
def test_a_break_across_the_grain_is_long_spikes(daemon, seed):
    halves = fragments_of(daemon, **HALVES, splinters=1, seed=seed)
    check_fragments(halves, 0.08)
    assert [half.volume for half in halves] == pytest.approx([0.04, 0.04], rel=0.2)
    corners, normals = cuts_of(halves[0])
    assert np.linalg.norm(normals, axis=1).sum() / 2 > 4 * 0.04
    assert 0.2 < np.ptp(corners[..., 0]) < 1.2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("more", [
    {}, {"pattern": "impact"}, {"cells": "prism"}, {"cells": "triangle"}, {"pattern": "grid"}, {"islands": "keep"},
    {"pattern": "radial", "rings": 2, "spokes": 5}, {"roughness": 0.002}, {"extent": 0.8}, {"merge_small": 0.3},
], ids=str)
def test_splinters_fill_the_solid_and_add_no_fragments(daemon, more, seed):
    random = np.random.default_rng(seed)
    count = {} if more.get("pattern") in ("grid", "radial") else {"count": 12}
    given = {"box": "3,1,0.2", "grain": f"1,{random.uniform(-0.3, 0.3)},0", "seed": seed} | count | more
    splintered = fragments_of(daemon, **given, splinters=random.uniform(0.1, 0.6))
    check_fragments(splintered, 0.6)
    if not {"extent", "merge_small"} & set(more):
        plain = len(fragments_of(daemon, **given))
        assert 0.7 * plain <= len(splintered) <= plain + 1


def test_a_gap_and_levels_leave_splinters_closed(daemon):
    parted = fragments_of(daemon, **HALVES, splinters=0.5, gap=0.002)
    assert len(parted) == 2 and all(each.is_closed for each in parted)
    assert 0.07 < sum(each.volume for each in parted) < 0.0799
    levels = json.dumps([{"count": 2, "grain": "x", "splinters": 0.2}])
    nested = fragments_of(daemon, **HALVES, splinters=0.2, levels=levels)
    check_fragments([each for each in nested if each.extras["level"] == 1], 0.08)


def test_the_legs_of_a_table_snap(daemon):
    legs = boxes(*[(f"leg{k}", (k, 0, 0), (k + 0.25, 1, 0.25)) for k in range(8)])
    fragments = fragments_of(daemon, legs, preset="wood", count=24)
    assert np.mean([np.ptp(each.positions[..., 1]) < 0.999 for each in fragments]) > 0.8


def test_colliders_are_those_of_the_plain_cells(daemon):
    def mesh_count(splinters):
        body = daemon.fracture(b"", **HALVES, splinters=splinters, layout="bodies").expect(200).body
        return len(json.loads(body)["meshes"])

    assert mesh_count(1) == mesh_count(0) == 4


def test_splinters_need_a_grain(daemon):
    assert b"'grain'" in daemon.fracture(b"", box="1,1,1", splinters=0.5).expect(400).body
    assert report(daemon, box="3,1,1", preset="wood", count=2)["params"]["splinters"] == 0.5
    assert report(daemon, box="3,1,1", preset="wood", count=2, stretch="2,1,1")["params"]["splinters"] == 0


@pytest.mark.parametrize("given", [{"count": 7501}, {"count": 2, "gap": 0.1}], ids=str)
def test_too_many_cells_or_a_wide_gap_leave_ends_plain(daemon, given):
    made = report(daemon, **POST, **given, splinters=1, layout="merged")
    assert "no_splinters" in [warning["code"] for warning in made["warnings"]]
