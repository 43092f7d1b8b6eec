"""`helpers`: collision meshes and coarser levels of detail are left out."""

import json

import pytest

from client import client
from results import Gltf
from test_interiors import color, interiors, paint
from test_nodes_units import along_x, gltf, obj, stl


def report_of(daemon, mesh, **parameters):
    return Gltf(daemon.fracture(mesh, count=1, **parameters).expect(200).body).report


def nodes(report):
    return [part["node"] for part in along_x(report["parts"])]


def warning(report):
    return "".join(each["detail"] for each in report["warnings"] if each["code"] == "helpers_omitted")


def objects(*names):
    return obj(*(f"o {name}".encode() for name in names))


@pytest.mark.parametrize("name", [
    "UCX_Rock_01", "UBX_Rock", "USP_Rock.001", "ucp_rock", "kit:UCX_Rock", "Rock-colonly", "Rock-convcolonly.001",
    "Rock_ColOnly2", "Rock$colonly left", "Rock_LOD1", "rock_lod12.001", "Rock_LOD2_Cube.004",
    "Rock-colonly_Cube.001"])
def test_a_helper_is_left_out_and_named(daemon, name):
    report = report_of(daemon, objects("Rock_LOD0.002", name))
    assert nodes(report) == ["Rock_LOD0.002"] and f'"{name}"' in warning(report)


@pytest.mark.parametrize("names", [
    ["Rock", "Rock-col", "Rock-convcol", "UCXRock", "My_UCX_Rock", "Rock-colonly part", "colonly"],
    ["Rock_LOD0", "Tree_LOD1", "Rock_LOD1x", "Rock_LOD", "Rock_LOD00"],
    ["Rock_LOD1", "Rock_LOD2"],
    ["UCX_Rock_01", "Rock-colonly"],
], ids=["near colliders", "near levels", "no level 0", "nothing else"])
def test_other_names_stay(daemon, names):
    report = report_of(daemon, objects(*names))
    assert nodes(report) == names and not warning(report)


def test_an_empty_level_0_stands_for_nothing(daemon):
    assert nodes(report_of(daemon, obj(b"o Tree", b"o Rock_LOD0\no Rock_LOD1"))) == ["Tree", "Rock_LOD1"]


def named_meshes():
    document = json.loads(gltf([{"name": "hull", "mesh": 1, "children": [1]},
                                {"name": "rock", "mesh": 0, "translation": [10, 0, 0]}], [0]))
    document["meshes"].append({**document["meshes"][0], "name": "UCX_rock"})
    return json.dumps(document).encode()


@pytest.mark.parametrize("mesh", [
    obj(b"g rock", b"g UCX_rock"),
    obj(b"o rock", b"o UCX_rock\ng hull"),
    stl("UCX_rock", "rock"),
    gltf([{"name": "rock", "mesh": 0}, {"name": "UCX_rock", "children": [2]}, {"mesh": 0, "scale": [2] * 3}], [0, 1]),
    named_meshes(),
], ids=["obj group", "obj object", "stl", "gltf parent", "gltf mesh"])
def test_each_kind_of_name_counts(daemon, mesh):
    report = report_of(daemon, mesh)
    assert nodes(report) == ["rock"] and '"UCX_rock"' in warning(report)


def test_keep_is_another_job_and_another_solid(daemon):
    mesh = objects("Crate", "UCX_Crate")
    omitted, kept = report_of(daemon, mesh), report_of(daemon, mesh, helpers="keep")
    assert (omitted["volume"], kept["volume"]) == pytest.approx((1, 2))
    assert omitted["key"] != kept["key"] and not warning(kept)
    assert nodes(daemon.post("/v1/meshes", mesh).json()) == ["Crate"]


def test_it_combines_with_exclude_and_unit(daemon):
    report = report_of(daemon, objects("UCX_Crate", "Crate", "Floor"), exclude='["node:UCX_*", "floor"]', unit=2)
    assert nodes(report) == ["Crate"] and report["volume"] == pytest.approx(8)


def test_the_warning_stays_short(daemon):
    detail = warning(report_of(daemon, objects("Crate", *(f"UCX_{k}_{'n' * 200}" for k in range(40)))))
    assert len(detail) < 300 and "and more" in detail and detail.endswith("`helpers=keep`.")


def test_a_helper_does_not_tint_the_cut_faces(daemon):
    document = json.loads(named_meshes())
    document["materials"] = [paint(1, 0, 0), paint(0, 1, 0)]
    document["meshes"][1]["primitives"][0]["material"] = 1
    result = Gltf(daemon.fracture(json.dumps(document).encode(), count=3).expect(200).body)
    assert [color(material) for material in interiors(result)] == [[1, 0, 0, 1]]


def test_inspect_follows_it(tmp_path):
    (tmp_path / "crate.obj").write_bytes(objects("Crate", "UCX_Crate"))
    assert "were left out" in client(tmp_path, "inspect", "crate.obj")[0]
    assert "Volume     2" in client(tmp_path, "inspect", "crate.obj", "--helpers", "keep")[0]


@pytest.mark.parametrize("parent, kept", [({"mesh": 0}, ["rock", "wall"]), ({}, ["rock"])], ids=["mesh", "group"])
def test_the_children_of_a_godot_collision_mesh_stay(daemon, parent, kept):
    mesh = gltf([{"name": "rock", "mesh": 0}, {"name": "wall-colonly", "children": [2], **parent},
                 {"name": "wall", "mesh": 0, "translation": [10, 0, 0]}], [0, 1])
    report = report_of(daemon, mesh)
    assert nodes(report) == kept and '"wall-colonly"' in warning(report)
