@tool
extends EditorPlugin
## Adds Fracture to the editor.

const Gizmo := preload("gizmo.gd")
const RootScale := preload("root_scale.gd")

var _importer := BreakableImporter.new()
var _root_scale := RootScale.new()
var _gizmo := Gizmo.new()


func _enter_tree() -> void:
	GLTFDocument.register_gltf_document_extension(_importer)
	add_scene_post_import_plugin(_root_scale)
	add_node_3d_gizmo_plugin(_gizmo)


func _exit_tree() -> void:
	GLTFDocument.unregister_gltf_document_extension(_importer)
	remove_scene_post_import_plugin(_root_scale)
	remove_node_3d_gizmo_plugin(_gizmo)
