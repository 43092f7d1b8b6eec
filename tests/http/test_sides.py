"""Faces that coincide keep the look that a viewer shows, and thickened glass tints once."""

import base64
import io
import itertools
import json
import zipfile

import numpy as np
import pytest

from results import Gltf

CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
CUBE = list(CORNERS[[(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)], :])
LIDLESS = CUBE[:3] + CUBE[4:]
CARD = [CUBE[5] * (1, 1, 0)]
RING = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.arange(6) * np.pi / 3])
PRISM = [RING + (0, 0, 1), RING[::-1] - (0, 0, 1),
         *(np.array([RING[k - 1], RING[k], RING[k], RING[k - 1]]) + np.outer([-1, -1, 1, 1], (0, 0, 1))
           for k in range(6))]
FINNED = CUBE + [np.array([(1, -1, 1), (2, -1, 2), (2, 1, 2), (1, 1, 1)])]
DIVIDED = CUBE + [face + (2, 0, 0) for face in CUBE[1:]]
TOUCHING = CUBE + [face + (2, 2, 0) for face in CUBE] + [CARD[0] + (5, 5, 0)]
WARPED = [np.where((face == 1).all(1, keepdims=True), 1.2, face) for face in CUBE]
BLEND = {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.8, 1, 0.4]}}
TRANSMISSION = {"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.8, 1, 1]},
                "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}
MATERIALS = [{"name": "outside"}, {"name": "inside"}, {"name": "film", **BLEND}]
OUTSIDE, INSIDE, FILM = range(3)
either_order = pytest.mark.parametrize("order", [1, -1])


def layer(polygons, material, reverse=False, start=0, u=0):
    """Fans from corner `start`. UVs are x + u and y."""
    polygons = [np.roll(polygon, -start, 0) for polygon in polygons]
    triangles = np.array([polygon[[0, k - 1, k]] for polygon in polygons for k in range(2, len(polygon))])
    points = triangles[:, ::-1 if reverse else 1].reshape(-1, 3)
    return material, points, points[:, :2] + (u, 0)


def model(layers, materials=MATERIALS):
    arrays = [array.astype("<f4") for _, *both in layers for array in both]
    return json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "materials": materials,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 2 * i, "TEXCOORD_0": 2 * i + 1}, "material": material}
                                   for i, (material, *_) in enumerate(layers)]}],
        "buffers": [{"byteLength": a.nbytes, "uri": "data:;base64," + base64.b64encode(a.tobytes()).decode()}
                    for a in arrays],
        "bufferViews": [{"buffer": i, "byteLength": a.nbytes} for i, a in enumerate(arrays)],
        "accessors": [{"bufferView": i, "componentType": 5126, "count": len(a), "type": f"VEC{a.shape[1]}"}
                      for i, a in enumerate(arrays)]}).encode()


def repair(daemon, layers, materials=MATERIALS, query=""):
    return Gltf(daemon.post(f"/v1/fracture?count=1&{query}", model(layers, materials)).expect(200).body)


def crossings(result, eye):
    """From the eye through a point near the origin: each face's material, whether it faces the eye, and u - x."""
    found = []
    for node in result.nodes:
        for primitive in result.document["meshes"][node["mesh"]]["primitives"]:
            points = result.corners(primitive, "POSITION") + node.get("translation", 0)
            for (a, b, c), uvs in zip(points, result.corners(primitive, "TEXCOORD_0")):
                system = np.transpose([b - a, c - a, np.subtract(eye, (0.11, 0.07, 0.03))])
                s, t, distance = np.linalg.lstsq(system, eye - a, rcond=None)[0]
                if min(s, t, 1 - s - t) > 0 and abs(np.linalg.det(system)) > 1e-9:
                    found.append((distance, primitive["material"], np.linalg.det(system) > 0, round(uvs[0, 0] - a[0])))
    return [(result.document["materials"][material], faces, u) for _, material, faces, u in sorted(found)]


def seen(result, eye):
    material, _, u = crossings(result, eye)[0]
    return material["name"], u


def lost(result):
    details = " ".join(w["detail"] for w in result.report["warnings"] if w["code"] == "layers_dropped")
    return details.split('"')[1::2]


@either_order
@pytest.mark.parametrize("start", [0, 1], ids=["same_diagonals", "other_diagonals"])
@pytest.mark.parametrize("shape", [CUBE, PRISM, FINNED, TOUCHING, WARPED],
                         ids=["cube", "prism", "finned", "touching", "warped"])
def test_a_two_sided_solid_shows_its_outside(daemon, shape, start, order):
    result = repair(daemon, [layer(shape, OUTSIDE), layer(shape, INSIDE, True, start, u=5)][::order],
                    query="overlaps=keep")
    for eye in np.concatenate([np.eye(3), -np.eye(3)]) * 9:
        assert seen(result, eye) == ("outside", 0) and len(crossings(result, eye)) == 2
    assert lost(result) == ["inside"]


@either_order
def test_a_two_sided_solid_with_a_divider_is_there_once(daemon, order):
    result = repair(daemon, [layer(DIVIDED, OUTSIDE), layer(DIVIDED, INSIDE, True)][::order], query="overlaps=keep")
    assert result.report["source"]["volume"] == pytest.approx(16)
    assert seen(result, (9, 0, 0)) == seen(result, (0, 0, 9)) == ("outside", 0)


@either_order
@pytest.mark.parametrize("start", [0, 1])
def test_a_two_sided_box_without_a_lid_keeps_both_sides(daemon, start, order):
    result = repair(daemon, [layer(LIDLESS, OUTSIDE), layer(LIDLESS, INSIDE, True, start, u=5)][::order])
    assert seen(result, (9, 0, 0)) == seen(result, (0, -9, 0)) == ("outside", 0)
    assert seen(result, (0, 9, 0)) == ("inside", 5) and not lost(result)
    assert np.abs(result.fragment(result.nodes[0]).positions).max() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("lid, eye", [(0, (-9, 0, 0)), (5, (0, 0, 9))])
def test_an_inside_with_its_own_look_is_seen_through_an_opening_at_the_side(daemon, lid, eye):
    box = CUBE[:lid] + CUBE[lid + 1:]
    assert seen(repair(daemon, [layer(box, INSIDE, True), layer(box, OUTSIDE)]), eye) == ("inside", 0)


@either_order
@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("shape, back", [(CARD, INSIDE), (CARD, OUTSIDE), ([RING], INSIDE)])
def test_a_card_keeps_both_faces(daemon, shape, back, start, order):
    result = repair(daemon, [layer(shape, OUTSIDE), layer(shape, back, True, start, u=5)][::order])
    assert seen(result, (0, 0, 9)) == ("outside", 0) and seen(result, (0, 0, -9)) == (MATERIALS[back]["name"], 5)
    assert not lost(result)


@either_order
@pytest.mark.parametrize("film", [layer(CUBE, FILM), layer(CUBE, FILM, start=1), layer(CUBE, FILM, True),
                                  layer(CUBE[5:], FILM), layer([CUBE[5] * (0.5, 0.5, 1)], FILM)],
                         ids=["whole", "other_diagonals", "reversed", "one_face", "decal"])
def test_an_opaque_face_wins_over_a_see_through_one(daemon, film, order):
    result = repair(daemon, [layer(CUBE, OUTSIDE), film][::order])
    assert seen(result, (0, 0, 9)) == ("outside", 0) and lost(result) == ["film"]


def test_a_copy_is_named_only_if_it_looks_different(daemon):
    assert lost(repair(daemon, [layer(CUBE, OUTSIDE), layer(CUBE, OUTSIDE)])) == []
    assert lost(repair(daemon, [layer(CUBE, OUTSIDE), layer(CUBE, OUTSIDE, u=5)])) == ["outside"]
    assert lost(repair(daemon, [layer(CUBE, OUTSIDE), layer(CUBE, INSIDE)])) == ["inside"]


@either_order
def test_a_flush_face_that_is_lost_is_named(daemon, order):
    layers = [layer(CUBE, OUTSIDE), layer([CUBE[5] * (0.5, 0.5, 1)], INSIDE)][::order]
    result = repair(daemon, layers)
    assert lost(result) == [{"outside": "inside", "inside": "outside"}[seen(result, (0, 0, 9))[0]]]
    assert not lost(repair(daemon, layers, query="exclude=material:inside"))


def test_a_cavity_that_another_solid_fills_stays(daemon):
    left, right = [face - (1, 0, 0) for face in CUBE], [face + (1, 0, 0) for face in CUBE]
    cavity = left[:1] + left[2:] + right[1:]
    result = repair(daemon, [layer([4 * face for face in CUBE], OUTSIDE), layer(cavity, OUTSIDE, True),
                             layer(left + right, INSIDE)], query="overlaps=keep")
    assert result.report["source"]["volume"] == pytest.approx(512) and not lost(result)


@pytest.mark.parametrize("query", ["", "unit=0.5", "exclude=material:inside"])
@pytest.mark.parametrize("double_sided", [False, True])
@pytest.mark.parametrize("glass", [BLEND, TRANSMISSION])
def test_a_thickened_pane_is_drawn_once_from_either_side(daemon, glass, double_sided, query):
    pane = {"name": "glass", "doubleSided": double_sided, **glass}
    beside = [face + (5, 0, 0) for face in CUBE]
    result = repair(daemon, [layer(CARD, 0), layer(beside, 1)], [pane, MATERIALS[1]], query)
    for eye in (0, 0, 9), (0, 0, -9):
        drawn = [material for material, _, _ in crossings(result, eye)
                 if material["pbrMetallicRoughness"]["baseColorFactor"][3] > 0 or material["alphaMode"] != "MASK"]
        assert drawn == [{**pane, "doubleSided": True}]


def test_the_back_of_a_pane_is_glass_where_only_names_are_given(daemon):
    pane = model([layer(CARD, FILM)])
    described = daemon.post("/v1/meshes", pane).json()
    assert "film_back" not in described["materials"] and described["parts"][0]["material"] == "film"
    for name in "obj", "json":
        assert b"film_back" not in daemon.post(f"/v1/fracture?count=2&format={name}", pane).expect(200).body


def test_the_back_of_a_pane_is_clear_in_a_material_library(daemon):
    body = daemon.post("/v1/fracture?count=2&format=zip", model([layer(CARD, FILM)])).expect(200).body
    archive = zipfile.ZipFile(io.BytesIO(body))
    (library,) = (archive.read(name).decode() for name in archive.namelist() if name.endswith(".mtl"))
    assert "d 0" in library.split("newmtl film_back")[1].split("newmtl")[0].splitlines()


def test_a_sheet_that_blends_but_is_opaque_keeps_its_back(daemon):
    result = repair(daemon, [layer(CARD, 0)], [{"name": "leaf", "alphaMode": "BLEND"}])
    assert seen(result, (0, 0, -9)) == ("leaf", 0)
