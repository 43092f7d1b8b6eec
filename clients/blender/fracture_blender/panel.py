"""The panel in the viewport's sidebar."""

import textwrap
from typing import Any

import bpy

from . import recipe
from .export import ExportCollapse
from .operators import Fracture, UpdateGlue, status

ICONS = {"INFO": "INFO", "WARNING": "ERROR", "ERROR": "CANCEL"}
LETTER_PIXELS = 6.5
MARGIN_PIXELS = 70


def draw_message(layout: Any, context: Any, kind: str, text: str) -> None:
    """Labels do not wrap by themselves."""
    pixels = context.region.width / context.preferences.system.ui_scale - MARGIN_PIXELS
    column = layout.box().column(align=True)
    column.alert = kind == "ERROR"
    for number, line in enumerate(textwrap.wrap(text, max(int(pixels / LETTER_PIXELS), 10))):
        column.label(text=line, icon="BLANK1" if number else ICONS[kind])


class Panel(bpy.types.Panel):  # type: ignore[misc]
    bl_idname = "VIEW3D_PT_fracture"
    bl_label = bl_category = "Fracture"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.fracture
        layout.use_property_split, layout.use_property_decorate = True, False
        button = layout.row()
        button.scale_y = 1.5
        button.operator(Fracture.bl_idname, icon="MOD_EXPLODE")
        if status.progress:
            draw_message(layout, context, "INFO", f"{status.progress}. Esc cancels.")
        for kind, text in status.messages:
            draw_message(layout, context, kind, text)
        groups = (
            ("preset", "pattern") + ("guide",) * (settings.pattern in recipe.GUIDED_PATTERNS)
            + ("at_cursor",) * recipe.has_center(settings) + recipe.pattern_settings(settings),
            recipe.COMMON_SETTINGS + ("interior", "more"),
            ("rigid_bodies",) + (*recipe.BODY_SETTINGS, "asleep", "glue") * settings.rigid_bodies
            + ("toughness",) * (settings.rigid_bodies and settings.glue))
        for names in groups:
            layout.separator()
            column = layout.column()
            for name in names:
                column.prop(settings, name)
        if context.scene.rigidbody_world:
            layout.separator()
            layout.operator(UpdateGlue.bl_idname)
            if context.scene.rigidbody_world.point_cache.is_baked:
                layout.operator("ptcache.free_bake_all", text="Delete Bakes")
            else:
                layout.operator("ptcache.bake_all", text="Bake").bake = True
            layout.operator(ExportCollapse.bl_idname, icon="EXPORT")
