class_name BreakableGraph
extends RefCounted
## The bonds between the pieces of one prop, in the model's space. It knows nothing of bodies.

## For each fragment, whether it has lost a bond.
var marked := PackedByteArray()
## For each fragment, whether its cut faces can be seen.
var exposed := PackedByteArray()
## The radius of a hit is this times the root of its force.
var radius_factor := 0.0

var _centers: PackedVector3Array
var _anchored: PackedByteArray
var _parents: PackedInt32Array
var _radii: PackedFloat32Array
var _finest: Array[Bond] = []
var _children: Array[PackedInt32Array] = []
# For each fragment, the finest bonds that lead from one of its children to another.
var _inner: Array[PackedInt32Array] = []

var _in_play := PackedByteArray()
# How far from a piece's centre the bonds extend that start at it.
var _reach := PackedFloat32Array()
# For each piece, the numbers of the bonds that it has or had.
var _bonds_of: Array[PackedInt32Array] = []
# Bonds by number. A hit reads only the packed arrays, which is several times as fast.
var _bonds: Array[Bond] = []
var _holds := PackedByteArray()
var _a := PackedInt32Array()
var _b := PackedInt32Array()
var _centroids := PackedVector3Array()
var _discs := PackedFloat64Array()
var _strengths := PackedFloat64Array()


## A sum of finest bonds. It never changes, so props share it.
class Bond:
	var a: int
	var b: int
	var area := 0.0
	var strength := 0.0
	var centroid: Vector3
	var members := PackedInt32Array()


## What a hit did.
class Damage:
	var bonds := 0
	var area := 0.0
	## Each piece that was swapped, with its children.
	var swaps: Dictionary[int, PackedInt32Array] = {}


static func from_data(data: BreakableData) -> BreakableGraph:
	var graph := BreakableGraph.new()
	graph._read(data)
	return graph


func copy() -> BreakableGraph:
	var graph := BreakableGraph.new()
	graph.radius_factor = radius_factor
	graph._centers = _centers
	graph._anchored = _anchored
	graph._parents = _parents
	graph._radii = _radii
	graph._finest = _finest
	graph._children = _children
	graph._inner = _inner
	graph.marked = marked.duplicate()
	graph.exposed = exposed.duplicate()
	graph._in_play = _in_play.duplicate()
	graph._reach = _reach.duplicate()
	graph._bonds_of = _bonds_of.duplicate(true)
	graph._bonds = _bonds.duplicate()
	graph._holds = _holds.duplicate()
	graph._a = _a.duplicate()
	graph._b = _b.duplicate()
	graph._centroids = _centroids.duplicate()
	graph._discs = _discs.duplicate()
	graph._strengths = _strengths.duplicate()
	return graph


func can_break(pieces: PackedInt32Array) -> bool:
	return pieces.size() > 1 or not _inner[pieces[0]].is_empty()


## Applies a hit to the pieces of an island, and adds to the damage. Returns the pieces after swaps.
func hit(
	pieces: PackedInt32Array, point: Vector3, force: float, radius: float, damage: Damage
) -> PackedInt32Array:
	var after := PackedInt32Array()
	for piece: int in pieces:
		if (
			_inner[piece]
			and (marked[piece] or pieces.size() == 1)
			and _centers[piece].distance_to(point) < radius + _radii[piece]
			and _swap(piece, point, force, radius)
		):
			damage.swaps[piece] = _children[piece].duplicate()
			after.append_array(_children[piece])
		else:
			after.append(piece)
	var count := 0
	var area := 0.0
	for piece: int in after:
		if _centers[piece].distance_to(point) >= radius + _reach[piece]:
			continue
		for bond: int in _bonds_of[piece]:
			if _a[bond] != piece or not _holds[bond]:
				continue
			var distance := _centroids[bond].distance_to(point) - _discs[bond]
			if distance < radius and _breaks(distance / radius, force, _strengths[bond]):
				_holds[bond] = 0
				marked[piece] = 1
				marked[_b[bond]] = 1
				exposed[piece] = 1
				exposed[_b[bond]] = 1
				count += 1
				area += PI * _discs[bond] * _discs[bond]
	damage.bonds += count
	damage.area += area
	return after


## Parts pieces into islands. The first has all with a path to an anchor, and may be empty.
func islands(pieces: PackedInt32Array) -> Array[PackedInt32Array]:
	var seen := PackedByteArray()
	seen.resize(_parents.size())
	var anchors := PackedInt32Array()
	for piece: int in pieces:
		if _anchored[piece]:
			anchors.append(piece)
	var found: Array[PackedInt32Array] = [_flood(anchors, seen)]
	for piece: int in pieces:
		if not seen[piece]:
			found.append(_flood([piece], seen))
	return found


static func _breaks(share_of_radius: float, force: float, strength: float) -> bool:
	return force * (1 - maxf(0, share_of_radius)) > strength


func _flood(island: PackedInt32Array, seen: PackedByteArray) -> PackedInt32Array:
	for piece: int in island:
		seen[piece] = 1
	var next := 0
	while next < island.size():
		var piece := island[next]
		next += 1
		for bond: int in _bonds_of[piece]:
			var other := _a[bond] + _b[bond] - piece
			if not seen[other] and _holds[bond]:
				seen[other] = 1
				island.append(other)
	island.sort()
	return island


func _read(data: BreakableData) -> void:
	_centers = data.centers
	_anchored = data.anchored
	_parents = data.parents
	_radii = data.radii
	var count := _parents.size()
	for array: PackedByteArray in [marked, exposed, _in_play]:
		array.resize(count)
	_reach.resize(count)
	for fragment: int in count:
		_children.append(PackedInt32Array())
		_inner.append(PackedInt32Array())
		_bonds_of.append(PackedInt32Array())
	for fragment: int in count:
		if _parents[fragment] < 0:
			_in_play[fragment] = 1
		else:
			_children[_parents[fragment]].append(fragment)
	for index: int in data.bond_areas.size():
		_read_bond(data, index)
	# An only child is its parent again, so a swap passes over it.
	for fragment: int in count:
		while _children[fragment].size() == 1:
			_inner[fragment] = _inner[_children[fragment][0]]
			_children[fragment] = _children[_children[fragment][0]]

	var area := 0.0
	var width := 0.0
	var strength := 0.0
	var bonds := _sum(range(_finest.size()))
	for bond: Bond in bonds:
		_link(bond)
	# A prop that starts as one piece takes its measure from the finest level.
	for bond: Bond in bonds if bonds else _finest:
		area += bond.area
		width += bond.area * _centers[bond.a].distance_to(_centers[bond.b])
		strength += bond.area * bond.strength
	if strength > 0:
		radius_factor = width / area / 2 / sqrt(strength / area)


func _read_bond(data: BreakableData, index: int) -> void:
	var bond := Bond.new()
	bond.a = data.bond_ends[2 * index]
	bond.b = data.bond_ends[2 * index + 1]
	bond.area = data.bond_areas[index]
	bond.strength = data.bond_strengths[index]
	bond.centroid = data.bond_centroids[index]
	_finest.append(bond)
	var a := bond.a
	var b := bond.b
	while a != b and a >= 0 and b >= 0:
		a = _parents[a]
		b = _parents[b]
	if a == b and a >= 0:
		_inner[a].append(index)


# The bonds between pieces that these finest bonds add up to.
func _sum(members: PackedInt32Array) -> Array[Bond]:
	var sums: Dictionary[Vector2i, Bond] = {}
	for member: int in members:
		var part := _finest[member]
		var a := _piece_of(part.a)
		var b := _piece_of(part.b)
		if a == b:
			continue
		var key := Vector2i(mini(a, b), maxi(a, b))
		if not sums.has(key):
			sums[key] = Bond.new()
		var bond := sums[key]
		bond.a = a
		bond.b = b
		bond.area += part.area
		bond.strength += part.strength
		bond.centroid = bond.centroid.lerp(part.centroid, part.area / bond.area if bond.area else 1.0)
		bond.members.append(member)
	return sums.values()


func _piece_of(fragment: int) -> int:
	while not _in_play[fragment]:
		fragment = _parents[fragment]
	return fragment


# Puts the children in the piece's place, if the hit would break a bond among them.
func _swap(piece: int, point: Vector3, force: float, radius: float) -> bool:
	var children := _children[piece]
	for child: int in children:
		_in_play[child] = 1
	var bonds := _sum(_inner[piece])
	var cracks := func(bond: Bond) -> bool:
		var distance := bond.centroid.distance_to(point) - sqrt(bond.area / PI)
		return _breaks(distance / radius, force, bond.strength)
	if not bonds.any(cracks):
		for child: int in children:
			_in_play[child] = 0
		return false
	for outer: int in _bonds_of[piece]:
		if _holds[outer]:
			_holds[outer] = 0
			bonds.append_array(_sum(_bonds[outer].members))
	for bond: Bond in bonds:
		_link(bond)
	for child: int in children:
		exposed[child] = 1
	return true


func _link(bond: Bond) -> void:
	_bonds_of[bond.a].append(_bonds.size())
	_bonds_of[bond.b].append(_bonds.size())
	_bonds.append(bond)
	_holds.append(1)
	_a.append(bond.a)
	_b.append(bond.b)
	_centroids.append(bond.centroid)
	_discs.append(sqrt(bond.area / PI))
	_strengths.append(bond.strength)
	_reach[bond.a] = maxf(_reach[bond.a], _centers[bond.a].distance_to(bond.centroid) + _discs[-1])
