"""The commands of docs/gallery.md work as printed, and each makes what its heading says."""

import json
import re
import sys

import numpy as np
import pytest

from results import Gltf, check_fragments, read_gltf
from service import ROOT

DOCS = ROOT / "docs"
sys.path.append(str(DOCS / "tools"))

from page_commands import find_commands  # noqa: E402
from props import write_props  # noqa: E402

PAGE = DOCS / "gallery.md"
COMMANDS = find_commands(PAGE)


def share_left(gltf):
    return gltf.report["volume"] / gltf.report["source"]["volume"]


def sizes(fragments):
    return np.array([np.ptp(fragment.positions, axis=(0, 1)) for fragment in fragments])


def places(gltf):
    return np.array([node.get("translation", (0, 0, 0)) for node in gltf.nodes])


def flags(fragments, name):
    return np.array([fragment.extras.get(name, False) for fragment in fragments])


def travels(gltf):
    """From each fragment's place to where the animation leaves it."""
    (animation,) = gltf.document["animations"]
    ends = places(gltf).astype(float)
    for channel in animation["channels"]:
        if channel["target"]["path"] == "translation":
            keys = gltf.array(animation["samplers"][channel["sampler"]]["output"])
            ends[gltf.root["children"].index(channel["target"]["node"])] = keys[-1]
    return ends - places(gltf)


def check_hit(gltf, fragments):
    distances = np.linalg.norm(places(gltf) - gltf.report["params"]["center"], axis=1)
    volumes, chips = flags(fragments, "volume"), flags(fragments, "chip")
    assert chips.any()
    assert np.median(volumes[~chips & (distances > 1)]) > 10 * np.median(volumes[~chips & (distances < 0.4)])


def check_urn(gltf, fragments):
    halves = sorted(fragments, key=lambda fragment: fragment.volume)[-2:]
    heights = np.concatenate([half.positions[..., 1] for half in halves])
    assert gltf.report["params"]["pattern"] == "weak"
    assert 0.17 < heights.min() < 0.35 and 0.85 < heights.max() < 1.08


def check_column(gltf, fragments):
    assert 0.65 < share_left(gltf) < 0.8


def check_wall(gltf, fragments):
    width, _, depth = np.median(sizes(fragments), axis=0)
    assert width > 2.5 * depth
    assert 0.6 < share_left(gltf) < 0.8


def check_rock(gltf, fragments):
    assert share_left(gltf) == pytest.approx(1, abs=1e-4)
    for fragment in fragments:
        directions = np.unique(fragment.normals[fragment.interior].reshape(-1, 3).round(1), axis=0)
        assert len(directions) > 2 * len(fragments)


def check_crack(gltf, fragments):
    points = np.array(json.loads(re.search(r"points=(\[.*\])", PAGE.read_text())[1]))
    x, _, z = places(gltf).T
    near = abs(z - np.interp(x, points[:, 0], points[:, 2])) < 0.15
    volumes = np.array([fragment.volume for fragment in fragments])
    assert np.median(volumes[~near]) > 5 * np.median(volumes[near])


def check_breach(gltf, fragments):
    rises = abs(travels(gltf)[:, 2])
    near = np.linalg.norm(places(gltf), axis=1) < 0.4
    assert share_left(gltf) < 0.9999
    assert not rises[flags(fragments, "anchored")].any()
    assert rises[near].mean() > max(0.1, 2 * rises[~near].mean())


def check_window(gltf, fragments):
    anchored = flags(fragments, "anchored")
    assert 4 <= anchored.sum() < len(fragments) / 2
    assert not travels(gltf)[anchored].any()
    assert (travels(gltf)[~anchored, 1] < 0).all()
    assert abs(travels(gltf)[:, 2]).max() > 0.5


def check_plank(gltf, fragments):
    length, _, width = np.median(sizes(fragments), axis=0)
    assert length > 4 * width
    assert np.median([fragment.interior.sum() for fragment in fragments]) > 100


def check_bricks(gltf, fragments):
    params = gltf.report["params"]
    assert np.median(sizes(fragments), axis=0)[:2] == pytest.approx(np.array(params["brick"][:2]) - params["gap"], 1e-3)
    assert np.linalg.norm(places(gltf) - params["center"], axis=1).min() > params["hole"]


def check_jigsaw(gltf, fragments):
    assert len(fragments) == 12
    assert sizes(fragments)[:, :2].max(axis=1).min() > 0.6


def made_of(gltf, fragments, name):
    """The fragments that show a material whose name starts so."""
    def shows(node):
        return any(gltf.document["materials"][primitive["material"]]["name"].startswith(name)
                   for primitive in gltf.document["meshes"][node["mesh"]]["primitives"])

    return [fragment for node, fragment in zip(gltf.nodes, fragments) if shows(node)]


def are_uncut(fragments):
    return not any(fragment.interior.any() for fragment in fragments)


def check_framed_window(gltf, fragments):
    frame = made_of(gltf, fragments, "Paint")
    assert frame and are_uncut(frame)
    assert gltf.report["params"]["pattern"] == "shatter"
    assert len(made_of(gltf, fragments, "Glass")) == len(fragments) - len(frame) > 50
    assert gltf.document["materials"][-1]["alphaMode"] == "BLEND"


def check_barrel(gltf, fragments):
    hoops = made_of(gltf, fragments, "Iron")
    assert len(hoops) == 4 and (sizes(hoops)[:, [0, 2]] > 0.6).all()
    assert gltf.report["volume"] < 0.3 * np.pi * 0.3 ** 2
    width, height, depth = np.median(sizes(made_of(gltf, fragments, "Oak")), axis=0)
    assert height > 2 * max(width, depth)


def check_table(gltf, fragments):
    longest, heights = sizes(fragments).argmax(axis=1), places(gltf)[:, 1]
    for low, high, axis in (0.71, 0.75, 0), (0.63, 0.71, 2), (0.26, 0.6, 1):
        assert np.mean(longest[(low < heights) & (heights < high)] == axis) > 0.8
    assert sizes(fragments)[heights > 0.71, 2].max() < 0.171


def check_post(gltf, fragments):
    for name, density in ("Oak", 600), ("Concrete", 2400):
        pieces = made_of(gltf, fragments, name)
        assert len(pieces) > 10
        assert flags(pieces, "mass") / flags(pieces, "volume") == pytest.approx(density)
    length, height, _ = np.median(sizes(made_of(gltf, fragments, "Oak")), axis=0)
    assert length > 3 * height


CHECKS = {"hit": check_hit, "urn": check_urn,
          "column": check_column, "wall": check_wall, "rock": check_rock, "crack": check_crack, "breach": check_breach,
          "explosion": check_window, "bullet": check_window, "plank": check_plank, "bricks": check_bricks,
          "jigsaw": check_jigsaw, "window": check_framed_window, "barrel": check_barrel, "table": check_table,
          "post": check_post}


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_a_recipe_makes_what_it_shows(daemon, tmp_path, command):
    write_props(tmp_path / "build")
    result = command.run(f"127.0.0.1:{daemon.port}", tmp_path).read_bytes()
    gltf = Gltf(result)
    assert not gltf.report.get("warnings")
    CHECKS[command.name](gltf, check_fragments(read_gltf(result), gltf.report["volume"]))


def test_each_recipe_has_its_picture():
    names = [command.name for command in COMMANDS]
    assert re.findall(r"\(images/gallery/(\w+)\.jpg\)", PAGE.read_text()) == names == list(CHECKS)
    assert {path.stem for path in (DOCS / "images" / "gallery").iterdir()} == set(names)
