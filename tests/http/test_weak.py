"""The pattern `weak` parts a shape at its necks, legs and handles."""

import random

import numpy as np
import pytest

from meshes import boxes
from results import Gltf, check_fragments, read_gltf


def sweep(rings, first=0):
    """OBJ lines of a tube through rings of points, closed at both ends."""
    sides = len(rings[0])
    lines = ["v %f %f %f" % tuple(point) for ring in rings for point in ring]
    faces = [range(sides)[::-1], range((len(rings) - 1) * sides, len(rings) * sides)]
    for start in range(0, (len(rings) - 1) * sides, sides):
        faces += [(start + k, start + (k + 1) % sides, start + sides + (k + 1) % sides, start + sides + k)
                  for k in range(sides)]
    return lines + ["f " + " ".join(str(first + 1 + corner) for corner in face) for face in faces]


def lathe(profile):
    turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return sweep([[(radius * np.cos(turn), y, -radius * np.sin(turn)) for turn in turns] for radius, y in profile])


def mug(wall):
    """A cup of radius 1, with a handle 0.24 thick on the side of +x."""
    cup = lathe([(1, 0), (1, 2.2), (1 - wall, 2.2), (1 - wall, wall)])
    rings = [[(0.97 + (0.7 + 0.12 * np.cos(turn)) * np.sin(bend), 1.1 - (0.7 + 0.12 * np.cos(turn)) * np.cos(bend),
               -0.12 * np.sin(turn)) for turn in np.linspace(0, 2 * np.pi, 10, endpoint=False)]
             for bend in np.linspace(0, np.pi, 13)]
    return "\n".join(cup + sweep(rings, 4 * 24)).encode()


BALL = "\n".join(lathe([(np.sin(angle), -np.cos(angle)) for angle in np.linspace(0.1, np.pi - 0.1, 12)])).encode()
DUMBBELL = boxes((None, (0, 0, 0), (8, 8, 8)), (None, (7, 3, 3), (14, 5, 5)), (None, (13, 1, 1), (18, 7, 7)))
DUMBBELL_VOLUME = 512 + 20 + 180
LEGS = [(None, (x, 0, z), (x + 0.5, 4.5, z + 0.5)) for x in (0.5, 4) for z in (0.5, 3)]
STOOL = boxes((None, (0, 4, 0), (5, 6, 4)), *LEGS)
STOOL_VOLUME = 40 + 4


def broken(daemon, mesh, **parameters):
    data = daemon.fracture(mesh, **parameters).expect(200).body
    return read_gltf(data), Gltf(data).report


def cut_triangles(fragment):
    """The middles of its cut triangles, and their normals, which are as long as their areas."""
    sides = fragment.positions[fragment.interior]
    return sides.mean(1), np.cross(sides[:, 1] - sides[:, 0], sides[:, 2] - sides[:, 0]) / 2


@pytest.mark.parametrize("seed", range(5))
def test_a_dumbbell_snaps_flat_in_its_bar(daemon, seed):
    fragments, _ = broken(daemon, DUMBBELL, pattern="weak", count=2, seed=seed)
    assert len(check_fragments(fragments, DUMBBELL_VOLUME)) == 2
    middles, normals = cut_triangles(fragments[0])
    areas = np.linalg.norm(normals, axis=1)
    assert np.average(abs(middles[:, 0] - 10.5) < 3, weights=areas) >= 0.9
    assert areas.sum() < 1.3 * 4
    assert np.linalg.norm(normals.sum(0)) > 0.95 * areas.sum()


@pytest.mark.parametrize("wall", [0.12, 0.06])
@pytest.mark.parametrize("seed", range(3))
def test_a_mug_loses_its_handle(daemon, wall, seed):
    fragments, _ = broken(daemon, mug(wall), pattern="weak", count=2, seed=seed)
    handle, _ = sorted(fragments, key=lambda fragment: fragment.volume)
    assert handle.volume > 0.6 * np.pi * 0.7 * np.pi * 0.12 ** 2
    assert handle.positions[..., 0].min() > 0.8


def test_a_stool_loses_its_legs_first(daemon):
    fragments, _ = broken(daemon, STOOL, pattern="weak", count=6)
    legs = [fragment for fragment in check_fragments(fragments, STOOL_VOLUME) if fragment.positions[..., 1].min() < 1]
    assert len(fragments) == 6 and len(legs) == 4
    assert all(0.6 < leg.volume < 1.1 for leg in legs)


@pytest.mark.parametrize("seed", range(3))
def test_spare_pieces_halve_the_bulk_and_then_go_to_slender_regions(daemon, seed):
    fragments, _ = broken(daemon, STOOL, pattern="weak", count=10, seed=seed)
    assert sum(fragment.volume > 1.5 for fragment in fragments) == 2


def test_a_ball_breaks_into_plain_chunks(daemon):
    fragments, _ = broken(daemon, BALL, pattern="weak", count=8)
    volumes = [fragment.volume for fragment in fragments]
    assert len(fragments) == 8 and max(volumes) < 3 * min(volumes)
    for fragment in fragments:
        middles, normals = cut_triangles(fragment)
        heights = normals @ fragment.positions.reshape(-1, 3).T - (normals * middles).sum(1)[:, None]
        assert heights.max() < 1e-5, "a cut face has some of its fragment in front of it"


@pytest.mark.parametrize("seed", range(10))
def test_it_combines_with_other_parameters(daemon, seed):
    chance = random.Random(seed)
    extras = [{"roughness": 0.05}, {"gap": 0.02}, {"bonds": "true"}, {"layout": "bodies"}, {"merge_small": 0.1},
              {"islands": "keep"}, {"extent": 3, "center": "0,2,0"}]
    parameters = {**extras[seed % len(extras)], **chance.choice(extras)}
    count = chance.choice([1, 3, 9, 30])
    fragments, _ = broken(daemon, STOOL, pattern="weak", count=count, seed=seed, **parameters)
    assert all(fragment.is_closed and fragment.volume > 0 for fragment in fragments)
    assert sum(fragment.volume for fragment in fragments) == pytest.approx(
        STOOL_VOLUME, rel=0.08 if "gap" in parameters else 0.01)


def test_counts_and_sizes(daemon):
    fragments, _ = broken(daemon, STOOL, pattern="weak", count=1000)
    assert 1000 <= len(check_fragments(fragments, STOOL_VOLUME)) < 1050
    coarse, fine = (len(broken(daemon, STOOL, pattern="weak", piece_size=size)[0]) for size in (3, 1.5))
    assert 2 <= coarse < fine / 2


def test_as_a_level(daemon):
    _, report = broken(daemon, STOOL, pattern="weak", count=3, levels='[{"pattern":"weak","count":3}]')
    assert report["fragments"] == 9


@pytest.mark.parametrize("preset", ["stone", "ceramic"])
def test_presets_use_it_for_thin_places(daemon, preset):
    def pattern(mesh, **parameters):
        return broken(daemon, mesh, preset=preset, count=4, **parameters)[1]["params"]["pattern"]

    assert [pattern(mesh) for mesh in (STOOL, DUMBBELL, mug(0.12))] == ["weak"] * 3
    dish = "\n".join(lathe([(0.6, 0), (1, 0.2), (1, 0.24), (0.6, 0.04)])).encode()
    blocks = [boxes((None, (0, 0, 0), size)) for size in ((1, 1, 1), (4, 2, 0.2), (0.3, 4, 0.3))]
    assert "weak" not in [pattern(mesh) for mesh in (BALL, dish, *blocks)]
    assert "weak" not in [pattern(STOOL, center="0,5,0"), pattern(STOOL, relax=1)]
