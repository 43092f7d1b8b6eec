# make image       the container image, with Docker or else buildah (docker/image.sh)
# make image-test  builds it, tests it as a container and validates the compose files (tests/image)

.PHONY: image image-test
image:
	docker/image.sh build

image-test: image | packages
	$(PYTHON) -B -m pytest tests/image
