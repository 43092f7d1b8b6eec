"""Writes the first inputs of one fuzz target: seeds.py TARGET FOLDER."""
import base64
import json
import random
import struct
import sys
import zlib
from pathlib import Path

POINTS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]


def lines(template, rows):
    return "".join(template.format(*row) + "\n" for row in rows)


def obj():
    faces = [[index + 1 for index in face] for face in FACES]
    yield lines("v {} {} {}", POINTS) + lines("f {} {} {}", faces)
    yield ("mtllib side.mtl\n" + lines("v {} {} {} 1 0.5 0", POINTS) + "vt 0 1\nvn 0 0 1\nusemtl a\n"
           + lines("f {}/1/1 {}/1/1 {}/-1/1", faces)
           + "\n--side.mtl\nnewmtl a\nKd 1 0 0\nKe 0 0 1\nNs 10\nd 0.5\nmap_Kd -s 1 1 1 a.png\n")
    yield lines("v {} {} {}", POINTS) + "f 1 2 3 4\n"
    yield lines("v {} {} {}", POINTS) + "".join(f"o {name}\n" + lines("f {} {} {}", faces)
                                                for name in ("a_LOD0", "a_LOD1.001", "UCX_a", "a-colonly"))
    yield ("mtllib a%2FT%C3%BCr.mtl \u00df\u1fb7.mtl\n" + lines("v {} {} {}", POINTS) + "usemtl a\nf 1 2 3\n"
           + lines("\n--{}.mtl\nnewmtl a", [["tu\u0308r"], ["T\u00dcR"], ["SS\u1fb7"]]))
    yield ("mtllib side.mtl \\\n b #1.mtl # c\no a\\\n" + lines("v {} {} {}", POINTS)
           + lines("s {0}\nusemtl a #{0} #b\nf {0} {1} {2}", faces) + "s off\nusemtl c\nf 1 2 3 4\n"
           + "\n--side.mtl\nnewmtl a #1\nKd 204 26 26\nKe 5 2.5 0\nnewmtl c #d\nmap_Kd a #1.png # e\n")
    # The quick scanner needs a decimal point, and leaves the end of a file to the full parser.
    plain = (lines("v {}.0 -{}.25 {}.12345678", POINTS) + "v  1e-3 0.123456789 2. \r\nvt 0.5 1.0\nvt 0.0 0.5 0.0\n"
             + "vn 0.0 -0.6 0.8\n" * 2)
    for corner in "{}", "{}/2", "{}//1", "{}/1/2":
        yield (plain + lines(f"f {corner} {corner} {corner}", faces) + lines("f" + f" {corner}" * 4, [(1, 2, 3, 5)])
               + "#" * 130 + "\n")


def stl():
    facets = [[POINTS[index] for index in face] for face in FACES]
    yield "solid a\n" + "".join("facet normal 0 0 0\nouter loop\n" + lines("vertex {} {} {}", facet)
                                + "endloop\nendfacet\n" for facet in facets) + "endsolid a\n"
    yield struct.pack("<80sI", b"solid", 4) + b"".join(struct.pack("<12x9f2x", *a, *b, *c) for a, b, c in facets)


def ply():
    head = "ply\nformat {} 1.0\nelement vertex 4\n" + lines("property float {}", "xyzst")
    colors = lines("property uchar {}", "rgb")
    faces = "element face 4\nproperty list uchar int vertex_indices\n"
    vertices = lines("{} {} {} 0 1", POINTS)
    yield (head.format("ascii") + faces + "property list uchar float texcoord\n" + colors + "end_header\n"
           + vertices + lines("3 {} {} {} 6 0 0 1 0 0 1 255 9 0", FACES))
    yield (head.format("ascii") + "element tristrips 1\nproperty list int int vertex_indices\nend_header\n"
           + vertices + "7 0 2 1 3 0 2 -1\n")
    yield (head.format("ascii") + 'comment TextureFile a.png\ncomment TextureFile "b c.png"\n' + faces
           + "property int texnumber\nend_header\n" + vertices + lines("3 {0} {1} {2} {1}", FACES))
    for name, order in ("binary_little_endian", "<"), ("binary_big_endian", ">"):
        yield ((head.format(name) + colors + faces + "end_header\n").encode()
               + b"".join(struct.pack(order + "5f3B", *point, 0, 1, 255, 9, 0) for point in POINTS)
               + b"".join(struct.pack(order + "B3i", 3, *face) for face in FACES))


def gltf():
    data = struct.pack("<12f12H", *sum(POINTS, ()), *sum(FACES, ()))
    sparse = {"count": 1, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 0}}
    primitive = {"attributes": {"POSITION": 0, "COLOR_0": 2}, "indices": 1, "mode": 4, "material": 0}
    document = {
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1], "scale": [1, -1, 2]}, {"mesh": 0, "rotation": [0, 0, 0, 1]}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"name": "a", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                      {"bufferView": 1, "componentType": 5123, "count": 12, "type": "SCALAR"},
                      {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 24}],
        "buffers": [{"byteLength": len(data)}]}
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    yield (struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON") + text
           + struct.pack("<I4s", len(data), b"BIN") + data)
    document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    yield json.dumps(document)
    document["accessors"] += [{"bufferView": 1, "componentType": 5121, "count": 4, "type": "VEC4"},
                              {"componentType": 5126, "count": 4, "type": "MAT4"}]
    primitive["attributes"].update(JOINTS_0=3, WEIGHTS_0=3)
    document["nodes"][1]["skin"] = 0
    document["nodes"] += [{"children": [3]}, {"translation": [1, 0, 0]}]
    document["meshes"][0]["name"] = "a_LOD1"
    document["skins"] = [{"joints": [0, 1, 2, 3]}, {"joints": [3], "inverseBindMatrices": 4}]
    yield json.dumps(document)
    document["materials"][0]["extensions"] = {"KHR_materials_volume": {"thicknessFactor": 2}, "MSFT_lod": {"ids": [0]}}
    document["nodes"][0]["mesh"], document["nodes"][1]["scale"] = 0, [3, 3, 3]
    document["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": {"buffer": 0, "byteLength": 8}}
    primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": 1, "attributes": {"POSITION": 0}}}
    del primitive["attributes"]["COLOR_0"]
    yield json.dumps(document)


def arrays():
    yield json.dumps({"positions": POINTS, "indices": FACES, "normals": POINTS, "uvs": [0, 1] * 4})
    yield json.dumps({"positions": [value for face in FACES for index in face for value in POINTS[index]]})


def fbx():
    yield ('; FBX 7.4.0\nObjects: {\nModel: 1, "Model::a", "Mesh" {\n'
           'Properties70: {\nP: "Visibility", "", "", "A",0\n}\n}\n'
           'Deformer: 2, "", "Cluster" {\nTransform: *2 {\na: 1,0\n}\n}\n}\nConnections: {\nC: "OO",1,2\n}\n')
    data = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400))

    def add(name, values, *children):
        start = len(data)
        data.extend(struct.pack("<3IB", 0, len(values), len(b"".join(values)), len(name)) + name + b"".join(values))
        for child in children:
            add(*child)
        struct.pack_into("<I", data, start, len(data))

    one, weights = struct.pack("<cq", b"L", 1), struct.pack("<c3I2d", b"d", 2, 0, 16, 50, 100)
    add(b"Objects", [], (b"Model", [one, b"S\x08\0\0\0a\0\1Model"], (b"FullWeights", [weights])))
    add(b"Connections", [], (b"C", [b"S\2\0\0\0OO", one, one]))
    yield bytes(data)


def stencil():
    """Files, and bare pixels."""
    yield from png()
    yield bytes(90 * (x // 5 + y // 7) % 256 for y in range(16) for x in range(16))


def png():
    """Rows are stored uncompressed in most, so that a changed byte is a changed pixel or filter."""
    def chunk(kind, data):
        return struct.pack(">I4s", len(data), kind) + data + struct.pack(">I", zlib.crc32(kind + data))

    for width, color_type, channels, level in (1, 2, 3, 0), (21, 2, 3, 0), (19, 6, 4, 0), (40, 6, 4, 9), (9, 0, 1, 0):
        rows = b"".join(bytes([min(y, 4)] + [(y < 5 or i < 7) * (37 * i + y) % 256 for i in range(width * channels)])
                        for y in range(8))
        data = zlib.compress(rows, level)
        yield (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">2I2B3x", width, 8, 8, color_type))
               + chunk(b"IDAT", data[:20]) + chunk(b"IDAT", data[20:]) + chunk(b"IEND", b""))
    yield from jpeg()


def jpeg():
    """Flat grey, and large enough for the quick reader. The bit 0 is both a first coefficient and a block's end."""
    def segment(kind, data):
        return struct.pack(">2BH", 255, kind, len(data) + 2) + data

    codes = bytes([1, 1, 1] + [0] * 12 + [1, 0, 1, 2, 3])
    head = (b"\xff\xd8" + segment(0xdb, b"\0" + b"\1" * 64) + segment(0xc4, b"\0" + codes + b"\x10" + codes)
            + segment(0xc0, bytes([8, 2, 0, 2, 0, 3, 1, 0x42, 0, 2, 0x11, 0, 3, 0x11, 0])))
    scan = segment(0xda, bytes([3, 1, 0, 2, 0, 3, 0, 0, 63, 0]))
    yield head + scan + bytes(1280) + b"\xff\xd9"
    yield head + segment(0xdd, b"\1\0") + scan + bytes(640) + b"\xff\xd0" + bytes(640) + b"\xff\xd9"


def points():
    yield json.dumps(POINTS)
    yield "# comment\n" + lines("{} {}.5 {}", POINTS)
    yield "Title\nid;Z (m);pos_x;y\n" + lines('"a;b";{},25;{};{}', POINTS)
    yield lines("{},{},{}", POINTS)
    yield "id,tz,ty,tx\n" + lines("1,{},{},{}", POINTS)
    yield "# z_m y_m x_m\n(0.5m,0m,x=1)\n" + lines("{},{},{}", POINTS)
    yield from obj()
    yield from ply()


def multipart():
    body = ('preamble\r\n--b\r\nContent-Disposition: form-data; name="count"\r\n\r\n5\r\n--b \t\r\n'
            'Content-Type: model/obj\r\ncontent-disposition: form-data; name=mesh; filename="a;b.obj"\r\n\r\n'
            'v 0 0 0\r\n--\r\n\r\n--b--\r\nepilogue')
    for cuts in "\0", "\1\6\2", "A":
        yield f'{cuts}\nmultipart/form-data; charset=utf-8; boundary="b"\n{body}'.encode()
    for name in "filename*=UTF-8'de't%C3%BCr.png", 'filename="=?utf-8?B?dMO8ci5wbmc=?="':
        part = f"Content-Disposition: form-data; name=file; {name}\r\n\r\nx"
        yield f"A\n;boundary=b\n--b\r\n{part}\r\n--b--".encode()
    yield b"\x7f\n;boundary=b\n--b\r\n" + b"X: y\r\n" * 1360


def headers():
    yield from [b"bytes=0-9", b"bytes=-5", b"bytes=999-", b"text/plain, model/obj;q=0.5", b'"x", W/"abc", *',
                b'respond-async, wait="1.5"; a=b', b"18446744073709551615", b"0.25"]


RECIPES = [
    {"box": [2, 1, 0.2], "count": 9, "seed": 7, "format": "glb", "name": "a \"b\" \u00e9", "islands": "keep"},
    {"helpers": "keep", "exclude": "node:UCX_*"},
    {"preset": "glass", "layout": "merged", "interior_color": "#80ff00", "interior_uv_scale": 2, "density": 1e3},
    {"pattern": "disk", "center": [0, 1, 0], "axis": "y", "radius": 1.5, "steps": 3, "step_noise": 0.1},
    {"pattern": "radial", "rings": 3, "spokes": 5, "jitter": 0.2, "cells": "prism", "axis": [1, 2, 3]},
    {"pattern": "grid", "divisions": 4, "relax": 2, "stretch": [1, 8, 1], "size_variation": 0.5, "min_distance": 0.1},
    {"sites": POINTS, "weights": [0, 1, 0.5, -1], "interior_material": "a"},
    {"points": POINTS, "merge_small": 0.1, "extent": 1, "hole": 0.1, "remove": 0.2, "interior_color": [1, 0, 0.5]},
    {"planes": [[1, 0, 0, 0.5], [0, 3, 4, 1]], "gap": 0.01, "roughness": 0.01, "roughness_size": 0.1},
    {"brick": [1, 2, 3], "levels": [{"count": 3, "seed": 1}, {"pattern": "slice", "divisions": [1, 2, 3]}]},
    {"physics": True, "hull_vertices": 8, "bonds": True, "clusters": 2, "anchor": [0, 0, 0, 1, 1, 1]},
    {"animate": "peel", "hinges": True, "debris": 0.2, "force": 2, "duration": 3, "gravity": 9, "floor": -1,
     "rebuild": True, "anchor": "rim"},
]


def field(value):
    if isinstance(value, list) and not isinstance(value[0], (list, tuple, dict)):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value)


def parameters():
    for recipe in RECIPES:
        yield json.dumps(recipe).encode()
        yield "&".join(f"{name}={field(value)}" for name, value in recipe.items()).encode()
    for encoding in "utf-8-sig", "utf-16", "utf-16-be":
        yield '{"name": "\U0001f9f1",\r"only": "node:Tu\u0308r*"}'.encode(encoding)
        yield b"levels=" + '[{"count": \u201c3\u201d}]'.encode(encoding)


def mtl():
    yield "newmtl a\nKd 1 0 0\nKs 1\nKe 0 0 1\nNs 10\nNi 1.5\nd 0.5\nTr 0.1\nPr 0.5\nPm 1\nillum 2\n"
    yield "newmtl a #1\nKd 204 26 26\nnewmtl a\nmap_Kd -s 1 1 1 -o 0 1 -clamp on a #1.png # e\nbump -bm 2 \\\n b.jpg\n"


def mesh():
    for make in obj, stl, ply, gltf, arrays:
        yield from make()


def geometry():
    generator = random.Random(0)
    for number in range(300):
        yield generator.randbytes(64 + 16 * (1 + number % 6))


def numbers():
    yield from [b"-12.5e-3", b".5", b"9007199254740993", b"0.30000000000000004", b"2.2250738585072011e-308", b"1e23"]


def json_texts():
    yield from [rb'{"a": [1, -2.5e3, true, false, null], "b": {"c": ""}}', rb'["\u00e9\ud83e\uddf1\n", {}]', b"0"]


def bundle():
    yield b"".join(struct.pack("=2Q", len(name), 3) + name + b"abc" for name in (b"", b"a.mtl"))


def urls():
    yield from [b"redis://user:p%40ss@localhost:6379/2", b"redis://[::1]", b"http://127.0.0.1:9000/bucket/a.b/",
                b"https://bucket.s3.localhost"]


def write(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    makers = (obj, mtl, stl, ply, gltf, arrays, mesh, fbx, png, stencil, points, multipart, headers, parameters,
              numbers, bundle, urls, geometry)
    seeds = list(({make.__name__: make for make in makers} | {"json": json_texts})[target]())
    for number, seed in enumerate(seeds + [seeds[0].encode("utf-16")] if isinstance(seeds[0], str) else seeds):
        (folder / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
