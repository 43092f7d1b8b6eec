@tool
extends RefCounted
## Keeps Godot's materials, which glTF cannot hold, across the trip to the server. Each travels as a plain stand-in
## whose extras name its file, and material_import.gd puts it back.

const KEY := "godot_material"

var _stand_ins: Dictionary[Material, StandardMaterial3D] = {}
var _color_maps: Dictionary[StandardMaterial3D, Image] = {}
## Materials that are built into a scene or a mesh, by the name of the file that each gets beside the result.
var _built_in: Dictionary[String, Material] = {}


func stand_in_for(material: Material) -> StandardMaterial3D:
	if material == null or material in _stand_ins:
		return _stand_ins[material] if material else null
	var link := "material_%d.tres" % _built_in.size()
	if material.is_built_in():
		_built_in[link] = material
	else:
		link = ResourceUID.path_to_uid(material.resource_path)
	var stand_in := StandardMaterial3D.new()
	stand_in.resource_name = material.resource_name if material.resource_name else link.get_file().get_basename()
	stand_in.set_meta("extras", {KEY: link})
	stand_in.albedo_color = Color.GRAY
	var standard := material as BaseMaterial3D
	if standard:
		stand_in.albedo_color = standard.albedo_color
		if standard.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA:
			stand_in.transparency = standard.transparency
		var image := standard.albedo_texture.get_image() if standard.albedo_texture else null
		if image:
			_color_maps[stand_in] = image
	_stand_ins[material] = stand_in
	return stand_in


## Gives each stand-in the mean colour of its texture, from which the server colours cut faces.
func tint_stand_ins() -> void:
	for stand_in in _color_maps:
		var image: Image = _color_maps[stand_in].duplicate()
		if not image.is_compressed() or image.decompress() == OK:
			image.generate_mipmaps()
			image.resize(1, 1, Image.INTERPOLATE_TRILINEAR)
			stand_in.albedo_color *= image.get_pixel(0, 0)


func save_built_in(folder: String) -> Error:
	for file in _built_in:
		var status := ResourceSaver.save(_built_in[file].duplicate(), folder.path_join(file))
		if status != OK:
			return status
	return OK
