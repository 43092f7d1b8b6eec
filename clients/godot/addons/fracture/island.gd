class_name BreakableIsland
extends RefCounted
## Pieces of a [Breakable3D] that are bonded, and so are one body of [PhysicsServer3D].

const _CONTACTS_A_PIECE := 16
const _MOST_CONTACTS := 512

## The body, for [PhysicsServer3D]. It is invalid once the island is removed.
var body := PhysicsServer3D.body_create()
## The numbers of its fragments in the file.
var pieces := PackedInt32Array()
## Whether it is static. All that has a path to an anchor is one island.
var anchored := false
## In kilograms.
var mass := 0.0
## From the model's space to the world.
var pose := Transform3D()
## Its centre of mass in the world.
var position: Vector3:
	get:
		return pose * _inertia.frame.origin
## The radius of a sphere about [member position] that holds it.
var radius := 0.0
var linear_velocity: Vector3:
	get:
		return PhysicsServer3D.body_get_state(body, PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY)
	set(value):
		PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY, value)
var angular_velocity: Vector3:
	get:
		return PhysicsServer3D.body_get_state(body, PhysicsServer3D.BODY_STATE_ANGULAR_VELOCITY)
	set(value):
		PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_ANGULAR_VELOCITY, value)
var view: BreakableView
## The seconds for which it still takes no hits from collisions, and gives none.
var grace_left := 0.0

var _data: BreakableData
var _size: float
var _inertia: BreakableInertia
var _body_from_model: Transform3D
var _shape_pieces := PackedInt32Array()
var _most_contacts := 0
var _last_step := -1
var _previous_pose := Transform3D()
# The linear and the angular velocity after the last step, and before it.
var _motion := PackedVector3Array([Vector3.ZERO, Vector3.ZERO])
var _previous_motion := _motion


func _init(data: BreakableData, size: float, style: BreakableView.Style) -> void:
	_data = data
	_size = size
	view = BreakableView.new(data.meshes(), style)


## Makes the body of these pieces at [member pose], and leaves it in no space: there, the engine
## would build it again for every shape.
func build(new_pieces: PackedInt32Array, breakable: bool) -> void:
	pieces = new_pieces
	_inertia = BreakableInertia.new(_data, pieces)
	mass = _inertia.mass * _size ** 3
	radius = _inertia.radius * _size
	_body_from_model = _inertia.frame.inverse().scaled(Vector3.ONE * _size)
	PhysicsServer3D.body_set_space(body, RID())
	PhysicsServer3D.body_clear_shapes(body)
	_shape_pieces.clear()
	var shapes := _data.shapes()
	var heaviest := pieces[0]
	for piece: int in pieces:
		var place := _body_from_model.translated_local(_data.centers[piece])
		for hull: int in range(_data.hull_starts[piece], _data.hull_starts[piece + 1]):
			PhysicsServer3D.body_add_shape(body, shapes[hull].get_rid(), place)
			_shape_pieces.append(piece)
		if _data.masses[piece] > _data.masses[heaviest]:
			heaviest = piece
	_set_param(PhysicsServer3D.BODY_PARAM_FRICTION, _data.frictions[heaviest])
	_set_param(PhysicsServer3D.BODY_PARAM_BOUNCE, _data.restitutions[heaviest])
	if anchored:
		PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	else:
		PhysicsServer3D.body_set_enable_continuous_collision_detection(body, true)
		_set_param(PhysicsServer3D.BODY_PARAM_MASS, mass)
		_set_param(PhysicsServer3D.BODY_PARAM_CENTER_OF_MASS, Vector3.ZERO)
		_set_param(PhysicsServer3D.BODY_PARAM_INERTIA, _inertia.moments * _size ** 5)
	_most_contacts = mini(_CONTACTS_A_PIECE * pieces.size(), _MOST_CONTACTS) if breakable else 0
	forget_contacts()
	teleport(pose)


func teleport(new_pose: Transform3D) -> void:
	pose = new_pose
	_previous_pose = pose
	var place := (pose * _inertia.frame).orthonormalized()
	PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, place)
	view.place(pose)


## Takes the pose that a physics step gave the body.
func follow(state: PhysicsDirectBodyState3D) -> void:
	_previous_pose = pose
	pose = state.transform * _body_from_model
	view.place(pose)
	grace_left -= state.step
	_last_step = Engine.get_physics_frames()
	_previous_motion = _motion
	_motion = [state.linear_velocity, state.angular_velocity]


## Goes back to the velocities from before the last step, and so undoes this much of a collision.
func undo_step(weight: float) -> void:
	if not anchored:
		linear_velocity = linear_velocity.lerp(_previous_motion[0], weight)
		angular_velocity = angular_velocity.lerp(_previous_motion[1], weight)


## Draws it between its last two poses, for physics interpolation.
func draw_between_steps(fraction: float) -> void:
	if _last_step == Engine.get_physics_frames():
		var frame := _inertia.frame
		var between := (_previous_pose * frame).interpolate_with(pose * frame, fraction)
		view.place(between * frame.inverse())


## The mass that a hit reaches, as w, and that mass's centre relative to [member position]. A piece
## counts fully at the point, and less further out, but with at least [param rim_weight].
func share(point: Vector3, hit_radius: float, rim_weight: float) -> Vector4:
	var local := pose.affine_inverse() * point
	var reach := hit_radius / _size
	var sum := 0.0
	var center := Vector3.ZERO
	for piece: int in pieces:
		var distance := _data.centers[piece].distance_to(local)
		if distance < reach + (_data.radii[piece] if rim_weight else 0.0):
			var part := _data.masses[piece] * maxf(1 - distance / reach, rim_weight)
			sum += part
			center = center.lerp(_data.centers[piece], part / sum)
	var arm := pose * center - position
	return Vector4(arm.x, arm.y, arm.z, sum * _size ** 3)


func is_breakable() -> bool:
	return _most_contacts > 0


## The engine does this at each step only for a body that moves.
func forget_contacts() -> void:
	PhysicsServer3D.body_set_max_contacts_reported(body, 0)
	PhysicsServer3D.body_set_max_contacts_reported(body, _most_contacts)


## The fragment that a shape belongs to, such as the one that a ray found.
func piece_of_shape(shape: int) -> int:
	return _shape_pieces[shape]


## Frees the body. [Breakable3D] calls this.
func release() -> void:
	view.clear()
	PhysicsServer3D.free_rid(body)
	body = RID()


func _set_param(param: PhysicsServer3D.BodyParameter, value: Variant) -> void:
	PhysicsServer3D.body_set_param(body, param, value)
