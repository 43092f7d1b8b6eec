"""Files of each format are read as viewers show them: their shading, names, colours and textures."""

import json

import numpy as np
import pytest

import meshes
from client import client
from results import Gltf
from service import multipart
from test_materials import BLUE, GLASS, RED, cut, data_uri, images, png, primitives, scene, warnings

TURNS = np.linspace(0, 2 * np.pi, 12, endpoint=False)
DRUM = meshes.prism(list(zip(np.cos(TURNS), np.sin(TURNS)))).decode().splitlines()
DRUM_POINTS, DRUM_ENDS, DRUM_SIDES = DRUM[:-14], DRUM[-14:-12], DRUM[-12:]
CORNERS = np.reshape(meshes.TETRAHEDRON["positions"], (4, 3))
FACES = np.reshape(meshes.TETRAHEDRON["indices"], (4, 3))


def whole(daemon, mesh):
    return Gltf(daemon.fracture(*multipart([("mesh", ("mesh", mesh))]), count=1).expect(200).body)


def flat_share(result, node=0):
    """The share of corners whose normal is that of their triangle."""
    fragment = result.fragment(result.nodes[node])
    facing = np.cross(*(fragment.positions[:, k] - fragment.positions[:, 0] for k in (1, 2)))
    facing /= np.linalg.norm(facing, axis=1, keepdims=True)
    return (np.abs(fragment.normals - facing[:, None]).max(axis=2) < 1e-4).mean()


def vertex_count(result):
    return sum(len(result.array(primitive["attributes"]["POSITION"])) for primitive in primitives(result, 0))


def used(result):
    numbers = sorted({p["material"] for mesh in result.document["meshes"] for p in mesh["primitives"]})
    return [m for m in map(result.document["materials"].__getitem__, numbers) if "interior" not in m["name"]]


def colors(result):
    return {m["name"]: m["pbrMetallicRoughness"]["baseColorFactor"][:3] for m in used(result)}


@pytest.mark.parametrize("faces, share, vertices", [
    (DRUM_ENDS + DRUM_SIDES, 60 / 132, 48),
    (["s off"] + DRUM_ENDS + DRUM_SIDES, 1, 72),
    (["s 0 # flat"] + DRUM_ENDS + DRUM_SIDES, 1, 72),
    (DRUM_ENDS + ["s 1"] + DRUM_SIDES, 60 / 132, 48),
    (["s 1"] + DRUM_ENDS + DRUM_SIDES, 0, 24),
    (["s 4"] + DRUM_ENDS + [f"s {1 + i % 2}\n{side}" for i, side in enumerate(DRUM_SIDES)], 1, 72),
])
def test_smoothing_groups_part_normals(daemon, faces, share, vertices):
    result = whole(daemon, "\n".join(DRUM_POINTS + faces + [""]).encode())
    assert (flat_share(result), vertex_count(result)) == (pytest.approx(share), vertices)


def faceted_gem(sides=12, smooth_count=0):
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    points = np.random.default_rng(1).normal(size=(sides, 3)) * 1.2 / sides + [(np.cos(t), np.sin(t), 0) for t in turns]
    lines = [f"v {x} {y} {z}" for x, y, z in [*points, (0, 0, 1), (0, 0, -1)]]
    for i in range(1, sides + 1):
        lines += [f"s {int(i <= smooth_count)}", f"f {i} {i % sides + 1} {sides + 1}"]
        lines += ["s off", f"f {i % sides + 1} {i} {sides + 2}"]
    return "\n".join(lines + [""]).encode()


def smooth_area(result):
    area = 0
    for fragment in map(result.fragment, result.nodes):
        facing = np.cross(*(fragment.positions[:, k] - fragment.positions[:, 0] for k in (1, 2)))
        area += np.linalg.norm(facing[np.ptp(fragment.normals, axis=1).max(axis=1) > 0], axis=1).sum() / 2
    return area


def test_a_few_smooth_faces_among_facets_stay_smooth_when_cut(daemon):
    gem = faceted_gem(sides=32, smooth_count=3)
    expected = smooth_area(whole(daemon, gem))
    assert expected > 0.3
    assert smooth_area(Gltf(daemon.fracture(gem, count=20).expect(200).body)) == pytest.approx(expected, rel=1e-5)


def test_the_fragments_of_a_faceted_mesh_keep_each_facet_flat(daemon):
    result = Gltf(daemon.fracture(faceted_gem(), count=6).expect(200).body)
    assert [flat_share(result, node) for node in range(6)] == [1] * 6


@pytest.mark.parametrize("options", [{"roughness": 0.02}, {"chipping": 1}, {"merge_small": 0.9}, {"gap": 0.01},
                                     {"levels": '[{"count": 2}]'}, {"hollow": 0.1}, {"layout": "bodies"}])
def test_the_corners_of_a_whole_facet_stay_apart_through_later_stages(daemon, options):
    result = Gltf(daemon.fracture(faceted_gem(), count=2, **options).expect(200).body)
    fragments = [result.fragment(node) for node in result.nodes]
    assert fragments and all(fragment.is_closed and fragment.volume > 0 for fragment in fragments)


def test_a_smooth_face_that_is_wound_wrongly_is_lit_from_outside(daemon):
    turned = "f " + " ".join(DRUM_SIDES[0].split()[:0:-1])
    result = whole(daemon, "\n".join(DRUM_POINTS + DRUM_ENDS + ["s 1", turned] + DRUM_SIDES[1:] + [""]).encode())
    fragment = result.fragment(result.nodes[0])
    assert ((fragment.positions - (0, 0, 0.5)) * fragment.normals).sum(axis=2).min() > 0.49


def test_gltf_without_normals_is_flat(daemon):
    squat = np.array([(0, 0, 0), (4, 0, 0), (0, 4, 0), (1, 1, 0.1)])[FACES.ravel()]
    assert flat_share(whole(daemon, scene([{}], {"POSITION": squat}))) == 1


@pytest.mark.parametrize("unit", [1, 0.5])
def test_glass_is_as_thick_as_its_node_makes_it(daemon, unit):
    glass = {"name": "glass",
             "extensions": {**GLASS, "KHR_materials_volume": {"thicknessFactor": 2, "attenuationDistance": 3}}}
    scales = [[0.5] * 3, [-2, 2, 2], [2.001] * 3, [1, 1, 1], [1, 8, 8]]
    nodes = [{"mesh": 0, "scale": scale, "translation": [0, 4 * i, 0]} for i, scale in enumerate(scales)]
    result = cut(daemon, scene([glass], nodes=nodes, scenes=[{"nodes": list(range(5))}]), unit=unit)
    volumes = [material["extensions"]["KHR_materials_volume"] for material in used(result)]
    assert [volume["thicknessFactor"] / unit for volume in volumes] == pytest.approx([1, 4, 2, 8])
    assert {volume["attenuationDistance"] for volume in volumes} == {3 * unit}


def test_each_instance_of_glass_has_its_own_thickness(daemon):
    document = json.loads(scene([{"name": "glass", "extensions": {"KHR_materials_volume": {"thicknessFactor": 2}}}]))
    values = np.array([(1, 1, 1), (3, 3, 3), (0, 0, 0), (0, 5, 0)], "<f4").tobytes()
    document["buffers"].append({"byteLength": 48, "uri": data_uri(values)})
    document["bufferViews"].append({"buffer": 1, "byteLength": 48})
    document["accessors"] += [{**document["accessors"][0], "bufferView": 1, "byteOffset": offset, "count": 2}
                              for offset in (0, 24)]
    document["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 1, "TRANSLATION": 2}}}
    materials = used(cut(daemon, json.dumps(document).encode()))
    assert [m["extensions"]["KHR_materials_volume"]["thicknessFactor"] for m in materials] == pytest.approx([2, 6])


def test_numbers_of_other_materials_are_left_out(daemon):
    result = cut(daemon, scene([{"name": "near", "extensions": {"MSFT_lod": {"ids": [1]}, **GLASS}}, {"name": "far"}]))
    assert used(result)[0]["extensions"] == GLASS and result.document["extensionsUsed"] == list(GLASS)
    assert "dropped_extension" in warnings(result)


@pytest.mark.parametrize("extension", ["KHR_meshopt_compression", "KHR_draco_mesh_compression"])
def test_compression_that_is_optional_gives_way_to_its_fallback(daemon, extension):
    document = json.loads(scene([{}], extensionsUsed=[extension]))
    document["buffers"].append({"byteLength": 8, "uri": data_uri(b"\xa1" * 8)})
    document["bufferViews"].append({"buffer": 1, "byteLength": 8})
    owner = document["bufferViews"][0] if "meshopt" in extension else document["meshes"][0]["primitives"][0]
    owner["extensions"] = {extension: {"buffer": 1, "byteLength": 8, "byteStride": 12, "count": 12,
                                       "mode": "ATTRIBUTES", "bufferView": 1, "attributes": {"POSITION": 0}}}
    result = whole(daemon, json.dumps(document).encode())
    assert result.fragment(result.nodes[0]).volume == pytest.approx(1, rel=1e-5)
    required = json.dumps({**document, "extensionsRequired": [extension]}).encode()
    assert daemon.fracture(*multipart([("mesh", ("mesh", required))])).status in (415, 422)


def painted(daemon, names, library, files=()):
    mesh = meshes.boxes(*((name, (2 * i, 0, 0), (2 * i + 1, 1, 1)) for i, name in enumerate(names)))
    return cut(daemon, b"mtllib set #1.mtl # paints\n" + mesh, [("set #1.mtl", library.encode()), *files])


@pytest.mark.parametrize("uses, defines, names", [
    (["Material #25", "Material #26"], None, None),
    (["Material # 1", "Material # 2"], None, None),
    (["a\\", "b \\"], None, None),
    (["a", "a #2"], None, None),
    (["a # old", "b #2 #old"], ["a", "b #2"], ["a", "b #2"]),
    (["a", "b #2"], ["a #old", "b #2 # old"], None),
])
def test_names_are_whole_and_comments_are_not_part_of_them(daemon, uses, defines, names):
    library = "newmtl {}\nKd 1 0 0 #red\nnewmtl {}\nKd 0 0 1\n".format(*defines or uses)
    result = painted(daemon, uses, library)
    assert colors(result) == dict(zip(names or uses, ([1, 0, 0], [0, 0, 1]))) and not warnings(result)


@pytest.mark.parametrize("use, defined", [("Material #26", "Material"), ("Material", "Material #25")])
def test_a_number_is_never_taken_for_a_comment(daemon, use, defined):
    result = painted(daemon, [use], f"newmtl {defined}\nKd 1 0 0\n")
    assert colors(result) == {use: [1, 1, 1]} and warnings(result) == ["undefined_material"]


def test_objects_and_groups_keep_their_whole_names(daemon):
    boxes = [meshes.boxes((None, (2 * i, 0, 0), (2 * i + 1, 1, 1))) for i in range(3)]
    mesh = b"".join(name + box for name, box in zip((b"o Box #1\n", b"o Box #2\n", b"o C:\\\n"), boxes))
    result = cut(daemon, mesh, exclude="node:Box #2")
    assert sum(result.fragment(node).volume for node in result.nodes) == pytest.approx(2, rel=1e-5)


@pytest.mark.parametrize("line", ["wood #2.png", "wood #2.png #old.png", "-s 1 1 1 wood #2.png # oak"])
def test_a_map_may_have_a_number_sign_in_its_name(daemon, line):
    assert images(painted(daemon, ["a"], f"newmtl a\nmap_Kd {line}\n", [("wood #2.png", png(RED))])) == [png(RED)]


@pytest.mark.parametrize("lines, color, emission, code", [
    ("Kd 204 51 0\nKe 0 0 5.1e1", [0.8, 0.2, 0], [0, 0, 0.2], "colors_rescaled"),
    ("Kd 1.25 1 0\nKe 5 2 0", [1, 0.8, 0], [1, 0.4, 0], "colors_dimmed"),
    ("Kd 0.5 # grey\nKe 20 12 4", [0.5] * 3, [1, 0.6, 0.2], "colors_dimmed"),
    ("Kd 0.2 O.3 0.4\nKe 1 0 0", [1, 1, 1], [1, 0, 0], "material_statements_skipped"),
])
def test_colors_beyond_one_keep_their_hue(daemon, lines, color, emission, code):
    result = painted(daemon, ["a"], f"newmtl a\n{lines}\n")
    assert colors(result)["a"] == pytest.approx(color) and used(result)[0]["emissiveFactor"] == pytest.approx(emission)
    assert warnings(result) == [code]


def scan(textures, vertex=("", ""), face=("", [""] * 4)):
    """A PLY tetrahedron. `vertex` and `face` hold more properties, and their values."""
    head = "ply\nformat ascii 1.0\n" + "".join(f"comment TextureFile {name}\n" for name in textures)
    head += "element vertex 4\n" + "".join(f"property float {name}\n" for name in "xyz" + vertex[0])
    head += f"element face 4\nproperty list uchar int vertex_indices\n{face[0]}end_header\n"
    return (head + "".join("{} {} {} {}\n".format(*corner, vertex[1]) for corner in CORNERS)
            + "".join("3 {} {} {} {}\n".format(*corners, more) for corners, more in zip(FACES, face[1]))).encode()


def test_ply_faces_choose_among_its_textures(daemon):
    face = ("property list uchar float texcoord\nproperty int texnumber\n",
            [f"6 0 0 1 0 0 1 {n}" for n in (1, 0, -1, 2)])
    files = {"red.png": png(RED), "sky blue.png": png(BLUE)}
    result = cut(daemon, scan(files, face=face), files.items())
    maps = {m["name"]: m["pbrMetallicRoughness"].get("baseColorTexture") for m in used(result)}
    shown = {name: use and images(result)[result.document["textures"][use["index"]]["source"]]
             for name, use in maps.items()}
    assert shown == {"texture_0": png(RED), "texture_1": png(BLUE), "default": None}
    assert warnings(result) == ["undefined_material"]


@pytest.mark.parametrize("vertex, code", [(("st", "0 1"), "missing_image"), (("", ""), "unused_texture")])
def test_a_ply_texture_that_cannot_be_shown_is_warned_of(daemon, vertex, code):
    assert warnings(cut(daemon, scan(["red.png"], vertex))) == [code]


def test_float_colors_of_a_ply_run_to_255_together(daemon):
    result = whole(daemon, scan([], ("rgb", "255 1 0")))
    assert result.corners(primitives(result, 0)[0], "COLOR_0")[0, 0] == pytest.approx([1, 0, 0], abs=1e-3)


def test_the_command_line_finds_the_texture_of_a_ply(tmp_path):
    (tmp_path / "scan.ply").write_bytes(scan(["red.png"], ("uv", "0 1")))
    (tmp_path / "red.png").write_bytes(png(RED))
    client(tmp_path, "scan.ply", "-o", "out.glb")
    assert images(Gltf((tmp_path / "out.glb").read_bytes())) == [png(RED)]
