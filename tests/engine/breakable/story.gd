## The story of tests/breakable/story.json, in the demo's scene. A second argument is a folder for pictures.
extends "case.gd"


func test_story():
	var demo = load("res://demo/demo.tscn").instantiate()
	scene.add_child(demo)
	var props = ["Wall", "Barrel", "Pillar"].map(demo.get_node)
	for prop in props:
		prop.debris_lifetime = 0
		prop.max_debris = 1000
	await stand(props)
	await throw_ball(demo, props[0])
	await knock_out_foot(props[2])
	await rest(props)


func picture(name):
	if OS.get_cmdline_user_args().size() > 1:
		RenderingServer.force_draw()
		root.get_texture().get_image().save_png(OS.get_cmdline_user_args()[1].path_join(name + ".png"))


func stand(props):
	var starts = props.map(func(prop): return prop.get_islands()[0].position)
	await wait(story.stand.seconds)
	for i in props.size():
		var islands = props[i].get_islands()
		var movement = islands[0].position.distance_to(starts[i])
		check(islands.size() == 1, "%s is one body" % props[i].name)
		check(movement <= story.stand.most_movement, "%s stands still: %f" % [props[i].name, movement])
	picture("1-stand")


func throw_ball(demo, wall):
	var front = Vector3(0, story.ball.height, 2)
	var back = Vector3(0, story.ball.height, -1)
	var whole = standing_mass(wall)
	check(ray(front, back).get("collider") == wall, "a ray finds the wall")
	demo.ball_radius = story.ball.radius
	demo.ball_mass = story.ball.mass
	demo.ball_speed = story.ball.speed
	var ball = demo.throw(front, Vector3.FORWARD)
	await wait(0.25)
	picture("2-ball")
	await wait(1.75)
	check(ray(front, back).is_empty(), "a ray passes through the hole")
	check(ball.position.z < -1, "the ball went through: %s" % ball.position)
	var share = standing_mass(wall) / whole
	check(share >= story.ball.least_standing_share, "the rest stands: %f" % share)
	picture("3-hole")


func knock_out_foot(pillar):
	var centers = Array(pillar.data.centers)
	var top = centers.find(centers.reduce(func(a, b): return a if a.y > b.y else b))
	var height = place_of(pillar, top).y
	var foot = Vector3(pillar.position.x, story.foot.height, pillar.position.z)
	pillar.hit(foot, Vector3.FORWARD * story.foot.impulse, story.foot.radius)
	await wait(0.3)
	picture("4-foot")
	await wait(0.7)
	picture("5-fall")
	await wait(2)
	check(height - place_of(pillar, top).y >= story.foot.least_fall, "the pillar's top falls")


func rest(props):
	await wait(story.rest.seconds)
	var piled = 0
	for prop in props:
		for island in prop.get_islands().filter(func(each): return not each.anchored):
			var speed = island.linear_velocity.length()
			check(speed <= story.rest.most_speed, "a piece of %s rests: %f" % [prop.name, speed])
			var depth = maxf(deepest_overlap(island), -island.position.y)
			check(depth <= story.rest.most_depth, "a piece of %s is not sunk in: %f" % [prop.name, depth])
			var below = PhysicsRayQueryParameters3D.create(island.position, island.position + Vector3.DOWN)
			below.exclude = [island.body]
			piled += int(root.world_3d.direct_space_state.intersect_ray(below).get("collider") is Breakable3D)
	check(piled > 0, "pieces lie on each other")
	picture("6-rest")


func deepest_overlap(island):
	var query = PhysicsShapeQueryParameters3D.new()
	var place = PhysicsServer3D.body_get_state(island.body, PhysicsServer3D.BODY_STATE_TRANSFORM)
	var depth = 0.0
	query.exclude = [island.body]
	for shape in PhysicsServer3D.body_get_shape_count(island.body):
		query.shape_rid = PhysicsServer3D.body_get_shape(island.body, shape)
		query.transform = place * PhysicsServer3D.body_get_shape_transform(island.body, shape)
		var points = root.world_3d.direct_space_state.collide_shape(query)
		for i in range(0, points.size(), 2):
			depth = maxf(depth, points[i].distance_to(points[i + 1]))
	return depth
