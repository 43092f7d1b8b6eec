# make playground          bundles clients/web and builds the daemon with it
# make browser-test        drives it in Chromium behind nginx, then in Firefox (tests/browser); BROWSER_TESTS="..." picks files
# make playground-picture  retakes the screenshot in docs/playground.md
#
# Only these goals and `run` call Node. The others embed the bundle that is there, or else a page that says how to add it.

WEB := clients/web
WEB_BUILD := $(BUILD)/web
WEB_BUNDLE := $(WEB_BUILD)/files.c

.PHONY: playground browser-test playground-picture

ifneq ($(filter $(PLAYGROUND_GOALS),$(MAKECMDGOALS)),)
WEB_TABLE := $(WEB_BUNDLE)
RAPIER := @dimforge/rapier3d-compat
WEB_STATIC := $(wildcard $(WEB)/static/*)
WEB_KNOT := $(addprefix $(WEB_BUILD)/knot.,obj mtl png)

# $(call pack,ENTRY,NAME,PACKAGE). Browsers get a copy of the package, so its licence travels in the file.
pack = $(call step,PACK)clients/node_modules/.bin/esbuild $1 --bundle --minify --format=esm --target=es2022 \
	--banner:js="/*! $2: $$(cat clients/node_modules/$3/LICENSE) */" --log-level=warning --outfile=$@

$(WEB_BUILD)/app.js: $(shell find $(WEB)/src -type f) $(WEB)/tsconfig.json $(JS_DIST)
	$(call pack,$(WEB)/src/app.ts,three.js,three)

$(WEB_BUILD)/rapier.js: clients/package-lock.json | $(JS_DIST)
	$(call pack,clients/node_modules/$(RAPIER)/dist/rapier.mjs,Rapier,$(RAPIER))

$(WEB_KNOT) &: $(WEB)/tools/glaze.py $(BUILD)/sample.obj
	$(call step,MAKE)$(PYTHON) $^ $(WEB_BUILD)

$(WEB_BUNDLE): $(WEB)/tools/embed_bundle.py $(filter %.html,$(WEB_STATIC)) $(filter-out %.html,$(WEB_STATIC)) \
		$(WEB_BUILD)/app.js $(WEB_BUILD)/rapier.js $(WEB_KNOT) $(BUILD)/window.gltf $(BUILD)/column.obj $(BUILD)/boulder.obj
	$(call step,MAKE)$(PYTHON) $< $@ $(filter-out $<,$^)
else
WEB_TABLE := $(or $(wildcard $(WEB_BUNDLE)),$(WEB_BUILD)/absent.c)
endif

$(WEB_BUILD)/absent.c: $(WEB)/tools/embed_bundle.py $(WEB)/absent.html | packages
	$(call step,MAKE)$(PYTHON) $< $@ $(WEB)/absent.html

$(BUILD)/obj/playground-files.o: $(WEB_TABLE) server/http/playground.h
	$(call step,CC)$(CC) $(LANGUAGE) -Iserver $(CPPFLAGS) $(CFLAGS) -c $< -o $@

playground: all

BROWSER_TESTS ?= $(wildcard tests/browser/*.test.js)

browser-test: export FRACTURE_TEST_DAEMON = $(abspath $(BUILD))/fractured
browser-test: all
	FRACTURE_TEST_NGINX=/usr/sbin/nginx node --test $(BROWSER_TESTS)
	FRACTURE_TEST_FIREFOX=/usr/bin/firefox-esr xvfb-run -a -s "-screen 0 1600x1200x24" node --test $(BROWSER_TESTS)

playground-picture: all
	FRACTURE_TEST_DAEMON=$(abspath $(BUILD))/fractured node tests/browser/picture.js docs/images/playground.jpg
