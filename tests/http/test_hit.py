"""A preset with a `center` breaks finest there."""

import json

import numpy as np
import pytest

from meshes import U, boxes
from results import Gltf, check_fragments, read_gltf

WALL = {"box": "4,4,0.5", "center": "1,1,0.25"}
PRESETS = ["concrete", "stone", "wood", "brick"]
PLANKS = boxes(("flat", (0, 0, 0), (4, 0.4, 0.1)), ("upright", (5, 0, 0), (5.4, 4, 0.1)))


def made(daemon, mesh=b"", **parameters):
    return daemon.fracture(mesh, **parameters).expect(200).body


def warnings(daemon, mesh=b"", **parameters):
    return [warning["code"] for warning in Gltf(made(daemon, mesh, **parameters)).report["warnings"]]


def middle(fragment):
    return (fragment.positions.min(axis=(0, 1)) + fragment.positions.max(axis=(0, 1))) / 2


@pytest.mark.parametrize("preset", PRESETS)
def test_fragments_are_finest_at_the_hit_and_the_report_repeats_them(daemon, preset):
    gltf = Gltf(made(daemon, **WALL, preset=preset, roughness=0, count=60))
    volumes = np.array([node["extras"]["volume"] for node in gltf.nodes])
    near = np.array([np.linalg.norm(np.subtract(node["translation"], (1, 1, 0))) < 1 for node in gltf.nodes])
    assert volumes[near].mean() < 0.5 * volumes[~near].mean()
    assert volumes.max() < 8 / 4 and volumes.sum() == pytest.approx(8, rel=1e-5) and not gltf.report["warnings"]
    for name in preset, "none":
        again = Gltf(daemon.post_json("/v1/fracture", {**gltf.report["params"], "preset": name}).expect(200).body)
        assert [node["extras"]["volume"] for node in again.nodes] == list(volumes)


@pytest.mark.parametrize("seed", range(8))
def test_any_hit_leaves_closed_fragments_that_fill_the_solid(daemon, seed):
    random = np.random.default_rng(seed)
    size = random.uniform(0.2, 3, 3)
    body = made(daemon, box=",".join(map(str, size)), center=",".join(map(str, size * random.uniform(-0.7, 0.7, 3))),
                pattern=["hit", "brick"][seed % 2], crater=10 ** random.uniform(-1.5, 0.3), seed=seed, bonds=True)
    check_fragments(read_gltf(body), size.prod())


def test_a_crater_is_a_shallow_bowl(daemon):
    fragments = read_gltf(made(daemon, box="4,4,2", pattern="hit", center="0,0,1", crater=0.6, count=60))
    inside = fragments[-20:]
    points = np.concatenate([fragment.positions.reshape(-1, 3) for fragment in inside])
    assert 1 - points[:, 2].min() == pytest.approx(0.3, abs=0.05) and np.hypot(*points[:, :2].T).max() < 0.9
    cap = np.pi * 0.3 * (3 * 0.6**2 + 0.3**2) / 6
    assert sum(fragment.volume for fragment in inside) == pytest.approx(cap, rel=0.25)


def test_bricks_out_of_reach_stay_whole(daemon):
    fragments = read_gltf(made(daemon, box="4,2,0.2", brick="0.5,0.25,0.2", center="1,0,0.1", crater=0.3))
    far = [fragment.volume for fragment in fragments if -1.7 < middle(fragment)[0] < -0.1]
    assert far == pytest.approx([0.025] * 24, rel=1e-4)
    assert min(fragment.volume for fragment in fragments) < 0.005


def test_planks_keep_their_grains_and_the_struck_one_breaks_most(daemon):
    fragments = read_gltf(made(daemon, PLANKS, preset="wood", center="1,0.2,0.1", count=30))
    sizes = [np.array([np.ptp(each.positions, axis=(0, 1)) for each in fragments if (middle(each)[0] > 4.5) == side])
             for side in (False, True)]
    assert [size.mean(axis=0).argmax() for size in sizes] == [0, 1] and len(sizes[0]) > 3 * len(sizes[1])


def test_a_rule_takes_a_hit(daemon):
    rule = {"select": "flat", "preset": "stone", "roughness": 0, "chipping": 0, "center": [0.5, 0.2, 0.1]}
    fragments = read_gltf(made(daemon, PLANKS, count=1, parts=json.dumps([rule])))
    along = np.array([middle(fragment)[0] for fragment in fragments])
    assert (along < 1).sum() > 2 * ((along > 2) & (along < 4)).sum()


def test_a_rule_that_is_not_struck_has_no_crater(daemon):
    fragments = read_gltf(made(daemon, PLANKS, preset="stone", roughness=0, chipping=0, center="1,0.2,0.1",
                               parts='[{"select":"upright","count":4}]'))
    assert sum(middle(fragment)[0] > 4.5 for fragment in fragments) == 4


def test_the_parts_of_no_rule_have_no_crater_when_a_rule_is_struck(daemon):
    body = made(daemon, PLANKS, preset="stone", roughness=0, chipping=0, center="1,0.2,0.1", count=4,
                parts='[{"select":"flat","count":5}]')
    is_upright = np.array([middle(fragment)[0] > 4.5 for fragment in read_gltf(body)])
    assert is_upright.sum() == 4 and (~is_upright).sum() > 12 and Gltf(body).report["params"]["crater"] > 0


def test_a_centre_that_is_far_off_or_idle_is_named(daemon):
    assert warnings(daemon, U, preset="stone", roughness=0, center="0,0,1e17") == ["center_far"]
    assert warnings(daemon, **WALL) == warnings(daemon, **WALL, preset="brick", crater=0) == ["center_unused"]
    assert warnings(daemon, **WALL, preset="brick", pattern="slice") == ["center_unused"]
    assert warnings(daemon, PLANKS, parts='[{"select":"flat","center":[1,0,0]}]') == ["center_unused"]
    for use in {"hole": 0.5}, {"extent": 1.5}, {"animate": "explode"}, {"pattern": "impact"}:
        assert warnings(daemon, **WALL, **use) == []
    assert warnings(daemon, box="1,1,1", center="0,0,0") == []


def test_a_crater_needs_plain_cells(daemon):
    assert daemon.fracture(b"", **WALL, pattern="hit", crater=1, cells="prism").expect(400)
    assert Gltf(made(daemon, **WALL, preset="stone", roughness=0, cells="prism")).report["params"]["crater"] == 0
