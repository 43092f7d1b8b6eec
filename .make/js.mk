# make js          compiles the JavaScript package into clients/js/dist, with types made from api/openapi.yaml
# make js-package  packs it for `npm install`, in build/
# make js-test     tests the client against the daemon, and the packed package outside the checkout (tests/js)
#
# The package and the playground are one npm workspace, with node_modules at the top. So they share one three.js, and
# tests import "fracture-client" and "three" by name. A rule that needs the compiled package depends on $(JS_DIST).

JS := clients/js
JS_MODULES := node_modules/.package-lock.json
JS_DIST := $(JS)/dist/index.js
JS_PACKAGE := $(BUILD)/fracture-client-$(VERSION).tgz

.PHONY: js js-package js-test lint-js

$(JS_MODULES): package-lock.json | packages
	npm ci --ignore-scripts --no-audit --no-fund

$(JS_DIST): $(shell find $(JS)/src $(JS)/tools -type f ! -name schema.ts) $(wildcard $(JS)/*.json) api/openapi.yaml $(JS_MODULES)
	$(call step,TSC)npm run --silent --workspace $(JS) build

$(JS_PACKAGE): $(JS_DIST) $(wildcard $(JS)/example/* $(JS)/LICENSE $(JS)/README.md)
	$(call step,PACK)npm pack --silent --ignore-scripts --workspace $(JS) --pack-destination $(@D) >/dev/null

js: $(JS_DIST)
js-package: $(JS_PACKAGE)

breakable-test: js-test
js-test: $(BUILD)/fractured $(JS_PACKAGE) $(BUILD)/sample.obj
	FRACTURE_TEST_DAEMON=$(abspath $<) FRACTURE_TEST_PACKAGE=$(abspath $(JS_PACKAGE)) node --test $(wildcard tests/js/*.test.js)

JS_FILES = $(filter-out $(JS)/dist/% $(JS)/src/schema.ts,$(filter %.js %.ts, \
	$(filter clients/% tests/breakable/% tests/browser/% tests/js/%,$(FILES))))

# Compiling the package checks its types.
lint: lint-js
lint-js: $(if $(JS_FILES),$(JS_DIST))
	@$(if $(JS_FILES),node_modules/.bin/eslint --max-warnings 0 $(JS_FILES))
	@$(if $(filter $(WEB)/%.ts,$(JS_FILES)),node_modules/.bin/tsc --project $(WEB))
