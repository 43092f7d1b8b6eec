# make godot-addon      the Godot add-on as a zip for the editor's asset installer
# make godot-dock-test  installs it and drives its dock in the editor, against the real daemon (tests/godot_dock)

GODOT_ADDON := $(BUILD)/fracture_godot.zip

$(GODOT_ADDON): $(shell find $(wildcard $(GODOT_PROJECT)/addons) LICENSE) | packages
	@rm -rf $(basename $@) && mkdir -p $(basename $@)
	@cp -r $(GODOT_PROJECT)/addons $(basename $@) && cp LICENSE $(basename $@)/addons/fracture
	$(call step,ZIP)$(PYTHON) -m zipfile --create $@ $(basename $@)/addons

.PHONY: godot-addon godot-dock-test
godot-addon: $(GODOT_ADDON)

godot-dock-test: $(BUILD)/fractured $(GODOT_ADDON) $(GODOT)
	FRACTURE_TEST_DAEMON=$(abspath $<) FRACTURE_TEST_GODOT=$(GODOT) FRACTURE_TEST_ADDON=$(GODOT_ADDON) \
	    $(PYTHON) -B -m pytest -q -p no:cacheprovider tests/godot_dock

breakable-test-godot: godot-dock-test
