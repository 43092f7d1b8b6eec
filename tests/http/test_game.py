"""Levels, physics, animation and the merged layout, as a client reads them."""

import json

import numpy as np
import pytest

import meshes
from results import Fragment, Gltf, check_fragments, read_json, read_obj


def cut(daemon, mesh=meshes.U, **parameters):
    return daemon.fracture(mesh, **{"count": 12, **parameters}).expect(200).body


def split(corners, owners):
    assert (owners == owners[:, :1]).all()
    return [Fragment({}, corners[owners[:, 0] == number]) for number in range(int(owners.max()) + 1)]


def split_gltf(gltf):
    (node,), (mesh,) = gltf.document["nodes"], gltf.document["meshes"]
    corners, owners = (np.concatenate([gltf.corners(primitive, name) for primitive in mesh["primitives"]])
                       for name in ("POSITION", "_FRAGMENT"))
    return split(corners + node.get("translation", 0), owners[..., 0])


@pytest.mark.parametrize("shift", [0, 1e6])
def test_the_merged_layout_holds_the_same_triangles(daemon, shift):
    mesh = meshes.prism([(x + shift, y) for x, y in meshes.U_OUTLINE])
    nodes, merged = (Gltf(cut(daemon, mesh, layout=layout)) for layout in ("nodes", "merged"))
    assert ("translation" in merged.root) == (shift > 0)
    assert merged.report["pieces"] == [{**node["extras"], "pivot": node["translation"]} for node in nodes.nodes]
    for piece, node in zip(check_fragments(split_gltf(merged), meshes.U_VOLUME), nodes.nodes, strict=True):
        assert np.array_equal(piece.positions, nodes.fragment(node).positions)


def test_a_merged_result_can_be_broken_and_merged_again(daemon):
    again = cut(daemon, cut(daemon, count=1, layout="merged"), layout="merged")
    gltf = Gltf(again)
    assert again.count(b'"_FRAGMENT"') == len(gltf.document["meshes"][0]["primitives"])
    assert len(check_fragments(split_gltf(gltf), meshes.U_VOLUME)) == gltf.report["fragments"] >= 12


def test_json_and_obj_are_merged_too(daemon):
    (mesh,) = json.loads(cut(daemon, layout="merged", format="json"))["fragments"]
    indices = np.reshape(mesh["indices"], (-1, 3))
    corners = np.reshape(mesh["positions"], (-1, 3))[indices] + mesh["translation"]
    pieces = check_fragments(split(corners, np.array(mesh["vertex_fragments"])[indices]), meshes.U_VOLUME)
    assert sum(group["count"] for group in mesh["groups"]) == indices.size
    assert len(mesh["normals"]) / 3 == len(mesh["uvs"]) / 2 == len(mesh["vertex_fragments"])
    obj = cut(daemon, layout="merged", format="obj")
    assert len(check_fragments(read_obj(obj), meshes.U_VOLUME)) == 1 and obj.count(b"\ng ") == len(pieces)


def test_long_lists_stay_out_of_a_job(daemon):
    job = daemon.post("/v1/jobs", meshes.U, {"Prefer": "wait=30"}, count=12, bonds="true", layout="merged").json()
    assert not {"sites", "bonds", "pieces"} & job["report"].keys()
    assert {"sites", "bonds", "pieces"} <= Gltf(daemon.get(job["result"]).body).report.keys()


def test_each_format_has_its_levels(daemon):
    levels = json.dumps([{"count": 3}])
    gltf = Gltf(cut(daemon, levels=levels))
    nodes, scene = gltf.document["nodes"], gltf.document["scenes"][1]
    coarse = [nodes[child] for child in nodes[scene["nodes"][0]]["children"]]
    assert scene["name"] == "level_0" and gltf.report["fragments"] == len(gltf.nodes) > len(coarse)
    assert {node["extras"]["parent"] for node in gltf.nodes} == {node["extras"]["fragment"] for node in coarse}
    check_fragments([gltf.fragment(node) for node in coarse], meshes.U_VOLUME)
    listed = [fragment.extras["level"] for fragment in read_json(cut(daemon, levels=levels, format="json"))]
    assert listed == [1] * len(gltf.nodes) + [0] * len(coarse)
    assert len(read_obj(cut(daemon, levels=levels, format="obj"))) == len(gltf.nodes)


def test_gltf_and_json_have_the_same_bodies(daemon):
    recipe = {"physics": "true", "anchor": "bottom"}
    gltf, listed = Gltf(cut(daemon, **recipe)), json.loads(cut(daemon, **recipe, format="json"))["fragments"]
    assert {item["anchored"] for item in listed} == {False, True}
    for node, item in zip(gltf.nodes, listed, strict=True):
        body = node["extensions"]["KHR_physics_rigid_bodies"]
        (hull,) = gltf.document["meshes"][body["collider"]["geometry"]["mesh"]]["primitives"]
        corners = gltf.corners(hull, "POSITION")
        assert Fragment({}, corners).is_closed and Fragment({}, corners).volume > 0
        points = np.float32(item["collider"]["positions"]).reshape(-1, 3)
        assert np.array_equal(points[item["collider"]["indices"]], corners.reshape(-1, 3))
        assert ("motion" in body) != item["anchored"]
        assert item["anchored"] or body["motion"]["inertiaDiagonal"] == item["inertia"]["diagonal"]


def test_the_animation_starts_from_rest(daemon):
    gltf = Gltf(cut(daemon, animate="explode"))
    (animation,) = gltf.document["animations"]
    assert animation["name"] == "explode" and len(animation["channels"]) == 2 * len(gltf.nodes)
    for channel in animation["channels"]:
        target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
        times, keys = gltf.array(sampler["input"]).ravel(), gltf.array(sampler["output"])
        assert len(times) == len(keys) and (np.diff(times) > 0).all()
        assert np.allclose(keys[0], gltf.document["nodes"][target["node"]].get(target["path"], [0, 0, 0, 1]))
