"""Turns the settings into the server's parameters."""

import json
from pathlib import Path
from typing import Any

from . import guides
from .frame import Frame
from .surface import Refusal

# The server's schema of each parameter, which `make addon` takes from api/openapi.yaml.
SCHEMAS = json.loads(Path(__file__).with_name("parameters.json").read_text())
PATTERN_SETTINGS = ("count", "rings", "spokes", "radius", "divisions", "jitter", "brick", "cells")
# The server's pattern behind each of those that follow a guide. An empty with children gives "sites" instead.
GUIDED_PATTERNS = {"empty": "impact", "curve": "curve", "particles": "sites"}
CENTERED_PRESETS = ("glass", "ceramic", "metal")
COMMON_SETTINGS = ("axis", "seed", "gap", "roughness")
BODY_SETTINGS = ("density", "anchor")
Y_UP_AXES = {"x": "x", "y": "z", "z": "y"}
FIXED = {"format": "glb", "animate": "none"}


def has_center(settings: Any) -> bool:
    if settings.pattern == "auto":
        return settings.preset in CENTERED_PRESETS
    return settings.pattern not in GUIDED_PATTERNS and "radius" in pattern_settings(settings)


def pattern_settings(settings: Any) -> tuple[str, ...]:
    """The names of those that apply, both to show and to send."""
    if settings.pattern == "auto":
        return ("count",)
    pattern = GUIDED_PATTERNS.get(settings.pattern, settings.pattern)
    if settings.pattern == "empty" and settings.guide and settings.guide.children:
        pattern = "sites"
    return tuple(name for name in PATTERN_SETTINGS if pattern in SCHEMAS[name]["x-patterns"])


def converted(name: str, value: Any) -> Any:
    """A setting for the server, or None to leave it out."""
    if name in ("divisions", "brick"):
        if any(value) and not all(value):
            raise Refusal("A brick needs all three sizes. Set them all, or all to 0 to fit the object.")
        return [value[0], value[2], value[1]] if any(value) else None
    if name == "axis":
        return Y_UP_AXES.get(value)
    return value if name == "jitter" or value not in (0, "auto", "none") else None


def guided(settings: Any, frame: Frame, depsgraph: Any) -> dict[str, Any]:
    guide = settings.guide
    if guide is None:
        raise Refusal("This pattern needs a guide. Choose an empty, a curve or an object with particles.")
    if settings.pattern == "curve":
        return {"points": frame.locate(guides.curve_points(guide, depsgraph))}
    if settings.pattern == "particles":
        return {"pattern": "sites", "sites": frame.locate(guides.particle_points(guide, depsgraph))}
    if guide.children:
        return {"pattern": "sites", "sites": frame.locate(guides.child_points(guide, depsgraph))}
    return {"pattern": "impact", "center": frame.locate(guide.evaluated_get(depsgraph).matrix_world.translation)}


def further(text: str) -> dict[str, Any]:
    try:
        given = json.loads(text.strip() or "{}")
    except ValueError:
        given = None
    if not isinstance(given, dict):
        raise Refusal('More must be a JSON object, such as {"relax": 5}.')
    for name in (*FIXED, "layout"):
        if name in given:
            raise Refusal(f"The add-on sets {name} itself. Take it out of More.")
    return given


def parameters(scene: Any, frame: Frame, depsgraph: Any) -> dict[str, Any]:
    settings = scene.fracture
    names = ("preset", "pattern") + pattern_settings(settings) + COMMON_SETTINGS
    if settings.rigid_bodies:
        names += BODY_SETTINGS
    values = {name: converted(name, getattr(settings, name)) for name in names}
    if settings.rigid_bodies:
        values |= {"layout": "bodies", "bonds": settings.glue}
    if has_center(settings) and settings.at_cursor:
        values["center"] = frame.locate(scene.cursor.location)
    if settings.pattern in GUIDED_PATTERNS:
        values |= guided(settings, frame, depsgraph)
    return {name: value for name, value in values.items() if value is not None} | further(settings.more) | FIXED
