# make fuzz         each target for FUZZ_SECONDS
# make fuzz-TARGET  one of FUZZ_TARGETS
#
# An input that fails is written to tests/fuzz/findings, which `make test` replays.

FUZZ_SECONDS ?= 60
FUZZ_MESH_TARGETS := obj gltf stl ply arrays
FUZZ_OTHER_TARGETS := fbx png stencil points multipart headers parameters
FUZZ_TARGETS := $(FUZZ_MESH_TARGETS) $(FUZZ_OTHER_TARGETS)
FUZZ_PROGRAMS := $(addprefix fuzz_,mesh $(FUZZ_OTHER_TARGETS))
FUZZ_GOALS := $(addprefix fuzz-,$(FUZZ_TARGETS))
FUZZED := $(BUILD)/fuzz

.PHONY: fuzz fuzz-programs $(FUZZ_GOALS)

fuzz: $(FUZZ_GOALS)

$(addprefix $(BUILD)/,$(FUZZ_PROGRAMS)): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/tests/libserver.a \
		$(BUILD)/libfracture.a
	$(call link,-fsanitize=fuzzer $(call module_libraries,$(SERVER_MODULES)))

$(BUILD)/fuzz_fbx $(BUILD)/tests/test_findings: $(BUILD)/obj/tests/fuzz/fbx_records.o

# The decoder's own object is built without sanitizers.
$(BUILD)/obj/tests/fuzz/fbx_records.o: decoder/fbx_records.c | packages
	$(call compile,$(TEST_FLAGS))

fuzz-programs: | packages
	@$(MAKE) BUILD=$(FUZZED) CC=clang CFLAGS='$(SANITIZED_CFLAGS) -fsanitize=fuzzer-no-link' \
		$(addprefix $(FUZZED)/,$(FUZZ_PROGRAMS))

$(FUZZ_GOALS): fuzz-%: fuzz-programs
	$(PYTHON) tests/fuzz/seeds.py $* $(FUZZED)/corpus/$*
	$(FUZZED)/fuzz_$(or $(filter $(FUZZ_OTHER_TARGETS),$*),mesh) -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
		-max_len=8192 -verbosity=0 -print_final_stats=1 -artifact_prefix=tests/fuzz/findings/$*- $(FUZZED)/corpus/$*

-include $(wildcard $(BUILD)/obj/tests/fuzz/*.d)
