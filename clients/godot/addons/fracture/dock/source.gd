@tool
extends RefCounted
## The visible meshes at and under a node, as a GLB in the space of [method frame_of].

const MaterialLinks := preload("material_links.gd")

## Why the node cannot be broken, or nothing.
var error := ""
var warnings := PackedStringArray()
var links := MaterialLinks.new()
## The node that the result replaces.
var original: Node3D

var _pose_in_frame: Transform3D
# The state points to these nodes until it is encoded.
var _scene := Node3D.new()
var _state := GLTFState.new()
var _glb := PackedByteArray()


func _init(selected: Node3D) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if selected == root:
		error = "The scene's root cannot be replaced. Select a node under it, or an instance of this scene in another."
		return
	if selected is CSGShape3D and selected.get_parent() is CSGShape3D:
		error = "%s is part of a CSG shape. Select the topmost shape." % selected.name
		return
	if is_zero_approx(selected.global_basis.orthonormalized().determinant()):
		error = "%s is scaled to nothing." % selected.name
		return
	for node in subtree(selected):
		if node is Breakable3D:
			error = "%s is already broken. Select the mesh that it was made from, and show it again." % node.name
			return
	original = selected
	var body := selected.get_parent() as PhysicsBody3D
	if body and body != root and _drawn_under(body) == _drawn_under(selected):
		original = body
	elif body:
		warnings.append("%s keeps its collision shapes. Disable those that stood for %s." % [body.name, selected.name])
	_pose_in_frame = frame_of(original).inverse() * original.global_transform
	_gather()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_scene.free()


## The node's place without scale or mirroring, along its own axes, with the one nearest to upright as y.
## So bricks follow a wall that is turned, and the bottom is the side that it stands on.
static func frame_of(node: Node3D) -> Transform3D:
	var axes := node.global_basis.orthonormalized()
	var upright := Vector3(axes.x.y, axes.y.y, axes.z.y).abs().max_axis_index()
	var y := axes[upright] * signf(axes[upright].y)
	var x := axes.y if upright == Vector3.AXIS_X else axes.x
	return Transform3D(Basis(x, y, x.cross(y)), node.global_position)


static func subtree(node: Node) -> Array[Node]:
	var nodes := node.find_children("*", "", true, false)
	nodes.push_front(node)
	return nodes


## Whether the original is still in the open scene, at the scale that it was broken at.
func is_current() -> bool:
	if not is_instance_valid(original) or not original.is_inside_tree():
		return false
	var now := frame_of(original).inverse() * original.global_transform
	return now.basis.is_equal_approx(_pose_in_frame.basis)


## Encodes on a thread of the pool.
func encode() -> PackedByteArray:
	var task := WorkerThreadPool.add_task(_encode)
	while not WorkerThreadPool.is_task_completed(task):
		await EditorInterface.get_base_control().get_tree().process_frame
	WorkerThreadPool.wait_for_task_completion(task)
	return _glb


func _encode() -> void:
	links.tint_stand_ins()
	_glb = GLTFDocument.new().generate_buffer(_state)


static func _drawn_under(node: Node) -> Array[Node3D]:
	var drawn: Array[Node3D] = []
	for item in subtree(node):
		var is_csg_operand := item is CSGShape3D and item.get_parent() is CSGShape3D
		if (item is GeometryInstance3D or item is GridMap) and not is_csg_operand:
			if (item as Node3D).is_visible_in_tree():
				drawn.append(item)
	return drawn


func _gather() -> void:
	var to_frame := frame_of(original).inverse()
	_scene.name = "Source"
	for node in _drawn_under(original):
		var copy := _copy(node)
		if copy == null:
			warnings.append("%s has no mesh to break, so it is only hidden." % node.name)
			continue
		copy.transform = to_frame * node.global_transform
		_scene.add_child(copy, true)
		copy.owner = _scene
	if _scene.get_child_count() == 0:
		error = "%s has no visible mesh. Select a mesh, a CSG shape, or a node with some under it." % original.name
	elif GLTFDocument.new().append_from_scene(_scene, _state) != OK:
		error = "Godot cannot export %s as glTF. The output panel has the details." % original.name


func _copy(node: Node3D) -> MeshInstance3D:
	var instance := node as MeshInstance3D
	var shape := node as CSGShape3D
	var mesh: Mesh = instance.mesh if instance else (shape.bake_static_mesh() as Mesh if shape else null)
	if mesh == null or mesh.get_surface_count() == 0:
		return null
	var copy := MeshInstance3D.new()
	copy.name = node.name
	copy.mesh = mesh
	for surface in mesh.get_surface_count():
		var material := instance.get_active_material(surface) if instance else shape.material_override
		copy.set_surface_override_material(
			surface, links.stand_in_for(material if material else mesh.surface_get_material(surface))
		)
	return copy
