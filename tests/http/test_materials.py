"""Materials, textures and attributes survive, and cut faces get a material that suits them."""

import base64
import json
import struct
import zlib

import numpy as np
import pytest

import meshes
from results import Gltf
from service import multipart

RED, BLUE = b"\xff\0\0", b"\0\0\xff"
GLASS = {"KHR_materials_transmission": {"transmissionFactor": 0.75}}


def png(*pixels, height=1):
    """Rows of RGB or RGBA, all the same."""
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    header = chunk(b"IHDR", struct.pack(">IIBB3x", len(pixels), height, 8, 2 if len(pixels[0]) == 3 else 6))
    rows = zlib.compress((b"\0" + b"".join(pixels)) * height, 1)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def scene(materials, attributes=None, **more):
    """A tetrahedron for each material, side by side. An attribute has one value all over, or one for each corner."""
    corners = np.reshape(meshes.TETRAHEDRON["positions"], (4, 3))[meshes.TETRAHEDRON["indices"]]
    arrays = {name: np.broadcast_to(value, (12, np.shape(value)[-1]))
              for name, value in {"POSITION": corners, **(attributes or {})}.items()}
    blobs = [array.astype("<f4").tobytes() for array in arrays.values()]
    numbers = {name: i for i, name in enumerate(arrays)}
    return json.dumps({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(len(materials)))}],
        "nodes": [{"mesh": i, "translation": [0, 2 * i, 0]} for i in range(len(materials))],
        "meshes": [{"primitives": [{"attributes": numbers, "material": i}]} for i in range(len(materials))],
        "materials": materials,
        "buffers": [{"byteLength": len(blob), "uri": data_uri(blob)} for blob in blobs],
        "bufferViews": [{"buffer": i, "byteLength": len(blob)} for i, blob in enumerate(blobs)],
        "accessors": [{"bufferView": i, "componentType": 5126, "count": 12, "type": f"VEC{array.shape[1]}"}
                      for i, array in enumerate(arrays.values())],
        **more}).encode()


def textured(image, attributes=None, reference=None, **material):
    metal = {"baseColorFactor": [0.5, 0.5, 0.5, 1], "baseColorTexture": {"index": 0, **(reference or {})}}
    return scene([{"name": "paint", "pbrMetallicRoughness": metal, **material}],
                 attributes or {"TEXCOORD_0": [0.9, 0.5]}, textures=[{"source": 0}], images=[{"uri": image}])


def cut(daemon, mesh, files=(), **parameters):
    body, headers = multipart([("mesh", ("mesh", mesh)), *(("file", file) for file in files)])
    return Gltf(daemon.fracture(body, headers, count=12, **parameters).expect(200).body)


def images(result):
    views = [result.document["bufferViews"][image["bufferView"]] for image in result.document["images"]]
    return [result.buffer[view["byteOffset"]:][:view["byteLength"]] for view in views]


def primitives(result, material):
    wanted = material % len(result.document["materials"])
    return [p for mesh in result.document["meshes"] for p in mesh["primitives"] if p["material"] == wanted]


def interior_color(result):
    return result.document["materials"][-1]["pbrMetallicRoughness"]["baseColorFactor"]


def warnings(result):
    return [warning["code"] for warning in result.report["warnings"]]


@pytest.mark.parametrize("format", ["gltf", "glb"])
def test_materials_textures_and_images_pass_through(daemon, format):
    files = [png(RED), b"RIFF\1\0\0\0WEBPx"]
    coat = {"KHR_materials_clearcoat": {"clearcoatFactor": 0.1 + 0.2, "clearcoatTexture": {"index": 0}}}
    material = {"name": "gr\u00fcn", "extensions": coat, "extras": {"id": 2 ** 53 - 1, "extensions": {"none": None}}}
    kept = {"textures": [{"source": 0, "sampler": 0, "extensions": {"EXT_texture_webp": {"source": 1}}}],
            "samplers": [{"wrapS": 33648, "extras": [1e-300]}],
            "extensionsUsed": ["EXT_texture_webp", "KHR_materials_clearcoat"],
            "extensionsRequired": ["EXT_texture_webp"]}
    result = cut(daemon, scene([material], images=[{"uri": data_uri(file)} for file in files], **kept), format=format)
    assert result.document["materials"][0] == material
    assert {name: result.document[name] for name in kept} == kept
    assert images(result) == files
    assert all("TEXCOORD_0" in primitive["attributes"] for primitive in primitives(result, 0))


def test_every_material_breaks_and_not_only_the_first(daemon):
    result = cut(daemon, scene([{"name": name} for name in "abc"]))
    assert [material["name"] for material in result.document["materials"]] == ["a", "b", "c", "interior"]
    assert all(len(primitives(result, material)) > 1 for material in range(3))


def test_a_mesh_without_normals_or_uvs_gets_normals(daemon):
    result = cut(daemon, scene([{}]))
    for primitive in primitives(result, 0) + primitives(result, -1):
        assert np.allclose(np.linalg.norm(result.corners(primitive, "NORMAL"), axis=-1), 1, atol=1e-5)
    assert primitives(result, -1) and all("TEXCOORD_0" in p["attributes"] for p in primitives(result, -1))


@pytest.mark.parametrize("attributes, reference, expected", [
    ({"TEXCOORD_0": [0.9, 0.5]}, {}, [0, 0, 0.5, 1]),
    ({"TEXCOORD_0": [-0.9, 0.5], "COLOR_0": [0.5, 1, 1]}, {}, [0.25, 0, 0, 1]),
    ({"TEXCOORD_0": [0.9, 0.5], "TEXCOORD_1": [0.1, 0.5]}, {"texCoord": 1}, [0.5, 0, 0, 1]),
    ({"TEXCOORD_0": [0.1, 0.5]}, {"extensions": {"KHR_texture_transform": {"offset": [0.8, 0]}}}, [0, 0, 0.5, 1])])
def test_the_interior_has_the_colour_that_the_surface_shows(daemon, attributes, reference, expected):
    assert interior_color(cut(daemon, textured(data_uri(png(RED, RED, BLUE)), attributes, reference))) == expected


@pytest.mark.parametrize("image", [png(RED, BLUE)[:45], b"\xff\xd8\xff\xe0\0\x10JFIF"])
def test_a_damaged_image_is_kept_and_the_factor_stands_in(daemon, image):
    result = cut(daemon, textured(data_uri(image)))
    assert (images(result), interior_color(result)) == ([image], [0.5, 0.5, 0.5, 1])


def test_a_missing_image_keeps_its_uri(daemon):
    result = cut(daemon, textured("maps/old%20oak.png"))
    assert (result.document["images"], warnings(result)) == ([{"uri": "maps/old%20oak.png"}], ["missing_image"])
    assert images(cut(daemon, textured("maps/old%20oak.png"), [("Old Oak.PNG", png(RED))])) == [png(RED)]


def test_a_texture_that_does_not_exist_is_refused(daemon):
    assert b"materials[0]" in daemon.fracture(scene([{"normalTexture": {"index": 3}}])).expect(422).body


def test_glass_is_glass_inside_but_a_window_does_not_clear_its_wall(daemon):
    assert cut(daemon, scene([{"extensions": GLASS}])).document["materials"][-1]["extensions"] == GLASS
    wall = cut(daemon, scene([{"extensions": GLASS}, {}, {}]))
    assert [material.get("extensions") for material in wall.document["materials"][3:]] == [None, GLASS]


@pytest.mark.parametrize("color", ["#FF8000", "ff8000", "1,0.2158605,0"])
def test_interior_color(daemon, color):
    assert interior_color(cut(daemon, meshes.U, interior_color=color)) == pytest.approx([1, 0.2158605, 0, 1])


@pytest.mark.parametrize("color", ["#ff80", "#ff80000", "255,128,0", "red"])
def test_a_bad_interior_color_is_refused(daemon, color):
    assert daemon.fracture(meshes.U, interior_color=color).expect(400).json()["parameter"] == "interior_color"


def test_interior_material_is_a_copy_with_the_attributes_that_it_needs(daemon):
    attributes = {"TEXCOORD_0": [0, 0], "TEXCOORD_1": [0, 0], "COLOR_0": [0.5, 1, 0]}
    mesh = textured(data_uri(png(RED)), attributes, {"texCoord": 1}, normalTexture={"index": 0}, extras={"id": 7})
    result = cut(daemon, mesh, interior_material="paint")
    source, interior = result.document["materials"]
    assert interior == {**source, "name": "interior", "extras": {"id": 7, "interior": True}}
    for primitive in primitives(result, -1):
        normal, tangent, first, second, color = (result.corners(primitive, name) for name in
                                                 ["NORMAL", "TANGENT", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0"])
        assert np.allclose((normal * tangent[..., :3]).sum(-1), 0, atol=1e-5)
        assert (first == second).all() and (color == [0.5, 1, 0, 1]).all()
    assert interior_color(cut(daemon, mesh, interior_material="paint", interior_color="0,1,0")) == [0, 1, 0, 1]


def test_an_unknown_interior_material_lists_the_names(daemon):
    reply = daemon.fracture(scene([{"name": "oak"}, {"name": "iron"}]), interior_material="elm").expect(400)
    assert '"oak", "iron"' in reply.json()["detail"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_mtl_as_people_save_it(daemon, encoding):
    library = "newmtl Old Oak\r\n\tKD 0,5 0,5 0,5\r\nd 0.5 # clear\r\nmap_Kd -s 2 2 1 -clamp on C:\\maps\\old oak.png"
    files = [("my oak.mtl", library.encode(encoding)), ("old oak.png", png(BLUE))]
    result = cut(daemon, b"mtllib my oak.mtl\nusemtl Old Oak\n" + meshes.U, files)
    reference = result.document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
    assert reference["extensions"]["KHR_texture_transform"] == {"scale": [2, 2], "offset": [0, -1]}
    assert (images(result), interior_color(result), warnings(result)) == ([png(BLUE)], [0, 0, 0.5, 0.5], [])


def test_what_an_obj_lacks_is_warned_of(daemon):
    mesh, library = b"mtllib a.mtl\nusemtl a\n" + meshes.U, ("a.mtl", b"newmtl a\nmap_Kd a.tga\n")
    assert warnings(cut(daemon, mesh)) == ["missing_material_library"]
    assert warnings(cut(daemon, mesh, [library])) == ["missing_image"]
    assert warnings(cut(daemon, mesh, [library, ("a.tga", bytes(30))])) == ["unsupported_image"]


@pytest.mark.parametrize("format", ["obj", "json"])
def test_formats_without_vertex_colours_say_so(daemon, format):
    assert b"dropped_attributes" in daemon.fracture(scene([{}], {"COLOR_0": [1, 0, 0]}), format=format).expect(200).body
