"""The preferences, and the settings that a scene keeps."""

from typing import Any

import bpy
from bpy.props import (BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, IntVectorProperty,
                       PointerProperty, StringProperty)

PRESETS = [
    ("none", "None", "Only the settings below"),
    ("concrete", "Concrete", "Chunks of mixed sizes with rough faces"),
    ("stone", "Stone", "A few large, angular blocks"),
    ("glass", "Glass", "Shards around the impact"),
    ("ceramic", "Ceramic", "Clean shards, smaller toward the impact"),
    ("wood", "Wood", "Splinters along each part's length"),
    ("brick", "Brick", "Running bond, fitted to the object"),
    ("metal", "Metal", "A hole at the impact"),
]
PATTERNS = [
    ("auto", "Automatic", "The preset's pattern, or else uniform"),
    ("uniform", "Uniform", "Sites spread through the volume"),
    ("impact", "Impact", "Sites crowded around the impact"),
    ("sphere", "Sphere", "Sites within a radius of the impact"),
    ("disk", "Disk", "Sites on a disk around the impact"),
    ("radial", "Radial", "Rings and spokes around the impact"),
    ("shatter", "Shatter", "Daggers of glass around the impact"),
    ("grid", "Grid", "Sites on a lattice"),
    ("slice", "Slices", "Straight cuts along each axis"),
    ("brick", "Bricks", "Courses in running bond"),
    ("empty", "From Empty", "A site at each child of an empty, or if it has none, sites crowded around it"),
    ("curve", "Along Curve", "Sites near a curve"),
    ("particles", "From Particles", "A site at each particle of an object's active system"),
    ("hit", "Hit", "Finest at the impact, with large pieces further off"),
]
CELLS = [
    ("auto", "Automatic", "The preset's cells, or else solid"),
    ("solid", "Solid", "Voronoi cells"),
    ("prism", "Prisms", "Flat Voronoi cells, drawn out along the axis"),
    ("triangle", "Triangles", "Triangles, drawn out along the axis"),
]
AXES = [("auto", "Thinnest", "The object's thinnest direction")] + [(axis, axis.upper(), "") for axis in "xyz"]
ANCHORS = [
    ("none", "None", "Every fragment can move"),
    ("bottom", "Bottom", "Fragments on the object's lowest side are passive"),
    ("rim", "Rim", "Fragments on the four sides around the axis are passive"),
]
AUTOMATIC = ". 0 leaves it to the preset or the server"


def length(name: str, description: str) -> Any:
    return FloatProperty(name=name, description=description + AUTOMATIC, min=0, unit="LENGTH", precision=3, step=1)


# Blender reads properties from `__annotations__`. Written as annotations, they would not pass a type checker.
class Preferences(bpy.types.AddonPreferences):  # type: ignore[misc]
    bl_idname = __package__
    __annotations__ = {
        "server": StringProperty(name="Server", default="http://localhost:8080"),
        "token": StringProperty(name="Token", description="Only if the server asks for one", subtype="PASSWORD"),
    }

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "server")
        self.layout.prop(self, "token")


class Settings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "preset": EnumProperty(name="Preset", items=PRESETS),
        "pattern": EnumProperty(name="Pattern", items=PATTERNS),
        "guide": PointerProperty(name="Guide", description="The empty, curve or emitter", type=bpy.types.Object),
        "at_cursor": BoolProperty(name="At 3D Cursor", default=True,
                                  description="Center the pattern on the 3D cursor rather than on the object"),
        "count": IntProperty(name="Count", description="How many sites" + AUTOMATIC, min=0, soft_max=5000),
        "radius": length("Radius", "How far the sites reach"),
        "rings": IntProperty(name="Rings", default=6, min=1),
        "spokes": IntProperty(name="Spokes", default=12, min=1),
        "divisions": IntVectorProperty(name="Divisions", default=(4, 4, 4), min=1, subtype="XYZ"),
        "jitter": FloatProperty(name="Jitter", default=0.3, min=0, max=1, subtype="FACTOR"),
        "brick": FloatVectorProperty(name="Brick", description="A brick's size" + AUTOMATIC, min=0,
                                     subtype="XYZ_LENGTH"),
        "cells": EnumProperty(name="Cells", items=CELLS),
        "axis": EnumProperty(name="Axis", description="Across disks, rings and rims, and along prisms", items=AXES),
        "seed": IntProperty(name="Seed", min=0),
        "gap": length("Gap", "The width of the cracks"),
        "roughness": length("Roughness", "The height of bumps on cut faces"),
        "interior": PointerProperty(name="Interior", type=bpy.types.Material,
                                    description="The material of cut faces. Without one, they get the server's"),
        "rigid_bodies": BoolProperty(name="Rigid Bodies", description="Make each fragment a rigid body"),
        "density": FloatProperty(name="Density", description="Mass for each cubic unit" + AUTOMATIC, min=0),
        "anchor": EnumProperty(name="Anchor", items=ANCHORS),
        "glue": BoolProperty(name="Glue", default=True,
                             description="Join fragments that touch with constraints that can break"),
        "toughness": FloatProperty(name="Toughness", default=0.125, min=0, precision=3, soft_min=0.01, soft_max=100,
                                   description="Multiplies the material's strength. Lower breaks more easily"),
        "asleep": BoolProperty(name="Start Asleep", description="Hold the fragments still until something hits them"),
        "more": StringProperty(name="More", description='Further parameters as JSON, such as {"relax": 5}'),
    }
