# make soak        a minute of load and kills; ARGS="--seed 2" passes flags, here and to the kill proof
# make kill-proof  1,000 kills with caches that evict; kill-proof-daemon and kill-proof-cluster take a half each
# make proof       that, and then fuzz-proof

SOAK = FRACTURE_TEST_DAEMON=$(abspath $(BUILD)/fractured) PYTHONPATH=tests/http:tests/cluster \
	$(PYTHON) -B tests/soak/soak.py
KILL_PROOF := --kills 500 --seconds 80 --calm 0 --cache-size 2M

.PHONY: soak proof kill-proof kill-proof-daemon kill-proof-cluster

soak: $(BUILD)/fractured
	@$(SOAK) $(ARGS)

kill-proof-daemon: $(BUILD)/fractured
	@$(SOAK) $(KILL_PROOF) --clients 70 $(ARGS)

kill-proof-cluster: $(BUILD)/fractured $(MINIO)
	@FRACTURE_TEST_MINIO=$(MINIO) $(SOAK) $(KILL_PROOF) --clients 50 --cluster $(ARGS)

# One after the other, so that neither slows the other.
kill-proof:
	@$(MAKE) kill-proof-daemon
	@$(MAKE) kill-proof-cluster

proof:
	@$(MAKE) kill-proof
	@$(MAKE) fuzz-proof ARGS=
