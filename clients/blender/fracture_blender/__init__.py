"""Breaks meshes with a Fracture server."""

import bpy

from . import export, operators, panel, settings

bl_info = {
    "name": "Fracture",
    "description": "Breaks meshes into glued fragments with a Fracture server",
    "version": (1, 1, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Fracture",
    "category": "Object",
}

CLASSES = (settings.Preferences, settings.Settings, operators.Fracture, operators.UpdateGlue, export.ExportCollapse,
           panel.Panel)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.fracture = bpy.props.PointerProperty(type=settings.Settings)


def unregister() -> None:
    operators.status.abandon()
    del bpy.types.Scene.fracture
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
