"""Each part's cut faces look like that part."""

import json
import re

import numpy as np
import pytest

import meshes
from results import Gltf
from test_materials import BLUE, GLASS, RED, cut, data_uri, png, primitives, scene

OPTICS = {"KHR_materials_ior": {"ior": 1.33},
          "KHR_materials_volume": {"thicknessFactor": 0.2, "attenuationColor": [0.5, 1, 1], "attenuationDistance": 2}}


def paint(*color, **more):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1], **more}}


def interiors(result):
    return [material for material in result.document["materials"] if material.get("extras", {}).get("interior")]


def color(material):
    return material["pbrMetallicRoughness"]["baseColorFactor"]


def parts_at(heights):
    """The tetrahedra of a scene stand 2 apart."""
    return set(np.floor((np.ravel(heights) + 0.5) / 2).astype(int).tolist())


RED_BLUE_RED = scene([paint(1, 0, 0), paint(0, 0, 1), paint(1, 0, 0)])


def test_the_textures_of_parts_that_stay_whole_do_not_use_up_the_limit_on_pixels(daemon):
    large = [{"uri": data_uri(png(*[pixel] * 4096, height=4096))} for pixel in (RED, b"\0\xff\0", BLUE)]
    mesh = scene([paint(1, 1, 1, baseColorTexture={"index": i}) for i in range(3)], {"TEXCOORD_0": [0.5, 0]},
                 textures=[{"source": i} for i in range(3)], images=large)
    assert list(map(color, interiors(cut(daemon, mesh, overlaps="separate", only="part:2")))) == [[0, 0, 1, 1]]


@pytest.mark.parametrize("layout", ["nodes", "merged"])
def test_each_part_has_its_colour_and_equal_ones_share(daemon, layout):
    result = cut(daemon, RED_BLUE_RED, layout=layout, overlaps="separate")
    assert {m["name"]: color(m) for m in interiors(result)} == {"interior": [1, 0, 0, 1], "interior_1": [0, 0, 1, 1]}
    found = {3: set(), 4: set()}
    for node in result.document["nodes"]:
        for primitive in result.document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []:
            heights = result.corners(primitive, "POSITION")[..., 1] + node.get("translation", [0, 0, 0])[1]
            found.get(primitive["material"], set()).update(parts_at(heights))
    assert found == {3: {0, 2}, 4: {1}}


@pytest.mark.parametrize("layout", ["nodes", "merged"])
def test_json_and_obj_name_each_parts_interior(daemon, layout):
    def fetch(format):
        answer = daemon.fracture(RED_BLUE_RED, count=12, overlaps="separate", layout=layout, format=format)
        return answer.expect(200).body

    found = {"interior": set(), "interior_1": set()}
    for item in json.loads(fetch("json"))["fragments"]:
        heights = np.array(item["positions"][1::3])[item["indices"]] + item["translation"][1]
        for group in item["groups"]:
            assert group["interior"] == (group["material"] in found)
            found.get(group["material"], set()).update(parts_at(heights[group["first"]:][:group["count"]]))
    assert found == {"interior": {0, 2}, "interior_1": {1}}
    named = re.findall(r"# part (\d)\n(?:[^#]*?)usemtl (interior\w*)", fetch("obj").decode())
    assert set(named) == {("0", "interior"), ("1", "interior_1"), ("2", "interior")}


def test_parts_take_their_own_spots_of_one_image(daemon):
    spots = [{"index": 0, "extensions": {"KHR_texture_transform": {"offset": [shift, 0]}}} for shift in (0, 0.5)]
    mesh = scene([paint(1, 1, 1, baseColorTexture=spot) for spot in spots],
                 {"TEXCOORD_0": [0.25, 0.5], "COLOR_0": [0.5, 1, 0.25]}, textures=[{"source": 0}],
                 images=[{"uri": data_uri(png(RED, BLUE))}])
    assert [color(m) for m in interiors(cut(daemon, mesh, overlaps="separate"))] == [[0.5, 0, 0, 1], [0, 0, 0.25, 1]]


def test_many_colours_share_a_bounded_number_of_near_ones(daemon):
    colors = np.random.default_rng(1).random((150, 3)).round(3)
    mesh = scene([paint(*rgb) for rgb in colors.tolist()])
    result = Gltf(daemon.fracture(mesh, count=600, overlaps="separate").expect(200).body)
    assert 20 < len(interiors(result)) <= 64
    for node in result.nodes:
        outer, *inner = (primitive["material"] for primitive in result.document["meshes"][node["mesh"]]["primitives"])
        for material in inner:
            shown = color(result.document["materials"][material])[:3]
            assert np.sqrt(shown) == pytest.approx(colors[outer] ** 0.5, abs=0.34)


def test_the_interior_of_glass_keeps_its_optics_beside_an_opaque_part(daemon):
    mesh = scene([{**paint(0.5, 1, 1, roughnessFactor=0.1), "extensions": GLASS | OPTICS}, paint(1, 0, 0)])
    glass, opaque = interiors(cut(daemon, mesh, overlaps="separate"))
    assert glass["extensions"] == GLASS | OPTICS and glass["pbrMetallicRoughness"]["roughnessFactor"] == 0.1
    assert "extensions" not in opaque


def test_cut_faces_of_masked_glass_look_up_the_mask_where_the_surface_does(daemon):
    half_clear = png(RED + b"\xff", RED + b"\0")
    corners = np.reshape(meshes.TETRAHEDRON["positions"], (4, 3))[meshes.TETRAHEDRON["indices"]] * (2, 1, 0.01)
    material = {**paint(1, 1, 1, baseColorTexture={"index": 0, "texCoord": 1}), "alphaMode": "MASK",
                "alphaCutoff": 0.25, "extensions": GLASS}
    mesh = scene([material], {"POSITION": corners, "TEXCOORD_0": [0, 0], "TEXCOORD_1": corners[:, :2] / (2, 1)},
                 textures=[{"source": 0}], images=[{"uri": data_uri(half_clear)}])
    result = cut(daemon, mesh, cells="prism")
    (interior,) = interiors(result)
    assert (interior["alphaMode"], interior["alphaCutoff"]) == ("MASK", 0.25)
    assert interior["pbrMetallicRoughness"]["baseColorTexture"] == {"index": 0}
    assert len(primitives(result, -1)) > 5
    for fragment in map(result.fragment, result.nodes):
        assert np.allclose(fragment.uvs[fragment.interior] * (2, 1), fragment.positions[fragment.interior][..., :2],
                           atol=1e-4)


def test_a_rule_sets_its_parts_interior_and_physics_material(daemon):
    rules = [{"select": "b", "interior_color": [0, 1, 0], "friction": 0.9, "density": 3}]
    mesh = scene([{"name": name, **paint(1, 0, 0)} for name in "abc"])
    answer = daemon.fracture(mesh, count=9, physics=True, restitution=0.2, density=2, parts=json.dumps(rules))
    result = Gltf(answer.expect(200).body)
    assert len(interiors(result)) == 2
    for node in result.nodes:
        outer, *inner = (primitive["material"] for primitive in result.document["meshes"][node["mesh"]]["primitives"])
        is_ruled = outer == 1
        assert all(color(result.document["materials"][m]) == [1 - is_ruled, is_ruled, 0, 1] for m in inner)
        assert node["extras"]["mass"] == pytest.approx(node["extras"]["volume"] * (3 if is_ruled else 2))
        for extension in "KHR_physics_rigid_bodies", "OMI_physics_body":
            listed = result.document["extensions"][extension]["physicsMaterials"]
            own = listed[node["extensions"][extension]["collider"]["physicsMaterial"]]
            assert (len(listed), own["restitution"], own.get("staticFriction")) == (2, 0.2, 0.9 if is_ruled else None)


def test_a_rule_that_names_no_material_is_refused(daemon):
    rules = json.dumps([{"select": "b", "interior_material": "pith"}])
    assert b"pith" in daemon.fracture(scene([{"name": "a"}, {"name": "b"}]), parts=rules).expect(400).body
