"""The operators that break objects and tune their glue."""

import time
from itertools import chain
from typing import Any, Optional

import bpy
from bpy.props import BoolProperty

from . import physics, recipe, source
from .build import Builder
from .surface import Refusal
from .worker import Request, Worker, is_local

TICK_SECONDS = 0.05
BUILD_SECONDS = 0.1


class Status:
    """What the panel shows. It is kept out of the scene, so that it is neither saved nor undone."""

    def __init__(self) -> None:
        self.worker: Optional[Worker] = None
        self.progress = ""
        self.messages: list[tuple[str, str]] = []

    def abandon(self) -> None:
        if self.worker:
            self.worker.cancel()
        self.worker, self.progress = None, ""


status = Status()


def show_progress(context: Any, text: str) -> None:
    status.progress = text
    if context.workspace:
        context.workspace.status_text_set(f"Fracture: {text}. Esc cancels." if text else None)
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


def is_breakable(target: Any) -> bool:
    return target is not None and target.type == "MESH" and target.visible_get()


def targets(context: Any, selected: bool) -> list[Any]:
    """With no mesh selected, the active one stands in."""
    found = list(filter(is_breakable, context.selected_objects if selected else []))
    if not found and not is_breakable(context.active_object):
        raise Refusal("The active object is no visible mesh. Pass selected=True to break the selected ones.")
    return found or [context.active_object]


def start_worker(context: Any, requests: list[Request]) -> Worker:
    preferences = context.preferences.addons[__package__].preferences
    if not getattr(bpy.app, "online_access", True) and preferences.server and not is_local(preferences.server):
        raise Refusal("The server is on another machine. Turn on Preferences > System > Network > Allow Online Access.")
    worker = Worker(preferences.server, preferences.token, requests)
    worker.start()
    return worker


class Fracture(bpy.types.Operator):  # type: ignore[misc]
    """Break the selected meshes into fragments, and hide them"""

    bl_idname = "object.fracture"
    bl_label = "Fracture"
    bl_options = {"UNDO"}
    __annotations__ = {
        "selected": BoolProperty(name="Selected", options={"SKIP_SAVE"},
                                 description="Break every selected mesh, rather than the active one"),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        candidates = [context.active_object, *context.selected_objects]
        if status.worker:
            cls.poll_message_set("A job is running. Wait for it, or press Esc")
        elif context.mode != "OBJECT" or not any(map(is_breakable, candidates)):
            cls.poll_message_set("Select a mesh, in Object Mode")
        else:
            return True
        return False

    def execute(self, context: Any) -> set[str]:
        try:
            self.start(context)
            self.worker.join()
            self.start_building(context)
            for _ in self.steps:
                pass
            return self.finish(context)
        except Refusal as refusal:
            return self.give_up("ERROR", str(refusal))
        finally:
            self.clean_up(context)

    def invoke(self, context: Any, event: Any) -> set[str]:
        """From the interface it is modal. From a script `execute` blocks."""
        if not self.properties.is_property_set("selected"):
            self.selected = True
        try:
            self.start(context)
        except Refusal as refusal:
            return self.give_up("ERROR", str(refusal))
        self.timer = context.window_manager.event_timer_add(TICK_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        answer = {"CANCELLED"}
        try:
            answer = self.handle(context, event)
        except Refusal as refusal:
            self.give_up("ERROR", str(refusal))
        finally:
            if answer & {"CANCELLED", "FINISHED"}:
                self.clean_up(context)
        return answer

    def cancel(self, context: Any) -> None:
        """Blender calls this before it loads another file or closes the window."""
        self.clean_up(context)

    def handle(self, context: Any, event: Any) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            return self.give_up("INFO", "Cancelled.")
        if event.type != "TIMER":
            # While objects are made, an undo would free them under the builder.
            return {"RUNNING_MODAL"} if self.builders else {"PASS_THROUGH"}
        if self.worker.is_alive():
            show_progress(context, self.worker.progress)
        elif self.worker.outcomes and (context.mode != "OBJECT" or context.scene.name != self.scene_name):
            show_progress(context, f"Waiting for Object Mode in {self.scene_name}")
        else:
            return self.build_some(context)
        return {"PASS_THROUGH"}

    def start(self, context: Any) -> None:
        self.timer = None
        self.builders: list[Builder] = []
        status.messages = []
        depsgraph = context.evaluated_depsgraph_get()
        self.sources = [source.capture(target, depsgraph) for target in targets(context, self.selected)]
        self.scene_name = context.scene.name
        self.worker = status.worker = start_worker(context, [
            Request(f"{each.key[0]}: " * (len(self.sources) > 1), each.surface, each.sent_materials,
                    recipe.parameters(context.scene, each.frame, depsgraph)) for each in self.sources])

    def start_building(self, context: Any) -> None:
        if not self.worker.outcomes:
            raise Refusal(self.worker.error)
        self.builders = [Builder(each, outcome, context.scene.fracture)
                         for each, outcome in zip(self.sources, self.worker.outcomes)]
        self.steps = enumerate(chain.from_iterable(builder.steps() for builder in self.builders))

    def build_some(self, context: Any) -> set[str]:
        if not self.builders:
            self.start_building(context)
        deadline = time.monotonic() + BUILD_SECONDS
        for done, _ in self.steps:
            if time.monotonic() > deadline:
                show_progress(context, f"Making objects, {done / sum(each.step_count for each in self.builders):.0%}")
                return {"RUNNING_MODAL"}
        return self.finish(context)

    def finish(self, context: Any) -> set[str]:
        for builder in self.builders:
            builder.finish(context)
        count = sum(len(builder.pieces) for builder in self.builders)
        self.tell("INFO", f"Made {count:,} fragment{'s' * (count != 1)}.")
        for request, outcome in zip(self.worker.requests, self.worker.outcomes):
            for warning in outcome.warnings:
                self.tell("WARNING", request.subject + warning)
        return {"FINISHED"}

    def tell(self, kind: str, text: str) -> None:
        status.messages.append((kind, text))
        self.report({kind}, text)

    def give_up(self, kind: str, text: str) -> set[str]:
        self.tell(kind, text)
        return {"CANCELLED"}

    def clean_up(self, context: Any) -> None:
        status.abandon()
        for builder in self.builders:
            builder.discard()
        if self.timer:
            context.window_manager.event_timer_remove(self.timer)
            show_progress(context, "")


class UpdateGlue(bpy.types.Operator):  # type: ignore[misc]
    """Apply the toughness, frame rate and substeps to the glue of each broken object that has a selected fragment"""

    bl_idname = "object.fracture_update_glue"
    bl_label = "Update Glue"
    bl_options = {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        joints = physics.joints_of(context.scene, set(context.selected_objects))
        if not joints:
            self.report({"ERROR"}, "Select a fragment of an object that was broken with Glue.")
            return {"CANCELLED"}
        physics.set_thresholds(context.scene, joints, context.scene.fracture.toughness)
        self.report({"INFO"}, f"Updated {len(joints):,} constraints.")
        return {"FINISHED"}
