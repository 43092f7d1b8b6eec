"""Drives the modal operator and undo with simulated keys. Each `yield` gives the interface a turn."""

import os
import sys
import tempfile
import traceback
from pathlib import Path

import bpy

import scenes
from service import Daemon

SLOW_JOB = '{"count": 300000, "relax": 100}'


def press(key, **modifiers):
    window = bpy.context.window_manager.windows[0]
    for value in ("PRESS", "RELEASE"):
        window.event_simulate(key, value, x=window.width // 3, y=window.height // 2, **modifiers)
    yield


def until(condition):
    while not condition():
        yield


def start(more):
    bpy.context.scene.fracture.more = more
    yield from press("F9", shift=True, ctrl=True)


def undo_and_redo(status, daemon):
    before = scenes.census()
    yield from start('{"count": 20}')
    yield from until(lambda: status.messages)
    assert status.messages == [("INFO", "Made 20 fragments.")]
    after = scenes.census()
    yield from press("Z", ctrl=True)
    yield from until(lambda: scenes.census() == before)
    assert bpy.data.objects["Cube"].visible_get() and not bpy.context.scene.rigidbody_world
    yield from press("Z", ctrl=True, shift=True)
    yield from until(lambda: scenes.census() == after)
    assert bpy.data.objects["Cube"].hide_get() and bpy.data.objects["Cube_0019"].rigid_body
    yield from press("Z", ctrl=True)
    yield from until(lambda: scenes.census() == before)


def every_selected_mesh_breaks(status, daemon):
    before = scenes.census()
    other = bpy.data.objects.new("Other", bpy.data.meshes["Cube"])
    bpy.context.scene.collection.objects.link(other)
    other.select_set(True)
    yield from start('{"count": 5}')
    yield from until(lambda: status.messages)
    assert status.messages == [("INFO", "Made 10 fragments.")]
    yield from press("Z", ctrl=True)
    yield from until(lambda: scenes.census() == before)


def newest_job(daemon):
    return daemon.get("/v1/jobs").json()["jobs"][0]["status"]


def keys_work_during_a_job_and_escape_cancels_it(status, daemon):
    before = scenes.census()
    yield from start(SLOW_JOB)
    yield from until(lambda: newest_job(daemon) == "running" and "%" in status.progress)
    frame = bpy.context.scene.frame_current
    yield from press("RIGHT_ARROW")
    yield from until(lambda: bpy.context.scene.frame_current == frame + 1)
    assert newest_job(daemon) == "running"
    yield from press("ESC")
    yield from until(lambda: newest_job(daemon) != "running")
    assert newest_job(daemon) == "cancelled" and scenes.census() == before and not status.progress


def escape_discards_half_made_objects(status, daemon):
    before = scenes.census()
    yield from start('{"count": 3000}')
    yield from until(lambda: status.progress.startswith("Making objects"))
    assert scenes.census() != before
    yield from press("ESC")
    yield from until(lambda: status.messages)
    assert scenes.census() == before and bpy.data.objects["Cube"].visible_get()


def an_error_reaches_the_panel(status, daemon):
    yield from start('{"relax": 500}')
    yield from until(lambda: status.messages and status.messages[0][0] == "ERROR")
    assert status.messages == [("ERROR", daemon.fracture(box="1,1,1", relax=500).json()["detail"])]


def show_panel():
    """Scripts cannot choose a sidebar's tab, so the panel moves to the first one. Returns a list of its drawings."""
    Panel = scenes.module("panel").Panel
    drawn, draw = [], Panel.draw
    bpy.utils.unregister_class(Panel)
    Panel.bl_category, Panel.bl_options = "Item", {"HIDE_HEADER"}
    Panel.draw = lambda self, context: drawn.append(draw(self, context))
    bpy.utils.register_class(Panel)
    area = next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")
    area.spaces.active.show_region_ui = True
    return drawn


def scenario(daemon):
    status = scenes.module("operators").status
    drawn = show_panel()
    keys = bpy.context.window_manager.keyconfigs.addon.keymaps.new("Object Mode")
    keys.keymap_items.new("object.fracture", "F9", "PRESS", shift=True, ctrl=True)
    bpy.context.scene.fracture.rigid_bodies = True
    yield from until(lambda: drawn)
    bpy.context.window_manager.windows[0].event_simulate("MOUSEMOVE", "NOTHING", x=300, y=400)
    yield
    for test in (undo_and_redo, every_selected_mesh_breaks, keys_work_during_a_job_and_escape_cancels_it,
                 escape_discards_half_made_objects, an_error_reaches_the_panel):
        status.messages = []
        yield from test(status, daemon)
        print("passed:", test.__name__, flush=True)


def main():
    bpy.context.preferences.view.show_splash = False
    scenes.install(os.environ["FRACTURE_TEST_ADDON"])
    daemon = Daemon(Path(tempfile.mkdtemp())).start()
    scenes.connect(daemon.port)
    steps = scenario(daemon)

    def turn():
        failed = False
        try:
            next(steps)
            return 0.05
        except StopIteration:
            pass
        except Exception:
            traceback.print_exc()
            failed = True
        daemon.kill()
        sys.stderr.flush()
        os._exit(failed)

    bpy.app.timers.register(turn, first_interval=0.2, persistent=True)


main()
