# make          the daemon and the library, in build/
# make run      build and serve; ARGS="--listen ..." passes flags
# make sample   build/sample.obj, a model to try
# make test     every test, plain and under the sanitizers (.make/test.mk)
# make lint     every linter, or those that apply to FILES="..." (.make/lint.mk)
# make fuzz     fuzz each reader for FUZZ_SECONDS (.make/fuzz.mk)
# make openapi  bring api/openapi.yaml in line with the table of parameters
# make picture  render the README's picture
# make pattern-pictures  redraw those of docs/patterns.md from its commands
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
.PHONY: all run sample openapi picture pattern-pictures clean

all: $(BUILD)/fractured $(BUILD)/libfracture.a $(BUILD)/libfracture.so

include .make/packages.mk .make/build.mk .make/decoder.mk .make/test.mk .make/lint.mk .make/fuzz.mk

run: all sample
	$(BUILD)/fractured $(ARGS)

sample: $(BUILD)/sample.obj

$(BUILD)/sample.obj: docs/tools/sample.py | packages
	$(call step,MAKE)$(PYTHON) $< $@

openapi: $(BUILD)/libfracture.so
	$(PYTHON) api/update_parameters.py $< api/openapi.yaml

picture: all sample
	docs/tools/picture.sh $(BUILD)

pattern-pictures: all sample
	$(PYTHON) -B docs/tools/draw_patterns.py $(BUILD)

clean:
	rm -rf $(BUILD)

ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
