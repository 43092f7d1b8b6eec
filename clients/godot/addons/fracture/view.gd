class_name BreakableView
extends RefCounted
## Draws one island, in batches of neighbouring pieces.
##
## A batch that a hit changes is drawn piece by piece, which costs the hit little, until
## [method merge_one] makes one mesh of it again.

const _INTACT := -1

var _meshes: BreakableMeshes
var _style: Style
var _batches: Dictionary[int, Batch] = {}
var _pose: Transform3D


## How all islands of a prop are drawn.
class Style:
	var scenario: RID
	var layers: int
	var materials: Dictionary[String, Material]


class Batch:
	var keys: PackedInt32Array
	var meshes: Array[ArrayMesh] = []
	var instances: Array[RID] = []

	func clear() -> void:
		for instance: RID in instances:
			RenderingServer.free_rid(instance)
		instances.clear()


func _init(meshes: BreakableMeshes, style: Style) -> void:
	_meshes = meshes
	_style = style


## Shows these pieces, and no others. Returns whether there is a batch to merge.
func show_pieces(pieces: PackedInt32Array, exposed: PackedByteArray, pose: Transform3D) -> bool:
	_pose = pose
	var wanted: Dictionary[int, PackedInt32Array] = {}
	if pieces.size() == _meshes.intact_pieces and not exposed.has(1):
		wanted[_INTACT] = PackedInt32Array()
	else:
		for piece: int in pieces:
			var number := _meshes.batches[piece]
			if not wanted.has(number):
				wanted[number] = PackedInt32Array()
			wanted[number].append(2 * piece + exposed[piece])
	for number: int in _batches.keys():
		if not wanted.has(number) or wanted[number] != _batches[number].keys:
			_batches[number].clear()
			_batches.erase(number)
	var unmerged := false
	for number: int in wanted:
		if not _batches.has(number):
			_add_batch(number, wanted[number])
		unmerged = unmerged or _batches[number].meshes.size() > 1
	return unmerged


## Merges one batch that is drawn piece by piece. Returns false if there is none.
func merge_one() -> bool:
	for batch: Batch in _batches.values():
		if batch.meshes.size() > 1:
			batch.meshes = [_meshes.merge(batch.keys)]
			_draw(batch)
			return true
	return false


func place(pose: Transform3D) -> void:
	_pose = pose
	for number: int in _batches:
		for instance: RID in _batches[number].instances:
			RenderingServer.instance_set_transform(instance, pose)


## Draws anew, after the style has changed.
func restyle() -> void:
	for batch: Batch in _batches.values():
		_draw(batch)


func clear() -> void:
	for batch: Batch in _batches.values():
		batch.clear()
	_batches.clear()


## The meshes that are drawn, all in the model's space.
func drawn() -> Array[ArrayMesh]:
	var meshes: Array[ArrayMesh] = []
	for batch: Batch in _batches.values():
		meshes.append_array(batch.meshes)
	return meshes


func _add_batch(number: int, keys: PackedInt32Array) -> void:
	var batch := Batch.new()
	batch.keys = keys
	if number == _INTACT:
		batch.meshes.append(_meshes.intact)
	elif _meshes.batch_meshes.has(keys):
		batch.meshes.append(_meshes.batch_meshes[keys])
	else:
		for key: int in keys:
			batch.meshes.append(_meshes.fragments[key >> 1])
	_batches[number] = batch
	_draw(batch)


func _draw(batch: Batch) -> void:
	batch.clear()
	if not _style.scenario.is_valid():
		return
	for mesh: ArrayMesh in batch.meshes:
		var instance := RenderingServer.instance_create2(mesh.get_rid(), _style.scenario)
		RenderingServer.instance_set_transform(instance, _pose)
		RenderingServer.instance_set_layer_mask(instance, _style.layers)
		batch.instances.append(instance)
		for surface: int in mesh.get_surface_count() if _style.materials else 0:
			var own := mesh.surface_get_material(surface)
			var other: Material = _style.materials.get(own.resource_name if own else "")
			if other:
				RenderingServer.instance_set_surface_override_material(instance, surface, other.get_rid())
