@tool
extends RefCounted
## Saves a result in the project, and puts it in the original's place.

const Source := preload("source.gd")
const FOLDER := "res://fractured"
const MAX_NAME_LENGTH := 50


## A path in a folder that does not exist yet, since the importer writes images beside the result.
static func unused_path(title: String) -> String:
	# Godot overlooks a folder whose name starts with a dot, and a node's name has none.
	var stem := title.left(MAX_NAME_LENGTH).to_snake_case().validate_filename()
	var folder := FOLDER.path_join(stem)
	var number := 1
	while DirAccess.dir_exists_absolute(folder) or FileAccess.file_exists(folder):
		number += 1
		folder = FOLDER.path_join("%s_%d" % [stem, number])
	return folder.path_join(stem + ".glb")


static func save(result: PackedByteArray, source: Source, path: String) -> Error:
	var status := DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	if status != OK:
		return status
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file == null:
		return FileAccess.get_open_error()
	if not file.store_buffer(result):
		return ERR_FILE_CANT_WRITE
	file.close()
	return source.links.save_built_in(path.get_base_dir())


## Returns null if the import fails.
static func import(path: String) -> PackedScene:
	var files := EditorInterface.get_resource_filesystem()
	# A scan that is under way may have passed the folder, and no other starts before it ends.
	while files.is_scanning():
		await files.get_tree().process_frame
	files.scan()
	await files.sources_changed
	return load(path) if ResourceLoader.exists(path) else null


## One step of the scene's history.
static func replace(original: Node3D, prop: Node3D) -> void:
	var root := EditorInterface.get_edited_scene_root()
	var parent := original.get_parent_node_3d()
	var frame := Source.frame_of(original)
	prop.name = original.name + "Breakable"
	prop.top_level = original.top_level
	prop.transform = parent.global_transform.affine_inverse() * frame if parent else frame

	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Fracture " + original.name, UndoRedo.MERGE_DISABLE, root)
	history.add_do_method(original, "add_sibling", prop, true)
	history.add_do_property(prop, "owner", root)
	history.add_do_reference(prop)
	history.add_undo_method(original.get_parent(), "remove_child", prop)
	_change(original, "visible", false)
	# This takes bodies and areas out of the physics world, even inside an instance. The loop sees to the exceptions.
	_change(original, "process_mode", Node.PROCESS_MODE_DISABLED)
	for node in Source.subtree(original):
		if node.process_mode != Node.PROCESS_MODE_INHERIT and node != original:
			_change(node, "process_mode", Node.PROCESS_MODE_INHERIT)
		if node is CollisionObject3D:
			_change(node, "disable_mode", CollisionObject3D.DISABLE_MODE_REMOVE)
		elif node is CSGShape3D or node is GridMap:
			_change(node, "collision_layer", 0)
			_change(node, "collision_mask", 0)
	history.commit_action()
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(prop)


static func _change(node: Node, property: StringName, value: Variant) -> void:
	if node.get(property) == value or node.owner == null:
		return
	var root := EditorInterface.get_edited_scene_root()
	var history := EditorInterface.get_editor_undo_redo()
	history.add_do_property(node, property, value)
	history.add_undo_property(node, property, node.get(property))
	# A change inside an instance is saved only if its children are editable.
	var instance := node.owner
	while instance != root:
		history.add_do_method(root, "set_editable_instance", instance, true)
		history.add_undo_method(root, "set_editable_instance", instance, root.is_editable_instance(instance))
		instance = instance.owner
