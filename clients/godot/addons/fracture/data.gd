@tool
class_name BreakableData
extends Resource
## What a result of Fracture says about a prop. Every [Breakable3D] of that prop shares it.
##
## Positions are in the model's space. The fragments of all levels have the numbers of the file.

## For each fragment, the one that it is part of, or -1 in the coarsest level.
@export_storage var parents := PackedInt32Array()
@export_storage var anchored := PackedByteArray()
@export_storage var centers := PackedVector3Array()
@export_storage var masses := PackedFloat64Array()
## The principal moments of inertia. Anchored fragments have none.
@export_storage var moments := PackedVector3Array()
## The axes of [member moments].
@export_storage var axes: Array[Quaternion] = []
## The distance from the centre to the furthest corner of the hulls.
@export_storage var radii := PackedFloat32Array()
@export_storage var frictions := PackedFloat32Array()
@export_storage var restitutions := PackedFloat32Array()

## Fragment i has the hulls from hull_starts[i] up to hull_starts[i + 1].
@export_storage var hull_starts := PackedInt32Array([0])
## The corners of each hull, relative to its fragment's centre.
@export_storage var hulls: Array[PackedVector3Array] = []

## Fragment i has the surfaces from surface_starts[i] up to surface_starts[i + 1].
@export_storage var surface_starts := PackedInt32Array([0])
## The arrays of each surface, as [ArrayMesh] takes them.
@export_storage var surfaces: Array[Array] = []
## For each surface, its slot. Surfaces of one slot have the same material and the same arrays.
@export_storage var surface_slots := PackedInt32Array()
@export_storage var slot_materials: Array[Material] = []
## Whether a slot holds cut faces, which a neighbour hides until their bond breaks.
@export_storage var slot_hidden := PackedByteArray()

## The two fragments of each bond, in the finest level.
@export_storage var bond_ends := PackedInt32Array()
@export_storage var bond_centroids := PackedVector3Array()
@export_storage var bond_areas := PackedFloat64Array()
@export_storage var bond_strengths := PackedFloat64Array()

var _graph: BreakableGraph
var _meshes: BreakableMeshes
var _shapes: Array[ConvexPolygonShape3D] = []


## The fragments of the coarsest level.
func roots() -> PackedInt32Array:
	var found := PackedInt32Array()
	for fragment: int in parents.size():
		if parents[fragment] < 0:
			found.append(fragment)
	return found


## The bonds of a whole prop, for one prop to break.
func new_graph() -> BreakableGraph:
	if _graph == null:
		_graph = BreakableGraph.from_data(self)
	return _graph.copy()


func meshes() -> BreakableMeshes:
	if _meshes == null:
		_meshes = BreakableMeshes.new(self)
	return _meshes


## A shape for each of [member hulls].
func shapes() -> Array[ConvexPolygonShape3D]:
	for hull: int in range(_shapes.size(), hulls.size()):
		_shapes.append(ConvexPolygonShape3D.new())
		_shapes[hull].points = hulls[hull]
	return _shapes
