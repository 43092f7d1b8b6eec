# make usd-test  OpenUSD validates results of the real daemon, and reads them back (tests/usd)

USD_CHECKER := $(call tool,usdchecker,openusd)
$(USD_CHECKER): MORE_PACKAGES := numpy pytest

# The Python that has OpenUSD's modules lies beside its programs.
.PHONY: usd-test
usd-test: all $(USD_CHECKER)
	FRACTURE_TEST_DAEMON=$(abspath $(BUILD))/fractured PYTHONPATH=tests/http:$$PYTHONPATH \
		PATH=$(dir $(USD_CHECKER)):$$PATH python3 -B -m pytest -q -p no:cacheprovider tests/usd
