"""Presets suit any shape and scale, and give way to the parameters beside them."""

import json

import numpy as np
import pytest

from meshes import U

NAMES = ["concrete", "stone", "glass", "ceramic", "wood", "brick", "metal"]
PLATE = "3,2,0.05"


def report(daemon, mesh=b"", **parameters):
    return json.loads(daemon.fracture(mesh, **parameters).expect(200).body)["extras"]["fracture"]


def test_the_list_gives_the_values_used(daemon):
    presets = daemon.get("/v1/presets").expect(200).json()["presets"]
    assert [preset["name"] for preset in presets] == NAMES
    for preset in presets:
        used = report(daemon, box=PLATE, preset=preset["name"], physics=True)["params"]
        fixed = {value["parameter"]: value["value"] for value in preset["values"]
                 if "scale" not in value and value.get("when", "plate") == "plate"}
        if used["pattern"] in ("brick", "radial"):
            del fixed["count"]
        if used["pattern"] == "shatter":
            assert report(daemon, box=PLATE, preset=preset["name"], relax=1)["params"]["cells"] == fixed.pop("cells")
        if fixed.get("grain") == "auto":
            fixed["grain"] = [1, 0, 0]
        assert preset["description"] and "density" in fixed and fixed.items() <= used.items()


@pytest.mark.parametrize("preset", NAMES)
def test_any_shape_and_scale_gives_a_useful_number(daemon, preset):
    for box in ("3e-4,2e-4,5e-6", "4e4,4e4,4e4", "0.05,0.05,9"):
        assert 8 <= report(daemon, box=box, preset=preset)["fragments"] <= 3000
    assert 8 <= report(daemon, U, preset=preset)["fragments"] <= 3000


@pytest.mark.parametrize("preset", NAMES)
def test_the_reported_values_repeat_the_job(daemon, preset):
    first = report(daemon, box=PLATE, preset=preset, count=20)
    again = daemon.post_json("/v1/fracture", {**first["params"], "preset": "none"}).expect(200)
    second = json.loads(again.body)["extras"]["fracture"]
    assert all(first[name] == second[name] for name in ("sites", "fragments", "volume"))


@pytest.mark.parametrize("preset", ["glass", "brick", "wood"])
def test_count_is_heeded(daemon, preset):
    assert 45 <= report(daemon, box=PLATE, preset=preset, count=60, chipping=0)["fragments"] <= 80


@pytest.mark.parametrize("preset", NAMES)
def test_bodies_get_the_materials_values(daemon, preset):
    made = report(daemon, box=PLATE, preset=preset, count=8, layout="bodies", bonds=True)
    used = made["params"]
    assert used["strength"] != 1e6 and 0 < used["friction"] < 1 and 0 < used["restitution"] < 1 and made["bonds"]
    for bond in made["bonds"]:
        assert bond["strength"] == pytest.approx(bond["area"] * used["strength"] * (0.01 if bond["loose"] else 1))


def test_given_values_win(daemon):
    used = report(daemon, box=PLATE, preset="concrete", count=50, roughness=0, density=1000)["params"]
    assert (used["count"], used["roughness"], used["density"]) == (50, 0, 1000) and "roughness_size" not in used
    assert report(daemon, box=PLATE, preset="wood", pattern="slice")["params"]["density"] == 600
    assert report(daemon, box=PLATE, preset="wood", cells="triangle")["params"]["size_variation"] == 0


def test_glass_shatters_and_is_struck_at_the_surface(daemon):
    plate, block = (report(daemon, box=box, preset="glass")["params"] for box in (PLATE, "2,3,1"))
    assert plate["pattern"] == block["pattern"] == "shatter" and np.allclose(block["center"], (0, 0, 0.5))


@pytest.mark.parametrize("box, given, pattern", [
    (PLATE, {"spokes": 9}, "radial"), (PLATE, {"cells": "triangle"}, "radial"), ("2,3,1", {"rings": 3}, "radial"),
    ("2,3,1", {"relax": 1}, "impact"), (PLATE, {"count": 10001}, "radial")])
def test_glass_has_other_patterns_for_what_shatter_does_not_take(daemon, box, given, pattern):
    assert report(daemon, box=box, preset="glass", **given)["params"]["pattern"] == pattern


@pytest.mark.parametrize("box", [PLATE, "2,3,1"])
def test_glass_takes_a_hole_an_extent_a_gap_and_hinges(daemon, box):
    plain, holed, confined, parted = (report(daemon, box=box, preset="glass", count=60, **given) for given in (
        {}, {"hole": 0.45, "hinges": True}, {"extent": 0.6}, {"gap": 0.002}))
    assert 1 < holed["fragments"] < plain["fragments"] and holed["volume"] < plain["volume"]
    assert 1 < confined["fragments"] < plain["fragments"] and confined["volume"] == pytest.approx(plain["volume"])
    assert parted["fragments"] == plain["fragments"] and 0.9 < parted["volume"] / plain["volume"] < 0.999


@pytest.mark.parametrize("preset, pattern", [("ceramic", "shatter"), ("metal", "radial")])
def test_cracks_radiate_on_a_plate_unless_the_blow_is_beyond_its_edge(daemon, preset, pattern):
    def used(**given):
        return report(daemon, box="2,2,0.05", preset=preset, **given)["params"]["pattern"]

    assert used() == used(center="0.5,0,3") == pattern
    assert used(center="1.3,0,0", radius=0.25) == "impact"


def test_metal_has_enough_rings_to_curl(daemon):
    used = report(daemon, box=PLATE, preset="metal")["params"]
    assert (used["rings"], used["spokes"]) == (13, 12)


def test_metal_takes_a_hole_wider_than_its_rings(daemon):
    assert report(daemon, box="2,2,0.05", preset="metal", hole=0.8)["fragments"] > 4


def test_shatter_refuses_too_many_shards(daemon):
    assert b"too_many_cells" in daemon.fracture(box=PLATE, pattern="shatter", count=10001).expect(422).body


def test_grain_follows_the_longest_side(daemon):
    assert report(daemon, box="1,0.2,4", preset="wood")["params"]["grain"] == [0, 0, 1]


@pytest.mark.parametrize("given", [{"layout": "merged"}, {"format": "obj"}, {"format": "json"}, {"hinges": "no"}])
def test_metal_drops_an_animation_that_cannot_be_had(daemon, given):
    assert b'"peel"' not in daemon.fracture(box=PLATE, preset="metal", **given).expect(200).body
