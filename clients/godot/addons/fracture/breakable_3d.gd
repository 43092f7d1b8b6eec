@tool
class_name Breakable3D
extends Node3D
## A prop that stands as one body until something hits it.
##
## Importing a result of Fracture with [code]layout=bodies[/code] and [code]bonds[/code] makes one.
## Collisions break it, and so does [method hit]. Its bodies are no nodes: to a ray, an area or
## another body, the collider is this node.

## A hit broke [param bonds] bonds, of [param area] square metres in all.
signal cracked(point: Vector3, impulse: Vector3, bonds: int, area: float)
## An island came loose. It has a body, a mass and a position.
signal detached(island: BreakableIsland)
## A piece was swapped for its children, of the next level.
signal swapped(piece: int, children: PackedInt32Array)
## Debris has faded and is gone. It still has its mass and position.
signal debris_removed(island: BreakableIsland)

const _HIT_SECONDS := 0.001
# For so long, what came loose takes no hits and gives none, or one burst would set off the next.
const _GRACE_SECONDS := 0.1
# The share of their fall that parts keep after a landing, so that they spread out.
const _KEPT_FALL := 0.5
# Debris that is woken but stays slower than this, in m/s, goes on ageing.
const _CREEP_SPEED := 0.1

## The fragments and bonds, from the importer.
@export var data: BreakableData:
	set(value):
		data = value
		reset()
## Multiplies the strength of every bond.
@export_range(0.01, 100, 0.01, "or_greater", "exp") var toughness := 1.0:
	set(value):
		if value > 0 and is_finite(value):
			toughness = value
		else:
			push_error("toughness must be a finite number above 0.")
## A slower collision breaks nothing.
@export_range(0, 20, 0.1, "or_greater", "suffix:m/s") var min_speed := 1.0:
	set(value):
		if _accepts("min_speed", value):
			min_speed = value

@export_group("Debris")
## A loose island under this share of the prop's mass is debris.
@export_range(0, 1, 0.001) var debris_mass_share := 0.01:
	set(value):
		if _accepts("debris_mass_share", value):
			debris_mass_share = value
## Debris fades this long after it falls asleep. With 0 it stays.
@export_range(0, 60, 0.1, "or_greater", "suffix:s") var debris_lifetime := 10.0:
	set(value):
		if _accepts("debris_lifetime", value):
			debris_lifetime = value
## With more debris than this, the lightest fades at once.
@export_range(0, 1000, 1, "or_greater") var max_debris := 200:
	set(value):
		if _accepts("max_debris", value):
			max_debris = value

@export_group("Collision")
## The physics layers that its bodies are in.
@export_flags_3d_physics var collision_layer := 1:
	set(value):
		collision_layer = value
		_islands.values().map(_set_layers)
## The physics layers that its bodies collide with.
@export_flags_3d_physics var collision_mask := 1:
	set(value):
		collision_mask = value
		_islands.values().map(_set_layers)

@export_group("Drawing")
## The render layers that it is drawn in.
@export_flags_3d_render var layers := 1:
	set(value):
		layers = value
		_restyle()
## Materials to draw in place of the file's, by name. That of cut faces is "interior".
@export var material_overrides: Dictionary[String, Material] = {}:
	set(value):
		material_overrides = value
		_restyle()

var _graph: BreakableGraph
var _debris: BreakableDebris
var _style: BreakableView.Style
var _space: RID
var _placement: Transform3D
var _size := 1.0
var _mass := 0.0
var _clock := 0.0
var _islands: Dictionary[RID, BreakableIsland] = {}
var _standing: BreakableIsland
var _collisions: Dictionary[BreakableIsland, BreakableCollision] = {}
# For an island that passes through its parent: that body, and until when.
var _passing: Dictionary[BreakableIsland, Array] = {}
var _unmerged: Array[BreakableView] = []
var _preview: MeshInstance3D


## Breaks the bonds near a point that the impulse, in newton-seconds, is too strong for, and pushes
## what is loose there. All is in world space. With no radius, a stronger hit reaches further.
func hit(point: Vector3, impulse: Vector3, radius := 0.0) -> void:
	if not (point.is_finite() and impulse.is_finite() and is_finite(radius) and radius >= 0):
		push_error("A hit needs a finite point and impulse, and a finite radius of 0 or more.")
		return
	_follow_node()
	if _graph == null or not _body_space().is_valid():
		push_error("%s cannot be hit: it needs data, a uniform scale and a running scene." % name)
	elif impulse != Vector3.ZERO:
		_strike(get_islands(), point, impulse, radius, null)


## Makes the prop whole again, where this node is.
func reset() -> void:
	_clear()
	update_configuration_warnings()
	if data == null or not _space.is_valid():
		return
	if Engine.is_editor_hint():
		_preview = MeshInstance3D.new()
		_preview.mesh = data.meshes().intact
		add_child(_preview, false, INTERNAL_MODE_BACK)
		_restyle()
		update_gizmos()
		return
	_placement = global_transform
	if not _has_uniform_scale():
		push_error("%s: %s" % [name, _get_configuration_warnings()[0]])
		return
	_size = _placement.basis.x.length()
	_graph = data.new_graph()
	_debris = BreakableDebris.new()
	_style = BreakableView.Style.new()
	_restyle()
	var roots := data.roots()
	_mass = 0
	for piece: int in roots:
		_mass += data.masses[piece] * _size ** 3
	var groups := _graph.islands(roots)
	for index: int in groups.size():
		if groups[index]:
			var island := _add_island(_placement)
			island.anchored = index == 0
			_standing = island if island.anchored else _standing
			_build(island, groups[index])


## The bodies that it now consists of.
func get_islands() -> Array[BreakableIsland]:
	return _islands.values()


## The island with this body, such as the [code]rid[/code] that a ray found, or null.
func get_island(body: RID) -> BreakableIsland:
	return _islands.get(body)


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_WORLD:
			set_notify_transform(true)
			_space = get_world_3d().space
			_enter_space()
			if _graph == null:
				reset()
		NOTIFICATION_EXIT_WORLD:
			_space = RID()
			_enter_space()
		NOTIFICATION_DISABLED, NOTIFICATION_ENABLED:
			_enter_space()
		NOTIFICATION_PREDELETE:
			_clear()
		NOTIFICATION_TRANSFORM_CHANGED:
			_follow_node()
		NOTIFICATION_VISIBILITY_CHANGED:
			_restyle()


func _get_configuration_warnings() -> PackedStringArray:
	if data == null:
		return ["It has no data. Import a result of Fracture with layout=bodies and bonds=true."]
	if is_inside_tree() and not _has_uniform_scale():
		return ["Its scale must be positive, and the same along every axis."]
	return []


func _physics_process(delta: float) -> void:
	if _graph == null:
		return
	_clock += delta
	if _standing:
		var state := PhysicsServer3D.body_get_direct_state(_standing.body)
		if state.get_contact_count() > 0:
			_note_collision(_standing, state)
			_standing.forget_contacts()
	for island: BreakableIsland in _collisions.keys():
		# A signal's receiver may have reset the prop, or hit it.
		var collision: BreakableCollision = _collisions.get(island)
		if collision:
			_strike([island], collision.point, collision.normal * collision.impulse, 0, collision)
	_collisions.clear()
	for island: BreakableIsland in _passing.keys():
		if _clock >= _passing[island][1]:
			var parent: RID = _passing[island][0]
			PhysicsServer3D.body_remove_collision_exception(island.body, parent)
			_passing.erase(island)
	if _graph and _space.is_valid():
		var gone := _debris.advance(_clock, debris_lifetime, max_debris)
		# All are removed first, since a receiver may take the prop out of the world.
		gone.map(_remove_debris)
		gone.map(debris_removed.emit)


func _process(_delta: float) -> void:
	if _graph == null:
		return
	while _unmerged and not _unmerged[-1].merge_one():
		_unmerged.pop_back()
	if is_physics_interpolated_and_enabled():
		var fraction := Engine.get_physics_interpolation_fraction()
		for island: BreakableIsland in _islands.values():
			island.draw_between_steps(fraction)
	_debris.shrink(_clock)


func _accepts(option: String, value: float) -> bool:
	if value >= 0 and is_finite(value):
		return true
	push_error("%s must be a finite number of 0 or more." % option)
	return false


# As with any body, a disabled node's are in no space. Those of a paused one are.
func _body_space() -> RID:
	var node: Node = self
	while node.process_mode == PROCESS_MODE_INHERIT and node.get_parent():
		node = node.get_parent()
	return RID() if node.process_mode == PROCESS_MODE_DISABLED else _space


func _has_uniform_scale() -> bool:
	return global_basis.is_conformal() and global_basis.determinant() > 0


func _clear() -> void:
	for island: BreakableIsland in _islands.values():
		island.release()
	_islands.clear()
	_collisions.clear()
	_passing.clear()
	_unmerged.clear()
	_standing = null
	_graph = null
	if is_instance_valid(_preview):
		_preview.free()


# The islands move with the node. Another scale makes the prop anew.
func _follow_node() -> void:
	if Engine.is_editor_hint():
		update_configuration_warnings()
	elif _space.is_valid() and global_transform != _placement:
		if _graph and _has_uniform_scale() and is_equal_approx(global_basis.x.length(), _size):
			var move := global_transform * _placement.affine_inverse()
			_placement = global_transform
			for island: BreakableIsland in _islands.values():
				island.teleport(_placement if island.anchored else move * island.pose)
		else:
			reset()


func _enter_space() -> void:
	_collisions.clear()
	for body: RID in _islands:
		PhysicsServer3D.body_set_space(body, _body_space())
	_follow_node()
	_restyle()


func _restyle() -> void:
	if is_instance_valid(_preview):
		_preview.layers = layers
		for surface: int in _preview.mesh.get_surface_count():
			var own := _preview.mesh.surface_get_material(surface)
			var other: Material = material_overrides.get(own.resource_name if own else "")
			_preview.set_surface_override_material(surface, other)
	if _graph:
		var shown := _space.is_valid() and is_visible_in_tree()
		_style.scenario = get_world_3d().scenario if shown else RID()
		_style.layers = layers
		_style.materials = material_overrides.duplicate()
		for island: BreakableIsland in _islands.values():
			island.view.restyle()


func _set_layers(island: BreakableIsland) -> void:
	PhysicsServer3D.body_set_collision_layer(island.body, collision_layer)
	PhysicsServer3D.body_set_collision_mask(island.body, collision_mask)


func _add_island(pose: Transform3D) -> BreakableIsland:
	var island := BreakableIsland.new(data, _size, _style)
	island.pose = pose
	_islands[island.body] = island
	_set_layers(island)
	PhysicsServer3D.body_attach_object_instance_id(island.body, get_instance_id())
	PhysicsServer3D.body_set_state_sync_callback(island.body, _on_step.bind(island.body))
	return island


func _build(island: BreakableIsland, pieces: PackedInt32Array) -> void:
	island.build(pieces, _graph.can_break(pieces))
	PhysicsServer3D.body_set_space(island.body, _body_space())
	_collisions.erase(island)
	if island.view.show_pieces(pieces, _graph.exposed, island.pose):
		_unmerged.append(island.view)
	if not island.anchored and island.mass < debris_mass_share * _mass:
		_debris.add(island)


# The engine calls this after each step in which an island was awake.
func _on_step(state: PhysicsDirectBodyState3D, body: RID) -> void:
	var island := _islands[body]
	if island.anchored:
		return
	island.follow(state)
	if state.sleeping:
		_debris.fall_asleep(island, _clock)
		return
	if state.linear_velocity.length() > _CREEP_SPEED:
		_debris.disturb(island)
	if island.is_breakable() and island.grace_left <= 0 and not _debris.is_fading(island):
		_note_collision(island, state)


func _note_collision(island: BreakableIsland, state: PhysicsDirectBodyState3D) -> void:
	var collision := BreakableCollision.strongest(self, island, state)
	if collision:
		_collisions[island] = collision


func _strike(
	targets: Array[BreakableIsland],
	point: Vector3,
	impulse: Vector3,
	radius: float,
	collision: BreakableCollision
) -> void:
	# The graph has the model's size, and strength grows with area.
	var force := impulse.length() / _HIT_SECONDS / toughness / _size ** 2
	radius = radius if radius else _graph.radius_factor * sqrt(force) * _size
	var damage := BreakableGraph.Damage.new()
	var scatter := BreakableScatter.new(point, radius)
	var broke_through := false
	for island: BreakableIsland in targets:
		# A bond's disc may reach beyond the island, by at most the island's radius.
		if _debris.is_fading(island) or island.position.distance_to(point) > radius + 2 * island.radius:
			continue
		scatter.islands.append(island)
		var before := damage.bonds
		var local := island.pose.affine_inverse() * point
		var pieces := _graph.hit(island.pieces, local, force, radius / _size, damage)
		if damage.bonds == before:
			continue
		var groups := _graph.islands(pieces)
		var kept: PackedInt32Array = groups.pop_at(0 if island.anchored else _largest(groups))
		groups.erase(PackedInt32Array())
		broke_through = collision and groups and collision.can_go_on() and collision.piece not in kept
		if broke_through:
			island.undo_step(1)
		elif collision and groups and is_inf(collision.striker_mass):
			island.undo_step(_KEPT_FALL)
		for child: BreakableIsland in _split(island, kept, groups):
			scatter.parents[child] = island
			scatter.islands.append(child)
	# The engine has already pushed an island that moves, unless that was undone.
	if collision == null:
		_push(scatter, impulse, 0)
	elif scatter.parents and (broke_through or targets[0].anchored):
		var momentum := collision.normal * collision.speed * collision.striker_mass
		var speed := _push(scatter, momentum, collision.striker_mass)
		if broke_through:
			collision.carry_striker(speed)

	for piece: int in damage.swaps:
		swapped.emit(piece, damage.swaps[piece])
	if damage.bonds > 0:
		cracked.emit(point, impulse, damage.bonds, damage.area * _size ** 2)
	for island: BreakableIsland in scatter.parents:
		if island.body.is_valid():
			detached.emit(island)


func _largest(groups: Array[PackedInt32Array]) -> int:
	var largest := 0
	for index: int in groups.size():
		if groups[index].size() > groups[largest].size():
			largest = index
	return largest


# Leaves the parent some pieces, and makes islands of the others. All go on moving as they did.
func _split(
	parent: BreakableIsland, kept: PackedInt32Array, groups: Array[PackedInt32Array]
) -> Array[BreakableIsland]:
	var center := parent.position
	var linear := parent.linear_velocity
	var angular := parent.angular_velocity
	var children: Array[BreakableIsland] = []
	for pieces: PackedInt32Array in groups:
		var child := _add_island(parent.pose)
		child.grace_left = _GRACE_SECONDS
		_build(child, pieces)
		children.append(child)
	_build(parent, kept)
	if not parent.anchored:
		for island: BreakableIsland in children + [parent]:
			island.linear_velocity = linear + angular.cross(island.position - center)
			island.angular_velocity = angular
	return children


func _push(scatter: BreakableScatter, impulse: Vector3, striker_mass: float) -> float:
	var speed := scatter.push(get_world_3d().direct_space_state, impulse, striker_mass)
	for island: BreakableIsland in scatter.islands:
		_debris.disturb(island)
	for island: BreakableIsland in scatter.passing:
		var parent := scatter.parents[island].body
		PhysicsServer3D.body_add_collision_exception(island.body, parent)
		_passing[island] = [parent, _clock + scatter.passing[island]]
	return speed


func _remove_debris(island: BreakableIsland) -> void:
	_islands.erase(island.body)
	_passing.erase(island)
	# The engine lets what lay on a removed body sleep on, in the air.
	var around := SphereShape3D.new()
	around.radius = island.radius
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = around
	query.transform.origin = island.position
	island.release()
	for found: Dictionary in get_world_3d().direct_space_state.intersect_shape(query, 256):
		var body: RID = found["rid"]
		if PhysicsServer3D.body_get_mode(body) >= PhysicsServer3D.BODY_MODE_RIGID:
			PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_SLEEPING, false)
