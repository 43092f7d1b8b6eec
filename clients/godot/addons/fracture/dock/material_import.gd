@tool
extends GLTFDocumentExtension
## While a result is imported, swaps the stand-ins of material_links.gd for the project's own materials.

const MaterialLinks := preload("material_links.gd")


func _import_post_parse(state: GLTFState) -> Error:
	var materials := state.get_materials()
	var stand_ins := materials.duplicate()
	for index in materials.size():
		var linked := _linked(materials[index], state.base_path)
		if linked:
			materials[index] = linked
	state.set_materials(materials)
	for mesh: GLTFMesh in state.get_meshes():
		for surface in mesh.mesh.get_surface_count():
			var index := stand_ins.find(mesh.mesh.get_surface_material(surface))
			if index >= 0:
				mesh.mesh.set_surface_material(surface, materials[index])
	return OK


static func _linked(stand_in: Material, folder: String) -> Material:
	var extras: Variant = stand_in.get_meta("extras", {})
	if extras is not Dictionary or MaterialLinks.KEY not in extras:
		return null
	var link := str(extras[MaterialLinks.KEY])
	var path := link if link.contains("://") else folder.path_join(link)
	var material := load(path) as Material if ResourceLoader.exists(path, "Material") else null
	if material == null:
		push_warning("Fracture: the material %s is missing, so a plain one takes its place." % path)
	return material
