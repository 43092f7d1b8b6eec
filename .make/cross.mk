# make CROSS=arm64 GOAL  builds for another architecture, in build/arm64
# make arm-test          holds an ARM64 build to the pinned hashes under qemu-user, and looks for NEON in its hot loops

ifneq ($(FOREIGN),)
SYSROOT := $(TOOLS)/sysroot-$(FOREIGN)
override CC := $(TRIPLET)-gcc --sysroot=$(SYSROOT)
override CXX := $(TRIPLET)-g++ --sysroot=$(SYSROOT)
override AR := $(TRIPLET)-ar
override LD := $(TRIPLET)-ld
override PKG_CONFIG := env PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_PATH= \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLET)/pkgconfig:$(SYSROOT)/usr/share/pkgconfig pkg-config

# Goes before a program that was built here. It is named outright, so the kernel needs no handler for foreign programs.
EMULATOR := qemu-$(PROCESSOR) -L $(SYSROOT)

# The file's name changes with the list, which has the libraries unpacked again.
SYSROOT_PACKAGES := $(sort $(filter %-dev,$(BUILD_PACKAGES)) check libqhull-dev)
SYSROOT_STAMP := $(SYSROOT)/unpacked-$(firstword $(shell echo $(SYSROOT_PACKAGES) | cksum))

packages: $(SYSROOT_STAMP)
$(SYSROOT_STAMP):
	@mkdir -p $(TOOLS) && echo '  TOOL $(SYSROOT)'
	@.make/sysroot.sh $(SYSROOT) $(FOREIGN) $(SYSROOT_PACKAGES) && touch $@
endif

.PHONY: arm-test arm-checks

arm-test: | packages
	@$(MAKE) CROSS=arm64 BUILD=$(BUILD)/arm64 CFLAGS=-O2 arm-checks

# Emulation is slow, so each scene runs once, on four threads.
arm-checks: $(addprefix $(BUILD)/tests/test_,pinned draco)
	$(PYTHON) tests/neon.py $(BUILD)
	set -e; for program in $^; do CK_EXCLUDE_TAGS=one_thread $(EMULATOR) $$program; done
