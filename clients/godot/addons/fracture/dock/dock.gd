@tool
extends EditorDock
## Breaks the selected node through a Fracture server.

## A run has ended, in whatever way, and [member messages] says how.
signal finished

const Form := preload("form.gd")
const Job := preload("job.gd")
const MaterialImport := preload("material_import.gd")
const Placement := preload("placement.gd")
const Source := preload("source.gd")
const SERVER := "fracture/service/server"
const TOKEN := "fracture/service/token"

var form := Form.new()
var start_button := Button.new()
var cancel_button := Button.new()
var progress := ProgressBar.new()
var messages := RichTextLabel.new()

var _job: Job
var _material_import := MaterialImport.new()


func _init() -> void:
	name = "Fracture"
	title = "Fracture"
	default_slot = DOCK_SLOT_RIGHT_UL
	start_button.text = "Fracture Selected"
	start_button.pressed.connect(_start)
	cancel_button.text = "Cancel"
	cancel_button.pressed.connect(_cancel)
	messages.selection_enabled = true
	messages.size_flags_vertical = SIZE_EXPAND_FILL
	var column := VBoxContainer.new()
	for control: Control in [form, start_button, cancel_button, progress, messages]:
		column.add_child(control)
	add_child(column)
	_set_job(null)
	_add_setting(SERVER, "http://localhost:8080", PROPERTY_HINT_NONE)
	_add_setting(TOKEN, "", PROPERTY_HINT_PASSWORD)
	GLTFDocument.register_gltf_document_extension(_material_import, true)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		GLTFDocument.unregister_gltf_document_extension(_material_import)
		if is_instance_valid(_job):
			_job.cancelled = true


static func _add_setting(setting: String, default: String, hint: PropertyHint) -> void:
	var settings := EditorInterface.get_editor_settings()
	if not settings.has_setting(setting):
		settings.set_setting(setting, default)
	settings.set_initial_value(setting, default, false)
	settings.add_property_info({"name": setting, "type": TYPE_STRING, "hint": hint})


func _start() -> void:
	var selected := EditorInterface.get_selection().get_selected_nodes()
	if selected.size() != 1 or selected[0] is not Node3D:
		_fail("Select one mesh, one CSG shape, or one node with meshes under it.")
		return
	var source := Source.new(selected[0] as Node3D)
	var fault := source.error if source.error else form.fault()
	if fault:
		_fail(fault)
		return
	var settings := EditorInterface.get_editor_settings()
	var job := Job.new(str(settings.get_setting(SERVER)), str(settings.get_setting(TOKEN)))
	# The dock leaves the tree when it is moved or closed, which would end a request under it.
	EditorInterface.get_base_control().add_child(job)
	job.progressed.connect(_show_progress)
	_set_job(job)
	await _run(job, source, form.parameters())
	job.queue_free()


func _run(job: Job, source: Source, parameters: Dictionary) -> void:
	var subject := str(source.original.name)
	_show_progress("Reading " + subject, 0.0)
	var mesh := await source.encode()
	var result := PackedByteArray() if job.cancelled else await job.run(mesh, parameters)
	if job.cancelled:
		return
	if job.error:
		_fail(job.error)
		return

	cancel_button.disabled = true
	_show_progress("Importing", 1.0)
	var path := Placement.unused_path(subject)
	var status := Placement.save(result, source, path)
	if status != OK:
		_fail("%s cannot be saved: %s." % [path, error_string(status)])
		return
	var scene := await Placement.import(path)
	var warnings := source.warnings + job.warnings
	if scene == null:
		_fail("Godot could not import %s. The output panel has the details." % path)
		return
	if source.is_current():
		Placement.replace(source.original, scene.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE) as Node3D)
	else:
		warnings.append("%s was scaled, removed or left meanwhile, so the result is not in the scene." % subject)
	_finish("Saved as %s." % path, "font_color", warnings)


func _cancel() -> void:
	_job.cancelled = true
	_job.progressed.disconnect(_show_progress)
	_finish("Cancelled.", "font_color")


func _set_job(job: Job) -> void:
	_job = job
	start_button.visible = job == null
	cancel_button.visible = job != null
	cancel_button.disabled = false
	progress.visible = job != null


func _show_progress(stage: String, share: float) -> void:
	progress.ratio = share
	messages.clear()
	_say(stage, "font_color")


func _fail(error: String) -> void:
	_finish(error, "error_color")


func _finish(outcome: String, color: StringName, warnings: PackedStringArray = []) -> void:
	_set_job(null)
	messages.clear()
	_say(outcome, color)
	for warning in warnings:
		_say(warning, "warning_color")
	finished.emit()


func _say(text: String, color: StringName) -> void:
	messages.push_color(EditorInterface.get_editor_theme().get_color(color, "Editor"))
	messages.add_text(text + "\n")
	messages.pop()
