# fracture-decode, which runs assimp and Draco in a confined process.

DECODER_MODULES := assimp draco libseccomp
DECODER_FLAGS = -Ilib -Ilib/include $(call module_flags,$(DECODER_MODULES))

# It has flags of its own, since sanitizers and profilers need what its confinement forbids.
DECODER_CFLAGS ?= -O2 -g

DECODER_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(basename $(sort $(wildcard decoder/*.c decoder/*.cc))))

$(BUILD)/obj/decoder/%.o: override CFLAGS = $(DECODER_CFLAGS)

$(BUILD)/obj/decoder/%.o: decoder/%.c | packages
	$(call compile,$(DECODER_FLAGS))

$(BUILD)/obj/decoder/%.o: decoder/%.cc | packages
	$(call step,CXX)$(CXX) -std=c++17 -ffp-contract=off $(WARNINGS) $(DECODER_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/fracture-decode: $(DECODER_OBJECTS)
	$(call step,LINK)$(CXX) $(DECODER_CFLAGS) $(LDFLAGS) $^ $(call module_libraries,$(DECODER_MODULES)) -o $@

all test-programs: $(BUILD)/fracture-decode
$(BUILD)/tests/test_confine: $(BUILD)/obj/decoder/confine.o
$(BUILD)/tests/test_draco: $(BUILD)/obj/decoder/draco.o
$(BUILD)/tests/test_draco: private LDLIBS += -ldraco -lstdc++

-include $(DECODER_OBJECTS:.o=.d)
