import json
import struct

import bpy
import numpy as np
import pytest
from pytest import approx

from scenes import census, cube, distances, floor, fracture, import_gltf, places, play_to, standing_share, throw
from service import ROOT


def constraints():
    return [each.rigid_body_constraint for each in bpy.data.objects if each.rigid_body_constraint]


def pillar(**settings):
    whole = cube(scale=(0.2, 0.2, 1.5), location=(0, 0, 1.5))
    return fracture(whole, **{"preset": "concrete", "count": 20, "rigid_bodies": True, "anchor": "bottom"} | settings)


@pytest.mark.parametrize("anchor", ["bottom", "none"])
def test_a_concrete_pillar_stands_untouched(anchor):
    pieces = pillar(anchor=anchor)
    floor()
    before = places(pieces)
    for frame in range(1, 25):
        bpy.context.scene.frame_set(frame)
        assert distances(pieces, before).max() < 0.005


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_with_the_defaults_a_ball_goes_through_a_wall_and_the_rest_stands(seed):
    whole = cube(scale=(1.5, 0.125, 1), location=(0, 0, 1))
    pieces = fracture(whole, preset="concrete", count=120, seed=seed, rigid_bodies=True, anchor="bottom",
                      more='{"chipping": 0}')
    floor()
    ball = throw((0, -0.3, 1.1), (0, 25, 0), 5, 0.15, 200)
    before = places(pieces)
    play_to(24)
    assert ball.matrix_world.translation.y > 0.5 and 0.6 < standing_share(pieces, before) < 0.99


def test_sleepers_hang_until_they_are_hit():
    pieces = fracture(cube(), count=8, rigid_bodies=True, glue=False, asleep=True)
    before = places(pieces)
    throw((0, -1.3, 0), (0, 5, 0), 10, 0.2, 100)
    play_to(8)
    assert not constraints() and distances(pieces, before).max() < 1e-6
    play_to(30)
    assert distances(pieces, before).min() > 1


@pytest.mark.parametrize("fps, substeps", [(24, 10), (60, 25)])
@pytest.mark.parametrize("toughness, holds", [(2, True), (0.5, False)])
def test_a_bond_bears_its_strength_at_any_step(fps, substeps, toughness, holds):
    """The lower half of a cube weighs 39,240 N, and hangs by 4 m² from the upper."""
    scene = bpy.context.scene
    bpy.ops.rigidbody.world_add()
    scene.render.fps, scene.rigidbody_world.substeps_per_frame = fps, substeps
    recipe = {"planes": [[0, 1, 0, 0]], "strength": 9810, "anchor": [-1, 0.9, -1, 1, 1, 1]}
    pieces = fracture(cube(), rigid_bodies=True, toughness=toughness, more=json.dumps(recipe))
    before = places(pieces)
    play_to(fps // 2)
    assert (distances(pieces, before).max() < 0.01) == holds


def test_glue_follows_a_new_toughness_and_frame_rate_only_where_selected():
    first = fracture(cube(name="First"), count=4, rigid_bodies=True)
    fracture(cube(name="Second"))
    before = [each.breaking_threshold for each in constraints()]
    with pytest.raises(RuntimeError, match="Select a fragment"):
        bpy.ops.object.fracture_update_glue()
    first[0].select_set(True)
    bpy.context.scene.fracture.toughness *= 6
    bpy.context.scene.render.fps = 48
    bpy.ops.object.fracture_update_glue()
    assert [each.breaking_threshold for each in constraints()] == approx(
        [old * (3 if each.object1 in first else 1) for each, old in zip(constraints(), before)])


def test_a_ring_keeps_its_hole_and_its_helpers_are_hidden():
    bpy.ops.mesh.primitive_torus_add()
    pieces = fracture(bpy.context.object, pattern="slice", divisions=(1, 1, 2), rigid_bodies=True, anchor="bottom")
    assert all(len(piece.children) > 3 for piece in pieces)
    rendered = {each for each in bpy.data.objects if not each.hide_render}
    assert set(bpy.context.visible_objects) == rendered == set(pieces)
    ball = throw((0, 0, 0.8), (0, 0, -5), 4, 0.2, 1)
    before = places(pieces)
    play_to(16)
    assert ball.matrix_world.translation.z < -1 and distances(pieces, before).max() < 1e-3


def test_coarser_levels_are_hidden_and_are_no_bodies():
    pieces = fracture(cube(), count=2, rigid_bodies=True, more='{"levels": [{"count": 2}, {"count": 2}]}')
    assert set(bpy.context.visible_objects) == set(pieces) and len(pieces) == 8
    for level, count in enumerate((2, 4)):
        collection = bpy.data.collections[f"Block Level {level}"]
        assert collection.hide_render and [each.rigid_body for each in collection.objects] == [None] * count


def test_the_manuals_script_makes_a_hole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.read_homefile()
    exec((ROOT / "docs" / "blender.md").read_text().split("```python")[1].split("```")[0], {})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wall.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "wall.blend"))
    pieces = bpy.data.collections["Cube Fragments"].objects
    before = places(pieces)
    play_to(40)
    assert bpy.data.objects["Sphere"].matrix_world.translation.y > 1
    assert 0.6 < standing_share(pieces, before) < 0.99 and places(pieces)[:, 2].min() > -0.03
    assert (tmp_path / "collapse.glb").stat().st_size


def test_a_collapse_goes_to_gltf_and_back(tmp_path):
    scene = bpy.context.scene
    scene.frame_end = 30
    pieces = pillar(count=8, more='{"chipping": 0, "levels": [{"count": 2}]}')
    shown = [*pieces, floor(), throw((0, -0.6, 1), (0, 15, 0), 5, 0.3, 300)]
    names, start, before = [each.name for each in shown], places(pieces), census()
    assert bpy.ops.export_scene.fracture(filepath=str(tmp_path / "collapse.glb")) == {"FINISHED"}
    assert census() == before and scene.frame_current == 1 and places(pieces) == approx(start, abs=1e-5)
    assert bpy.ops.ptcache.bake_all() == {"FINISHED"} and scene.rigidbody_world.point_cache.is_baked
    poses = {}
    for frame in (1, 12, 30):
        scene.frame_set(frame)
        poses[frame] = np.array([each.matrix_world for each in shown])
    assert distances(pieces, start).max() > 1

    data = (tmp_path / "collapse.glb").read_bytes()
    document = json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])
    assert sorted(node["name"] for node in document["nodes"]) == sorted(names)
    interior = next(each for each in document["materials"] if each["name"] == "Block Interior")
    assert "normalTexture" in interior and "baseColorTexture" in interior["pbrMetallicRoughness"]
    assert len(document["animations"]) == 1
    bpy.ops.wm.read_homefile(use_empty=True)
    import_gltf(tmp_path / "collapse.glb")
    for frame, expected in poses.items():
        bpy.context.scene.frame_set(frame)
        assert np.array([bpy.data.objects[name].matrix_world for name in names]) == approx(expected, abs=2e-3)
