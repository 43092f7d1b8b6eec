# make bench  the daemon beside other tools (tests/bench). MESHES="path:count ..." gives files; ARGS=--help lists flags

BENCH_MODULES := tests/bench/node_modules/.package-lock.json

# A Python with CoACD. It is fetched only for a run that includes the group coacd.
COACD_PYTHON ?= $(TOOLS)/coacd/bin/python
BENCH_TOOLS := $(if $(filter --groups,$(ARGS)),$(if $(filter coacd,$(ARGS)),$(COACD_PYTHON)),$(COACD_PYTHON))
$(COACD_PYTHON): MORE_PACKAGES := trimesh

$(BENCH_MODULES): tests/bench/package-lock.json | packages
	cd tests/bench && npm ci --ignore-scripts --no-audit --no-fund

$(BUILD)/tests/voro: tests/bench/voro.cc | packages
	$(call step,CXX)$(CXX) -std=c++17 -O3 $(WARNINGS) $< -lvoro++ -o $@

$(BUILD)/tests/union: $(BUILD)/obj/tests/bench/union.o $(BUILD)/tests/libsupport.a $(BUILD)/libfracture.a
	$(call link,$(call module_libraries,$(TEST_MODULES)))

-include $(BUILD)/obj/tests/bench/union.d

.PHONY: bench
bench: $(BUILD)/fractured $(BUILD)/tests/voro $(BUILD)/tests/union $(BENCH_MODULES) $(BENCH_TOOLS) $(JS_DIST) $(GODOT)
	@FRACTURE_TEST_DAEMON=$(abspath $<) FRACTURE_TEST_COACD_PYTHON=$(COACD_PYTHON) PYTHONPATH=tests/http \
		FRACTURE_TEST_GODOT=$(GODOT) $(PYTHON) -B tests/bench/bench.py --meshes $(MESHES) $(ARGS)
