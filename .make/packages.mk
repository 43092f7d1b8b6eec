# The Debian packages behind each goal. Those of all the goals named are installed in one step, before any other rule.

BUILD_PACKAGES := gcc libc6-dev binutils pkgconf python3 python3-yaml \
	libcjson-dev libjpeg-dev libpng-dev libmeshoptimizer-dev libmicrohttpd-dev libsqlite3-dev libssl-dev uuid-dev
BUILD_PACKAGES += libdeflate-dev libutf8proc-dev
BUILD_PACKAGES += zlib1g-dev libzstd-dev g++ libassimp-dev libdraco-dev libseccomp-dev libcurl4-openssl-dev libhiredis-dev
RUN_PACKAGES := curl
PICTURE_PACKAGES := blender curl python3-numpy
PATTERN_PICTURE_PACKAGES := curl python3-numpy python3-pil
BLENDER_TEST_PACKAGES := blender libgl1-mesa-dri python3-numpy python3-pytest xauth xvfb
TEST_PACKAGES := check clang curl libclang-rt-dev llvm python3-pytest python3-numpy python3-jsonschema
LINT_PACKAGES := check clang-format clang-tidy flake8 mypy python3-typeshed python3-numpy shellcheck
TEST_PACKAGES += python3-pip python3-setuptools python3-wheel
TEST_PACKAGES += libqhull-dev
LINT_PACKAGES += libqhull-dev
DEB_PACKAGES := dpkg-dev help2man
TEST_PACKAGES += $(DEB_PACKAGES) jq zstd
CLUSTER_TEST_PACKAGES := curl openssl python3-jsonschema python3-numpy python3-pytest python3-pytest-xdist redis-server redis-tools
IMAGE_TEST_PACKAGES := python3-numpy python3-pytest
BENCH_PACKAGES := blender nginx python3-numpy python3-pytest voro++-dev wrk

# Node from elsewhere brings its own npm, and its package may conflict with Debian's.
NODE_PACKAGES := $(if $(shell command -v npm),,nodejs npm)
BROWSER_PACKAGES := chromium curl fonts-dejavu-core
BROWSER_TEST_PACKAGES := firefox-esr libegl1 libgl1 libgl1-mesa-dri nginx xauth xvfb
PLAYGROUND_GOALS := run playground browser-test playground-picture

# CROSS is Debian's name of the architecture to build for. FOREIGN is the same, unless it is this machine's own.
PROCESSOR := $(patsubst amd64,x86_64,$(CROSS:arm64=aarch64))
$(if $(filter-out amd64 arm64,$(CROSS)),$(error CROSS must be amd64 or arm64, not "$(CROSS)"))
FOREIGN := $(if $(CROSS),$(filter-out $(shell dpkg --print-architecture),$(CROSS)))
TRIPLET := $(PROCESSOR)-linux-gnu
BUILD_PACKAGES += $(if $(FOREIGN),g++-$(subst _,-,$(TRIPLET)) qemu-user)

packages_for = $(if $(filter $(1),$(MAKECMDGOALS)),$(2))
NEEDED_PACKAGES = $(BUILD_PACKAGES) \
	$(call packages_for,run load-test,$(RUN_PACKAGES)) \
	$(call packages_for,image-test,$(IMAGE_TEST_PACKAGES)) \
	$(call packages_for,arm-checks,check libqhull-dev) \
	$(call packages_for,deb deb-test,$(DEB_PACKAGES)) \
	$(call packages_for,bench,$(BENCH_PACKAGES) $(NODE_PACKAGES)) \
	$(call packages_for,picture gallery,$(PICTURE_PACKAGES)) \
	$(call packages_for,pattern-pictures,$(PATTERN_PICTURE_PACKAGES)) \
	$(call packages_for,blender-test,$(BLENDER_TEST_PACKAGES)) \
	$(call packages_for,breakable-test breakable-test-blender,python3-numpy python3-pytest) \
	$(call packages_for,godot-dock-test breakable-test breakable-test-godot,python3-pytest) \
	$(call packages_for,cluster-test cluster-test-sanitized record-release scaling,$(CLUSTER_TEST_PACKAGES)) \
	$(call packages_for,kill-proof-cluster,$(CLUSTER_TEST_PACKAGES)) \
	$(call packages_for,cluster-test-sanitized,$(TEST_PACKAGES)) \
	$(call packages_for,fuzz fuzz-% pin test test-% $(BUILD)/tests/%,$(TEST_PACKAGES)) \
	$(call packages_for,engine-test lint lint-script,$(NODE_PACKAGES)) \
	$(call packages_for,$(PLAYGROUND_GOALS) js js-% lint-js breakable-test breakable-test-js,$(NODE_PACKAGES)) \
	$(call packages_for,browser-test engine-test playground-picture,$(BROWSER_PACKAGES)) \
	$(call packages_for,browser-test,$(BROWSER_TEST_PACKAGES)) \
	$(call packages_for,lint lint-% format,$(LINT_PACKAGES))

.PHONY: packages
packages:
	@.make/install-packages.sh $(sort $(NEEDED_PACKAGES))
