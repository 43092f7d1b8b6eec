"""What can be told of a USDZ without OpenUSD, which reads results back in tests/usd."""

import json
import re
import zipfile
from io import BytesIO

import pytest

import meshes
from test_materials import BLUE, GLASS, RED, data_uri, png, scene, textured

IMAGE = png(RED, BLUE)


def unpack(daemon, mesh, **parameters):
    """The layer's text, its summary, and the other files by name."""
    archive = zipfile.ZipFile(BytesIO(daemon.fracture(mesh, count=4, format="usdz", **parameters).expect(200).body))
    layer, *others = archive.namelist()
    text = archive.read(layer).decode()
    summary = json.loads(text.split("\n")[1].removeprefix("# fracture "))
    return text, summary, {name: archive.read(name) for name in others}


def test_the_layer_names_each_image_of_the_archive(daemon):
    text, _, files = unpack(daemon, textured(data_uri(IMAGE)))
    assert files == dict.fromkeys(re.findall("@(.*)@", text), IMAGE) != {}


def test_each_fragment_is_a_body_and_each_bond_a_joint(daemon):
    text, summary, _ = unpack(daemon, meshes.U, layout="bodies", bonds="true")
    bonds = daemon.fracture(meshes.U, count=4, layout="bodies", bonds="true", format="json").json()["fracture"]["bonds"]
    assert text.count("PhysicsRigidBodyAPI") == summary["fragments"] <= text.count('"convexHull"')
    assert [float(force) for force in re.findall("breakForce = (.*)", text)] == [bond["strength"] for bond in bonds]


def test_names_become_distinct_identifiers(daemon):
    text, _, _ = unpack(daemon, scene([{"name": name} for name in ("interior", "a b", "a_b", "1'\n}")]))
    names = re.findall('def Material "(.*)"', text)
    assert len(set(names)) == len(names) > 4 and all(name.isascii() and name.isidentifier() for name in names)
    assert r"displayName = '1\'\012}'" in text


@pytest.mark.parametrize("mesh, loss", [
    (textured(data_uri(IMAGE), {"TEXCOORD_0": [0, 0], "COLOR_0": [1, 1, 1]}), None),
    (textured(data_uri(IMAGE), {"TEXCOORD_0": [0, 0], "COLOR_0": [1, 0.5, 1]}), "vertex colours"),
    (textured(data_uri(b"RIFF\0\0\0\0WEBPVP8 ")), "neither PNG nor JPEG"),
    (scene([{"extensions": GLASS}], extensionsUsed=list(GLASS)), "transmission"),
    (scene([{"extensions": {"KHR_materials_sheen": {}}}], extensionsUsed=["KHR_materials_sheen"]), "sheen"),
    (scene([{"emissiveTexture": {"index": 0}}], textures=[{"source": 0, "sampler": 0}], samplers=[{"magFilter": 9728}],
           images=[{"uri": data_uri(IMAGE)}]), "filter"),
], ids=["none", "tint", "webp", "glass", "sheen", "filter"])
def test_what_is_lost_of_the_look_is_named(daemon, mesh, loss):
    details = [each["detail"] for each in unpack(daemon, mesh)[1]["warnings"] if each["code"] == "dropped_materials"]
    assert [loss in detail for detail in details] == ([True] if loss else [])
    assert not loss or details[0].count(loss) == 1


def test_a_mask_without_a_cutoff_is_opaque(daemon):
    mesh = scene([{"alphaMode": "MASK", "alphaCutoff": 0}], {"COLOR_0": [1, 1, 1, 0.5]})
    assert set(re.findall(r"displayOpacity = \[(.*)\]", unpack(daemon, mesh)[0])) == {"1"}
