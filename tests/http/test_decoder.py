"""FBX and Draco, and what becomes of a request when their decoder misbehaves."""

import os
import shutil
import struct

import numpy as np
import pytest
import service
from decoder_files import QUADS, draco, draco_gltf, fbx, png
from results import Gltf, check_fragments, read_gltf


def outer_corners(data, attribute):
    """The world positions of the corners that are not on a cut, and an attribute of theirs."""
    gltf = Gltf(data)
    pairs = [(gltf.corners(primitive, "POSITION") + node.get("translation", 0), gltf.corners(primitive, attribute))
             for node in gltf.nodes for primitive in gltf.document["meshes"][node["mesh"]]["primitives"]
             if not gltf.is_interior(primitive)]
    return [np.concatenate(column).reshape(-1, column[0].shape[-1]) for column in zip(*pairs)]


def clay(data):
    return next(material for material in Gltf(data).document["materials"] if material["name"] == "clay")


@pytest.mark.parametrize("options, low, high", [
    ({}, [3, 0, 5], [4, 1, 6]),
    ({"unit": 1}, [0.03, 0, 0.05], [0.04, 0.01, 0.06]),
    ({"z_up": True}, [3, 5, -1], [4, 6, 0]),
    ({"scaling": "-2,1,1"}, [1, 0, 5], [3, 1, 6]),
])
def test_fbx_comes_to_metres_with_y_up(daemon, options, low, high):
    fragments = read_gltf(daemon.fracture(fbx(**options), count=3, repair="none").expect(200).body)
    check_fragments(fragments, np.prod(np.subtract(high, low)))
    points = np.concatenate([fragment.positions for fragment in fragments]).reshape(-1, 3)
    assert np.allclose([points.min(0), points.max(0)], [low, high], atol=1e-5)


def test_fbx_keeps_its_attributes_and_material(daemon):
    data = daemon.fracture(fbx(), count=3).expect(200).body
    points, first = outer_corners(data, "TEXCOORD_0")
    assert np.allclose(first, np.c_[points[:, 0] - 3, 1 - points[:, 1]], atol=1e-4)
    assert np.allclose(outer_corners(data, "TEXCOORD_1")[1], np.c_[points[:, 1], 6 - points[:, 2]], atol=1e-4)
    assert np.allclose(outer_corners(data, "COLOR_0")[1], [1, 0.2140411, 0.0508761, 1])
    assert clay(data)["pbrMetallicRoughness"]["baseColorFactor"] == [0.5, 0.25, 0.125, 1]


@pytest.mark.parametrize("embedded", [True, False])
def test_fbx_keeps_its_texture(daemon, embedded):
    mesh = fbx(texture="C:\\art\\clay.png", embedded=png() if embedded else None)
    fields = [("mesh", ("a.fbx", mesh)), ("count", 2), ("format", "glb")]
    fields += ([] if embedded else [("file", ("clay.png", png()))])
    data = daemon.post("/v1/fracture", *service.multipart(fields)).expect(200).body
    assert "baseColorTexture" in clay(data)["pbrMetallicRoughness"]
    assert png() in Gltf(data).buffer


def test_a_file_that_fbx_names_stays_unread(daemon, tmp_path):
    (tmp_path / "private.png").write_bytes(png())
    gltf = Gltf(daemon.fracture(fbx(texture=tmp_path / "private.png"), count=2).expect(200).body)
    assert gltf.document["images"] == [{"uri": "private.png"}]
    assert png() not in gltf.buffer
    assert "private.png" in str(gltf.report["warnings"])


def test_a_skin_gets_a_warning(daemon):
    assert "bind pose" in str(Gltf(daemon.fracture(fbx(skinned=True), count=2).expect(200).body).report["warnings"])


def test_damaged_fbx_is_refused(daemon):
    whole = fbx()
    for mesh in [whole[:size] for size in range(30, len(whole) - 2, 97)] + [fbx(quads=[*QUADS, (0, 1, 2, 99)])]:
        assert "FBX" in daemon.fracture(mesh).expect(422).json()["detail"]


def test_draco_keeps_its_attributes_and_material(daemon):
    data = daemon.fracture(draco_gltf(draco()), count=3).expect(200).body
    check_fragments(read_gltf(data), 1)
    points, uvs = outer_corners(data, "TEXCOORD_0")
    assert np.allclose(uvs, points[:, :2], atol=1e-4)
    assert np.allclose(outer_corners(data, "COLOR_0")[1], [1, 0.2, 0, 1])
    assert clay(data)


def test_truncated_draco_is_refused(daemon):
    for size in range(1, len(draco()), 23):
        assert "Draco" in daemon.fracture(draco_gltf(draco()[:size])).expect(422).json()["detail"]


@pytest.fixture
def with_decoder(start_daemon, tmp_path, monkeypatch):
    """Starts a daemon whose decoder is a shell script, or is missing."""
    def start(script, *flags):
        monkeypatch.setattr(service, "PROGRAM", shutil.copy(service.PROGRAM, tmp_path))
        if script:
            (tmp_path / "fracture-decode").write_text(f"#!/bin/sh\ncd '{tmp_path}'\n{script}\n")
            (tmp_path / "fracture-decode").chmod(0o755)
        return start_daemon(*flags)

    return start


def test_one_child_serves_all_primitives(with_decoder, tmp_path):
    daemon = with_decoder(f"echo started >>starts; exec '{service.PROGRAM.resolve().parent}/fracture-decode' \"$@\"")
    assert daemon.post("/v1/meshes", draco_gltf(draco(), cubes=50)).json()["triangles"] == 600
    assert (tmp_path / "starts").read_text() == "started\n"


@pytest.mark.parametrize("script, status, code", [
    (None, 415, "decoder_unavailable"), ("exit 77", 415, "decoder_unavailable"),
    ("kill -KILL $$", 422, "decoder_failed"),
])
def test_a_failing_decoder_gives_a_clear_error(with_decoder, script, status, code):
    assert with_decoder(script).fracture(fbx()).expect(status).json()["code"] == code


def test_a_hanging_decoder_is_ended(with_decoder, tmp_path):
    daemon = with_decoder("echo $$ >pid; exec sleep 100", "--job-timeout", 1)
    assert daemon.fracture(fbx()).expect(422).json()["code"] == "job_timeout"
    assert not os.path.exists(f"/proc/{int((tmp_path / 'pid').read_text())}")


def test_an_index_beyond_the_vertices_is_not_trusted(with_decoder, tmp_path):
    (tmp_path / "answer").write_bytes(bytes(256) + struct.pack("=5I", 3, 1, 0, 1, 3))
    daemon = with_decoder("cat answer >&0; exec sleep 100")
    assert "inconsistent" in daemon.fracture(draco_gltf(draco())).expect(422).json()["detail"]
