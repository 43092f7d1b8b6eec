# make engine-test  loads results of the real daemon into the Rapier physics engine (tests/engine)

ENGINE_MODULES := tests/engine/node_modules/.package-lock.json

$(ENGINE_MODULES): tests/engine/package-lock.json | packages
	cd tests/engine && npm ci --ignore-scripts --no-audit --no-fund

.PHONY: engine-test
engine-test: all $(ENGINE_MODULES)
	FRACTURE_TEST_DAEMON=$(abspath $(BUILD))/fractured node --test $(wildcard tests/engine/*.test.js)
