@tool
extends EditorPlugin
## Runs each test_ function in turn on the open scene, and quits the editor. A failed check is an error in the log.

var given = JSON.parse_string(OS.get_cmdline_user_args()[0])
var dock
var level


func _ready():
	await EditorInterface.get_resource_filesystem().sources_changed
	await get_tree().process_frame
	EditorInterface.open_scene_from_path("res://level.tscn")
	level = EditorInterface.get_edited_scene_root()
	dock = get_tree().root.find_children("Fracture", "EditorDock", true, false)[0]
	for method in get_script().get_script_method_list():
		if method.name.begins_with("test_"):
			connect_to(given.server, given.token)
			fill(0, 6, "")
			await call(method.name)
			print("done ", method.name)
	EditorInterface.save_scene_as("res://level.tscn", false)
	get_tree().quit()


func check(holds, what):
	if not holds:
		push_error("Not so: %s. The dock says: %s" % [what, dock.messages.get_parsed_text()])


func check_said(text):
	check(text in dock.messages.get_parsed_text(), "it says " + text)


func connect_to(server, token):
	EditorInterface.get_editor_settings().set_setting(dock.SERVER, server)
	EditorInterface.get_editor_settings().set_setting(dock.TOKEN, token)


func fill(preset, count, more):
	dock.form.preset.select(preset)
	dock.form.count.value = count
	dock.form.anchor.select(1)
	dock.form.levels.value = 0
	dock.form.more.text = more


func add(node, title, parent = level):
	node.name = title
	parent.add_child(node)
	node.owner = level
	return node


func add_box(title, parent = level):
	var box = add(MeshInstance3D.new(), title, parent)
	box.mesh = BoxMesh.new()
	return box


func press(node):
	EditorInterface.get_selection().clear()
	if node:
		EditorInterface.get_selection().add_node(node)
	dock.start_button.pressed.emit()


## Returns the prop, if there is one.
func fracture(node):
	press(node)
	if dock.cancel_button.visible:
		await dock.finished
	return EditorInterface.get_selection().get_selected_nodes().filter(func(item): return item != node).pop_back()


func report_of(prop):
	var bytes = FileAccess.get_file_as_bytes(prop.scene_file_path)
	return JSON.parse_string(bytes.slice(20, 20 + bytes.decode_u32(12)).get_string_from_utf8()).extras.fracture


func drawn_by(prop):
	return prop.find_children("*", "MeshInstance3D", true, false).filter(func(item): return item.is_visible_in_tree())


func materials_of(prop):
	var materials = []
	for instance in drawn_by(prop):
		materials += range(instance.mesh.get_surface_count()).map(instance.get_active_material)
	return materials


func bounds_of(instances):
	var points = PackedVector3Array()
	for instance in instances:
		points += instance.global_transform * instance.mesh.get_faces()
	return Array(points).reduce(func(bounds, point): return bounds.expand(point), AABB(points[0], Vector3.ZERO))


func test_presets_are_the_servers():
	check(dock.form.PRESETS.slice(1) == Array(given.presets, TYPE_STRING, "", null), "the presets are the same")


func test_mesh_keeps_its_pose_size_and_material_in_one_undo_step():
	var holder = add(Node3D.new(), "Holder")
	holder.transform = Transform3D(Basis(Vector3.UP, 0.5).scaled_local(Vector3(2, 1, -1)), Vector3(10, 1, 0))
	var wall = add_box("Wall", holder)
	wall.basis = Basis.from_euler(Vector3(-PI / 2, 0.3, 0)).scaled_local(Vector3(1, 0.5, 3))
	wall.position = Vector3.UP
	var paint = ShaderMaterial.new()
	ResourceSaver.save(paint, "res://paint.tres")
	EditorInterface.get_resource_filesystem().update_file("res://paint.tres")
	wall.material_override = load("res://paint.tres")
	fill(1, 6, '{"roughness": 0, "chipping": 0, "stretch": [1, 2, 1], "relax": 10, "name": "100.0"}')
	dock.form.random_seed.value = 1_000_000_000
	dock.form.levels.value = 1
	var prop = await fracture(wall)
	check(prop is Breakable3D and prop.get_parent() == holder and prop.owner == level, "a prop is beside the mesh")
	check(prop.global_basis.is_equal_approx(prop.global_basis.orthonormalized()), "it has no scale")
	check(prop.global_basis.y.is_equal_approx(Vector3.UP) and prop.global_basis.determinant() > 0, "it is upright")
	var before = bounds_of([wall])
	var after = bounds_of(drawn_by(prop))
	check(before.grow(0.002).encloses(after) and after.grow(0.002).encloses(before), "%s is %s" % [after, before])
	check(wall.material_override in materials_of(prop), "it has the mesh's material")
	var report = report_of(prop)
	check(absf(report.volume - 3) < 0.001, "the scale is baked")
	var sent = {"preset": "concrete", "count": 6.0, "seed": 1e9, "anchor": "bottom", "relax": 10.0, "name": "100.0"}
	for key in sent:
		check(report.params[key] == sent[key], key + " was sent")
	check(report.params.levels.size() == 1, "levels was sent")

	var history = get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(level))
	check(not wall.visible, "the mesh is hidden")
	history.undo()
	check(wall.visible and wall.can_process() and holder.get_children() == [wall], "one undo takes it back")
	history.redo()
	check(not wall.visible and prop.owner == level and drawn_by(prop).size() > 0, "redo brings it again")


func test_csg_shape_keeps_its_hole_and_overwrites_nothing():
	var earlier = FileAccess.get_sha256("res://fractured/wall/wall.glb")
	var wall = add(CSGBox3D.new(), "Wall")
	wall.use_collision = true
	wall.material = StandardMaterial3D.new()
	var stripe = Image.create_empty(64, 64, false, Image.FORMAT_RGB8)
	stripe.fill(Color.BLUE)
	stripe.fill_rect(Rect2i(16, 0, 32, 64), Color.RED)
	wall.material.albedo_texture = ImageTexture.create_from_image(stripe)
	wall.material.rim_enabled = true
	var hole = add(CSGBox3D.new(), "Hole", wall)
	hole.operation = CSGShape3D.OPERATION_SUBTRACTION
	hole.size = Vector3(0.5, 0.5, 2)
	hole.material = wall.material
	await get_tree().process_frame
	await fracture(hole)
	check_said("Select the topmost shape")
	var prop = await fracture(wall)
	check(absf(report_of(prop).volume - 0.75) < 0.001, "the hole is there")
	check(materials_of(prop).any(func(item): return item.rim_enabled and item.albedo_texture), "the material is kept")
	check(prop.scene_file_path == "res://fractured/wall_2/wall.glb", "it has a folder of its own")
	check(earlier and earlier == FileAccess.get_sha256("res://fractured/wall/wall.glb"), "the earlier file stays")
	var state = GLTFState.new()
	GLTFDocument.new().append_from_file(prop.scene_file_path, state)
	var color = state.json.materials.back().pbrMetallicRoughness.baseColorFactor
	check(absf(color[0] - color[2]) < 0.05 and color[0] > 0.1 and color[1] < 0.01, "cut faces are purple: %s" % [color])


func test_instance_breaks_with_all_its_visible_meshes():
	var crates = Node3D.new()
	crates.name = "Crates"
	var body = StaticBody3D.new()
	body.process_mode = Node.PROCESS_MODE_ALWAYS
	var collider = CollisionShape3D.new()
	collider.shape = BoxShape3D.new()
	crates.add_child(body, true)
	body.add_child(collider, true)
	for index in 3:
		var crate = MeshInstance3D.new()
		crate.mesh = BoxMesh.new()
		crate.position.x = 2 * index
		crate.visible = index < 2
		crates.add_child(crate, true)
	crates.add_child(Label3D.new(), true)
	for node in crates.find_children("*", "", true, false):
		node.owner = crates
	var scene = PackedScene.new()
	scene.pack(crates)
	crates.free()
	ResourceSaver.save(scene, "res://crates.tscn")
	var instance = add(load("res://crates.tscn").instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE), "Crates")
	instance.position.z = 10
	fill(0, 6, '{"min_distance": 2}')
	var report = report_of(await fracture(instance))
	check(absf(report.volume - 2) < 0.001, "two crates are broken")
	check_said("Label3D has no mesh to break")
	check_said(report.warnings[0].detail)


func test_mesh_takes_its_body_along():
	var body = add(StaticBody3D.new(), "Pillar")
	var box = add_box("Mesh", body)
	box.material_override = StandardMaterial3D.new()
	box.material_override.resource_name = "Marble"
	box.material_override.rim_enabled = true
	fill(0, 6, '{"interior_material": "Marble"}')
	var prop = await fracture(box)
	check(prop.data.slot_materials.all(func(item): return item.rim_enabled), "cut faces can have the mesh's material")
	check(prop.get_parent() == level and not body.visible and not body.can_process(), "the body is replaced")
	get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(level)).undo()


func test_refusals_change_nothing():
	var box = add_box("Refused")
	for refusal in [
		[null, "", "Select one mesh"],
		[level, "", "root cannot be replaced"],
		[add(Node3D.new(), "Empty"), "", "Empty has no visible mesh"],
		[level.get_node("WallBreakable"), "", "is already broken"],
		[box, "{", "More must be a JSON object"],
		[box, "[1]", "More must be a JSON object"],
		[box, '{"layout": "merged"}', "The dock sets layout itself"],
		[box, '{"relax": 1000}', "relax"],
		[box, '{"pattern": "[b]x[/b]"}', "[b]x[/b]"],
		[box, '{"only": "Nowhere"}', "Nowhere"],
	]:
		dock.form.more.text = refusal[1]
		check(await fracture(refusal[0]) == null, "no prop is made")
		check_said(refusal[2])
	check(box.visible and not DirAccess.dir_exists_absolute("res://fractured/refused"), "nothing is changed")
	box.free()


func test_absent_server_and_wrong_token_point_to_the_settings():
	var box = add_box("Unserved")
	for attempt in [
		[given.absent, given.token, "Is the server running?"],
		["", given.token, "http://"],
		[given.server, "", "token"],
		[given.server, "wrong", "token"],
	]:
		connect_to(attempt[0], attempt[1])
		check(await fracture(box) == null, "no prop is made")
		var cause = dock.messages.get_parsed_text().get_slice("The server and its token", 0)
		check(attempt[2] in cause, "it names the cause")
		check_said("Editor Settings")
	box.free()


func test_cancel_frees_the_dock_at_once():
	var box = add_box("Cancelled")
	fill(0, 100_000, '{"relax": 100}')
	press(box)
	var job = dock._job
	while dock.cancel_button.visible and "Cutting" not in dock.messages.get_parsed_text():
		await get_tree().process_frame
	dock.cancel_button.pressed.emit()
	check(dock.start_button.visible, "another run can start")
	await job.tree_exited
	check_said("Cancelled.")
	check(box.visible and not DirAccess.dir_exists_absolute("res://fractured/cancelled"), "nothing is changed")
	box.free()


func test_result_is_kept_if_the_mesh_goes_meanwhile():
	var box = add_box("Gone")
	press(box)
	box.free()
	await dock.finished
	check_said("the result is not in the scene")
	check(ResourceLoader.exists("res://fractured/gone/gone.glb"), "the result is imported")
