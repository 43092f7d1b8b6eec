## Runs every method whose name starts with test_, each in a new scene. Prints "passed" if all do.
extends SceneTree

var story = JSON.parse_string(OS.get_cmdline_user_args()[0])
var scene: Node3D
var failed := false


func _initialize():
	for method in get_method_list():
		if method.name.begins_with("test_"):
			scene = Node3D.new()
			root.add_child(scene)
			await physics_frame
			await call(method.name)
			scene.free()
	print("failed" if failed else "passed")
	quit(int(failed))


func check(holds, claim):
	if not holds:
		failed = true
		printerr("Not so: ", claim)


func wait(seconds):
	for step in ceili(seconds * Engine.physics_ticks_per_second):
		await physics_frame


func ray(from, to, mask = 0xffffffff):
	return root.world_3d.direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(from, to, mask))


func standing_mass(prop):
	return mass_of(prop.get_islands().filter(func(island): return island.anchored))


func mass_of(islands):
	return islands.reduce(func(sum, island): return sum + island.mass, 0.0)


func place_of(prop, piece):
	for island in prop.get_islands():
		if piece in island.pieces:
			return island.pose * prop.data.centers[piece]
