@tool
extends EditorPlugin
## Adds Fracture to the editor.

const Dock := preload("dock/dock.gd")
const Gizmo := preload("gizmo.gd")
const RootScale := preload("root_scale.gd")

var _importer := BreakableImporter.new()
var _root_scale := RootScale.new()
var _gizmo := Gizmo.new()
var _dock: Dock


func _enter_tree() -> void:
	GLTFDocument.register_gltf_document_extension(_importer)
	add_scene_post_import_plugin(_root_scale)
	add_node_3d_gizmo_plugin(_gizmo)
	_dock = Dock.new()
	add_dock(_dock)


func _exit_tree() -> void:
	remove_dock(_dock)
	_dock.free()
	GLTFDocument.unregister_gltf_document_extension(_importer)
	remove_scene_post_import_plugin(_root_scale)
	remove_node_3d_gizmo_plugin(_gizmo)
