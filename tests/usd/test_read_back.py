"""OpenUSD validates each result, and finds in it what the GLB of the same job holds."""

import json

import numpy as np
import pytest
from pxr import Ar, Gf, Usd, UsdGeom, UsdPhysics, UsdShade, UsdValidation

import meshes
from results import Gltf
from test_materials import BLUE, RED, data_uri, png, scene

KHR = "KHR_physics_rigid_bodies"
NAMES = ["interior", "", "2 'b\"\\\n\x01\x7f@</x>", "Tür\u2028", "a b", "a_b", "a_b_7", "a-b", "x" * 5000, "x" * 5001]
IMAGES = [png(RED, BLUE), png(BLUE, RED), png(RED + b"\x80", BLUE + b"\xff")]
SURFACE = {"friction": 0.75, "restitution": 0.25}
CORNERS = np.random.default_rng(1).random((12, 4))


@pytest.fixture
def both(daemon, tmp_path):
    def run(mesh=meshes.U, allowed=(), **parameters):
        usdz, glb = (daemon.fracture(mesh, **{"count": 6, **parameters}, format=name).expect(200).body
                     for name in ("usdz", "glb"))
        (tmp_path / "out.usdz").write_bytes(usdz)
        stage = Usd.Stage.Open(str(tmp_path / "out.usdz"))
        context = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
        assert [found.GetErrorAsString() for found in context.Validate(stage) if found.GetName() not in allowed] == []
        assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Y", 1)
        return stage, Gltf(glb)

    return run


def report(stage):
    return json.loads(stage.GetRootLayer().customLayerData["fracture"])


def child(stage, node):
    return stage.GetDefaultPrim().GetChild(node["name"])


def shown_mesh(prim):
    (mesh,) = (each for each in prim.GetChildren() if UsdGeom.Mesh(each).ComputePurpose() == "default")
    return UsdGeom.Mesh(mesh)


def positions(mesh):
    points = np.array(mesh.GetPointsAttr().Get())
    assert np.array_equal(mesh.GetExtentAttr().Get(), [points.min(0), points.max(0)])
    assert UsdGeom.Mesh.ValidateTopology(mesh.GetFaceVertexIndicesAttr().Get(), mesh.GetFaceVertexCountsAttr().Get(),
                                         len(points))[0]
    return points[np.array(mesh.GetFaceVertexIndicesAttr().Get())].reshape(-1, 3, 3)


def primvar(mesh, name):
    values = UsdGeom.PrimvarsAPI(mesh).GetPrimvar(name)
    assert values.GetInterpolation() == "faceVarying"
    return np.array(values.ComputeFlattened()).reshape(mesh.GetFaceCount(), 3, -1)


def flipped(uvs):
    return uvs * (1, -1) + (0, 1)


def pairs(prim, gltf, node):
    """Each primitive of the node with the mesh, the faces and the material that stand for it."""
    mesh = shown_mesh(prim)
    shown = node if "mesh" in node else gltf.document["nodes"][node["children"][0]]
    subsets = UsdShade.MaterialBindingAPI(mesh).GetMaterialBindSubsets()
    materials = prim.GetStage().GetDefaultPrim().GetChild("Materials").GetChildren()
    for subset, primitive in zip(subsets, gltf.document["meshes"][shown["mesh"]]["primitives"], strict=True):
        material, _ = UsdShade.MaterialBindingAPI(subset).ComputeBoundMaterial()
        assert material.GetPrim() == materials[primitive["material"]]
        yield primitive, mesh, np.array(subset.GetIndicesAttr().Get()), material


def check_node(prim, gltf, node):
    placed = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(Usd.TimeCode.Default())
    assert placed == Gf.Matrix4d().SetTranslate(node.get("translation", (0, 0, 0)))
    extras = {each.GetBaseName(): each.Get() for each in prim.GetAuthoredPropertiesInNamespace("userProperties")}
    assert extras == node.get("extras", {})
    for primitive, mesh, faces, _ in pairs(prim, gltf, node):
        assert np.array_equal(positions(mesh)[faces], gltf.corners(primitive, "POSITION"))
        assert np.array_equal(primvar(mesh, "normals")[faces], gltf.corners(primitive, "NORMAL"))
        for name, usd_name in ("TEXCOORD_0", "st"), ("TEXCOORD_1", "st1"):
            if name in primitive["attributes"]:
                assert np.allclose(primvar(mesh, usd_name)[faces], flipped(gltf.corners(primitive, name)), atol=1e-5)


def check_body(prim, gltf, node):
    mass, motion = UsdPhysics.MassAPI(prim), node["extensions"][KHR].get("motion")
    assert mass.GetMassAttr().Get() == pytest.approx(node["extras"]["mass"])
    is_kinematic = UsdPhysics.RigidBodyAPI(prim).GetKinematicEnabledAttr().Get()
    assert is_kinematic == (not motion or motion.get("isKinematic", False))
    if motion:
        axes = mass.GetPrincipalAxesAttr().Get()
        assert list(mass.GetDiagonalInertiaAttr().Get()) == pytest.approx(motion["inertiaDiagonal"])
        assert [*axes.imaginary, axes.real] == pytest.approx(motion["inertiaOrientation"], abs=1e-6)
    holders = [node, *(gltf.document["nodes"][index] for index in node.get("children", []))]
    colliders = [found for each in holders if (found := each.get("extensions", {}).get(KHR, {}).get("collider"))]
    hulls = [each for each in prim.GetChildren() if each.HasAPI(UsdPhysics.CollisionAPI)]
    for hull, collider in zip(hulls, colliders, strict=True):
        shape = gltf.document["meshes"][collider["geometry"]["mesh"]]
        assert (hull.GetName(), UsdGeom.Mesh(hull).ComputePurpose()) == (shape["name"], "guide")
        assert UsdPhysics.MeshCollisionAPI(hull).GetApproximationAttr().Get() == "convexHull"
        assert np.array_equal(positions(UsdGeom.Mesh(hull)), gltf.corners(shape["primitives"][0], "POSITION"))
        material = UsdPhysics.MaterialAPI(UsdShade.MaterialBindingAPI(hull).ComputeBoundMaterial("physics")[0])
        assert (material.GetStaticFrictionAttr().Get(), material.GetDynamicFrictionAttr().Get()) == (0.75, 0.75)
        assert material.GetRestitutionAttr().Get() == 0.25


@pytest.mark.parametrize("job", [{}, {"roughness": 0.02}, {"mesh": b"", "box": "4,3,1", "count": 2500}],
                         ids=["plain", "rough", "long"])
def test_fragments_are_those_of_the_glb(both, job):
    stage, gltf = both(**job)
    assert len(stage.GetDefaultPrim().GetChildren()) == len(gltf.nodes) + 1
    for node in gltf.nodes[::len(gltf.nodes) // 20 + 1]:
        check_node(child(stage, node), gltf, node)
    assert report(stage)["sites"] == gltf.report["sites"] and not stage.HasAuthoredTimeCodeRange()


@pytest.mark.parametrize("layout", ["nodes", "bodies", "ucx"])
def test_bodies_have_their_hulls_and_a_joint_for_each_bond(both, layout):
    stage, gltf = both(layout=layout, physics="true", bonds="true", anchor="0,0,0,0.1,0.1,0.1", **SURFACE)
    assert {node["extras"]["anchored"] for node in gltf.nodes} == {True, False}
    for node in gltf.nodes:
        check_node(child(stage, node), gltf, node)
        check_body(child(stage, node), gltf, node)
    parsed = UsdPhysics.LoadUsdPhysicsFromRange(stage, ["/"])
    paths, joints = parsed[UsdPhysics.ObjectType.FixedJoint]
    assert len(parsed[UsdPhysics.ObjectType.RigidBody][0]) == len(gltf.nodes)
    for (_, joint), bond in zip(sorted(zip(paths, joints)), gltf.report["bonds"], strict=True):
        assert joint.isValid and joint.breakForce == pytest.approx(bond["strength"])
        for body, place, end in zip((joint.body0, joint.body1), (joint.localPose0Position, joint.localPose1Position),
                                    "ab"):
            node = gltf.nodes[bond[end]]
            assert body.name == node["name"]
            assert np.allclose(np.add(place, node["translation"]), bond["centroid"], atol=1e-5)


def test_each_level_is_a_variant(both):
    stage, gltf = both(levels='[{"count":2},{"count":2}]', layout="bodies", bonds="true", **SURFACE)
    levels = stage.GetDefaultPrim().GetVariantSet("level")
    assert levels.GetVariantSelection() == "finest" and len(levels.GetVariantNames()) == 3
    joints = [UsdPhysics.Joint(prim) for prim in stage.Traverse() if prim.IsA(UsdPhysics.Joint)]
    assert joints and all(stage.GetPrimAtPath(joint.GetBody1Rel().GetTargets()[0]) for joint in joints)
    for each in gltf.document["scenes"]:
        levels.SetVariantSelection(each.get("name", "finest"))
        nodes = [gltf.document["nodes"][index] for index in gltf.document["nodes"][each["nodes"][0]]["children"]]
        assert sum(prim.HasAPI(UsdPhysics.RigidBodyAPI) for prim in stage.Traverse()) == len(nodes)
        for node in nodes:
            check_node(child(stage, node), gltf, node)
            check_body(child(stage, node), gltf, node)


@pytest.mark.parametrize("shift", [0, 1e6])
def test_a_merged_mesh_numbers_its_fragments(both, shift):
    mesh = scene([{}, {}], nodes=[{"mesh": i, "translation": [shift, 2 * i, 0]} for i in range(2)])
    stage, gltf = both(mesh, layout="merged", physics="true")
    prim = stage.GetDefaultPrim().GetChild("fragments")
    check_node(prim, gltf, gltf.root)
    for primitive, mesh, faces, _ in pairs(prim, gltf, gltf.root):
        numbers = np.array(UsdGeom.PrimvarsAPI(mesh).GetPrimvar("fragment").Get())
        assert np.array_equal(numbers[faces], gltf.corners(primitive, "_FRAGMENT")[:, 0, 0])
    assert report(stage)["pieces"] == gltf.report["pieces"]


def test_the_animation_has_the_poses_of_the_glb(both):
    stage, gltf = both(animate="explode", layout="bodies", **SURFACE)
    (animation,) = gltf.document["animations"]
    for moves, turns in zip(animation["channels"][::2], animation["channels"][1::2]):
        node = gltf.document["nodes"][moves["target"]["node"]]
        check_body(child(stage, node), gltf, node)
        times = gltf.array(animation["samplers"][moves["sampler"]]["input"])[:, 0].astype(float)
        places, turns = (gltf.array(animation["samplers"][each["sampler"]]["output"]).tolist()
                         for each in (moves, turns))
        turns = [Gf.Quatf(w, x, y, z) for x, y, z, w in turns]
        assert times[-1] * stage.GetTimeCodesPerSecond() <= stage.GetEndTimeCode()
        for key in range(len(times) - 1):
            code = (0.75 * times[key] + 0.25 * times[key + 1]) * stage.GetTimeCodesPerSecond()
            wanted = Gf.Matrix4d().SetRotate(Gf.Rotation(Gf.Quatd(Gf.Slerp(0.25, turns[key], turns[key + 1]))))
            wanted.SetTranslateOnly(Gf.Lerp(0.25, Gf.Vec3d(places[key]), Gf.Vec3d(places[key + 1])))
            found = UsdGeom.Xformable(child(stage, node)).ComputeLocalToWorldTransform(code)
            assert np.allclose(found, wanted, atol=1e-4)


def source(shader, name):
    """The shader that feeds an input, and the name of its output."""
    (found,), _ = shader.GetInput(name).GetConnectedSources()
    return UsdShade.Shader(found.source.GetPrim()), found.sourceName


def values(shader, *names):
    return [shader.GetInput(name).Get() for name in names]


def surfaces(stage):
    return [UsdShade.Material(prim).ComputeSurfaceSource()[0]
            for prim in stage.GetDefaultPrim().GetChild("Materials").GetChildren()]


def test_maps_keep_their_images_factors_and_places(both):
    transform = {"offset": [0.25, 0.125], "rotation": 0.5, "scale": [2, 3]}
    metal = {"baseColorFactor": [0.5, 0.25, 1, 0.75], "metallicFactor": 0.25, "roughnessFactor": 0.5,
             "baseColorTexture": {"index": 2, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}},
             "metallicRoughnessTexture": {"index": 1}}
    material = {"pbrMetallicRoughness": metal, "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": True,
                "normalTexture": {"index": 0, "scale": 0.5}, "occlusionTexture": {"index": 1, "strength": 0.25},
                "emissiveTexture": {"index": 0}, "emissiveFactor": [1, 0.5, 0],
                "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4},
                               "KHR_materials_clearcoat": {"clearcoatFactor": 0.5}}}
    mesh = scene([material], {"TEXCOORD_0": CORNERS[:, :2], "TEXCOORD_1": CORNERS[:, 2:]},
                 extensionsUsed=["KHR_texture_transform", *material["extensions"]],
                 textures=[{"source": 0}, {"source": 1}, {"source": 2, "sampler": 0}],
                 samplers=[{"wrapS": 33071, "wrapT": 33648}], images=[{"uri": data_uri(image)} for image in IMAGES])
    # These two warn of any normal map whose strength is not 1.
    stage, gltf = both(mesh, allowed=["NonCompliantScaleValues", "NonCompliantBiasValues"])
    for node in gltf.nodes:
        check_node(child(stage, node), gltf, node)
    surface = surfaces(stage)[0]
    assert values(surface, "opacityThreshold", "clearcoat") == [0.25, 0.5]
    assert "dropped_materials" not in [warning["code"] for warning in report(stage)["warnings"]]
    for name, output, image, space, scale, bias in [
        ("diffuseColor", "rgb", 2, "sRGB", (0.5, 0.25, 1, 0.75), (0, 0, 0, 0)),
        ("opacity", "a", 2, "sRGB", (0.5, 0.25, 1, 0.75), (0, 0, 0, 0)),
        ("roughness", "g", 1, "raw", (1, 0.5, 0.25, 1), (0, 0, 0, 0)),
        ("metallic", "b", 1, "raw", (1, 0.5, 0.25, 1), (0, 0, 0, 0)),
        ("normal", "rgb", 0, "raw", (1, 1, 2, 1), (-0.5, -0.5, -1, 0)),
        ("occlusion", "r", 1, "raw", (0.25, 1, 1, 1), (0.75, 0, 0, 0)),
        ("emissiveColor", "rgb", 0, "sRGB", (4, 2, 0, 1), (0, 0, 0, 0)),
    ]:
        texture, found = source(surface, name)
        assert [found, *values(texture, "sourceColorSpace", "scale", "bias")] == [output, space, scale, bias]
        assert values(texture, "wrapS", "wrapT") == (["clamp", "mirror"] if image == 2 else ["repeat"] * 2)
        asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(texture.GetInput("file").Get().resolvedPath))
        assert bytes(asset.GetBuffer()) == IMAGES[image]

    def turned(points, angle):
        return points @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]

    placing, _ = source(source(surface, "diffuseColor")[0], "st")
    scale, degrees, offset = values(placing, "scale", "rotation", "translation")
    uvs = CORNERS[:, 2:]
    wanted = turned(uvs * transform["scale"], -transform["rotation"]) + transform["offset"]
    assert np.allclose(turned(flipped(uvs) * scale, np.radians(degrees)) + offset, flipped(wanted), atol=1e-5)
    assert values(source(placing, "in")[0], "varname") == ["st1"]


def test_vertex_colours_take_in_their_material(both):
    factor = [0.5, 0.25, 1, 0.5]
    stage, gltf = both(scene([{"pbrMetallicRoughness": {"baseColorFactor": factor}, "alphaMode": "BLEND"}],
                             {"COLOR_0": CORNERS, "_HEAT": CORNERS[:, :3]}))
    for node in gltf.nodes:
        primitive, mesh, faces, _ = next(pairs(child(stage, node), gltf, node))
        colors = np.dstack([primvar(mesh, "displayColor"), primvar(mesh, "displayOpacity")])
        assert np.allclose(colors[faces], gltf.corners(primitive, "COLOR_0") * factor, atol=1e-6)
        assert np.array_equal(primvar(mesh, "_HEAT")[faces], gltf.corners(primitive, "_HEAT"))
    for name, wanted in ("diffuseColor", "displayColor"), ("opacity", "displayOpacity"):
        assert values(source(surfaces(stage)[0], name)[0], "varname") == [wanted]


def test_names_stay_text(both):
    stage, gltf = both(scene([{"name": name} for name in NAMES]), name="1 'a\\\" ü", count=30)
    materials = stage.GetDefaultPrim().GetChild("Materials").GetChildren()
    assert stage.GetDefaultPrim().GetDisplayName() == gltf.root["name"]
    assert [prim.GetDisplayName() or prim.GetName() for prim in materials if prim.GetName() != "_"] == [
        each["name"] for each in gltf.document["materials"] if each["name"]]
    assert stage.GetDefaultPrim().GetPrimAtPath("Materials/interior").GetAttribute("userProperties:interior").Get()
    assert report(stage)["parts"] == gltf.report["parts"]
    for node in gltf.nodes:
        check_node(child(stage, node), gltf, node)
