## Hits the wall in a GLB file. Arguments: the file, and the hit as JSON. Prints its measures as JSON.
extends SceneTree


func _initialize():
	var wall = BreakableImporter.load_file(OS.get_cmdline_user_args()[0])
	var hit = JSON.parse_string(OS.get_cmdline_user_args()[1])
	var point = Vector3(hit.point[0], hit.point[1], hit.point[2])
	var impulse = Vector3(hit.impulse[0], hit.impulse[1], hit.impulse[2])
	var intact = wall.data.meshes().intact
	var measures = {"host": "Godot, Jolt", "bond_work": INF, "whole_hit": INF, "triangles": 0}
	measures.draw_calls = intact.get_surface_count()
	for surface in measures.draw_calls:
		measures.triangles += roundi(intact.surface_get_array_index_len(surface) / 3.0)
	root.add_child(wall)
	for run in hit.runs:
		wall.reset()
		await physics_frame
		await physics_frame
		var graph = wall.data.new_graph()
		var pieces = wall.data.roots()
		var start = Time.get_ticks_usec()
		graph.islands(graph.hit(pieces, point, 1000 * impulse.length(), hit.radius, BreakableGraph.Damage.new()))
		var middle = Time.get_ticks_usec()
		wall.hit(point, impulse, hit.radius)
		measures.whole_hit = minf(measures.whole_hit, (Time.get_ticks_usec() - middle) / 1e6)
		measures.bond_work = minf(measures.bond_work, (middle - start) / 1e6)
		measures.freed = wall.get_islands().size() - 1
	print(JSON.stringify(measures))
	quit()
