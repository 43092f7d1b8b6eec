"""Describes Blender's materials to the server, and makes those of cut faces."""

from typing import Any

import bpy
import numpy as np

from .surface import Interior, Material

MEAN_TEXELS = 32


def principled(material: Any) -> Any:
    nodes = material.node_tree.nodes if material.use_nodes else []
    return next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)


def transmission(shader: Any) -> Any:
    return shader.inputs["Transmission Weight" if bpy.app.version >= (4, 0, 0) else "Transmission"]


def mean_color(socket: Any) -> Any:
    """Of the image that feeds it directly, or else its own value. Linear."""
    image = getattr(socket.links[0].from_node, "image", None) if socket.is_linked else None
    if image is None or not all(image.size):
        return socket.default_value
    small = image.copy()
    try:
        small.scale(MEAN_TEXELS, MEAN_TEXELS)
        texels = np.reshape(small.pixels[:], (-1, small.channels))[:, :3] * np.ones(3)
    finally:
        bpy.data.images.remove(small)
    if not image.is_float and image.colorspace_settings.name == "sRGB":
        texels = np.where(texels > 0.04045, ((texels + 0.055) / 1.055) ** 2.4, texels / 12.92)
    return texels.mean(axis=0).tolist()


def describe(material: Any) -> Material:
    if material is None:
        return Material([0.8, 0.8, 0.8, 1], True, 0)
    shader = principled(material)
    color = mean_color(shader.inputs["Base Color"]) if shader else material.diffuse_color
    return Material([min(part, 1) for part in color[:3]] + [1], not material.use_backface_culling,
                    transmission(shader).default_value if shader else 0)


def packed_image(name: str, data: bytes, color_space: str) -> Any:
    image = bpy.data.images.new(name, 1, 1)
    image.pack(data=data, data_len=len(data))
    image.source, image.colorspace_settings.name = "FILE", color_space
    return image


def make_interior(name: str, interior: Interior, images: dict[bytes, Any]) -> Any:
    """Lays the nodes out as the glTF exporter expects them. `images` holds those made so far, by their bytes."""
    material = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness, material.use_nodes = interior.color, interior.roughness, True
    shader, tree = principled(material), material.node_tree
    shader.inputs["Base Color"].default_value = interior.color
    shader.inputs["Roughness"].default_value = interior.roughness
    transmission(shader).default_value = interior.transmission

    def add_map(data: bytes, label: str, color_space: str, node: Any, socket: int, height: float) -> None:
        if data not in images:
            images[data] = packed_image(f"{name} {label}", data, color_space)
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image, texture.location, node.location = images[data], (-600, height), (-250, height)
        tree.links.new(texture.outputs["Color"], node.inputs[socket])

    if interior.color_map:
        # This node's inputs 6 and 7 and its output 2 are those for colours.
        tint = tree.nodes.new("ShaderNodeMix")
        tint.data_type, tint.blend_type = "RGBA", "MULTIPLY"
        tint.inputs[0].default_value, tint.inputs[7].default_value = 1, interior.color
        add_map(interior.color_map, "Color", "sRGB", tint, 6, 300)
        tree.links.new(tint.outputs[2], shader.inputs["Base Color"])
    if interior.normal_map:
        bumps = tree.nodes.new("ShaderNodeNormalMap")
        add_map(interior.normal_map, "Normal", "Non-Color", bumps, bumps.inputs.find("Color"), -100)
        tree.links.new(bumps.outputs["Normal"], shader.inputs["Normal"])
    return material
