"""`format=zip` is an OBJ with the look of its source, as far as MTL can say it."""

import io
import json
import zipfile

import pytest

import meshes
from results import read_obj
from service import multipart
from test_materials import BLUE, GLASS, RED, cut, data_uri, images, png, scene, textured

LIBRARY = b"""newmtl Old oak
Kd 0.5 0.25 1
Ke 0 0.5 0
d 0.5
Pr 0.25
Pm 0.75
map_Kd -s 2 4 1 -o 0.5 0.25 0 -clamp on colour.png
map_Ke colour.png
norm bumps.png
"""
FILES = [("oak.mtl", LIBRARY), ("colour.png", png(RED)), ("bumps.png", png(BLUE))]
MESH = b"mtllib oak.mtl\nusemtl Old oak\n" + meshes.U


def unzip(daemon, mesh, files=(), count=12, **parameters):
    body, headers = multipart([("mesh", ("mesh", mesh)), *(("file", file) for file in files)])
    reply = daemon.fracture(body, headers, count=count, format="zip", **parameters).expect(200)
    assert reply.headers["Content-Type"] == "application/zip"
    archive = zipfile.ZipFile(io.BytesIO(reply.body))
    return {name: archive.read(name) for name in archive.namelist()}


def losses(files):
    report = json.loads(files["fragments.obj"].splitlines()[0].removeprefix(b"# fracture "))
    return " ".join(warning["detail"] for warning in report["warnings"] if warning["code"] == "dropped_materials")


def test_the_archive_reads_back_with_the_same_look(daemon):
    files = unzip(daemon, MESH, FILES)
    assert not losses(files)
    source, again = cut(daemon, MESH, FILES), cut(daemon, files.pop("fragments.obj"), files.items())
    named = {material["name"]: material for material in again.document["materials"][:-1]}
    assert named["Old_oak"] == source.document["materials"][0] | {"name": "Old_oak"}
    assert named["interior"]["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx(
        source.document["materials"][1]["pbrMetallicRoughness"]["baseColorFactor"])
    assert images(again) == images(source) == [png(RED), png(BLUE)] and len(files) == 3


@pytest.mark.parametrize("count", [12, 4000], ids=["held", "made twice"])
def test_the_obj_is_the_plain_one_with_a_library(daemon, count):
    zipped = unzip(daemon, meshes.U, count=count)["fragments.obj"].splitlines()
    plain = daemon.fracture(meshes.U, count=count, format="obj").expect(200).body
    assert zipped[1:] == [b"mtllib fragments.mtl", *plain.splitlines()[1:]]
    assert count > 12 or all(fragment.is_closed for fragment in read_obj(plain))


@pytest.mark.parametrize("mesh, named", [
    (textured(data_uri(png(RED)), occlusionTexture={"index": 0}), "occlusion"),
    (textured(data_uri(png(RED)), reference={"extensions": {"KHR_texture_transform": {"rotation": 1}}}), "rotation"),
    (scene([{"extensions": GLASS}], extensionsUsed=list(GLASS)), "KHR_materials_transmission"),
], ids=["map", "placement", "extension"])
def test_what_mtl_cannot_say_is_named(daemon, mesh, named):
    assert named in losses(unzip(daemon, mesh))


def test_a_list_of_losses_that_is_cut_short_says_so(daemon):
    extensions = {f"EXT_materials_with_a_long_name_{i}": {} for i in range(16)}
    assert "; and more." in losses(unzip(daemon, scene([{"extensions": extensions}], extensionsUsed=list(extensions))))


@pytest.mark.parametrize("image, cutoff, is_cut_out", [
    (png(RED + b"\xff"), 0.5, True), (png(RED + b"\xff"), 0, False), (b"\xff\xd8\xff\xe0\0\x10JFIF\0", 0.5, False),
], ids=["mask", "no cutoff", "jpeg"])
def test_only_alpha_that_counts_becomes_a_map_of_opacity(daemon, image, cutoff, is_cut_out):
    library = unzip(daemon, textured(data_uri(image), alphaMode="MASK", alphaCutoff=cutoff))["fragments.mtl"]
    assert b"map_Kd" in library and (b"map_d" in library) == is_cut_out


def test_a_number_beyond_floats_stays_a_number(daemon):
    mesh = textured(data_uri(png(RED)), normalTexture={"index": 0, "scale": 1e300})
    words = unzip(daemon, mesh)["fragments.mtl"].split()
    assert float(words[words.index(b"-bm") + 1]) > 1e38
