"""Writes the simulated scene as glTF, and leaves the scene as it was."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper

from .build import fill


def override(undo: ExitStack, owner: Any, name: str, value: Any) -> None:
    old = getattr(owner, name)
    undo.callback(setattr, owner, name, old.copy() if name in ("location", "rotation_quaternion") else old)
    setattr(owner, name, value)


def add_curves(action: Any, path: str, frames: range, rows: Any) -> None:
    for index, values in enumerate(np.transpose(rows)):
        keys = action.fcurves.new(path, index=index).keyframe_points
        keys.add(len(frames))
        fill(keys, "co", np.column_stack([frames, values]))
        for key in keys:
            key.interpolation = "LINEAR"


def key_bodies(scene: Any, undo: ExitStack) -> None:
    """Replaces the simulation by keyframes until `undo` closes."""
    frames = range(scene.frame_start, scene.frame_end + 1)
    poses: dict[Any, list[Any]] = {each: [] for each in scene.objects if each.rigid_body and not each.hide_render
                                   and each.rigid_body.type == "ACTIVE"}
    for frame in frames:
        scene.frame_set(frame)
        for body, track in poses.items():
            track.append((body.matrix_parent_inverse.inverted_safe() @ body.matrix_local).decompose())
    override(undo, scene.rigidbody_world, "enabled", False)
    for body, track in poses.items():
        locations, rotations, _ = zip(*track)
        for before, after in zip(rotations, rotations[1:]):
            if before.dot(after) < 0:
                after.negate()
        action = bpy.data.actions.new(body.name)
        undo.callback(bpy.data.actions.remove, action)
        override(undo, body, "rotation_mode", "QUATERNION")
        for path, rows in ("location", locations), ("rotation_quaternion", rotations):
            override(undo, body, path, rows[0])
            add_curves(action, path, frames, rows)
        override(undo, body.animation_data or body.animation_data_create(), "action", action)


class ExportCollapse(bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Simulate the scene's frames, and write what is visible as a GLB with one animation"""

    bl_idname = "export_scene.fracture"
    bl_label = "Export Collapse"
    filename_ext = ".glb"
    __annotations__ = {"filter_glob": StringProperty(default="*.glb", options={"HIDDEN"})}

    @classmethod
    def poll(cls, context: Any) -> bool:
        if context.mode != "OBJECT" or not context.scene.rigidbody_world:
            cls.poll_message_set("Needs rigid bodies, and Object Mode")
        elif "gltf" not in dir(bpy.ops.export_scene):
            cls.poll_message_set("Enable the add-on glTF 2.0 format")
        else:
            return True
        return False

    def execute(self, context: Any) -> set[str]:
        scene = context.scene
        with ExitStack() as undo:
            undo.callback(scene.frame_set, scene.frame_current)
            if bpy.app.version >= (3, 6, 0):
                options = {"export_animation_mode": "SCENE", "export_anim_scene_split_object": False}
            else:  # This exporter cannot sample a simulation.
                key_bodies(scene, undo)
                options = {"export_nla_strips": False, "export_force_sampling": False}
            scene.frame_set(scene.frame_start)
            answer: set[str] = bpy.ops.export_scene.gltf(
                filepath=self.filepath, export_format="GLB", use_active_scene=True, use_visible=True,
                use_renderable=True, export_current_frame=True, export_apply=True, **options)
        return answer
