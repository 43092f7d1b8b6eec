"""Small FBX and Draco files of a unit cube."""

import base64
import json
import struct
import zlib

import numpy as np

CORNERS = np.array([[x, y, z] for z in (0, 1) for y in (0, 1) for x in (0, 1)], "<f4")
QUADS = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]


def png():
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [b"IHDR" + header, b"IDAT" + zlib.compress(b"\0abc"), b"IEND"]))


def _array(name, values):
    values = np.ravel(values).tolist()
    return f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}\n"


def _layer(kind, index, name, values):
    return (f'LayerElement{kind}: {index} {{\nName: "{kind}{index}"\nMappingInformationType: "ByVertice"\n'
            f'ReferenceInformationType: "Direct"\n{_array(name, values)}}}\n'
            f'Layer: {index} {{\nLayerElement: {{\nType: "LayerElement{kind}"\nTypedIndex: {index}\n}}\n}}\n')


def fbx(unit=100, z_up=False, scaling="1,1,1", texture=None, embedded=None, quads=QUADS, skinned=False, spare=None):
    """The cube's node lies at x = 3 in its parent, which lies at z = 5. Its UVs are its own x and y."""
    axes = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1} if z_up else {}
    settings = "".join(f'P: "{name}", "int", "Integer", "",{value}\n' for name, value in axes.items())
    objects, links = "", [(1, 2), (2, 3), (3, 0), (4, 2)]
    if texture:
        content = f'Content: , "{base64.b64encode(embedded).decode()}"\n' if embedded else ""
        names = f'FileName: "{texture}"\nRelativeFilename: "{texture}"\n'
        objects += f'Texture: 5, "Texture::t", "" {{\n{names}}}\nVideo: 6, "Video::t", "Clip" {{\n{names}{content}}}\n'
        links.append((6, 5))
    if spare:
        names = f'FileName: "{spare}"\nRelativeFilename: "{spare}"\n'
        objects += 'Material: 9, "Material::core", "" {\nShadingModel: "lambert"\n}\n'
        objects += f'Texture: 10, "Texture::c", "" {{\n{names}}}\n'
    if skinned:
        objects += ('Deformer: 7, "Deformer::s", "Skin" {\nVersion: 101\n}\n'
                    'Deformer: 8, "SubDeformer::c", "Cluster" {\n'
                    + _array("Indexes", range(8)) + _array("Weights", [1.0] * 8) + _array("Transform", np.eye(4))
                    + _array("TransformLink", np.eye(4)) + "}\n")
        links += [(7, 1), (8, 7), (3, 8)]
    connections = "".join(f'C: "OO",{child},{parent}\n' for child, parent in links)
    connections += 'C: "OP",5,4, "DiffuseColor"\n' if texture else ""
    connections += 'C: "OP",10,9, "DiffuseColor"\n' if spare else ""
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
GlobalSettings: {{
Properties70: {{
{settings}P: "UnitScaleFactor", "double", "Number", "",{unit}
}}
}}
Objects: {{
Geometry: 1, "Geometry::cube", "Mesh" {{
{_array("Vertices", CORNERS)}{_array("PolygonVertexIndex", [(*quad[:3], ~quad[3]) for quad in quads])}
{_layer("UV", 0, "UV", CORNERS[:, :2])}{_layer("UV", 1, "UV", CORNERS[:, 1:])}
{_layer("Color", 0, "Colors", [[1, 0.5, 0.25, 1]] * 8)}
LayerElementMaterial: 0 {{
MappingInformationType: "AllSame"
ReferenceInformationType: "IndexToDirect"
{_array("Materials", [0])}}}
Layer: 0 {{
LayerElement: {{
Type: "LayerElementMaterial"
TypedIndex: 0
}}
}}
}}
Model: 2, "Model::cube", "Mesh" {{
Properties70: {{
P: "Lcl Translation", "Lcl Translation", "", "A",3,0,0
P: "Lcl Scaling", "Lcl Scaling", "", "A",{scaling}
}}
}}
Model: 3, "Model::parent", "Null" {{
Properties70: {{
P: "Lcl Translation", "Lcl Translation", "", "A",0,0,5
}}
}}
Material: 4, "Material::clay", "" {{
ShadingModel: "lambert"
Properties70: {{
P: "DiffuseColor", "Color", "", "A",0.5,0.25,0.125
}}
}}
{objects}}}
Connections: {{
{connections}}}
""".encode()


def draco():
    """Draco's sequential encoding without compression. Attribute 0 is the position, 1 is x and y, and 2 a colour."""
    indices = bytes(quad[k] for quad in QUADS for k in (0, 1, 2, 0, 2, 3))
    header = b"DRACO" + bytes([2, 2, 1, 0, 0, 0, len(indices) // 3, len(CORNERS), 1])
    attributes = bytes([1, 3, 0, 9, 3, 0, 0, 3, 9, 2, 0, 1, 2, 2, 4, 1, 2, 0, 0, 0])
    return header + indices + attributes + CORNERS.tobytes() + CORNERS[:, :2].tobytes() + bytes([255, 51, 0, 255] * 8)


def draco_gltf(data, cubes=1):
    """Each cube is a mesh of its own."""
    name, attributes = "KHR_draco_mesh_compression", {"POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2}
    primitive = {"attributes": attributes, "indices": 3, "material": 0,
                 "extensions": {name: {"bufferView": 0, "attributes": attributes}}}
    return json.dumps({
        "asset": {"version": "2.0"}, "extensionsUsed": [name], "extensionsRequired": [name],
        "scenes": [{"nodes": list(range(cubes))}],
        "nodes": [{"mesh": i, "translation": [2 * i, 0, 0]} for i in range(cubes)],
        "meshes": [{"primitives": [primitive]}] * cubes, "materials": [{"name": "clay"}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": 8, "min": [0, 0, 0], "max": [1, 1, 1]},
                      {"componentType": 5126, "type": "VEC2", "count": 8},
                      {"componentType": 5121, "type": "VEC4", "count": 8, "normalized": True},
                      {"componentType": 5123, "type": "SCALAR", "count": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data),
                     "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}],
    }).encode()
