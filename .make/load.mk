# make load-test  builds the image and loads its container with k6 for a minute (docker/load)

.PHONY: load-test
load-test: image $(call tool,k6) | packages
	@docker/load/run.sh $(call tool,k6)
