# make breakable-test  a prop stands, is hit and collapses, in each host (tests/breakable)

.PHONY: breakable-test breakable-test-js breakable-test-godot breakable-test-blender

breakable-test: breakable-test-js breakable-test-godot breakable-test-blender

breakable-test-js: $(BUILD)/fractured $(BUILD)/barrel.gltf $(JS_DIST)
	FRACTURE_TEST_DAEMON=$(abspath $<) FRACTURE_TEST_SAMPLES=$(abspath $(BUILD)) \
		node --test $(wildcard tests/breakable/js/*.test.js)
