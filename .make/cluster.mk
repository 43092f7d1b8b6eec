# make cluster-test            several daemons on Redis and MinIO, with kills (tests/cluster); ARGS="-k lease" goes to pytest
#                              SERVERS=all runs every test with Valkey too, not only those marked for it
# make cluster-test-sanitized  the same with AddressSanitizer and UndefinedBehaviorSanitizer
# make record-release          keeps this version's header and stored state in tests/release, for later versions to open

MINIO := $(call tool,minio,minio-server)
VALKEY := $(call tool,valkey-server)
# The oldest Redis that is supported. conda-forge has it for x86 only.
OLDEST_REDIS := $(if $(filter x86_64,$(shell uname -m)),$(TOOLS)/redis-server/bin/redis-server)
$(TOOLS)/redis-server/bin/redis-server: MORE_PACKAGES := redis-server=6.2

.PHONY: cluster-test cluster-test-sanitized record-release

# The tests mostly wait for leases and timeouts, so three run at a time.
cluster-test: $(BUILD)/fractured $(BUILD)/tests/fractured-other-engine $(MINIO) $(VALKEY) $(OLDEST_REDIS)
	FRACTURE_TEST_DAEMON=$(abspath $<) FRACTURE_TEST_MINIO=$(MINIO) PYTHONPATH=tests/http:tests/release \
		FRACTURE_TEST_VALKEY=$(VALKEY) FRACTURE_TEST_OLDEST_REDIS=$(OLDEST_REDIS) FRACTURE_TEST_SERVERS=$(SERVERS) \
		$(PYTHON) -B -m pytest -q -p no:cacheprovider --numprocesses 3 tests/cluster $(ARGS)

cluster-test-sanitized: | packages
	@$(MAKE) BUILD=$(SANITIZED) CC=clang CFLAGS='$(SANITIZED_CFLAGS)' cluster-test

record-release: $(BUILD)/fractured $(MINIO)
	FRACTURE_TEST_MINIO=$(MINIO) PYTHONPATH=tests/http:tests/cluster \
		$(PYTHON) -B tests/release/record.py lib/include/fracture.h $<
