"""Runs inside Blender, with JOB and ANSWER as the last arguments: times the Cell Fracture add-on on given sites."""

import json
import sys
import time
from pathlib import Path

import addon_utils
import bpy


def add_object(name, positions, triangles):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(positions, [], triangles)
    item = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(item)
    return item


def arrays(item):
    item.data.calc_loop_triangles()
    return ([list(item.matrix_world @ vertex.co) for vertex in item.data.vertices],
            [list(triangle.vertices) for triangle in item.data.loop_triangles])


def main(job, answer):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    addon_utils.enable("object_fracture_cell")
    solid, sites = add_object("solid", job["positions"], job["triangles"]), add_object("sites", job["sites"], [])
    sites.parent = solid
    solid.select_set(True)
    bpy.context.view_layer.objects.active = solid
    start = time.perf_counter()
    bpy.ops.object.add_fracture_cell_objects(source={"VERT_CHILD"}, source_limit=0, margin=0, use_debug_redraw=False)
    seconds = time.perf_counter() - start
    bpy.context.view_layer.update()
    fragments = [arrays(item) for item in bpy.context.scene.objects if item not in (solid, sites)]
    answer.write_text(json.dumps({"seconds": seconds, "fragments": fragments}))


main(json.loads(Path(sys.argv[-2]).read_text()), Path(sys.argv[-1]))
