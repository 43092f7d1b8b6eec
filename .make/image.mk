# make image       the container image, with Docker or else buildah (docker/image.sh)
# make image-test  builds it, tests it as a container and validates the compose files (tests/image)
# make deb-test    installs, runs and purges the Debian package in a container of the base (tests/deb)

.PHONY: image image-test deb-test
image:
	docker/image.sh build

image-test: image $(call tool,docker-compose) | packages
	FRACTURE_TEST_COMPOSE=$(call tool,docker-compose) $(PYTHON) -B -m pytest tests/image

deb-test: deb
	docker/image.sh on-base $(BUILD) bash -c "$$(cat tests/deb/install.sh)" install.sh \
		/mnt/fracture_$(VERSION)_$(or $(CROSS),$$(dpkg --print-architecture)).deb $(if $(FOREIGN),qemu-$(PROCESSOR))
