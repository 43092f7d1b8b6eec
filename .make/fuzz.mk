# make fuzz         each target for FUZZ_SECONDS
# make fuzz-TARGET  one of FUZZ_TARGETS
# make fuzz-proof   each target for a stated number of inputs; it resumes, and prints the table of docs/proof.md
#
# An input that fails is written to tests/fuzz/findings, which `make test` replays.

FUZZ_SECONDS ?= 60
FUZZ_READ_TARGETS := obj gltf stl ply arrays
FUZZ_OTHER_TARGETS := mtl fbx png stencil points numbers json parameters multipart headers bundle urls mesh geometry
FUZZ_TARGETS := $(FUZZ_READ_TARGETS) $(FUZZ_OTHER_TARGETS)
FUZZ_PROGRAMS := $(addprefix fuzz_,read $(FUZZ_OTHER_TARGETS))
FUZZ_GOALS := $(addprefix fuzz-,$(FUZZ_TARGETS))
FUZZED := $(BUILD)/fuzz
FUZZ_UNTRACED := $(foreach hook,__sanitizer_cov_trace_cmp8 __sanitizer_cov_trace_const_cmp8, \
	-Wl,--wrap=$(hook),--defsym=__wrap_$(hook)=fuzz_ignore_comparison)

.PHONY: fuzz fuzz-programs fuzz-proof $(FUZZ_GOALS)

fuzz: $(FUZZ_GOALS)

$(addprefix $(BUILD)/,$(FUZZ_PROGRAMS)): $(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/tests/libserver.a \
		$(BUILD)/libfracture.a
	$(call link,-fsanitize=fuzzer $(FUZZ_UNTRACED) $(call module_libraries,$(SERVER_MODULES)))

$(FUZZ_PROGRAMS:fuzz_%=$(BUILD)/obj/tests/fuzz/%.o): $(BUILD)/obj/tests/fuzz/%.o: tests/fuzz/entry.c | packages
	$(call compile,$(TEST_FLAGS) -DFUZZ_TARGET=fuzz_$*)

$(BUILD)/fuzz_fbx $(BUILD)/tests/test_findings: $(BUILD)/obj/tests/fuzz/fbx_records.o

# The decoder's own object is built without sanitizers.
$(BUILD)/obj/tests/fuzz/fbx_records.o: decoder/fbx_records.c | packages
	$(call compile,$(TEST_FLAGS))

# Traced comparisons lead a fuzzer to a parser's keywords. In geometry they only cost time.
FUZZ_PARSERS := server/% decoder/% lib/read/% lib/recipe/% lib/base/json.c
FUZZ_COVERAGE = -fsanitize=fuzzer-no-link $(if $(filter $(FUZZ_PARSERS),$<),,-fno-sanitize-coverage=trace-cmp)

fuzz-programs: | packages
	@$(MAKE) BUILD=$(FUZZED) CC=clang CFLAGS='$(SANITIZED_CFLAGS) -gline-tables-only $$(FUZZ_COVERAGE)' \
		$(addprefix $(FUZZED)/,$(FUZZ_PROGRAMS))

$(FUZZ_GOALS): fuzz-%: fuzz-programs
	$(PYTHON) tests/fuzz/seeds.py $* $(FUZZED)/corpus/$*
	$(FUZZED)/fuzz_$(or $(filter $(FUZZ_OTHER_TARGETS),$*),read) -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
		-max_len=8192 -verbosity=0 -print_final_stats=1 -artifact_prefix=tests/fuzz/findings/$*- $(FUZZED)/corpus/$*

fuzz-proof: fuzz-programs
	@$(PYTHON) -B tests/fuzz/proof.py $(FUZZED) $(ARGS)

-include $(wildcard $(BUILD)/obj/tests/fuzz/*.d)
