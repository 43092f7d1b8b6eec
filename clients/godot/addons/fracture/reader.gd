@tool
class_name BreakableReader
extends RefCounted
## Fills a [BreakableData] from the JSON of a result and the meshes that Godot parsed.

const _PHYSICS := "extensions/KHR_physics_rigid_bodies/"
## With more than this share of the model missing, cut faces can be seen.
const _OPEN_SHARE := 1e-4

var data := BreakableData.new()

var _json: Dictionary
var _meshes: Array[GLTFMesh]
var _slots: Dictionary[Vector2i, int] = {}


## The value at a path such as "extras/mass", or the fallback.
static func member(value: Variant, path: String, fallback: Variant = null) -> Variant:
	for key: String in path.split("/"):
		if value is not Dictionary:
			return fallback
		var object: Dictionary = value
		value = object.get(key)
	return fallback if value == null else value


func _init(json: Dictionary, meshes: Array[GLTFMesh]) -> void:
	_json = json
	_meshes = meshes


## Returns what is wrong with the document, or an empty string.
func read() -> String:
	var fragments: Dictionary[int, Dictionary] = {}
	for node: Dictionary in _json.get("nodes", []):
		var number: int = member(node, "extras/fragment", -1)
		if number >= 0:
			fragments[number] = node
	for number: int in maxi(fragments.size(), 1):
		if not fragments.has(number):
			return "fragment %d is missing" % number
		_read_fragment(fragments[number])
		if data.masses[number] <= 0 or data.hull_starts[number] == data.hulls.size():
			return "fragment %d lacks its mass or its hulls" % number
	for number: int in fragments.size():
		if not _has_root(number):
			return "fragment %d has a wrong parent" % number
	for bond: Dictionary in member(_json, "extras/fracture/bonds"):
		for end: int in [bond.get("a", -1), bond.get("b", -1)]:
			if not fragments.has(end):
				return "a bond holds fragment %d, which is missing" % end
			data.bond_ends.append(end)
		var area: float = bond.get("area", 0)
		var strength: float = bond.get("strength", -1)
		if area < 0 or strength < 0 or not bond.has("centroid"):
			return "a bond lacks its area, strength or centroid"
		data.bond_centroids.append(_vector(bond, "centroid"))
		data.bond_areas.append(area)
		data.bond_strengths.append(strength)
	if _shows_cut_faces():
		data.slot_hidden.fill(0)
	return ""


func _has_root(fragment: int) -> bool:
	for _level: int in data.parents.size():
		fragment = data.parents[fragment]
		if fragment < 0 or fragment >= data.parents.size():
			break
	return fragment < 0


func _vector(object: Dictionary, path: String) -> Vector3:
	var values: PackedFloat64Array = member(object, path, [0, 0, 0])
	return Vector3(values[0], values[1], values[2])


func _read_fragment(node: Dictionary) -> void:
	var parent: int = member(node, "extras/parent", -1)
	var mass: float = member(node, "extras/mass", 0)
	var turn: PackedFloat64Array = member(node, _PHYSICS + "motion/inertiaOrientation", [0, 0, 0, 1])
	data.parents.append(parent)
	data.anchored.append(1 if member(node, "extras/anchored") else 0)
	data.centers.append(_vector(node, "translation"))
	data.masses.append(mass)
	data.moments.append(_vector(node, _PHYSICS + "motion/inertiaDiagonal"))
	data.axes.append(Quaternion(turn[0], turn[1], turn[2], turn[3]).normalized())
	data.radii.append(0)
	data.frictions.append(1)
	data.restitutions.append(0)
	for index: int in node.get("children", []):
		var child: Dictionary = _json["nodes"][index]
		var mesh: int = child.get("mesh", -1)
		var collider: Dictionary = member(child, _PHYSICS + "collider", {})
		if mesh >= 0:
			_read_surfaces(mesh)
		if collider:
			var hull: int = member(collider, "geometry/mesh")
			_read_hull(hull)
			_read_physics_material(collider)
	data.hull_starts.append(data.hulls.size())
	data.surface_starts.append(data.surfaces.size())


func _read_hull(mesh: int) -> void:
	var corners: PackedVector3Array = _meshes[mesh].mesh.get_surface_arrays(0)[Mesh.ARRAY_VERTEX]
	data.hulls.append(corners)
	for corner: Vector3 in corners:
		data.radii[-1] = maxf(data.radii[-1], corner.length())


func _read_physics_material(collider: Dictionary) -> void:
	var index: int = collider.get("physicsMaterial", -1)
	if index >= 0:
		var material: Dictionary = member(_json, _PHYSICS + "physicsMaterials")[index]
		data.frictions[-1] = material.get("dynamicFriction", 1)
		data.restitutions[-1] = material.get("restitution", 0)


func _read_surfaces(index: int) -> void:
	var mesh := _meshes[index].mesh
	for surface: int in mesh.get_surface_count():
		var source := mesh.get_surface_arrays(surface)
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		var format := 0
		for kind: int in BreakableMeshes.VERTEX_ARRAYS + [Mesh.ARRAY_INDEX]:
			arrays[kind] = source[kind]
			format |= int(source[kind] != null) << kind
		var corners: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		arrays[Mesh.ARRAY_VERTEX] = Transform3D(Basis(), data.centers[-1]) * corners
		var material: int = member(_json["meshes"][index]["primitives"][surface], "material", -1)
		var key := Vector2i(material, format)
		if not _slots.has(key):
			_slots[key] = _slots.size()
			data.slot_materials.append(mesh.get_surface_material(surface))
			var is_cut: bool = material >= 0 and member(_json["materials"][material], "extras/interior")
			data.slot_hidden.append(int(is_cut))
		data.surfaces.append(arrays)
		data.surface_slots.append(_slots[key])


# Gaps and holes do, and so does glass. The inner face of a thickened part counts as a cut face.
func _shows_cut_faces() -> bool:
	var report: Dictionary = member(_json, "extras/fracture")
	if member(report, "volume", 0) < (1 - _OPEN_SHARE) * member(report, "source/volume", 0):
		return true
	for repair: Dictionary in member(report, "source/repairs", []):
		if repair.get("code") == "parts_thickened":
			return true
	for material: Material in data.slot_materials:
		var standard := material as BaseMaterial3D
		if standard and standard.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED:
			return true
	return false
