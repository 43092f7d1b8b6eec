# make breakable-test  a prop stands, is hit and collapses, in each host (tests/breakable)

.PHONY: breakable-test breakable-test-js breakable-test-godot breakable-test-blender

breakable-test: breakable-test-js breakable-test-godot breakable-test-blender
