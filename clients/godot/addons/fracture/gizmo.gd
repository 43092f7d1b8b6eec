@tool
extends EditorNode3DGizmoPlugin
## Lets a click in the viewport select a [Breakable3D].


func _get_gizmo_name() -> String:
	return "Breakable3D"


func _has_gizmo(node: Node3D) -> bool:
	return node is Breakable3D


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var prop := gizmo.get_node_3d() as Breakable3D
	if prop.data:
		gizmo.add_collision_triangles(prop.data.meshes().intact.generate_triangle_mesh())
