class_name BreakableDebris
extends RefCounted
## Decides when the light islands of a prop fade, and shrinks them.

const FADE_SECONDS := 1.0

var _lasting: Dictionary[BreakableIsland, bool] = {}
# The prop's clock when an island fell asleep, and when it began to fade.
var _asleep_since: Dictionary[BreakableIsland, float] = {}
var _fading_since: Dictionary[BreakableIsland, float] = {}


func add(island: BreakableIsland) -> void:
	if not _fading_since.has(island):
		_lasting[island] = true


func fall_asleep(island: BreakableIsland, now: float) -> void:
	if _lasting.has(island) and not _asleep_since.has(island):
		_asleep_since[island] = now


## Starts an island's lifetime again.
func disturb(island: BreakableIsland) -> void:
	_asleep_since.erase(island)


func is_fading(island: BreakableIsland) -> bool:
	return _fading_since.has(island)


## Returns the islands that have faded away.
func advance(now: float, lifetime: float, most: int) -> Array[BreakableIsland]:
	if _lasting.size() > most:
		var by_mass := _lasting.keys()
		by_mass.sort_custom(
			func(a: BreakableIsland, b: BreakableIsland) -> bool: return a.mass < b.mass
		)
		for island: BreakableIsland in by_mass.slice(0, by_mass.size() - most):
			_fade(island, now)
	# A dictionary keeps the order of insertion, so the first has slept longest.
	var expired: Array[BreakableIsland] = []
	for island: BreakableIsland in _asleep_since:
		if lifetime == 0 or now < _asleep_since[island] + lifetime:
			break
		expired.append(island)
	for island: BreakableIsland in expired:
		_fade(island, now)
	var gone: Array[BreakableIsland] = []
	for island: BreakableIsland in _fading_since.keys():
		if now >= _fading_since[island] + FADE_SECONDS:
			_fading_since.erase(island)
			gone.append(island)
	return gone


## Draws the fading islands smaller.
func shrink(now: float) -> void:
	for island: BreakableIsland in _fading_since:
		var size := maxf(1 - (now - _fading_since[island]) / FADE_SECONDS, 0.01)
		var center := island.position
		island.view.place(island.pose.translated(-center).scaled(Vector3.ONE * size).translated(center))


func _fade(island: BreakableIsland, now: float) -> void:
	_lasting.erase(island)
	_asleep_since.erase(island)
	_fading_since[island] = now
