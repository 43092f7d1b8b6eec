class_name BreakableCollision
extends RefCounted
## A contact of an island that counts as a hit.

var point: Vector3
## The direction in which the island is pushed.
var normal: Vector3
var speed: float
## In newton-seconds.
var impulse := 0.0
var piece: int
## The body that struck. Its mass is infinite if it is static or kinematic.
var striker: RID
var striker_mass: float
## The striker's speed along the normal before the contact.
var striker_speed: float
var striker_is_island: bool


## The strongest contact of the last step, or null.
static func strongest(
	prop: Breakable3D, island: BreakableIsland, state: PhysicsDirectBodyState3D
) -> BreakableCollision:
	var best: BreakableCollision = null
	for contact: int in state.get_contact_count():
		var push := state.get_contact_local_normal(contact)
		var theirs := state.get_contact_collider_velocity_at_position(contact).dot(push)
		var approach := theirs - state.get_contact_local_velocity_at_position(contact).dot(push)
		if approach <= prop.min_speed:
			continue
		var object := state.get_contact_collider_object(contact)
		var body := state.get_contact_collider(contact)
		var other_prop := object as Breakable3D
		var other := other_prop.get_island(body) if other_prop else null
		var is_gone := other == null if other_prop else object == null
		if is_gone and state.get_contact_collider_id(contact) != 0:
			continue
		if other and other.grace_left > 0:
			continue
		var mass := _mass_of(body)
		var inverse := 1 / mass + (0.0 if island.anchored else 1 / island.mass)
		if inverse == 0 or (best and approach / inverse <= best.impulse):
			continue
		best = BreakableCollision.new()
		best.point = state.get_contact_local_position(contact)
		best.normal = push
		best.speed = approach
		best.impulse = approach / inverse
		best.piece = island.piece_of_shape(state.get_contact_local_shape(contact))
		best.striker = body
		best.striker_mass = mass
		best.striker_speed = theirs
		best.striker_is_island = other != null
	return best


static func _mass_of(body: RID) -> float:
	if PhysicsServer3D.body_get_mode(body) < PhysicsServer3D.BODY_MODE_RIGID:
		return INF
	return PhysicsServer3D.body_get_param(body, PhysicsServer3D.BODY_PARAM_MASS)


## Whether the bounce is ours to undo. Another island may be cracking in this same step.
func can_go_on() -> bool:
	return is_finite(striker_mass) and not striker_is_island


## Undoes the striker's bounce: it goes on with pieces that were given this speed.
func carry_striker(shared_speed: float) -> void:
	var linear := PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY
	var velocity: Vector3 = PhysicsServer3D.body_get_state(striker, linear)
	var along := striker_speed - speed + shared_speed
	PhysicsServer3D.body_set_state(striker, linear, velocity.slide(normal) + normal * along)
