# make addon         the Blender add-on, with its own copy of the Python client and of the parameters' schemas
# make blender-test  installs it in Debian's Blender and in Blender 4, and tests it against the real daemon (tests/blender)
# make breakable-test-blender  plays tests/breakable/story.json in Blender 4; PICTURES=folder renders each stage

ADDON := $(BUILD)/fracture_blender.zip
ADDON_SOURCES := $(wildcard clients/blender/fracture_blender/*.py) clients/blender/fracture_blender/blender_manifest.toml
ADDON_CLIENT := $(wildcard clients/python/fracture_client/*.py)

$(ADDON): $(ADDON_SOURCES) $(ADDON_CLIENT) LICENSE clients/blender/embed_parameters.py api/openapi.yaml | packages
	@rm -rf $(basename $@) && mkdir -p $(basename $@)/fracture_client
	@cp $(ADDON_SOURCES) LICENSE $(basename $@) && cp $(ADDON_CLIENT) $(basename $@)/fracture_client
	@$(PYTHON) clients/blender/embed_parameters.py api/openapi.yaml >$(basename $@)/parameters.json
	$(call step,ZIP)$(PYTHON) -m zipfile --create $@ $(basename $@)

.PHONY: addon blender-test
addon: $(ADDON)

# Blender is slow to tell its version, so other goals do not ask.
BLENDER_4 := $(if $(filter blender-test breakable-test%,$(MAKECMDGOALS)),$(call newer_tool,blender,4,trixie))
BLENDER_TESTS = FRACTURE_TEST_DAEMON=$(abspath $(BUILD))/fractured $(PYTHON) tests/blender/run.py $(ADDON)

$(BLENDER_4): MORE_PACKAGES := python3-numpy python3-pytest

blender-test: all $(ADDON) $(BLENDER_4)
	$(BLENDER_TESTS) addon /usr/bin/blender $(BLENDER_4)

breakable-test-blender: all $(ADDON) $(BLENDER_4) $(BUILD)/barrel.gltf
	PICTURES=$(abspath $(PICTURES)) $(BLENDER_TESTS) story $(BLENDER_4)
