# make          the daemon, the client and the library, in build/
# make run      build with the playground and serve; ARGS="--listen ..." passes flags
# make sample   models to try: build/sample.obj and those of docs/gallery.md
# make install  copy the build to PREFIX
# make test     the unit and HTTP tests, plain and under the sanitizers
# make lint     every linter, or those that apply to FILES="..."
# make bench    measure the daemon beside other tools
# make clean
#
# docs/development.md lists every goal, and each file in .make starts with its own.
# Each goal first installs the Debian packages that it lacks (.make/packages.mk).

BUILD ?= build$(FOREIGN:%=/%)
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc) --no-print-directory
endif
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: all run sample openapi picture pattern-pictures gallery clean

.DEFAULT_GOAL := all

include $(addprefix .make/,packages.mk tools.mk cross.mk build.mk decoder.mk test.mk engine.mk lint.mk fuzz.mk)
include $(addprefix .make/,cli.mk cluster.mk install.mk blender.mk usd.mk js.mk web.mk image.mk load.mk bench.mk)
include $(addprefix .make/,breakable.mk godot.mk godot-dock.mk proof.mk)

all: $(BUILD)/fractured $(BUILD)/libfracture.a $(BUILD)/libfracture.so

run: all sample
	$(BUILD)/fractured $(ARGS)

PROPS := $(addprefix $(BUILD)/,column.obj boulder.obj window.gltf barrel.gltf table.gltf post.gltf panel.gltf urn.gltf \
    jigsaw.png)

sample: $(BUILD)/sample.obj $(PROPS)

$(BUILD)/sample.obj: docs/tools/sample.py | packages
	$(call step,MAKE)$(PYTHON) $< $@

$(PROPS) &: docs/tools/props.py | packages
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
	rm -rf $(BUILD) $(JS)/dist $(JS)/src/schema.ts

ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
