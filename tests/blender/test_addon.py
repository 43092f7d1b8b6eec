import os
import subprocess
from math import pi

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from scenes import (IS_EXTENSION, TOKEN, bounds, census, center_of_mass, connect, corner_normals, cube, empty, fracture,
                    module, preferences, volume, world_mesh)
from service import free_port

AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}


def outer_corners(pieces):
    for piece in pieces:
        mesh = piece.data
        for face in mesh.polygons:
            if face.material_index < len(mesh.materials) - 1:
                for loop, vertex in zip(face.loop_indices, face.vertices):
                    yield mesh, face, loop, piece.matrix_world @ mesh.vertices[vertex].co


def smallest(pieces, count=10):
    return [piece.location for piece in sorted(pieces, key=volume)[:count]]


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.5, 1), (-1, 2, 0.5), (-1, -1, -2)])
def test_fragments_fill_a_sheared_child_with_modifiers(scale):
    parent = empty((10, -4, 3))
    parent.rotation_euler, parent.scale = (0.3, 1.2, -0.5), (1, 2, 1.5)
    block = cube(location=(1, 2, 3), rotation_euler=(0.7, -0.2, 2), scale=scale, parent=parent)
    block.modifiers.new("Array", "ARRAY").relative_offset_displace = (1.5, 0.3, 0)
    block.modifiers.new("Bevel", "BEVEL")
    bpy.context.view_layer.update()
    whole, box = abs(volume(block)), bounds([block])
    pieces = fracture(block, count=12)
    assert len(pieces) >= 12
    assert bounds(pieces) == approx(box, abs=1e-4)
    assert sum(map(volume, pieces)) == approx(whole, rel=1e-4)
    for piece in pieces:
        mesh = world_mesh(piece)
        assert all(edge.is_contiguous for edge in mesh.edges) and not piece.data.validate()
        assert center_of_mass(piece).length < 1e-4 and piece.scale[:] == approx((1, 1, 1), abs=1e-5)
    assert block.hide_get() and block.hide_render and len(block.modifiers) == 2


def test_slots_uvs_and_colours_stay_with_their_faces():
    block = cube(scale=(-1, 1, 1))
    mesh = block.data
    red, blue, core = (bpy.data.materials.new(name) for name in ("Red", "Blue", "Core"))
    for material in (red, None, red):
        mesh.materials.append(material)
    block.material_slots[2].link = "OBJECT"
    block.material_slots[2].material = blue
    for face in mesh.polygons:
        face.material_index = round(face.normal.z) + 1
    mesh.uv_layers.new(name="Plan").active_render = True
    mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    for loop in mesh.loops:
        x, y, z = mesh.vertices[loop.vertex_index].co
        mesh.uv_layers["UVMap"].data[loop.index].uv = z, x
        mesh.uv_layers["Plan"].data[loop.index].uv = x, y
        mesh.color_attributes["Paint"].data[loop.vertex_index].color = (z + 1) / 2, 0.25, 1, 1
    pieces = fracture(block, count=8, interior=core)
    for mesh, face, loop, (x, y, z) in outer_corners(pieces):
        assert mesh.materials[:] == [red, None, blue, core] and mesh.uv_layers["Plan"].active_render
        assert face.material_index == round(face.normal.z) + 1
        assert mesh.uv_layers["UVMap"].data[loop].uv[:] == approx((z, -x), abs=1e-4)
        assert mesh.uv_layers["Plan"].data[loop].uv[:] == approx((-x, y), abs=1e-4)
        assert mesh.color_attributes["Paint"].data[loop].color[:] == approx(((z + 1) / 2, 0.25, 1, 1), abs=1e-4)
    assert sum(face.area for piece in pieces for face in piece.data.polygons if face.material_index < 3) == approx(24)


def test_smooth_normals_survive_a_mirroring_stretch_and_cuts_are_flat():
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3)
    bpy.ops.object.shade_smooth()
    ball = bpy.context.object
    ball.scale = -2, 1, 1
    for piece in fracture(ball, count=6):
        mesh, normals = piece.data, corner_normals(piece.data)
        for face in mesh.polygons:
            for loop, vertex in zip(face.loop_indices, face.vertices):
                x, y, z = piece.matrix_world @ mesh.vertices[vertex].co
                assert normals[loop].angle(face.normal if face.material_index else Vector((x / 4, y, z))) < 0.04


@pytest.mark.parametrize("rotation, scale", [((0, 0, 0), (2, 0.25, 1)), ((pi / 2, 0, 0.5), (2, 1, 0.25))])
def test_bricks_lie_in_level_courses_on_a_passive_bottom(rotation, scale):
    wall = cube(rotation_euler=rotation, scale=scale, location=(0, 0, 1))
    pieces = fracture(wall, pattern="brick", brick=(1, 0.5, 0.25), rigid_bodies=True, anchor="bottom", density=500)
    assert len(pieces) == 4 * 4 + 4 * 5
    for piece in pieces:
        low, high = bounds([piece])[:, 2]
        assert high - low == approx(0.25, abs=1e-4)
        assert piece.rigid_body.type == ("PASSIVE" if low < 0.01 else "ACTIVE")
        assert piece.rigid_body.mass == approx(500 * volume(piece), rel=1e-4)


def test_bodies_fall_freely_through_an_original_that_was_a_body():
    block = cube()
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    pieces = fracture(block, count=10, rigid_bodies=True)
    before = np.array([piece.location for piece in pieces])
    for frame in range(1, 14):
        bpy.context.scene.frame_set(frame)
    moves = np.array([piece.matrix_world.translation for piece in pieces]) - before
    assert moves == approx(np.tile((0, 0, -9.81 / 8), (10, 1)), abs=0.1)


@pytest.mark.parametrize("pattern", ["impact", "empty"])
def test_small_fragments_crowd_at_the_cursor_or_a_lone_empty(pattern):
    point = Vector((5.6, 0.5, -0.6))
    if pattern == "impact":
        bpy.context.scene.cursor.location = point
    block = cube(location=(5, 0, 0), rotation_euler=(0, 0, 0.2))
    pieces = fracture(block, pattern=pattern, radius=0.1, guide=empty(point))
    assert max((place - point).length for place in smallest(pieces)) < 0.3


def test_children_of_an_empty_are_sites():
    guide = empty((0, 0, 0.5))
    empty((0, 0, 0.2), guide), empty((0, 0, -0.2), guide)
    pieces = fracture(cube(), pattern="empty", guide=guide, count=30)
    assert sorted(piece.location.z for piece in pieces) == approx([-0.25, 0.75])


def test_sites_follow_the_middle_of_a_bevelled_curve():
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.6, location=(0, 0, 0.5))
    ring = bpy.context.object
    ring.data.bevel_depth = 0.4
    pieces = fracture(cube(), pattern="curve", guide=ring, count=300, radius=0.1)
    assert all(abs(place.xy.length - 0.6) < 0.15 and abs(place.z - 0.5) < 0.15 for place in smallest(pieces))
    assert len(bpy.data.curves) == 1


@pytest.mark.parametrize("kind", ["EMITTER", "HAIR"])
def test_a_particle_on_each_vertex_gives_octants(kind):
    block = cube(location=(3, 1, 2), rotation_euler=(0.2, 0.4, 0.1))
    particles = block.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    particles.type, particles.count, particles.emit_from, particles.use_emit_random = kind, 8, "VERT", False
    pieces = fracture(block, pattern="particles", guide=block)
    centers = np.array([block.matrix_world.inverted() @ piece.location for piece in pieces])
    assert abs(centers) == approx(np.full((8, 3), 0.5), abs=1e-4)


@pytest.mark.parametrize("setting", ["preset", "pattern"])
def test_every_choice_in_the_menu_breaks_a_pane(setting):
    choices = {item.identifier for item in bpy.context.scene.fracture.bl_rna.properties[setting].enum_items}
    for choice in sorted(choices - {"empty", "curve", "particles"}):
        pane = cube(scale=(1, 0.1, 1))
        pane.name = choice
        assert len(fracture(pane, count=20, **{setting: choice})) > 5, choice


def test_the_menu_has_the_servers_presets(daemon):
    listed = daemon.get("/v1/presets", AUTHORIZED).json()["presets"]
    menu = bpy.context.scene.fracture.bl_rna.properties["preset"].enum_items
    assert set(menu.keys()) == {preset["name"] for preset in listed} | {"none"}


def test_levels_give_their_finest():
    pieces = fracture(cube(), count=3, more='{"levels": [{"count": 2}]}')
    assert len(pieces) == 6 and sum(map(volume, pieces)) == approx(8, rel=1e-5)


def test_a_script_breaks_the_active_mesh_or_every_selected_one():
    blocks = [cube(name=name, location=(4 * number, 0, 0)) for number, name in enumerate("ABC")]
    for each in *blocks, empty((0, 0, 0)):
        each.select_set(True)
    fracture(blocks[0], count=3)
    assert [block.hide_get() for block in blocks] == [True, False, False]
    bpy.ops.object.fracture(selected=True)
    for block, x in zip(blocks, (0, 4, 8)):
        pieces = bpy.data.collections[f"{block.name} Fragments"].objects
        assert block.hide_get() and bounds(pieces)[:, 0] == approx((x - 1, x + 1), abs=1e-4)


def test_one_bad_object_among_the_selected_is_named_and_nothing_changes():
    good = cube(name="Good")
    cube(name="Tiny", scale=(0.1, 0.1, 0.1))
    good.select_set(True)
    bpy.context.scene.fracture.more = '{"gap": 0.6, "count": 4}'
    before = census()
    with pytest.raises(RuntimeError, match="Tiny: "):
        bpy.ops.object.fracture(selected=True)
    assert census() == before and not good.hide_get()


def test_each_part_has_its_own_interior_with_its_maps():
    block = cube()
    red, blue = (bpy.data.materials.new(name) for name in ("Red", "Blue"))
    red.diffuse_color, blue.use_nodes = (0.5, 0, 0, 1), True
    image = bpy.data.images.new("Paint", 2, 2)
    image.pixels = (0, 0, 0.7, 1) * 4
    image.pack()
    texture = blue.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    blue.node_tree.links.new(texture.outputs[0], blue.node_tree.nodes["Principled BSDF"].inputs["Base Color"])
    block.data.materials.append(red)
    block.data.materials.append(blue)
    array = block.modifiers.new("Array", "ARRAY")
    array.relative_offset_displace = (2, 0, 0)
    bpy.ops.object.modifier_apply(modifier="Array")
    for face in block.data.polygons:
        face.material_index = face.center.x > 2
    for piece in fracture(block, count=10, more='{"overlaps": "separate", "interior_finish": "stone"}'):
        interior = piece.data.materials[max(face.material_index for face in piece.data.polygons)]
        assert np.argmax(interior.diffuse_color[:3]) == (2 if piece.location.x > 2 else 0)
        maps = [node.image for node in interior.node_tree.nodes if node.type == "TEX_IMAGE"]
        assert [(each.size[:], each.colorspace_settings.name) for each in maps] == [
            ((256, 256), "sRGB"), ((256, 256), "Non-Color")]
    assert len(bpy.data.images) == 3


def test_glass_is_glass_inside():
    block, glass, materials = cube(), bpy.data.materials.new("Glass"), module("materials")
    glass.use_nodes = True
    materials.transmission(materials.principled(glass)).default_value = 1
    block.data.materials.append(glass)
    assert materials.describe(fracture(block, count=2)[0].data.materials[1]).transmission > 0.5


@pytest.mark.skipif(not IS_EXTENSION, reason="Only Blender 4.2 has extensions and an offline mode")
def test_the_zip_is_a_valid_extension_that_heeds_offline_mode():
    subprocess.run([os.environ["FRACTURE_TEST_BLENDER"], "--command", "extension", "validate",
                    os.environ["FRACTURE_TEST_ADDON"]], check=True)
    assert not bpy.app.online_access
    # The name is not one that the add-on takes for this machine's, yet a request would stay on it.
    preferences().server = preferences().server.replace("127.0.0.1", "127.1")
    refused("Allow Online Access", cube())


def test_a_warning_is_the_servers(daemon):
    status = module("operators").status
    assert len(fracture(cube(), more='{"planes": [[1, 0, 0, 0]], "extent": 0.001}')) == 1
    report = daemon.fracture(headers=AUTHORIZED, box="2,2,2", planes="1,0,0,0", extent=0.001,
                             format="json").json()["fracture"]
    assert status.messages[1:] == [("WARNING", report["warnings"][0]["detail"])]


def refused(words, target, **settings):
    before = census()
    with pytest.raises(RuntimeError, match=words) as caught:
        fracture(target, **settings)
    assert "Traceback" not in str(caught.value)
    assert census() == before and not target.hide_get() and bpy.ops.object.fracture.poll()


@pytest.mark.parametrize("words, settings", [
    ("relax", {"more": '{"relax": 500}'}),
    ("JSON object", {"more": "relax=5"}),
    ("sets format itself", {"more": '{"format": "obj"}'}),
    ("needs a guide", {"pattern": "curve"}),
    ("all three sizes", {"pattern": "brick", "brick": (1, 0, 0)}),
])
def test_bad_settings_change_nothing(words, settings):
    refused(words, cube(), **settings)


def test_unusable_objects_change_nothing():
    refused("scaled flat", cube(scale=(1, 0, 1)))
    block = cube()
    refused("not a curve", block, pattern="curve", guide=block)
    refused("no particles", block, pattern="particles")
    block.data.clear_geometry()
    refused("no faces", block, pattern="auto")


def test_a_wrong_token_or_server_is_named(daemon):
    block = cube()
    connect(daemon.port, "wrong")
    refused("token", block)
    port = free_port()
    connect(port)
    refused(str(port), block)
    preferences().server = ""
    refused("Preferences", block)
