@tool
class_name BreakableImporter
extends GLTFDocumentExtension
## Makes a [Breakable3D] of a result with [code]layout=bodies[/code] and [code]bonds[/code].
##
## The plugin registers it in the editor. While the game runs, call [method load_file], or register
## it with [method GLTFDocument.register_gltf_document_extension]. It leaves other files alone.

const _DOCUMENT := &"fracture_document"
const _DATA := &"fracture_data"


## Returns the prop in a glTF or GLB file. If it holds none, logs why and returns null.
static func load_file(path: String) -> Breakable3D:
	var importer := BreakableImporter.new()
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	GLTFDocument.register_gltf_document_extension(importer)
	var error := document.append_from_file(path, state)
	GLTFDocument.unregister_gltf_document_extension(importer)
	var problem := refusal(state.json) if error == OK else error_string(error)
	if problem:
		push_error("%s is no breakable prop: %s." % [path, problem])
		return null
	return document.generate_scene(state) as Breakable3D


## Why a glTF document is no breakable prop, or an empty string if it is one.
static func refusal(json: Dictionary) -> String:
	var layout: Variant = BreakableReader.member(json, "extras/fracture/params/layout")
	if layout == null:
		return "it is not a result of Fracture"
	var missing := PackedStringArray()
	if str(layout) != "bodies":
		missing.append("layout=bodies")
	if BreakableReader.member(json, "extras/fracture/bonds") is not Array:
		missing.append("bonds=true")
	return "ask for it with " + " and ".join(missing) if missing else ""


# Godot is left one node to make, in place of a body for each fragment.
func _import_preflight(state: GLTFState, _extensions: PackedStringArray) -> Error:
	var json := state.json
	if refusal(json) or json.has(_DOCUMENT):
		return ERR_SKIP
	json[_DOCUMENT] = json.duplicate()
	if json.erase("animations"):
		push_warning("A Breakable3D plays no animation. For that, ask for a result without bonds.")
	json["nodes"] = [{"name": BreakableReader.member(json, "extras/fracture/params/name", "Prop")}]
	json["scenes"] = [{"nodes": [0]}]
	json["scene"] = 0
	json["extensionsUsed"] = json.get("extensionsUsed", []) + ["GODOT_single_root"]
	state.json = json
	return OK


func _import_post_parse(state: GLTFState) -> Error:
	var document: Dictionary = state.json[_DOCUMENT]
	var reader := BreakableReader.new(document, state.get_meshes())
	var problem := reader.read()
	if problem:
		push_error("The result of Fracture was changed or damaged: %s." % problem)
		return ERR_INVALID_DATA
	state.set_additional_data(_DATA, reader.data)
	return OK


func _generate_scene_node(state: GLTFState, _node: GLTFNode, _parent: Node) -> Node3D:
	var prop := Breakable3D.new()
	prop.data = state.get_additional_data(_DATA)
	return prop
