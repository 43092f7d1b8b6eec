"""POST /v1/fracture: its spellings, its formats and what the fragments carry."""

import hashlib
import json
import re
import subprocess
import sys

import numpy as np
import pytest

from contract import API, conforming
from meshes import TETRAHEDRON, U, U_VOLUME
from results import READERS, Gltf, check_fragments, read_gltf
from service import ROOT, multipart

MEDIA_TYPES = {"gltf": "model/gltf+json", "glb": "model/gltf-binary", "json": "application/json", "obj": "model/obj"}


def test_three_spellings_give_one_result(daemon):
    raw = daemon.fracture(U, {"Content-Type": "application/x-www-form-urlencoded"}, count=7, center="1,2,0.5", seed=11)
    assert raw.expect(200).headers["X-Cache"] == "miss"

    fields = [("seed", 11), ("center", "1.0,2,5e-1"), ("mesh", ("other name.obj", U)), ("count", "7.0")]
    form = daemon.post("/v1/fracture", *multipart(fields))
    stored = daemon.post("/v1/meshes", U).json()["sha256"]
    document = daemon.post_json("/v1/fracture", {"mesh": stored, "center": [1, 2, 0.5], "seed": 11, "count": 7})
    for reply in form, document:
        assert (reply.expect(200).key, reply.headers["X-Cache"], reply.body) == (raw.key, "hit", raw.body)


def test_a_chunked_upload_is_the_same_mesh(daemon):
    chunked = daemon.fracture(U[start:start + 7] for start in range(0, len(U), 7))
    assert chunked.expect(200).key == daemon.fracture(U).key


@pytest.mark.parametrize("name", MEDIA_TYPES)
def test_each_format_holds_the_same_closed_fragments(daemon, name):
    reply = daemon.fracture(U, count=20, format=name).expect(200)
    assert reply.headers.get_content_type() == MEDIA_TYPES[name]
    fragments = check_fragments(READERS[name](reply.body), U_VOLUME)
    usual = read_gltf(daemon.fracture(U, count=20).body)
    assert [part.volume for part in fragments] == pytest.approx([part.volume for part in usual], abs=1e-5)
    assert daemon.fracture(U, {"Accept": MEDIA_TYPES[name]}, count=20).key == reply.key


@pytest.mark.parametrize("more", [{}, {"layout": "bodies", "bonds": "true"}, {"layout": "merged", "physics": "true"}])
def test_plain_arrays_follow_the_description(daemon, more):
    conforming(daemon.fracture(U, count=3, format="json", **more).expect(200).json(), "Fragments")


def test_a_mesh_may_be_arrays_or_a_box(daemon):
    check_fragments(read_gltf(daemon.post_json("/v1/fracture", {"mesh": TETRAHEDRON}).expect(200).body), 1)
    assert len(check_fragments(read_gltf(daemon.fracture(box="1,2,3", count=9).expect(200).body), 6)) == 9


def test_the_report_and_nodes_describe_the_job(daemon):
    reply = daemon.fracture(U, count=12, name="wall", density=2).expect(200)
    gltf = Gltf(reply.body)
    report = conforming(gltf.report, "Report")
    assert (report["key"], report["source"]["sha256"]) == (reply.key, hashlib.sha256(U).hexdigest())
    assert (len(report["sites"]), report["fragments"], report["params"]["seed"]) == (12, len(gltf.nodes), 0)
    assert gltf.root["name"] == "wall"
    for number, node in enumerate(gltf.nodes):
        assert (node["name"], node["extras"]["fragment"]) == (f"fragment_{number:04}", number)
        assert node["extras"]["mass"] == pytest.approx(2 * node["extras"]["volume"], rel=1e-5)
        offsets = gltf.fragment(node).positions - node["translation"]
        moment = np.linalg.det(offsets) / 6 @ offsets.sum(axis=1) / 4
        assert moment == pytest.approx([0, 0, 0], abs=1e-5)


def test_the_surface_keeps_its_uvs_and_cuts_get_even_ones(daemon):
    for part in read_gltf(daemon.fracture(U, count=15, interior_uv_scale=3).expect(200).body):
        outer = ~part.interior
        assert np.allclose(part.uvs[outer], part.positions[outer][..., :2] * [0.25, -0.25] + [0, 1], atol=1e-5)
        sides, uv_sides = (np.diff(values[part.interior], axis=1) for values in (part.positions, part.uvs))
        assert np.allclose(np.linalg.norm(uv_sides, axis=2), 3 * np.linalg.norm(sides, axis=2), atol=1e-4)


def test_normals_keep_hard_edges(daemon):
    for part in read_gltf(daemon.fracture(U, count=15).expect(200).body):
        areas = np.cross(*np.diff(part.positions, axis=1).swapaxes(0, 1))[:, None]
        assert np.allclose(part.normals * np.linalg.norm(areas, axis=2, keepdims=True), areas, atol=1e-5)
        assert np.allclose(np.linalg.norm(part.normals, axis=2), 1, atol=1e-5)


@pytest.mark.parametrize("islands, volumes", [("split", [1, 1, 5]), ("keep", [2, 5])])
def test_a_cut_through_both_arms_leaves_islands(daemon, islands, volumes):
    reply = daemon.fracture(U, sites=json.dumps([[1.5, 1, 0.5], [1.5, 3, 0.5]]), islands=islands).expect(200)
    assert sorted(part.volume for part in read_gltf(reply.body)) == pytest.approx(volumes)


def test_sites_may_be_a_file(daemon):
    form = multipart([("mesh", ("u.obj", U)), ("sites", ("sites.json", b"[[0, 0, 0],\n [3, 1, 1]]\n"))])
    assert daemon.post("/v1/fracture", *form).expect(200).key == daemon.fracture(U, sites="[[0,0,0],[3,1,1]]").key


def test_a_computed_result_says_where_its_time_went(daemon):
    timing = daemon.fracture(U, seed=12).expect(200).headers["Server-Timing"]
    assert set(re.findall(r"(\w+);dur=[\d.]+", timing)) >= {"queue", "read", "cut", "write"}


def test_the_sample_breaks_as_the_readme_says(daemon, tmp_path):
    sample = tmp_path / "sample.obj"
    subprocess.run([sys.executable, ROOT / "docs" / "tools" / "sample.py", sample], check=True)
    reply = daemon.fracture(sample.read_bytes(), count=300, format="glb").expect(200)
    source = Gltf(reply.body).report["source"]
    assert source["repairs"] == []
    assert len(check_fragments(read_gltf(reply.body), source["volume"])) >= 300


def test_the_daemon_serves_its_description(daemon):
    assert conforming(daemon.get("/openapi.json").expect(200).json(), "Description") == API
