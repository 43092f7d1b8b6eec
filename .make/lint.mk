# make lint [FILES="..."]    the linters that apply to each file; by default to all
# make format [FILES="..."]  rewrites C files in the project's layout

FILES ?= $(shell find $(wildcard .ci .make api clients decoder docker docs lib server tests) \
	-name node_modules -prune -o -type f -print | sort)

C_FILES := $(filter %.c %.cc %.h,$(FILES))
PYTHON_FILES := $(filter %.py,$(FILES))
TYPED_FILES := $(filter-out tests/%,$(PYTHON_FILES))
SHELL_FILES := $(filter %.sh .ci/run,$(FILES))
SCRIPT_FILES := $(filter tests/bench/%.js tests/engine/%.js docker/load/%.js,$(FILES))
GDSCRIPT_FILES := $(filter %.gd,$(FILES))
TIDY_GOALS := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(FILES)))

.PHONY: lint format lint-layout lint-python lint-script lint-shell lint-gdscript lint-tidy

lint: lint-layout lint-python lint-script lint-shell lint-gdscript lint-tidy
lint-tidy: $(TIDY_GOALS)

format: | packages
	$(if $(C_FILES),clang-format -i $(C_FILES))

lint-layout: | packages
	@$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))

lint-python: | packages
	@$(if $(PYTHON_FILES),$(PYTHON) -m flake8 $(PYTHON_FILES))
	@$(if $(TYPED_FILES),$(PYTHON) -m mypy --config-file .mypy.ini --cache-dir $(BUILD)/mypy $(TYPED_FILES))

lint-script: $(if $(SCRIPT_FILES),$(ENGINE_MODULES))
	@$(if $(SCRIPT_FILES),tests/engine/node_modules/.bin/eslint --config tests/engine/eslint.config.js \
		--max-warnings 0 $(SCRIPT_FILES))

lint-shell: | packages
	@$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))

lint-gdscript: $(if $(GDSCRIPT_FILES),$(GODOT))
	@$(if $(GDSCRIPT_FILES),.make/lint-gdscript.sh $(GODOT) $(GODOT_PROJECT) $(GDSCRIPT_FILES))

# A file that has passed is checked again only after it or one of its headers changes.
# Without carets, clang does not count aloud the warnings that it hid in system headers.
$(BUILD)/tidy/%.ok: % .clang-tidy | packages
	$(call step,TIDY)clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) $(TEST_FLAGS) -fno-caret-diagnostics
	@$(CC) $(LANGUAGE) $(TEST_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $< && touch $@

-include $(TIDY_GOALS:.ok=.d)
