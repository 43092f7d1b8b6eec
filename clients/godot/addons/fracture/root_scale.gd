@tool
extends EditorScenePostImportPlugin
## Scales an imported [Breakable3D] by the option Root Scale, which Godot applies only to meshes.


func _post_process(scene: Node) -> void:
	var prop := scene as Breakable3D
	if prop and get_option_value(&"nodes/apply_root_scale"):
		var size: float = get_option_value(&"nodes/root_scale")
		prop.scale = Vector3.ONE * size
