@tool
extends GridContainer
## The dock's settings, and the server's parameters that they come to.

const PRESETS: Array[String] = ["none", "concrete", "stone", "glass", "ceramic", "wood", "brick", "metal"]
const ANCHORS: Array[String] = ["none", "bottom", "rim"]
const FIXED := {"format": "glb", "layout": "bodies", "bonds": true, "animate": "none", "unit": "m", "up": "y"}

var preset := _choice(PRESETS)
var count := _number(10_000_000)
var random_seed := _number(1_000_000_000)
var anchor := _choice(ANCHORS)
var levels := _number(3)
var more := TextEdit.new()


func _init() -> void:
	columns = 2
	more.placeholder_text = '{"relax": 5}'
	more.wrap_mode = TextEdit.LINE_WRAPPING_BOUNDARY
	more.tab_input_mode = false
	more.custom_minimum_size.y = 64 * EditorInterface.get_editor_scale()
	_add_row("Preset", preset, "The material that the mesh breaks like.")
	_add_row("Count", count, "About how many fragments. 0 leaves it to the preset or the server.")
	_add_row("Seed", random_seed, "Another seed gives other cracks.")
	_add_row("Anchor", anchor, "Where the prop is held. With none, it is loose.")
	_add_row("Levels", levels, "How many more times a fragment can break, each time into about five.")
	_add_row("More", more, "Any other parameters, as a JSON object. They override the settings above.")


## What is wrong with the settings, or nothing.
func fault() -> String:
	var json := JSON.new()
	if json.parse(_more_text()) != OK or json.data is not Dictionary:
		return 'More must be a JSON object, such as {"relax": 5}. ' + json.get_error_message()
	for key: String in FIXED:
		if key in json.data:
			return "The dock sets %s itself. Take it out of More." % key
	return ""


## Only for settings without a [method fault].
func parameters() -> Dictionary:
	var chosen := {"preset": PRESETS[preset.selected], "seed": random_seed.value}
	if count.value > 0:
		chosen["count"] = count.value
	if anchor.selected > 0:
		chosen["anchor"] = ANCHORS[anchor.selected]
	if levels.value > 0:
		chosen["levels"] = range(int(levels.value)).map(func(_level: int) -> Dictionary: return {})
	var further: Dictionary = JSON.parse_string(_more_text())
	return FIXED.merged(further).merged(chosen)


func _more_text() -> String:
	return more.text if more.text.strip_edges() else "{}"


func _add_row(title: String, control: Control, tip: String) -> void:
	var label := Label.new()
	label.text = title
	control.accessibility_name = title
	control.tooltip_text = tip
	control.size_flags_horizontal = SIZE_EXPAND_FILL
	add_child(label)
	add_child(control)


static func _choice(names: Array[String]) -> OptionButton:
	var button := OptionButton.new()
	for item in names:
		button.add_item(item.capitalize())
	return button


static func _number(most: int) -> SpinBox:
	var box := SpinBox.new()
	box.max_value = most
	return box
