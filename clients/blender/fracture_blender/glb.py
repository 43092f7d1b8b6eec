"""Writes a surface as a GLB, and reads the server's GLB. No bpy here: this runs on the worker thread."""

import json
import struct
from typing import Any, Callable, Optional

import numpy as np

from .surface import Array, Bond, Fragment, Interior, Material, Outcome, Surface

FLOAT = 5126
COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", FLOAT: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
JSON_START = 20
PHYSICS = "KHR_physics_rigid_bodies"
TRANSMISSION = "KHR_materials_transmission"


def write(surface: Surface, materials: list[Material]) -> bytes:
    """Each material is named by its slot's number, which is how `read` finds the slot again."""
    binary = bytearray()
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []

    def add(rows: Array) -> int:
        data = rows.astype("<f4")
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": data.nbytes})
        accessors.append({"bufferView": len(accessors), "componentType": FLOAT, "count": len(data),
                          "type": f"VEC{data.shape[1]}", "min": data.min(0).tolist(), "max": data.max(0).tolist()})
        binary.extend(data.tobytes())
        return len(accessors) - 1

    corner_slots = surface.slots.repeat(3)
    primitives = [
        {"material": slot,
         "attributes": {name: add(np.nan_to_num(rows[corner_slots == slot])) for name, rows in surface.corners.items()}}
        for slot in sorted(set(surface.slots.tolist()))]
    entries = [{"name": str(slot), "doubleSided": material.double_sided,
                "pbrMetallicRoughness": {"baseColorFactor": material.color}}
               | ({"extensions": {TRANSMISSION: {"transmissionFactor": material.transmission}}}
                  if material.transmission else {})
               for slot, material in enumerate(materials)]
    text = json.dumps({
        "asset": {"version": "2.0"}, "extensionsUsed": [TRANSMISSION],
        "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": primitives}], "materials": entries, "accessors": accessors,
        "bufferViews": views, "buffers": [{"byteLength": len(binary)}]}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class Reader:
    def __init__(self, data: bytes) -> None:
        end = JSON_START + struct.unpack_from("<I", data, 12)[0]
        self.document = json.loads(data[JSON_START:end])
        self.binary = memoryview(data)[end + 8:]
        self.slots: list[int] = []
        self.interiors: list[Interior] = []
        for material in self.document["materials"]:
            if material.get("extras", {}).get("interior"):
                self.slots.append(~len(self.interiors))
                self.interiors.append(self.interior(material))
            else:
                self.slots.append(int(material["name"]))

    def image(self, texture: Optional[dict[str, Any]]) -> bytes:
        if texture is None:
            return b""
        image = self.document["images"][self.document["textures"][texture["index"]]["source"]]
        view = self.document["bufferViews"][image["bufferView"]]
        return bytes(self.binary[view.get("byteOffset", 0):][:view["byteLength"]])

    def interior(self, material: dict[str, Any]) -> Interior:
        base = material.get("pbrMetallicRoughness", {})
        return Interior(base.get("baseColorFactor", [1, 1, 1, 1]), base.get("roughnessFactor", 1),
                        material.get("extensions", {}).get(TRANSMISSION, {}).get("transmissionFactor", 0),
                        self.image(base.get("baseColorTexture")), self.image(material.get("normalTexture")))

    def rows(self, index: int) -> Array:
        accessor = self.document["accessors"][index]
        view = self.document["bufferViews"][accessor["bufferView"]]
        kind, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        return np.ndarray((accessor["count"], width), kind, self.binary,
                          view.get("byteOffset", 0) + accessor.get("byteOffset", 0),
                          (view.get("byteStride", width * kind.itemsize), kind.itemsize))

    def corners(self, primitive: dict[str, Any]) -> dict[str, Array]:
        """The source's UVs come back as they were sent. Those of cut faces have glTF's v, which runs down."""
        indices = self.rows(primitive["indices"]).ravel()
        corners = {name: self.rows(accessor)[indices] for name, accessor in primitive["attributes"].items()}
        if self.slots[primitive["material"]] < 0 and "TEXCOORD_0" in corners:
            corners["TEXCOORD_0"] = corners["TEXCOORD_0"] * (1, -1) + (0, 1)
        return corners

    def surface(self, mesh: int) -> Surface:
        """Cut faces lack some attributes. They are white, and their one UV set stands in for the others."""
        primitives = self.document["meshes"][mesh]["primitives"]
        parts = [self.corners(primitive) for primitive in primitives]
        widths = {name: rows.shape[1] for part in parts for name, rows in part.items()}

        def column(part: dict[str, Array], name: str) -> Array:
            shape = len(part["POSITION"]), widths[name]
            if name in part:
                return part[name]
            return part.get("TEXCOORD_0", np.zeros(shape)) if name.startswith("TEXCOORD") else np.ones(shape)

        slots = np.repeat([self.slots[primitive["material"]] for primitive in primitives],
                          [len(part["POSITION"]) // 3 for part in parts])
        return Surface({name: np.concatenate([column(part, name) for part in parts]) for name in widths}, slots)

    def fragment(self, node: dict[str, Any], origin: list[float]) -> Fragment:
        """With `layout=bodies` the first child has the mesh, and the others have the hulls."""
        shown, *hulls = [self.document["nodes"][index] for index in node.get("children", [])] or [node]
        colliders = [hull["extensions"][PHYSICS]["collider"] for hull in hulls]
        meshes = [self.document["meshes"][collider["geometry"]["mesh"]] for collider in colliders]
        contacts = [self.document["extensions"][PHYSICS]["physicsMaterials"][collider["physicsMaterial"]]
                    for collider in colliders if "physicsMaterial" in collider]
        contact = contacts[0] if contacts else {}
        return Fragment(self.surface(shown["mesh"]), np.add(origin, node.get("translation", [0.0] * 3)),
                        node["extras"]["mass"], node["extras"].get("anchored", False),
                        [self.rows(mesh["primitives"][0]["attributes"]["POSITION"]) for mesh in meshes],
                        contact.get("dynamicFriction", 0.5), contact.get("restitution", 0))


def read(data: bytes, checkpoint: Callable[[], None]) -> Outcome:
    """`checkpoint` is called before each fragment, and may raise."""
    reader = Reader(data)
    nodes, report = reader.document["nodes"], reader.document["extras"]["fracture"]
    levels: list[list[Fragment]] = []
    for scene in reader.document["scenes"]:
        root = nodes[scene["nodes"][0]]
        levels.append([])
        for index in root["children"]:
            checkpoint()
            levels[-1].append(reader.fragment(nodes[index], root.get("translation", [0.0] * 3)))
    bonds = [Bond(bond["a"], bond["b"], np.array(bond["centroid"]), bond["strength"])
             for bond in report.get("bonds", [])]
    return Outcome(levels[0], levels[1:], bonds, reader.interiors, [each["detail"] for each in report["warnings"]])
