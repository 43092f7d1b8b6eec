# make image       the container image, with Docker or else buildah (docker/image.sh)
# make image-test  builds it, tests it as a container and validates the compose files (tests/image)

.PHONY: image image-test
image:
	docker/image.sh build

image-test: image $(call tool,docker-compose) | packages
	FRACTURE_TEST_COMPOSE=$(call tool,docker-compose) $(PYTHON) -B -m pytest tests/image
