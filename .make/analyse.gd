extends SceneTree
## Compiles the scripts named after "--" with every enabled warning as an error. Tests need no types.

const WARNINGS := "debug/gdscript/warnings/"
const WARN := 1
const FAIL := 2
const TYPING: Array[String] = [
	"untyped_declaration", "unsafe_property_access", "unsafe_method_access", "unsafe_cast", "unsafe_call_argument"
]


func _initialize() -> void:
	for property: Dictionary in ProjectSettings.get_property_list():
		var setting: String = property["name"]
		if setting.begins_with(WARNINGS) and is_same(ProjectSettings.get_setting(setting), WARN):
			ProjectSettings.set_setting(setting, FAIL)
	var failed := false
	for tests: bool in [false, true]:
		for warning in TYPING:
			ProjectSettings.set_setting(WARNINGS + warning, 0 if tests else FAIL)
		await ProjectSettings.settings_changed
		for path in OS.get_cmdline_user_args():
			if path.begins_with("tests/") == tests and not compiles(path):
				failed = true
	quit(1 if failed else 0)


func compiles(path: String) -> bool:
	var script := load("res://" + path) as GDScript
	return script != null and (script.is_abstract() or script.can_instantiate())
