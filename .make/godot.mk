# make godot-props  the results that the demo of clients/godot needs
# make godot-demo   plays it

GODOT_PROJECT := clients/godot

DEMO_PROPS := $(addprefix $(GODOT_PROJECT)/demo/props/,wall.glb barrel.glb pillar.glb)

$(filter %/wall.glb,$(DEMO_PROPS)): RECIPE := --box 3,2,0.25 --preset concrete --count 120 --chipping 0.2 --anchor bottom
$(filter %/barrel.glb,$(DEMO_PROPS)): RECIPE := $(BUILD)/barrel.gltf --preset wood --count 40
$(filter %/pillar.glb,$(DEMO_PROPS)): RECIPE := --box 0.4,3,0.4 --preset concrete --count 50 --chipping 0 --anchor bottom

$(DEMO_PROPS): $(BUILD)/fracture $(BUILD)/barrel.gltf
	$(call step,MAKE)$< $(RECIPE) --layout bodies --bonds --seed 1 --quiet -o $@

.PHONY: godot-props godot-demo
godot-props: $(DEMO_PROPS)

godot-demo: godot-props $(GODOT)
	$(GODOT) --headless --path $(GODOT_PROJECT) --import
	$(GODOT) --path $(GODOT_PROJECT) $(ARGS)

breakable-test-godot: $(BUILD)/fractured $(BUILD)/barrel.gltf $(GODOT)
	FRACTURE_TEST_DAEMON=$(abspath $<) FRACTURE_TEST_GODOT=$(GODOT) FRACTURE_TEST_MODELS=$(BUILD) \
	    node --test tests/engine/breakable/godot.test.js
