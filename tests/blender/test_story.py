"""Plays tests/breakable/story.json in one scene. PICTURES names a folder for a frame of each stage."""

import json
import os
from itertools import combinations
from pathlib import Path

import bmesh
import bpy
import numpy as np
from mathutils import Vector

from scenes import (blocked, cube, distances, floor, fracture, import_gltf, module, places, play_to, standing_share,
                    throw)
from service import PROGRAM, ROOT

STORY = json.loads((ROOT / "tests" / "breakable" / "story.json").read_text())
FPS = 24
PILLAR_X, BARREL_X = 5, -3


def prop(name, x):
    recipe = dict(STORY[name])
    if "box" in recipe:
        width, height, depth = recipe.pop("box")
        whole = cube(name=name, scale=(width / 2, depth / 2, height / 2), location=(x, 0, height / 2))
    else:
        parts = [each for each in import_gltf(PROGRAM.parent / recipe.pop("model")) if each.type == "MESH"]
        whole = bpy.context.view_layer.objects.active = parts[0]
        bpy.ops.object.join()
        whole.location.x += x
    return fracture(whole, rigid_bodies=True, seed=STORY["common"]["seed"], preset=recipe.pop("preset"),
                    count=recipe.pop("count"), anchor=recipe.pop("anchor", "none"), more=json.dumps(recipe))


def picture(stage):
    if not os.environ.get("PICTURES"):
        return
    scene = bpy.context.scene
    if not scene.camera:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.camera.location, scene.camera.rotation_euler = (4, -13, 4.5), (1.3, 0, 0.2)
        sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.rotation_euler, sun.data.energy = (0.9, 0, -0.7), 3
        for each in scene.camera, sun:
            scene.collection.objects.link(each)
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 6, False
        scene.render.resolution_x, scene.render.resolution_y = 640, 300
    scene.render.filepath = str(Path(os.environ["PICTURES"], f"blender-{bpy.app.version[0]}-{stage}.png"))
    bpy.ops.render.render(write_still=True)


def hulls(pieces, scale):
    """Each with its fragment, its corners and its faces' normals, in the world, and with `scale` undone."""
    for piece in pieces:
        for hull in piece.children:
            mesh = bmesh.new()
            corners = np.array([piece.matrix_world @ vertex.co for vertex in hull.data.vertices])
            for corner in corners.mean(0) + (corners - corners.mean(0)) / scale:
                mesh.verts.new(corner)
            bmesh.ops.convex_hull(mesh, input=mesh.verts)
            mesh.normal_update()
            yield (piece, np.array([vertex.co for vertex in mesh.verts]),
                   np.array([face.normal for face in mesh.faces if face.normal.length > 0.5]))


def least_overlap(a, b, axes):
    a_spans, b_spans = a @ axes.T, b @ axes.T
    return np.minimum(a_spans.max(0) - b_spans.min(0), b_spans.max(0) - a_spans.min(0)).min()


def across_edges(a, b):
    """Unit vectors across each line between two corners of `a` and each of `b`."""
    a_lines, b_lines = (np.array([p - q for p, q in combinations(corners, 2)]) for corners in (a, b))
    axes = np.cross(a_lines[:, None], b_lines).reshape(-1, 3)
    lengths = np.linalg.norm(axes, axis=1)
    return axes[lengths > 0] / lengths[lengths > 0, None]


def deepest_overlap(shapes):
    """By the separating axis theorem."""
    deepest = 0
    boxed = [(*shape, shape[1].min(0), shape[1].max(0)) for shape in shapes]
    for (one, a, a_normals, a_low, a_high), (other, b, b_normals, b_low, b_high) in combinations(boxed, 2):
        if one != other and (a_low < b_high).all() and (b_low < a_high).all():
            depth = least_overlap(a, b, np.concatenate([a_normals, b_normals]))
            if depth > deepest:
                deepest = max(deepest, min(depth, least_overlap(a, b, across_edges(a, b))))
    return deepest


def test_props_stand_are_hit_and_collapse():
    stand, shot, foot, rest = (STORY[stage] for stage in ("stand", "ball", "foot", "rest"))
    shot_frame = 5 + stand["seconds"] * FPS
    foot_frame = shot_frame + 2 * FPS
    scene = bpy.context.scene
    scene.frame_end = foot_frame + rest["seconds"] * FPS
    wall, barrel, pillar = prop("wall", 0), prop("barrel", BARREL_X), prop("pillar", PILLAR_X)
    pieces = wall + barrel + pillar
    floor()
    throw((0, -0.3, shot["height"]), (0, shot["speed"], 0), shot_frame, shot["radius"], shot["mass"])
    throw((PILLAR_X, -0.5, foot["height"]), (0, shot["speed"], 0), foot_frame, foot["radius"] / 2,
          foot["impulse"] / shot["speed"])
    scene.frame_set(1)
    start, wall_start = places(pieces), places(wall)
    aim = Vector((0, -0.5, shot["height"]))

    for frame in range(2, 2 + stand["seconds"] * FPS):
        scene.frame_set(frame)
        assert distances(pieces, start).max() < stand["most_movement"], frame
    picture("1-stand")
    assert blocked(wall, aim)

    play_to(foot_frame - 4)
    picture("2-hole")
    assert not blocked(wall, aim) and standing_share(wall, wall_start) >= shot["least_standing_share"]

    top = max(pillar, key=lambda piece: piece.location.z)
    height = top.matrix_world.translation.z
    assert height > STORY["pillar"]["box"][1] - 0.5
    play_to(foot_frame + FPS * 2 // 3)
    picture("3-fall")

    play_to(scene.frame_end - 1)
    before = places(pieces)
    play_to(scene.frame_end)
    picture("4-rest")
    shapes = [*hulls(wall + pillar, module("physics").HULL_SCALE), *hulls(barrel, 1)]
    assert height - top.matrix_world.translation.z >= foot["least_fall"]
    assert distances(pieces, before).max() * FPS < rest["most_speed"]
    assert min(corners[:, 2].min() for _, corners, _ in shapes) > -rest["most_depth"]
    assert deepest_overlap(shapes) < rest["most_depth"]
