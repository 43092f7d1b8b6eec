extends Node3D
## A click throws a ball, a right click is a blast, and R makes the props whole.

const _BLAST_IMPULSE := 5000.0
const _BLAST_RADIUS := 0.6
const _BALL_SECONDS := 20.0

@export_custom(PROPERTY_HINT_NONE, "suffix:m") var ball_radius := 0.15
@export_custom(PROPERTY_HINT_NONE, "suffix:kg") var ball_mass := 200.0
@export_custom(PROPERTY_HINT_NONE, "suffix:m/s") var ball_speed := 25.0

@onready var _camera: Camera3D = $Camera


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	var key := event as InputEventKey
	if click and click.pressed:
		var direction := _camera.project_ray_normal(click.position)
		if click.button_index == MOUSE_BUTTON_LEFT:
			throw(_camera.global_position, direction)
		elif click.button_index == MOUSE_BUTTON_RIGHT:
			blast(_camera.global_position, direction)
	elif key and key.pressed and key.keycode == KEY_R:
		for prop: Breakable3D in [$Wall, $Barrel, $Pillar]:
			prop.reset()


func throw(from: Vector3, direction: Vector3) -> RigidBody3D:
	var sphere := SphereShape3D.new()
	sphere.radius = ball_radius
	var collider := CollisionShape3D.new()
	collider.shape = sphere
	var look := CSGSphere3D.new()
	look.radius = ball_radius
	var ball := RigidBody3D.new()
	ball.add_child(collider)
	ball.add_child(look)
	ball.mass = ball_mass
	ball.continuous_cd = true
	ball.position = from
	ball.linear_velocity = direction * ball_speed
	add_child(ball)
	get_tree().create_timer(_BALL_SECONDS).timeout.connect(ball.queue_free)
	return ball


func blast(from: Vector3, direction: Vector3) -> void:
	var ray := PhysicsRayQueryParameters3D.create(from, from + 100 * direction)
	var found := get_world_3d().direct_space_state.intersect_ray(ray)
	if found.get("collider") is Breakable3D:
		var prop: Breakable3D = found["collider"]
		var point: Vector3 = found["position"]
		prop.hit(point, direction * _BLAST_IMPULSE, _BLAST_RADIUS)
