"""A model is read where a viewer shows it: skins, blend shapes and hidden nodes, and the finish of FBX materials."""

import base64
import json
import re
import struct

import numpy as np
import pytest

from decoder_files import CORNERS, QUADS, _array, draco, draco_gltf, fbx
from results import Gltf

TRIANGLES = [quad[k] for quad in QUADS for k in (0, 1, 2, 0, 2, 3)]
TOP = CORNERS[:, 1].astype(int)
TYPES = {"uint8": 5121, "uint16": 5123, "float32": 5126}


def result_of(daemon, mesh):
    return Gltf(daemon.fracture(mesh, count=1).expect(200).body)


def bounds(daemon, mesh):
    parts = result_of(daemon, mesh).report["parts"]
    return np.ravel([np.min([part["bounds"]["min"] for part in parts], axis=0),
                     np.max([part["bounds"]["max"] for part in parts], axis=0)])


def first(values, kind):
    return np.pad(np.broadcast_to(values, 8)[:, None], ((0, 0), (0, 3))).astype(kind)


def skinned(joints, binds=None, morph=None, order=(1, 2), **attributes):
    """A unit cube whose own node is scaled. Its joints, nodes 1 and 2, are outside the scene."""
    document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "accessors": [], "bufferViews": [],
                "buffers": [], "nodes": [{"mesh": 0, "skin": 0, "scale": [9, 9, -9]}, *joints]}

    def add(values):
        index, width = len(document["accessors"]), values[0].size
        document["buffers"].append({"byteLength": values.nbytes,
                                    "uri": "data:;base64," + base64.b64encode(values.tobytes()).decode()})
        document["bufferViews"].append({"buffer": index, "byteLength": values.nbytes})
        document["accessors"].append({"bufferView": index, "componentType": TYPES[values.dtype.name],
                                      "count": len(values), "normalized": values.dtype.name == "uint8",
                                      "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[width]})
        return index

    attributes = {"POSITION": CORNERS, "JOINTS_0": first(TOP, "u2"), "WEIGHTS_0": first(1, "f4"), **attributes}
    primitive = {"attributes": {name: add(values) for name, values in attributes.items() if values is not None},
                 "indices": add(np.array(TRIANGLES, "u2")), "targets": [{"POSITION": add(CORNERS)}]}
    document["meshes"] = [{"primitives": [primitive], "weights": [morph or 0]}]
    document["skins"] = [{"joints": order, **({"inverseBindMatrices": add(np.array(binds, "f4"))} if binds else {})}]
    return json.dumps(document).encode()


LIFTED = [{}, {"translation": [0, 2, 0]}]
LOWERED = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -0.5, 0, 1]


@pytest.mark.parametrize("mesh, wanted", [
    (skinned(LIFTED), [0, 0, 0, 1, 3, 1]),
    (skinned([{"scale": [2] * 3}] * 2, [LOWERED] * 2), [0, -1, 0, 2, 1, 2]),
    (skinned([*LIFTED, {"children": [1, 2], "translation": [5, 0, 0]}]), [5, 0, 0, 6, 3, 1]),
    (skinned(LIFTED, WEIGHTS_0=first(51, "u1"), JOINTS_1=first(0, "u2"), WEIGHTS_1=first(0.6, "f4")),
     [0, 0, 0, 1, 1.5, 1]),
    (skinned(LIFTED, WEIGHTS_0=first(0, "f4")), [0, 0, 0, 1, 3, 1]),
    (skinned(LIFTED, morph=1), [0, 0, 0, 2, 4, 2]),
    (skinned(LIFTED, JOINTS_0=None, WEIGHTS_0=None), [0, 0, -9, 9, 9, 0]),
], ids=["joints", "binds", "parent", "sets", "no weight", "morph", "no influences"])
def test_a_gltf_skin_follows_its_joints(daemon, mesh, wanted):
    assert bounds(daemon, mesh) == pytest.approx(wanted, abs=1e-4)


def test_draco_holds_joints_and_weights(daemon):
    """The colour (255, 51, 0, 255) serves as both, so joint 51 has a share of 1 in 11."""
    document = json.loads(draco_gltf(draco()))
    primitive = document["meshes"][0]["primitives"][0]
    document["accessors"].append({"componentType": 5121, "type": "VEC4", "count": 8})
    primitive["attributes"].update(JOINTS_0=4, WEIGHTS_0=2)
    primitive["extensions"]["KHR_draco_mesh_compression"]["attributes"].update(JOINTS_0=2, WEIGHTS_0=2)
    document["nodes"] = [{"mesh": 0, "skin": 0}, {}, {"translation": [11, 0, 0]}]
    document["skins"] = [{"joints": [2 if joint == 51 else 1 for joint in range(256)]}]
    assert bounds(daemon, json.dumps(document).encode()) == pytest.approx([1, 0, 0, 2, 1, 1], abs=1e-4)


def test_mirroring_joints_turn_faces_normals_and_tangents(daemon):
    mesh = skinned([{"scale": [-1, 1, 1]}] * 2, NORMAL=np.tile([0.6, 0.8, 0], (8, 1)).astype("f4"),
                   TANGENT=np.tile([0.8, -0.6, 0, 1], (8, 1)).astype("f4"))
    result = result_of(daemon, mesh)
    primitive = result.document["meshes"][0]["primitives"][0]
    assert result.report["source"]["repairs"] == []
    assert np.allclose(result.corners(primitive, "NORMAL"), [-0.6, 0.8, 0], atol=1e-5)
    assert np.allclose(result.corners(primitive, "TANGENT"), [-0.8, -0.6, 0, -1], atol=1e-5)


@pytest.mark.parametrize("mesh, words", [
    (skinned(LIFTED, JOINTS_0=first(2, "u2")), "to joint 2, but skins[0] has the joints 0 to 1"),
    (skinned(LIFTED, WEIGHTS_0=None), "without WEIGHTS_0"),
    (skinned(LIFTED, [LOWERED]), "inverseBindMatrices it needs 2"),
    (skinned(LIFTED, order=[]), 'no "joints"'),
    (skinned(LIFTED, order=[1, 7]), "joints"),
    (skinned([{"children": [2]}, {"children": [1]}]), "cycle"),
], ids=["joint", "weights", "binds", "empty", "node", "cycle"])
def test_a_faulty_skin_is_refused(daemon, mesh, words):
    assert words in daemon.fracture(mesh).expect(422).json()["detail"]


def extended(objects, *links, mesh=None):
    text = (mesh or fbx()).decode()
    connections = "".join(f'C: "OO",{child},{parent}\n' for child, parent in links)
    return text.replace("}\nConnections: {\n", f"{objects}}}\nConnections: {{\n{connections}").encode()


def model(number, name, *properties):
    return f'Model: {number}, "Model::{name}", "Mesh" {{\nProperties70: {{\n{"".join(properties)}}}\n}}\n'


def shaped(percent, *steps):
    """Shape k lifts the top by 1 + 2k."""
    shapes = "".join(f'Geometry: {20 + k}, "Geometry::s{k}", "Shape" {{\n' + _array("Indexes", np.flatnonzero(TOP))
                     + _array("Vertices", [0.0, 1 + 2 * k, 0] * 4) + _array("Normals", [0.0] * 12) + "}\n"
                     for k in range(len(steps)))
    return extended(shapes + 'Deformer: 10, "Deformer::b", "BlendShape" {\nVersion: 100\n}\n'
                    f'Deformer: 11, "SubDeformer::c", "BlendShapeChannel" {{\nDeformPercent: {percent}\n'
                    + _array("FullWeights", steps) + "}\n", (10, 1), (11, 10),
                    *((20 + k, 11) for k in range(len(steps))))


def binary(text):
    """The same records in FBX's binary form."""
    def encode(name, word):
        if word[0] == '"':
            word = "\0\1".join(word[1:-1].split("::")[::-1]).encode()
            return b"S" + struct.pack("<I", len(word)) + word
        if name in ("Geometry", "Model", "Material", "Deformer", "C"):
            return b"L" + struct.pack("<q", int(word))
        is_real = name == "DeformPercent" or (name == "P" and '"int"' not in line)
        return b"D" + struct.pack("<d", float(word)) if is_real else b"I" + struct.pack("<i", int(word))

    out, starts = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)), []
    for line in filter(None, re.sub(r"\*\d+ \{\na: (.*)\n\}", r"*\1", text.decode()).splitlines()[1:]):
        if line == "}":
            out += bytes(13)
        else:
            name, rest = line.split(":", 1)
            if rest.startswith(" *"):
                kind = "i" if name in ("Indexes", "PolygonVertexIndex", "Materials") else "d"
                numbers = np.array(rest[2:].split(","), float).astype(kind)
                values = [kind.encode() + struct.pack("<3I", len(numbers), 0, numbers.nbytes) + numbers.tobytes()]
            else:
                values = [encode(name, word) for word in re.findall(r'"[^"]*"|[^\s,{]+', rest)]
            starts.append(len(out))
            out += struct.pack("<3IB", 0, len(values), sum(map(len, values)), len(name)) + name.encode()
            out += b"".join(values)
        if not line.endswith("{"):
            struct.pack_into("<I", out, starts.pop(), len(out))
    return bytes(out + bytes(200))


HIDDEN = 'P: "Visibility", "Visibility", "", "A",0\n'
ON_ITS_OWN = 'P: "Visibility Inheritance", "Visibility Inheritance", "", "",0\n'
BONE = (model(10, "bone", 'P: "Lcl Translation", "Lcl Translation", "", "A",3,4,5\n')
        + 'Deformer: 11, "Deformer::s", "Skin" {\nVersion: 101\n}\nDeformer: 12, "SubDeformer::c", "Cluster" {\n'
        + _array("Indexes", np.flatnonzero(TOP)) + _array("Weights", [0.5] * 4) + _array("Transform", LOWERED)
        + _array("TransformLink", np.eye(4)) + "}\n")
AS_IT_IS = [3, 0, 5, 4, 1, 6]


@pytest.mark.parametrize("form", [bytes, binary], ids=["text", "binary"])
@pytest.mark.parametrize("mesh, wanted", [
    (extended(model(10, "cube", HIDDEN), (10, 0), (1, 10)), AS_IT_IS),
    (extended(model(10, "a", HIDDEN) + model(11, "b"), (10, 0), (11, 10), (1, 11)), AS_IT_IS),
    (extended(model(10, "a", HIDDEN) + model(11, "b", ON_ITS_OWN), (10, 0), (11, 10), (1, 11)), [0, 0, 0, 4, 1, 6]),
    (fbx().replace(b'P: "Lcl Scaling"', HIDDEN.encode() + b'P: "Lcl Scaling"'), AS_IT_IS),
    (shaped(0, 100), AS_IT_IS),
    (shaped(50, 100), [3, 0, 5, 4, 1.5, 6]),
    (shaped(60, 20, 100), [3, 0, 5, 4, 3, 6]),
    (extended(BONE, (10, 0), (11, 1), (12, 11), (10, 12)), [3, 0, 5, 4, 4.5, 6]),
], ids=["hidden", "inherited", "not inherited", "all hidden", "shape off", "shape", "in between", "skin"])
def test_fbx_is_read_as_it_shows(daemon, form, mesh, wanted):
    assert bounds(daemon, form(mesh)) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("creator, properties, wanted", [
    ("Blender (stable FBX IO)", {"ReflectionFactor": 0.75, "ShininessExponent": 25}, [0.75, 0.5]),
    ("FBX SDK", {"ReflectionFactor": 0.5}, [0, 1]),
    ("FBX SDK", {"Maya|metalness": 0.5, "Maya|specularRoughness": 0.25}, [0.5, 0.25]),
    ("FBX SDK", {"3dsMax|Parameters|metalness": 0.5, "3dsMax|Parameters|roughness": 0.25}, [0.5, 0.25]),
])
def test_fbx_keeps_metalness_and_roughness(daemon, creator, properties, wanted):
    rows = "".join(f'P: "{name}", "Number", "", "A",{value}\n' for name, value in properties.items())
    mesh = fbx().decode().replace("FBXVersion", f'Creator: "{creator}"\nFBXVersion')
    mesh = mesh.replace('P: "Diff', rows + 'P: "Diff')
    factors = result_of(daemon, mesh.encode()).document["materials"][0]["pbrMetallicRoughness"]
    assert [factors.get(name, 1) for name in ("metallicFactor", "roughnessFactor")] == pytest.approx(wanted)


def test_a_map_of_metalness_gets_a_warning(daemon):
    mesh = fbx(texture="metal.png").replace(b'5,4, "DiffuseColor"', b'5,4, "ReflectionFactor"')
    assert "metalness or roughness maps" in str(result_of(daemon, mesh).report["warnings"])


def test_skinned_glass_is_as_thick_as_its_own_joint_makes_it(daemon):
    document = json.loads(skinned([{"scale": [5] * 3}, {"scale": [3] * 3}], JOINTS_0=first(1, "u2")))
    document["materials"] = [{"extensions": {"KHR_materials_volume": {"thicknessFactor": 2}}}]
    document["meshes"][0]["primitives"][0]["material"] = 0
    material = result_of(daemon, json.dumps(document).encode()).document["materials"][0]
    assert material["extensions"]["KHR_materials_volume"]["thicknessFactor"] == pytest.approx(6)
