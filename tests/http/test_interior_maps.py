"""Cut faces take maps of the user's own, finishes and materials that no face uses, from every client."""

import io
import json
import zipfile
import zlib

import numpy as np
import pytest

import meshes
from client import address, client
from contract import API
from decoder_files import fbx
from python_client import fc, url_of
from results import Gltf
from service import multipart
from test_materials import BLUE, RED, cut, images, png, warnings

COLOR, NORMAL = png(RED), b"\xff\xd8\xff a JPEG"
FILES = [("in.png", COLOR), ("bumps.jpg", NORMAL)]
OWN = {"interior_texture": "in.png", "interior_normal": "bumps.jpg"}
BLOCK = b"mtllib a.mtl\n" + meshes.boxes(("skin", (0, 0, 0), (1, 1, 1)))
PAIR = meshes.boxes(("a", (0, 0, 0), (4, 1, 1)), ("b", (0, 2, 0), (1, 6, 1)))


def send(daemon, files, **parameters):
    return daemon.fracture(*multipart([("file", file) for file in files]), box="1,1,1", count=4, **parameters)


def maps(result):
    """The colour and normal image of each interior."""
    def image(slot):
        return slot and images(result)[result.document["textures"][slot["index"]]["source"]]

    return [(image(material["pbrMetallicRoughness"].get("baseColorTexture")), image(material.get("normalTexture")))
            for material in result.document["materials"] if material.get("extras", {}).get("interior")]


def cut_faces(result, *attributes):
    found = [p for mesh in result.document["meshes"] for p in mesh["primitives"]
             if "material" in p and result.is_interior(p)]
    return [np.concatenate([result.corners(p, name) for p in found]) for name in attributes]


def decode(image):
    """A finish's map, from 0 to 1."""
    palette = np.frombuffer(image, np.uint8, 48, image.index(b"PLTE") + 4).reshape(16, 3)
    rows = np.frombuffer(zlib.decompress(image[image.index(b"IDAT") + 4:-16]), np.uint8).reshape(256, 129)[:, 1:]
    return palette[np.stack([rows >> 4, rows & 15], 2).reshape(256, 256)] / 255


@pytest.mark.parametrize("layout, roughness", [("nodes", 0), ("merged", 0.03), ("bodies", 0.03), ("ucx", 0)])
def test_own_maps_are_embedded_and_get_tangents(daemon, layout, roughness):
    result = Gltf(send(daemon, FILES, **OWN, layout=layout, roughness=roughness).expect(200).body)
    assert maps(result) == [(COLOR, NORMAL)]
    normals, tangents = cut_faces(result, "NORMAL", "TANGENT")
    assert np.allclose(np.linalg.norm(tangents[..., :3], axis=2), 1, atol=1e-5) and (abs(tangents[..., 3]) == 1).all()
    assert abs((normals * tangents[..., :3]).sum(2)).max() < 1e-5


@pytest.mark.parametrize("format, text", [("zip", "fragments.mtl"), ("usdz", "fragments.usda")])
def test_archives_hold_the_maps(daemon, format, text):
    archive = zipfile.ZipFile(io.BytesIO(send(daemon, FILES, **OWN, format=format).expect(200).body))
    for name, content in (("textures/image_0.png", COLOR), ("textures/image_1.jpg", NORMAL)):
        assert archive.read(name) == content and name.encode() in archive.read(text)


@pytest.mark.parametrize("files, code", [([], "missing_file"), ([("in.png", b"GIF89a")], "unsupported_image")])
def test_a_bad_image_is_refused(daemon, files, code):
    problem = send(daemon, files, interior_texture="in.png").expect(422).json()
    assert problem["code"] == code and "in.png" in problem["detail"]


def test_the_key_follows_the_files_and_a_given_scale(daemon):
    replies = [send(daemon, [("in.png", png(color))], interior_texture="in.png") for color in (RED, BLUE)]
    replies += [daemon.fracture(box="1,1,1", count=2, interior_finish="wood", **more)
                for more in ({}, {"interior_uv_scale": 1})]
    assert len({reply.expect(200).headers["ETag"] for reply in replies}) == 4


def test_each_rule_has_its_maps(daemon):
    rules = json.dumps([{"select": "material:b", "interior_normal": "bumps.jpg"}])
    found = maps(cut(daemon, PAIR, FILES, interior_finish="stone", parts=rules))
    assert len(found) == 2 and (None, NORMAL) in found and sum(color is not None for color, _ in found) == 1


@pytest.mark.parametrize("finish", ["concrete", "stone", "wood", "brick"])
def test_a_finish_keeps_the_colour_tiles_and_suits_the_size(daemon, finish):
    reply = daemon.fracture(box="30,40,0.1", count=3, interior_finish=finish, interior_color="0.4,0.2,0.1")
    result = Gltf(reply.expect(200).body)
    color, normal = map(decode, maps(result)[0])
    factor = result.document["materials"][-1]["pbrMetallicRoughness"]["baseColorFactor"][:3]
    assert (((color + 0.055) / 1.055) ** 2.4).mean((0, 1)) * factor == pytest.approx([0.4, 0.2, 0.1], rel=1e-6)
    assert color.std() > 0.03 and normal.mean((0, 1))[:2] == pytest.approx(0.5, abs=0.01)
    for axis in (0, 1):
        steps = abs(color - np.roll(color, 1, axis)).mean((1 - axis, 2))
        assert steps[0] <= 1.1 * steps[1:].max()
    assert result.report["params"]["interior_uv_scale"] == pytest.approx(0.08, rel=1e-4)


def test_fibres_follow_each_parts_grain(daemon):
    result = cut(daemon, PAIR, interior_finish="wood", grain="auto", overlaps="separate")
    for node in result.nodes:
        (face,) = filter(result.is_interior, result.document["meshes"][node["mesh"]]["primitives"])
        along = int(node["translation"][1] + result.root.get("translation", [0, 0])[1] > 1.5)
        normals, tangents = (result.array(face["attributes"][name])[:, along] for name in ("NORMAL", "TANGENT"))
        assert tangents == pytest.approx(np.sqrt(1 - normals ** 2), abs=0.011)


def test_a_rough_face_has_no_seams(daemon):
    reply = daemon.fracture(box="1,1,1", sites="[[-0.2,-0.2,0],[0.2,0.2,0]]", pattern="sites", roughness=0.02,
                            roughness_size=0.2, interior_finish="stone")
    result = Gltf(reply.expect(200).body)
    (face,) = filter(result.is_interior, result.document["meshes"][0]["primitives"])
    positions, uvs = (result.array(face["attributes"][name]) for name in ("POSITION", "TEXCOORD_0"))
    assert len(np.unique(np.hstack([positions, uvs]), axis=0)) == len(np.unique(positions, axis=0)) > 20


def test_only_a_finish_that_was_asked_for_is_missed(daemon):
    for parameters, is_missed in (({"preset": "brick"}, False), ({"interior_finish": "brick"}, True)):
        reply = daemon.fracture(box="1,1,1", count=4, format="json", **parameters).expect(200)
        assert (b"dropped_materials" in reply.body) == is_missed


@pytest.mark.parametrize("mesh", [BLOCK, fbx(spare="in.png")], ids=["obj", "fbx"])
def test_a_material_that_no_face_uses_shows_only_when_asked_for(daemon, mesh):
    files = [("a.mtl", b"newmtl skin\nKd 1 0 0\nnewmtl lost\nmap_Kd lost.png\nnewmtl core\nmap_Kd in.png\n"), FILES[0]]
    plain = cut(daemon, mesh, files)
    assert len(plain.document["materials"]) == 2 and "images" not in plain.document and not warnings(plain)
    asked = cut(daemon, mesh, files, interior_material="core", interior_finish="wood")
    assert maps(asked) == [(COLOR, None)] and images(asked) == [COLOR] and not warnings(asked)
    assert warnings(cut(daemon, mesh, files[:1], interior_material="core")) == ["missing_image"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "art").mkdir()
    for name, content in [*FILES, ("pair.obj", PAIR)]:
        (tmp_path / "art" / name).write_bytes(content)
    return tmp_path


@pytest.mark.parametrize("is_remote", [False, True])
def test_the_command_line_finds_the_files(daemon, folder, is_remote):
    server = ["--server", address(daemon)] if is_remote else []
    (folder / "art/recipe.json").write_text(json.dumps(OWN))
    assets = [{"box": [1, 1, 1], "output": "../d.glb", **OWN},
              {"mesh": "pair.obj", "output": "../e.glb", "parts": [{"select": "material:*", **OWN}]}]
    (folder / "art/assets.json").write_text(json.dumps({"assets": assets}))
    client(folder, "--box", "1,1,1", "-o", "a.glb", "--interior-texture", "art/in.png",
           "--interior-normal", "art/bumps.jpg", *server)
    client(folder, "art/pair.obj", "-o", "b.glb", "--interior-texture", "in.png",
           "--interior-normal", "bumps.jpg", *server)
    client(folder, "--box", "1,1,1", "-o", "c.glb", "--recipe", "art/recipe.json", *server)
    client(folder, "build", "art/assets.json", *server)
    for name in "abcde":
        assert maps(Gltf((folder / f"{name}.glb").read_bytes())) == [(COLOR, NORMAL)]
    (folder / "art/in.png").write_bytes(png(BLUE))
    client(folder, "build", "art/assets.json", *server)
    assert maps(Gltf((folder / "d.glb").read_bytes())) == [(png(BLUE), NORMAL)]
    _, errors = client(folder, "--box", "1,1,1", "-o", "f.glb", "--interior-texture", "gone.png", *server, status=3)
    assert "gone.png" in errors


def test_python_finds_the_files(daemon, folder):
    service, art = fc.Client(url_of(daemon)), folder / "art"
    results = [service.fracture(box=(1, 1, 1), interior_texture=art / "in.png", interior_normal=str(art / "bumps.jpg")),
               service.fracture(box=(1, 1, 1), files=dict(FILES), **OWN),
               service.fracture(art / "pair.obj", parts=[{"select": "material:*", **OWN}])]
    assert [maps(Gltf(result.data)) for result in results] == [[(COLOR, NORMAL)]] * 3


def test_python_knows_every_parameter_that_names_a_file():
    def find(schema):
        for name, value in schema.items():
            if isinstance(value, dict):
                yield from [name] if value.get("x-side-file") is True else find(value)

    assert set(find(API)) == set(fc.mesh.FILE_PARAMETERS)
