# make js          compiles the JavaScript package into clients/js/dist, with types made from api/openapi.yaml
# make js-package  packs it for `npm install`, in build/
# make js-test     tests the client against the daemon, and the packed package outside the checkout (tests/js)
#
# The package and the playground are one npm workspace, `clients`, so they share one three.js. A link to its modules lets
# tests import "fracture-client" and "three" by name. A rule that needs the compiled package depends on $(JS_DIST).

JS := clients/js
JS_MODULES := clients/node_modules/.package-lock.json
JS_DIST := $(JS)/dist/index.js
JS_PACKAGE := $(BUILD)/fracture-client-$(VERSION).tgz

.PHONY: js js-package js-test lint-js

$(JS_MODULES): clients/package-lock.json | packages
	cd clients && npm ci --ignore-scripts --no-audit --no-fund
	@$(if $(wildcard tests),ln -sfn ../clients/node_modules tests/node_modules)

$(JS_DIST): $(shell find $(JS)/src $(JS)/tools -type f ! -name schema.ts) $(wildcard $(JS)/*.json) api/openapi.yaml $(JS_MODULES)
	$(call step,TSC)cd $(JS) && npm run --silent build

$(JS_PACKAGE): $(JS_DIST) $(wildcard $(JS)/example/* $(JS)/LICENSE $(JS)/README.md)
	$(call step,PACK)cd $(JS) && npm pack --silent --ignore-scripts --pack-destination $(abspath $(@D)) >/dev/null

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
	@$(if $(JS_FILES),clients/node_modules/.bin/eslint --config clients/eslint.config.js --max-warnings 0 $(JS_FILES))
	@$(if $(filter $(WEB)/%.ts,$(JS_FILES)),clients/node_modules/.bin/tsc --project $(WEB))
