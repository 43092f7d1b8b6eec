# make cluster-test            several daemons on Redis and MinIO, with kills (tests/cluster); ARGS="-k lease" goes to pytest
# make cluster-test-sanitized  the same with AddressSanitizer and UndefinedBehaviorSanitizer

MINIO := $(call tool,minio,minio-server)

# The same daemon but for the engine's version, as in the middle of an upgrade.
OTHER_KEY := $(BUILD)/obj/other-engine/key.o

$(OTHER_KEY): lib/recipe/key.c | packages
	$(call compile,$(LIB_FLAGS) -DENGINE_VERSION='"other"')

$(BUILD)/tests/fractured-other-engine: $(SERVER_OBJECTS) $(OTHER_KEY) $(BUILD)/libfracture.a
	$(call link,$(call module_libraries,$(SERVER_MODULES)))

.PHONY: cluster-test cluster-test-sanitized

# The tests mostly wait for leases and timeouts, so three run at a time.
cluster-test: $(BUILD)/fractured $(BUILD)/tests/fractured-other-engine $(MINIO)
	FRACTURE_TEST_DAEMON=$(abspath $<) FRACTURE_TEST_MINIO=$(MINIO) PYTHONPATH=tests/http \
		$(PYTHON) -B -m pytest -q -p no:cacheprovider --numprocesses 3 tests/cluster $(ARGS)

cluster-test-sanitized: | packages
	@$(MAKE) BUILD=$(SANITIZED) CC=clang CFLAGS='$(SANITIZED_CFLAGS)' cluster-test

-include $(OTHER_KEY:.o=.d)
