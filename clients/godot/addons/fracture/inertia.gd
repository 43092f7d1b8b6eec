class_name BreakableInertia
extends RefCounted
## The mass, centre and principal inertia of pieces that move as one, in the model's space.

const _JACOBI_SWEEPS := 4

var mass := 0.0
## The centre of mass and the principal axes.
var frame := Transform3D()
var moments := Vector3.ZERO
## The radius of a sphere about the centre that holds the pieces.
var radius := 0.0


func _init(data: BreakableData, pieces: PackedInt32Array) -> void:
	if pieces.size() == 1:
		var piece := pieces[0]
		mass = data.masses[piece]
		frame = Transform3D(Basis(data.axes[piece]), data.centers[piece])
		moments = data.moments[piece]
		radius = data.radii[piece]
		return
	var center := Vector3.ZERO
	for piece: int in pieces:
		mass += data.masses[piece]
		center = center.lerp(data.centers[piece], data.masses[piece] / mass)
	var tensor := Basis(Vector3.ZERO, Vector3.ZERO, Vector3.ZERO)
	for piece: int in pieces:
		var axes := Basis(data.axes[piece])
		var own := axes * Basis.from_scale(data.moments[piece]) * axes.transposed()
		var arm := data.centers[piece] - center
		var lever := arm * data.masses[piece]
		var square := lever.dot(arm)
		tensor.x += own.x + Vector3(square, 0, 0) - lever * arm.x
		tensor.y += own.y + Vector3(0, square, 0) - lever * arm.y
		tensor.z += own.z + Vector3(0, 0, square) - lever * arm.z
		radius = maxf(radius, arm.length() + data.radii[piece])
	frame.origin = center
	_diagonalize(tensor)


# Jacobi's method. A body of Godot takes only the diagonal, so its axes must be the principal ones.
func _diagonalize(tensor: Basis) -> void:
	for step: int in 3 * _JACOBI_SWEEPS:
		var p := step % 3
		var q := (step + 1) % 3
		var turn := Basis()
		var angle := atan2(2 * tensor[p][q], tensor[p][p] - tensor[q][q]) / 2
		turn = Basis(turn[(step + 2) % 3], wrapf(angle, -PI / 4, PI / 4))
		tensor = turn.transposed() * tensor * turn
		frame.basis *= turn
	frame.basis = frame.basis.orthonormalized()
	moments = Vector3(tensor.x.x, tensor.y.y, tensor.z.z)
