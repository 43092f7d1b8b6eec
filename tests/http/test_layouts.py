"""Rigid bodies in each layout and format, as a client reads them."""

import json

import numpy as np
import pytest

import meshes
from results import Fragment, Gltf, check_fragments

KHR, OMI = "KHR_physics_rigid_bodies", "OMI_physics_body"


def cut(daemon, **parameters):
    return daemon.fracture(meshes.U, **{"count": 3, **parameters}).expect(200).body


def children(gltf, body):
    return [gltf.document["nodes"][child] for child in body["children"]]


def bodies(gltf):
    return [node for node in gltf.document["nodes"] if "extras" in node]


def hull_corners(gltf, node):
    geometry = node["extensions"][KHR]["collider"]["geometry"]
    shape = gltf.document["extensions"]["OMI_physics_shape"]["shapes"][node["extensions"][OMI]["collider"]["shape"]]
    assert geometry == {"mesh": shape["convex"]["mesh"], "convexHull": True}
    (primitive,) = gltf.document["meshes"][geometry["mesh"]]["primitives"]
    return gltf.corners(primitive, "POSITION")


@pytest.mark.parametrize("layout", ["bodies", "ucx"])
def test_a_body_has_its_mesh_and_a_child_for_each_hull(daemon, layout):
    gltf = Gltf(cut(daemon, layout=layout, levels='[{"count":2}]', clusters=2, hinges="true"))
    owned = [child for node in gltf.document["nodes"] for child in node.get("children", [])]
    roots = [root for scene in gltf.document["scenes"] for root in scene["nodes"]]
    assert sorted(owned + roots) == list(range(len(gltf.document["nodes"])))
    for body in bodies(gltf):
        hulls = children(gltf, body)
        shown = body if layout == "ucx" else hulls.pop(0)
        assert not any("collider" in each for each in body["extensions"].values())
        assert shown is body or ("mesh" not in body and "extensions" not in shown)
        assert shown["mesh"] == body["extras"]["fragment"] and hulls
        for hull in hulls:
            assert ("mesh" in hull) == (layout == "ucx") and Fragment({}, hull_corners(gltf, hull)).is_closed
    assert max(sum("extensions" in child for child in children(gltf, body)) for body in bodies(gltf)) > 1
    check_fragments([gltf.fragment({**children(gltf, body)[0], **body}) for body in gltf.nodes], meshes.U_VOLUME)
    names = [node["name"] for node in gltf.document["nodes"]]
    assert len(set(names)) == len(names)


def test_ucx_hulls_are_named_after_the_mesh_whatever_the_name(daemon):
    gltf = Gltf(cut(daemon, layout="ucx", name="UCX_wall"))
    for shown in gltf.nodes:
        hulls = children(gltf, shown)
        assert [hull["name"] for hull in hulls] == [f"UCX_{shown['name']}_{k:02}" for k in range(len(hulls))]
        assert all(gltf.document["meshes"][node["mesh"]]["name"] == node["name"] for node in (shown, *hulls))


def test_animated_bodies_are_kinematic_and_anchored_ones_static(daemon):
    gltf = Gltf(cut(daemon, layout="bodies", animate="explode", anchor="bottom", count=12, levels='[{"count":2}]'))
    kinds = set()
    for body in bodies(gltf):
        kind = "static" if body["extras"]["anchored"] else "kinematic" if body in gltf.nodes else "dynamic"
        motion = body["extensions"][KHR].get("motion")
        assert body["extensions"][OMI]["motion"]["type"] == kind
        assert (motion is None) if kind == "static" else motion.get("isKinematic", False) == (kind == "kinematic")
        kinds.add(kind)
    assert kinds == {"static", "kinematic", "dynamic"}
    for channel in gltf.document["animations"][0]["channels"]:
        assert gltf.document["nodes"][channel["target"]["node"]]["extensions"][OMI]["motion"]["type"] == "kinematic"


def test_json_and_the_merged_report_have_the_same_bodies(daemon):
    gltf = Gltf(cut(daemon, layout="bodies", friction=0.25))
    merged = Gltf(cut(daemon, layout="merged", physics="true", friction=0.25))
    listed = json.loads(cut(daemon, layout="bodies", friction=0.25, format="json"))["fragments"]
    assert len(merged.document["meshes"]) == 1 and "extensions" not in merged.document
    for items in (listed, merged.report["pieces"]):
        for body, item in zip(gltf.nodes, items, strict=True):
            motion = body["extensions"][KHR]["motion"]
            assert (item["mass"], item["inertia"]["diagonal"]) == (motion["mass"], motion["inertiaDiagonal"])
            assert item["friction"] == 0.25 and "restitution" not in item and "collider" not in item
            for node, hull in zip(children(gltf, body)[1:], item["hulls"], strict=True):
                points = np.float32(hull["positions"]).reshape(-1, 3)
                assert np.array_equal(points[hull["indices"]], hull_corners(gltf, node).reshape(-1, 3))


@pytest.mark.parametrize("layout", ["nodes", "bodies"])
@pytest.mark.parametrize("given, material", [
    ({}, None),
    ({"restitution": 0}, {"restitution": 0}),
    ({"friction": 0.7, "restitution": 0.1}, {"staticFriction": 0.7, "dynamicFriction": 0.7, "restitution": 0.1}),
])
def test_both_extensions_have_the_physics_material(daemon, layout, given, material):
    document = Gltf(cut(daemon, layout=layout, physics="true", **given)).document
    assert KHR in document["extensions"]
    for name in (KHR, OMI):
        assert document["extensions"].get(name, {}) == ({"physicsMaterials": [material]} if material else {})
        colliders = [node.get("extensions", {}).get(name, {}).get("collider") for node in document["nodes"]]
        assert {collider.get("physicsMaterial") for collider in colliders if collider} == {0 if material else None}


def test_a_preset_gives_a_material_only_to_colliders(daemon):
    assert "friction" not in Gltf(cut(daemon, preset="stone")).report["params"]
    gltf = Gltf(cut(daemon, preset="stone", layout="bodies"))
    (material,) = gltf.document["extensions"][KHR]["physicsMaterials"]
    assert material["staticFriction"] == gltf.report["params"]["friction"] > 0


def hull_volumes(gltf, body):
    return [Fragment({}, hull_corners(gltf, hull)).volume for hull in children(gltf, body)[1:]]


def test_no_hull_is_a_film_beside_the_others_of_its_fragment(daemon):
    gltf = Gltf(cut(daemon, layout="bodies", preset="wood", count=40, seed=0))
    volumes = [hull_volumes(gltf, body) for body in bodies(gltf)]
    assert 0.001 <= min(min(each) / max(each) for each in volumes) < 0.05


def test_only_a_view_of_a_single_primitive_exceeds_64_kib(daemon):
    gltf = Gltf(cut(daemon, layout="bodies", count=1200, animate="bullet"))
    views, accessors = gltf.document["bufferViews"], gltf.document["accessors"]
    assert max(view["byteLength"] for view in views) <= 65536
    assert len(views) <= len(gltf.buffer) / 60000 + 6
    assert {accessor["bufferView"] for accessor in accessors} == set(range(len(views)))
    for index, accessor in enumerate(accessors):
        values = gltf.array(index)
        if "min" in accessor:
            assert np.array_equal([values.min(0), values.max(0)], np.float32([accessor["min"], accessor["max"]]))
        if accessor["type"] == "VEC4":
            assert np.allclose(np.linalg.norm(values, axis=1), 1, atol=1e-5)
    check_fragments([gltf.fragment({**children(gltf, body)[0], **body}) for body in gltf.nodes], meshes.U_VOLUME)
    assert all(volume > 0 for body in bodies(gltf) for volume in hull_volumes(gltf, body))

    merged = Gltf(cut(daemon, layout="merged", count=1200)).document
    assert len(merged["bufferViews"]) <= 2 * len(merged["meshes"][0]["primitives"])
    assert max(view["byteLength"] for view in merged["bufferViews"]) > 65536
