@tool
class_name BreakableMeshes
extends RefCounted
## Merges the surfaces of fragments into meshes, and keeps those that every copy of a prop needs.
##
## A mesh is named by a list of keys. A key is twice a fragment's number, plus 1 with its cut faces.

const VERTEX_ARRAYS: Array[int] = [
	Mesh.ARRAY_VERTEX,
	Mesh.ARRAY_NORMAL,
	Mesh.ARRAY_TANGENT,
	Mesh.ARRAY_COLOR,
	Mesh.ARRAY_TEX_UV,
	Mesh.ARRAY_TEX_UV2,
]
## The most coarsest pieces of a batch. More save draw calls, and take longer to merge after a hit.
const _BATCH_PIECES := 48

## The unbroken prop.
var intact: ArrayMesh
## The number of pieces in [member intact].
var intact_pieces: int
## For each fragment, the batch of neighbours that it is drawn with.
var batches := PackedInt32Array()
## The mesh of each unbroken batch, by its keys.
var batch_meshes: Dictionary[PackedInt32Array, ArrayMesh] = {}
## Each fragment by itself, with its cut faces.
var fragments: Array[ArrayMesh] = []

# The data owns this object, so a strong reference would keep both for ever.
var _owner: WeakRef


func _init(data: BreakableData) -> void:
	_owner = weakref(data)
	var roots: Array[int] = []
	roots.assign(data.roots())
	intact = merge(_closed_keys(roots))
	intact_pieces = roots.size()
	if Engine.is_editor_hint():
		return
	batches.resize(data.parents.size())
	_divide(data.centers, roots)
	for fragment: int in data.parents.size():
		fragments.append(merge([2 * fragment + 1]))
		var root := fragment
		while data.parents[root] >= 0:
			root = data.parents[root]
		batches[fragment] = batches[root]


## One mesh with a surface for each slot.
func merge(keys: PackedInt32Array) -> ArrayMesh:
	var data: BreakableData = _owner.get_ref()
	var merged: Dictionary[int, Array] = {}
	for key: int in keys:
		for surface: int in range(data.surface_starts[key >> 1], data.surface_starts[(key >> 1) + 1]):
			var slot := data.surface_slots[surface]
			if data.slot_hidden[slot] and not key & 1:
				continue
			if merged.has(slot):
				_append(merged[slot], data.surfaces[surface])
			else:
				merged[slot] = data.surfaces[surface].duplicate(true)
	var mesh := ArrayMesh.new()
	for slot: int in merged:
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, merged[slot])
		mesh.surface_set_material(mesh.get_surface_count() - 1, data.slot_materials[slot])
	return mesh


func _append(target: Array, source: Array) -> void:
	var offset := len(target[Mesh.ARRAY_VERTEX])
	var indices: PackedInt32Array = target[Mesh.ARRAY_INDEX]
	var added: PackedInt32Array = source[Mesh.ARRAY_INDEX]
	for index: int in added:
		indices.append(index + offset)
	for kind: int in VERTEX_ARRAYS:
		if source[kind] != null:
			@warning_ignore("unsafe_method_access")  # Packed arrays have no common type.
			target[kind].append_array(source[kind])


func _closed_keys(pieces: Array[int]) -> PackedInt32Array:
	var keys := PackedInt32Array(pieces.map(func(piece: int) -> int: return 2 * piece))
	keys.sort()
	return keys


# Halves the pieces across their longest extent until they fit a batch.
func _divide(centers: PackedVector3Array, pieces: Array[int]) -> void:
	if pieces.size() <= _BATCH_PIECES:
		for piece: int in pieces:
			batches[piece] = batch_meshes.size()
		var keys := _closed_keys(pieces)
		batch_meshes[keys] = merge(keys)
		return
	var bounds := AABB(centers[pieces[0]], Vector3.ZERO)
	for piece: int in pieces:
		bounds = bounds.expand(centers[piece])
	var axis := bounds.get_longest_axis_index()
	pieces.sort_custom(func(a: int, b: int) -> bool: return centers[a][axis] < centers[b][axis])
	_divide(centers, pieces.slice(0, pieces.size() >> 1))
	_divide(centers, pieces.slice(pieces.size() >> 1))
