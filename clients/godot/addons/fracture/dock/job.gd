@tool
extends Node
## One job on a Fracture server, from the upload to the result.

signal progressed(stage: String, share: float)

const POLL_SECONDS := 0.15
const REPLY_SECONDS := 30.0
const TRANSFER_SECONDS := 600.0
const CHUNK_BYTES := 4 << 20
const SETTINGS_HINT := " The server and its token are set in Editor Settings, under Fracture."

## Why [method run] gave no result. It stays empty for a job that was cancelled.
var error := ""
var warnings := PackedStringArray()
## Once this is set, [method run] cancels the job on the server as soon as it knows the job's id.
var cancelled := false

var _server: String
var _token: String


func _init(server: String, token: String) -> void:
	_server = server.strip_edges().trim_suffix("/")
	_token = token.strip_edges()


## Returns the result's bytes, or none.
func run(mesh: PackedByteArray, parameters: Dictionary) -> PackedByteArray:
	if not (_server.begins_with("http://") or _server.begins_with("https://")):
		error = "The server's address must start with http:// or https://." + SETTINGS_HINT
		return []
	progressed.emit("Sending the mesh", 0.0)
	var boundary := Crypto.new().generate_random_bytes(16).hex_encode()
	var type := "Content-Type: multipart/form-data; boundary=" + boundary
	var job := _job_in(await _request(HTTPClient.METHOD_POST, "/v1/jobs", [type], _form(mesh, parameters, boundary)))
	var route := "/v1/jobs/" + str(job.get("id")).uri_encode()
	while job.get("status") in ["queued", "running"]:
		progressed.emit("Queued" if job["status"] == "queued" else "Cutting", job.get("progress", 0.0))
		await get_tree().create_timer(POLL_SECONDS).timeout
		job = _job_in(await _request(HTTPClient.METHOD_DELETE if cancelled else HTTPClient.METHOD_GET, route))
	if cancelled or error:
		return []

	progressed.emit("Fetching the result", 1.0)
	if job["status"] == "failed":
		error = job["error"]["detail"]
		return []
	var result := await _request(HTTPClient.METHOD_GET, route + "/result")
	if not error:
		for warning: Dictionary in job["report"]["warnings"]:
			warnings.append(str(warning["detail"]))
	return result


static func _form(mesh: PackedByteArray, parameters: Dictionary, boundary: String) -> PackedByteArray:
	var field := "--" + boundary + '\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n'
	var text := ""
	for key: String in parameters:
		text += field % [key.uri_encode(), ""] + _field_text(parameters[key]) + "\r\n"
	text += field % ["mesh", '; filename="mesh.glb"']
	return text.to_utf8_buffer() + mesh + ("\r\n--%s--\r\n" % boundary).to_utf8_buffer()


static func _field_text(value: Variant) -> String:
	# Godot reads every number in JSON as a float, and writes 5 back as 5.0.
	return value if value is String else JSON.stringify(value, "", false, true).trim_suffix(".0")


static func _object_in(body: PackedByteArray) -> Dictionary:
	var json := JSON.new()
	return json.data if json.parse(body.get_string_from_utf8()) == OK and json.data is Dictionary else {}


func _job_in(body: PackedByteArray) -> Dictionary:
	var job := _object_in(body)
	if job.has_all(["id", "status"]):
		return job
	if not error:
		error = "%s does not answer as a Fracture server does.%s" % [_server, SETTINGS_HINT]
	return {}


## Returns the body of a successful reply. Otherwise sets [member error].
func _request(
	method: HTTPClient.Method, route: String, headers: PackedStringArray = [], body: PackedByteArray = []
) -> PackedByteArray:
	var request := HTTPRequest.new()
	request.timeout = TRANSFER_SECONDS if body or route.ends_with("/result") else REPLY_SECONDS
	request.download_chunk_size = CHUNK_BYTES
	request.max_redirects = 0  # The token goes to no other server.
	add_child(request)
	var access := PackedStringArray(["Authorization: Bearer " + _token] if _token else [])
	var reply: Array = [HTTPRequest.RESULT_CANT_CONNECT]
	if request.request_raw(_server + route, headers + access, method, body) == OK:
		reply = await request.request_completed
	request.queue_free()
	if reply[0] != HTTPRequest.RESULT_SUCCESS:
		error = 'No whole answer came from "%s". Is the server running?%s' % [_server, SETTINGS_HINT]
		return []
	var status: int = reply[1]
	var content: PackedByteArray = reply[3]
	if status < HTTPClient.RESPONSE_MULTIPLE_CHOICES:
		return content
	var problem := _object_in(content)
	error = str(problem.get("detail", "%s answered with status %d." % [_server, status]))
	if not problem.has("detail") or status in [HTTPClient.RESPONSE_UNAUTHORIZED, HTTPClient.RESPONSE_FORBIDDEN]:
		error += SETTINGS_HINT
	return []
