## Importing, hits, levels, debris, signals and errors of Breakable3D.
extends "case.gd"

const WALL = "res://demo/props/wall.glb"
const BLOW = Vector3(0, 0, -2000)


class Errors:
	extends Logger
	var messages = []

	func _log_error(_function, _file, _line, code, _rationale, _notify, _type, _traces):
		messages.append(code)


func add(path, place = Transform3D()):
	var prop = load(path).instantiate()
	prop.transform = place
	scene.add_child(prop)
	return prop


func add_floor(height):
	var ground = StaticBody3D.new()
	ground.add_child(CollisionShape3D.new())
	ground.get_child(0).shape = WorldBoundaryShape3D.new()
	ground.position.y = height
	scene.add_child(ground)


func add_ball(place, velocity, mass):
	var ball = RigidBody3D.new()
	ball.add_child(CollisionShape3D.new())
	ball.get_child(0).shape = SphereShape3D.new()
	ball.get_child(0).shape.radius = 0.15
	ball.position = place
	ball.linear_velocity = velocity
	ball.mass = mass
	ball.continuous_cd = true
	scene.add_child(ball)
	return ball


func record(event):
	var calls = []
	event.connect(func(...arguments): calls.append(arguments))
	return calls


func groups(prop):
	return prop.get_islands().map(func(island): return island.pieces)


func draw_calls(island):
	return island.view.drawn().reduce(func(sum, mesh): return sum + mesh.get_surface_count(), 0)


func check_error(action, words):
	var errors = Errors.new()
	OS.add_logger(errors)
	printerr("<expected>")
	action.call()
	printerr("</expected>")
	OS.remove_logger(errors)
	check(errors.messages.any(func(text): return words in text), "an error names %s: %s" % [words, errors.messages])


func test_other_files_import_as_before():
	for name in ["no_bonds.glb", "nodes.glb", "plain.gltf"]:
		var other = load("res://results/" + name).instantiate()
		check(other is not Breakable3D and other.find_children("*", "MeshInstance3D"), name + " has its meshes")
		if name == "no_bonds.glb":
			check(other.find_children("*", "RigidBody3D").size() == 30, "each fragment is a body")
		other.free()


func test_loading_at_run_time_gives_the_same_prop():
	var imported = add(WALL)
	var loaded = BreakableImporter.load_file(WALL)
	scene.add_child(loaded)
	for prop in [imported, loaded]:
		prop.hit(Vector3.ZERO, BLOW)
	check(groups(loaded).size() > 5 and groups(loaded) == groups(imported), "both break alike")


func test_root_scale_is_applied():
	var prop = load("res://results/doubled.glb").instantiate()
	scene.add_child(prop)
	check(is_equal_approx(mass_of(prop.get_islands()), 8 * 1500), "twice the size has eight times the mass")


func test_saved_copies_break_apart_from_each_other():
	var source = BreakableImporter.load_file("res://results/levels.glb")
	source.toughness = 0.5
	var packed = PackedScene.new()
	packed.pack(source)
	source.free()
	ResourceSaver.save(packed, "user://saved.tscn")
	var first = add("user://saved.tscn")
	var second = add("user://saved.tscn", Transform3D(Basis(), Vector3(9, 0, 0)))
	first.hit(Vector3.ZERO, BLOW)
	check(groups(first).size() > 1 and groups(second).size() == 1, "only the one that is hit breaks")
	var broken = groups(first)
	second.hit(second.position, BLOW)
	first.reset()
	check(groups(first).size() == 1 and second.toughness == 0.5, "reset makes it whole")
	first.hit(Vector3.ZERO, BLOW)
	check(groups(first) == broken and groups(second) == broken, "each starts with all its bonds")


func test_a_body_has_the_inertia_and_material_of_the_file():
	var island = add("res://results/loose.glb", Transform3D(Basis(Vector3.UP, 0.5))).get_islands()[0]
	await wait(0.05)
	var state = PhysicsServer3D.body_get_direct_state(island.body)
	var turn = Basis(Vector3.UP, 0.5)
	var box = Basis.from_scale(Vector3(4 + 0.0625, 9 + 0.0625, 9 + 4) * 1500 / 12)
	var product = state.inverse_inertia_tensor * turn * box * turn.transposed()
	for axis in 3:
		check(product[axis].distance_to(Basis()[axis]) < 1e-3, "the inertia is a box's: %s" % product)
	check(is_equal_approx(1 / state.inverse_mass, 1500), "the mass is a box's")
	for pair in [[PhysicsServer3D.BODY_PARAM_FRICTION, 0.3], [PhysicsServer3D.BODY_PARAM_BOUNCE, 0.2]]:
		check(is_equal_approx(PhysicsServer3D.body_get_param(island.body, pair[0]), pair[1]), "the material holds")


func test_principal_axes_of_a_slanted_island():
	var data = add("res://results/loose.glb").data
	for pieces in [[0, 1], [2, 7, 9], [3, 4, 5, 20]]:
		var sum = BreakableInertia.new(data, pieces)
		for axis in 3:
			var moment = 0.0
			for piece in pieces:
				var own = sum.frame.basis[axis] * Basis(data.axes[piece])
				var arm = (data.centers[piece] - sum.frame.origin).cross(sum.frame.basis[axis])
				moment += (own * own).dot(data.moments[piece]) + data.masses[piece] * arm.length_squared()
			check(absf(moment / sum.moments[axis] - 1) < 1e-3, "the moment is that about its axis")


func test_bonds_break_by_the_rule():
	var prop = add(WALL)
	var cracks = record(prop.cracked)
	var point = Vector3(0.3, 0.2, 0.1)
	var count = 0
	var area = 0.0
	prop.toughness = 20
	for bond in prop.data.bond_areas.size():
		var disc = sqrt(prop.data.bond_areas[bond] / PI)
		var distance = maxf(0, prop.data.bond_centroids[bond].distance_to(point) - disc)
		if 2000 / 0.001 * (1 - distance / 0.5) > 20 * prop.data.bond_strengths[bond]:
			count += 1
			area += prop.data.bond_areas[bond]
	prop.hit(point, BLOW, 0.5)
	prop.hit(point, BLOW, 0.5)
	check(cracks.size() == 1 and cracks[0].slice(0, 3) == [point, BLOW, count], "%d break once: %s" % [count, cracks])
	check(is_equal_approx(cracks[0][3], area), "their area is reported")


func test_freed_pieces_are_reported_and_share_the_impulse():
	var prop = add(WALL)
	var whole = standing_mass(prop)
	var loose = record(prop.detached)
	prop.hit(Vector3.ZERO, BLOW, 0.5)
	var islands = loose.map(func(arguments): return arguments[0])
	var momentum = islands.reduce(func(sum, each): return sum + each.linear_velocity * each.mass, Vector3.ZERO)
	check(islands.size() == groups(prop).size() - 1, "each new island is reported")
	check(is_equal_approx(mass_of(islands) + standing_mass(prop), whole), "no mass is lost")
	check(-momentum.z > 1000 and momentum.length() <= 2000, "they share the impulse: %s" % momentum)


func test_islands_inherit_velocity_and_spin():
	var prop = add("res://results/loose.glb")
	prop.toughness = 1e-9
	prop.get_islands()[0].linear_velocity = Vector3(1, 2, 3)
	prop.get_islands()[0].angular_velocity = Vector3.UP
	prop.hit(Vector3.ZERO, Vector3(0, 0, 1e-3), 5)
	check(groups(prop).size() == 30, "all bonds break")
	for island in prop.get_islands():
		var expected = Vector3(1, 2, 3) + Vector3.UP.cross(island.position)
		check(island.linear_velocity.distance_to(expected) < 1e-3, "it moves as its parent did")
		check(island.angular_velocity.distance_to(Vector3.UP) < 1e-3, "it spins as its parent did")


func test_a_moved_turned_and_scaled_prop_breaks_alike():
	var place = Transform3D(Basis(Vector3(1, 2, 3).normalized(), 1).scaled(Vector3.ONE * 2), Vector3(20, 5, -7))
	var plain = add(WALL)
	var placed = add(WALL, place)
	var moved = add(WALL)
	moved.transform = place.orthonormalized().translated(Vector3.UP * 30)
	var point = Vector3(0.4, 0.3, 0)
	plain.hit(point, BLOW)
	placed.hit(place * point, BLOW * 4)
	moved.hit(moved.transform * point, BLOW)
	for prop in [placed, moved]:
		check(groups(prop).size() > 5 and groups(prop) == groups(plain), "the same pieces come loose")
		var found = ray(prop.transform * Vector3(-1.2, -0.7, 1), prop.transform * Vector3(-1.2, -0.7, 0))
		check(found.position.distance_to(prop.transform * Vector3(-1.2, -0.7, 0.125)) < 0.01, "it collides in place")
		check(prop.get_island(found.rid).anchored, "a ray leads to the island")


func test_each_hit_swaps_one_level():
	var prop = add("res://results/levels.glb")
	var swaps = record(prop.swapped)
	var depth = func(piece):
		var parent = prop.data.parents[piece]
		return 0 if parent < 0 else 1 if prop.data.parents[parent] < 0 else 2
	for level in [0, 1, 2, 2]:
		prop.hit(Vector3.ZERO, BLOW / 4, 0.4)
		var deepest = groups(prop).map(func(pieces): return Array(pieces).map(depth).max()).max()
		check(deepest == level and swaps.is_empty() == (level == 0), "level %d is in play" % level)
		check(is_equal_approx(mass_of(prop.get_islands()), 1500), "no mass is lost")
	check(Array(swaps[0][1]).all(func(child): return prop.data.parents[child] == swaps[0][0]), "children are named")
	prop.reset()
	swaps.clear()
	prop.hit(Vector3.ZERO, BLOW / 4, 0.4)
	prop.hit(Vector3.ZERO, BLOW * 1e-7, 0.4)
	check(swaps.is_empty(), "a weak hit swaps nothing")


func test_debris_fades_over_budget_and_after_sleep():
	add_floor(-1)
	var prop = add(WALL)
	var removed = record(prop.debris_removed)
	var limit = 0.01 * standing_mass(prop)
	var debris = func(): return prop.get_islands().filter(func(each): return each.mass < limit)
	prop.max_debris = 5
	prop.debris_lifetime = 0
	prop.min_speed = 100
	prop.hit(Vector3.ZERO, BLOW, 0.5)
	var before = debris.call()
	var others = groups(prop).size() - before.size()
	before.sort_custom(func(a, b): return a.mass > b.mass)
	await wait(0.5)
	check(removed.is_empty(), "fading takes a second")
	await wait(12)
	check(debris.call().size() == 5 and debris.call().all(before.slice(0, 5).has), "the heaviest stay")
	prop.debris_lifetime = 1
	await wait(2.1)
	check(removed.size() == before.size() and groups(prop).size() == others, "only debris is removed")


func test_collisions_obey_speed_and_layers():
	var prop = add(WALL)
	var cracks = record(prop.cracked)
	var weight = add_ball(Vector3(0, 1.155, 0), Vector3.ZERO, 1e5)
	await wait(1)
	check(cracks.is_empty() and weight.position.y > 1.1, "resting weight breaks nothing")
	weight.free()
	prop.collision_layer = 2
	prop.collision_mask = 2
	check(ray(Vector3.BACK, Vector3.FORWARD, 1).is_empty() and ray(Vector3.BACK, Vector3.FORWARD, 2), "layers hold")
	var ball = add_ball(Vector3.BACK, Vector3.FORWARD * 25, 110)
	await wait(0.2)
	check(cracks.is_empty() and ball.position.z < -1, "a ball in another layer passes")
	add_ball(Vector3.BACK, Vector3.FORWARD * 25, 110).collision_mask = 2
	await wait(0.1)
	check(cracks and cracks[0][1].distance_to(Vector3.FORWARD * 2750) < 60, "the impulse is mass times speed")


func test_a_ball_bursts_a_loose_prop_and_adds_no_energy():
	add_floor(0)
	var prop = add("res://demo/props/barrel.glb")
	prop.toughness = 0.2
	var ball = add_ball(Vector3(0, 0.5, 2), Vector3.FORWARD * 25, 110)
	await wait(0.2)
	var energy = 110 * ball.linear_velocity.length_squared()
	for island in prop.get_islands():
		energy += island.mass * island.linear_velocity.length_squared()
	check(groups(prop).size() > 20, "the barrel bursts")
	check(energy < 110 * 25 * 25, "no energy is added")


func test_draw_calls_stay_few():
	check(draw_calls(add(WALL).get_islands()[0]) == 1, "an intact wall has no cut faces")
	check(draw_calls(add("res://demo/props/barrel.glb").get_islands()[0]) == 2, "one for each outer material")
	check(draw_calls(add("res://results/gap.gltf").get_islands()[0]) == 2, "a gap shows cut faces")
	var prop = add("res://results/many.glb", Transform3D(Basis(), Vector3(20, 0, 0)))
	prop.hit(prop.position, BLOW, 0.5)
	await wait(0.3)
	var standing = prop.get_islands()[0]
	check(standing.pieces.size() > 450 and draw_calls(standing) <= 32, "what stands is drawn in batches")
	var slots = standing.view.drawn().map(func(mesh): return mesh.get_surface_count())
	check(1 in slots and 2 in slots, "only batches at the hole have cut faces")


func test_it_leaves_and_enters_the_tree_as_it_is():
	var prop = add(WALL)
	prop.hit(Vector3.ZERO, BLOW)
	var broken = groups(prop)
	scene.remove_child(prop)
	check(ray(Vector3(1.3, 0, 1), Vector3(1.3, 0, -1)).is_empty(), "it is gone")
	scene.add_child(prop)
	check(ray(Vector3(1.3, 0, 1), Vector3(1.3, 0, -1)) and groups(prop) == broken, "it is back")


func test_a_receiver_may_reset_it():
	var prop = add(WALL)
	var cracks = record(prop.cracked)
	prop.cracked.connect(prop.reset.unbind(4))
	add_ball(Vector3.BACK, Vector3.FORWARD * 25, 110)
	await wait(0.5)
	check(cracks and groups(prop).size() == 1, "it is whole")


func test_a_receiver_may_take_it_out_of_the_tree():
	var prop = add(WALL)
	var removed = record(prop.debris_removed)
	prop.debris_removed.connect(scene.remove_child.bind(prop).unbind(1), CONNECT_ONE_SHOT)
	prop.max_debris = 0
	prop.hit(Vector3.ZERO, BLOW)
	await wait(1.1)
	check(removed.size() > 1 and not prop.is_inside_tree(), "all that faded is reported")
	prop.free()


func test_a_disabled_prop_does_not_collide():
	scene.process_mode = Node.PROCESS_MODE_DISABLED
	var prop = add(WALL)
	check(ray(Vector3.BACK, Vector3.FORWARD).is_empty(), "it starts with no body")
	check_error(prop.hit.bind(Vector3.ZERO, BLOW), "running scene")
	scene.process_mode = Node.PROCESS_MODE_INHERIT
	check(ray(Vector3.BACK, Vector3.FORWARD), "it collides once enabled")
	prop.process_mode = Node.PROCESS_MODE_DISABLED
	check(ray(Vector3.BACK, Vector3.FORWARD).is_empty(), "it is gone again")


func test_debris_does_not_fade_in_flight():
	add_floor(-0.125)
	var prop = load("res://results/loose.glb").instantiate()
	prop.rotation.x = PI / 2
	prop.debris_mass_share = 2
	prop.debris_lifetime = 1
	scene.add_child(prop)
	await wait(1.2)
	var island = prop.get_islands()[0]
	check(PhysicsServer3D.body_get_direct_state(island.body).sleeping, "it sleeps")
	island.linear_velocity = Vector3.UP * 20
	await wait(2.5)
	check(prop.get_islands() == [island], "it is still there")


func test_parts_keep_half_of_their_fall_and_then_take_no_hits():
	add_floor(-2)
	var prop = add("res://results/loose.glb", Transform3D(Basis(Vector3.RIGHT, PI / 2)))
	prop.toughness = 1e-4
	await prop.cracked
	var fall = sqrt(2 * 9.8 * 1.875)
	var momentum = prop.get_islands().reduce(func(sum, each): return sum + each.linear_velocity.y * each.mass, 0.0)
	check(-momentum / 1500 > 0.25 * fall and -momentum / 1500 < 0.55 * fall, "they go on: %f" % (momentum / 1500))
	var graced = func(): return prop.get_islands().filter(func(each): return each.grace_left > 0).size()
	check(graced.call() == 29, "what came loose takes no hits")
	await wait(0.15)
	check(graced.call() == 0, "that lasts 0.1 s")


func test_errors_name_their_cause():
	check_error(BreakableImporter.load_file.bind("res://results/no_bonds.glb"), "bonds=true")
	check_error(BreakableImporter.load_file.bind("res://results/nodes.glb"), "layout=bodies")
	check_error(BreakableImporter.load_file.bind("res://results/plain.gltf"), "not a result")
	check_error(BreakableImporter.load_file.bind("res://results/absent.glb"), "absent.glb")
	var json = JSON.parse_string(FileAccess.get_file_as_string("res://results/gap.gltf"))
	json.extras.fracture.bonds[0].b = 99
	FileAccess.open("user://damaged.gltf", FileAccess.WRITE).store_string(JSON.stringify(json))
	check_error(BreakableImporter.load_file.bind("user://damaged.gltf"), "fragment 99")
	check_error(add.bind(WALL, Transform3D(Basis.from_scale(Vector3(1, 2, 1)))), "scale")
	var prop = add(WALL)
	check_error(prop.hit.bind(Vector3.INF, BLOW), "finite")
	check_error(prop.hit.bind(Vector3.ZERO, BLOW, -1), "radius")
	check_error(prop.set.bind("toughness", 0), "toughness")
	for option in ["min_speed", "debris_mass_share", "debris_lifetime", "max_debris"]:
		check_error(prop.set.bind(option, -1), option)
		check(prop.get(option) > 0, option + " keeps its value")
	check_error(prop.set.bind("min_speed", NAN), "min_speed")
	check(groups(prop).size() == 1, "it is unharmed")
	scene.remove_child(prop)
	check_error(prop.hit.bind(Vector3.ZERO, BLOW), "running scene")
	prop.free()
