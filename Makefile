# make          the daemon, the client and the library, in build/
# make run      build with the playground (.make/web.mk) and serve; ARGS="--listen ..." passes flags
# make sample   models to try: build/sample.obj, column.obj and boulder.obj
# make install  copy it all to PREFIX; also uninstall and deb (.make/install.mk)
# make test     every test, plain and under the sanitizers (.make/test.mk)
# make engine-test  load results into a physics engine (.make/engine.mk)
# make addon    the Blender add-on; make blender-test tests it (.make/blender.mk)
# make image    the container image; make image-test tests it (.make/image.mk)
# make lint     every linter, or those that apply to FILES="..." (.make/lint.mk)
# make fuzz     fuzz each reader for FUZZ_SECONDS (.make/fuzz.mk)
# make openapi  bring api/openapi.yaml in line with the table of parameters
# make picture  render the README's picture
# make pattern-pictures  redraw those of docs/patterns.md from its commands
# make gallery  render those of docs/gallery.md from its commands
# make clean
#
# Each goal first installs the Debian packages that it lacks (.make/packages.mk).

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc) --no-print-directory
endif
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: all run sample openapi picture pattern-pictures gallery clean

all: $(BUILD)/fractured $(BUILD)/libfracture.a $(BUILD)/libfracture.so

include .make/packages.mk .make/tools.mk .make/build.mk .make/decoder.mk .make/test.mk .make/engine.mk .make/lint.mk .make/fuzz.mk
include .make/cli.mk
include .make/cluster.mk
include .make/install.mk
include .make/blender.mk
include .make/web.mk
include .make/image.mk .make/load.mk .make/bench.mk

run: all sample
	$(BUILD)/fractured $(ARGS)

sample: $(BUILD)/sample.obj $(BUILD)/column.obj $(BUILD)/boulder.obj

$(BUILD)/sample.obj: docs/tools/sample.py | packages
	$(call step,MAKE)$(PYTHON) $< $@

$(BUILD)/column.obj $(BUILD)/boulder.obj &: docs/tools/props.py | packages
	$(call step,MAKE)$(PYTHON) $< $(BUILD)

openapi: $(BUILD)/libfracture.so
	$(PYTHON) api/update_parameters.py $< api/openapi.yaml

picture: all sample
	docs/tools/picture.sh $(BUILD)

pattern-pictures: all sample
	$(PYTHON) -B docs/tools/draw_patterns.py $(BUILD)

# Blender takes the first Python on PATH for its own, and it needs Debian's.
gallery: all sample
	PATH=/usr/bin:$$PATH blender --background --factory-startup --python-exit-code 1 \
	    --python docs/tools/render_gallery.py -- $(BUILD) $(ARGS)

clean:
	rm -rf $(BUILD)

ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
