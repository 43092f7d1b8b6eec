# make test                   everything, plain and under the sanitizers
# make test-plain             only the ordinary build
# make test-sanitized         only the build with AddressSanitizer and UndefinedBehaviorSanitizer
# make build/tests/test_NAME  one unit test program, from tests/unit/test_NAME.c
# make pin                    records the output hashes of a new engine version

TEST_MODULES := $(SERVER_MODULES) check libseccomp qhull_r
TEST_FLAGS = -Ilib/include -Ilib -Iserver -Itests/unit $(call module_flags,$(TEST_MODULES))

UNIT_SOURCES := $(sort $(wildcard tests/unit/test_*.c))
UNIT_PROGRAMS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(UNIT_SOURCES))
SUPPORT_OBJECTS := $(call objects,$(sort $(wildcard tests/unit/support/*.c)))

# Unshared arenas give each allocation a block of its own, whose ends the sanitizer then guards. This build is clang's,
# so the pinned hashes also compare two compilers.
SANITIZED := $(BUILD)/sanitized
SANITIZED_CFLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all \
	-DFR_ARENA_UNSHARED

$(BUILD)/obj/tests/%.o: tests/%.c | packages
	$(call compile,$(TEST_FLAGS))

# As archives, these add to a program only the parts that it calls.
$(BUILD)/tests/libsupport.a: $(SUPPORT_OBJECTS)
$(BUILD)/tests/libserver.a: $(filter-out %/main.o,$(SERVER_OBJECTS))

$(UNIT_PROGRAMS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/tests/libsupport.a \
		$(BUILD)/tests/libserver.a $(BUILD)/libfracture.a
	$(call link,$(call module_libraries,$(TEST_MODULES)))

.PHONY: pin test test-plain test-sanitized test-programs test-programs-sanitized

test-programs: $(BUILD)/fractured $(UNIT_PROGRAMS)

test-programs-sanitized: | packages
	@$(MAKE) BUILD=$(SANITIZED) CC=clang CFLAGS='$(SANITIZED_CFLAGS)' test-programs

test: all test-programs test-programs-sanitized
	@$(PYTHON) tests/run.py $(SANITIZED) $(BUILD)

test-plain: all test-programs
	@$(PYTHON) tests/run.py $(BUILD)

test-sanitized: test-programs-sanitized
	@$(PYTHON) tests/run.py $(SANITIZED)

pin: $(BUILD)/tests/test_pinned
	TEST_PRINT_HASHES=1 CK_VERBOSITY=silent $< >$(BUILD)/pinned_hashes.h
	mv $(BUILD)/pinned_hashes.h tests/unit/pinned_hashes.h

-include $(patsubst %.o,%.d,$(SUPPORT_OBJECTS) $(call objects,$(UNIT_SOURCES)))
