## Times hits on res://wall.glb, and prints medians in milliseconds as JSON.
## The argument is JSON with `point`, `impulse`, `radius` and `runs`.
extends SceneTree


func _initialize():
	var job = JSON.parse_string(OS.get_cmdline_user_args()[0])
	var wall = BreakableImporter.load_file("res://wall.glb")
	var times = {"idle": [], "call": [], "frame": [], "after": []}
	var freed = 0
	root.add_child(wall)
	await physics_frame
	for run in job.runs:
		wall.reset()
		await frame()
		times.idle.append(await frame())
		var start = Time.get_ticks_usec()
		wall.hit(vector(job.point), vector(job.impulse), job.radius)
		times.call.append((Time.get_ticks_usec() - start) / 1000.0)
		times.frame.append(times.call[-1] + await frame())
		freed = wall.get_islands().size() - 1
		var slowest = 0.0
		for step in 30:
			slowest = maxf(slowest, await frame())
		times.after.append(slowest)
	var answer = {"fragments": wall.data.parents.size(), "freed": freed}
	for key in times:
		times[key].sort()
		answer[key] = times[key][times[key].size() >> 1]
	print(JSON.stringify(answer))
	quit()


func vector(values):
	return Vector3(values[0], values[1], values[2])


# With --fixed-fps nothing waits, so this is the work of one frame: scripts and the physics step.
func frame():
	var start = Time.get_ticks_usec()
	await physics_frame
	return (Time.get_ticks_usec() - start) / 1000.0
