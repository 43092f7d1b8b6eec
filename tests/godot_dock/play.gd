extends SceneTree
## Plays the scene that driver.gd saved. Once the props are removed, no ray may meet anything where they stood.


func _initialize():
	var level = load("res://level.tscn").instantiate()
	root.add_child(level)
	await settle()
	var props = level.find_children("*Breakable", "", true, false)
	var counted = props.size() == 3
	var places = props.map(func(prop): return prop.global_position)
	var stood = places.all(is_solid)
	for prop in props:
		prop.free()
	await settle()
	print("props counted: %s, solid: %s, originals solid: %s" % [counted, stood, places.any(is_solid)])
	quit()


func settle():
	for step in 3:
		await physics_frame


func is_solid(place):
	var ray = PhysicsRayQueryParameters3D.create(place + Vector3(0.01, 5, 0.01), place)
	return not root.world_3d.direct_space_state.intersect_ray(ray).is_empty()
