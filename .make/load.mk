# make load-test  builds the image and loads its container with k6 for a minute (docker/load)
# make scaling    measures and prints the tables of docs/scaling.md (tests/scaling); ARGS="--seconds 30" passes flags

.PHONY: load-test scaling

load-test: image $(call tool,k6) | packages
	@docker/load/run.sh $(call tool,k6)

scaling: $(BUILD)/fractured sample $(MINIO)
	@FRACTURE_TEST_DAEMON=$(abspath $<) FRACTURE_TEST_MINIO=$(MINIO) PYTHONPATH=tests/http:tests/cluster \
		$(PYTHON) -B tests/scaling/measure.py $(BUILD) $(ARGS)
