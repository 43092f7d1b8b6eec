class_name BreakableScatter
extends RefCounted
## Shares the impulse of one hit among the islands that it reached, as a collision with no bounce
## would. So it adds no energy. What stands takes its share to the ground.

## The longest that an island passes through its parent. It would sink in by its weight.
const MOST_PASSING_SECONDS := 0.25
# The share of the speed at the point that a loose piece at the radius gets.
const _RIM_WEIGHT := 0.15
# The share of its speed with which a piece flies back out of a crater.
const _REBOUND := 0.3
# An impulse that meets only a chip would give it any speed.
const _MOST_SPEED := 50.0

## The islands that the hit reached, or made.
var islands: Array[BreakableIsland] = []
## For each new island, the one that it came off.
var parents: Dictionary[BreakableIsland, BreakableIsland] = {}
## For each island that is to pass through its parent, for how many seconds.
var passing: Dictionary[BreakableIsland, float] = {}

var _point: Vector3
var _radius: float


func _init(point: Vector3, radius: float) -> void:
	_point = point
	_radius = radius


## Pushes the islands. A striker's mass takes its share too. Returns the speed at the point.
func push(space: PhysicsDirectSpaceState3D, impulse: Vector3, striker_mass: float) -> float:
	var shares := PackedVector4Array()
	var total := striker_mass
	for island: BreakableIsland in islands:
		shares.append(island.share(_point, _radius, 0.0 if island.anchored else _RIM_WEIGHT))
		total += shares[-1].w
	if total == 0:
		return 0
	var velocity := (impulse / total).limit_length(INF if striker_mass else _MOST_SPEED)
	var way := PhysicsRayQueryParameters3D.new()
	var freed: Array[RID] = []
	for island: BreakableIsland in parents:
		freed.append(island.body)
	way.exclude = freed
	for index: int in islands.size():
		var island := islands[index]
		var share := shares[index]
		if island.anchored or share.w == 0:
			continue
		var part := velocity * share.w
		if parents.has(island):
			way.from = island.position
			way.to = way.from + velocity.normalized() * 2 * _radius
			# Cells interlock, so even one with a clear way for its centre catches on its neighbours.
			var seconds := island.radius * island.mass / part.length()
			if space.intersect_ray(way).get("rid") == parents[island].body:
				part *= -_REBOUND
			elif seconds < MOST_PASSING_SECONDS:
				passing[island] = minf(2 * seconds, MOST_PASSING_SECONDS)
		PhysicsServer3D.body_apply_impulse(island.body, part, Vector3(share.x, share.y, share.z))
	return velocity.length()
