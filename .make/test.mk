# make test                   everything, plain and under the sanitizers
# make test-plain             only the ordinary build
# make test-sanitized         only the build with AddressSanitizer and UndefinedBehaviorSanitizer
# make test-threads           what uses threads, under ThreadSanitizer
# make build/tests/test_NAME  one unit test program, from tests/unit/test_NAME.c
# make pin                    records the output hashes of new scenes, or of a new engine version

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

# This build does without AVX2, so the pinned hashes also compare the two kinds of vector code.
THREADED := $(BUILD)/threads
THREADED_UNITS := $(addprefix test_,forecast levels means motion obj_fast_path pinned pool relay repair_large rough \
	s3_store scatter spool uniform write)
THREADED_HTTP := $(addprefix test_,bounds cache contention head_start jobs lifecycle monitoring prepared)

$(BUILD)/obj/tests/%.o: tests/%.c | packages
	$(call compile,$(TEST_FLAGS))

# As archives, these add to a program only the parts that it calls.
$(BUILD)/tests/libsupport.a: $(SUPPORT_OBJECTS)
$(BUILD)/tests/libserver.a: $(filter-out %/main.o,$(SERVER_OBJECTS))

$(UNIT_PROGRAMS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/tests/libsupport.a \
		$(BUILD)/tests/libserver.a $(BUILD)/libfracture.a
	$(call link,$(call module_libraries,$(TEST_MODULES)))

# The daemon's objects are joined first, so that only their calls are wrapped. The allocator that it lends to the library
# is left out where arenas are unshared: they ask it too often for a sweep.
UNFAILING_OBJECTS := $(if $(filter -DFR_ARENA_UNSHARED,$(CFLAGS)),$(call objects,server/jobs/compute.c))

$(BUILD)/obj/failing-server.o: $(filter-out $(UNFAILING_OBJECTS),$(SERVER_OBJECTS)) tests/faults/allocation.c
	$(call step,LINK)$(LD) -r $$(sed -n 's/^FAILING([^,]*, \(\w*\),.*/--wrap=\1/p' $(filter %.c,$^)) $(filter %.o,$^) -o $@

$(BUILD)/tests/fractured-failing: $(BUILD)/obj/failing-server.o $(BUILD)/obj/tests/faults/allocation.o \
		$(UNFAILING_OBJECTS) $(BUILD)/libfracture.a
	$(call link,$(call module_libraries,$(SERVER_MODULES)))

# The same daemon but for the engine's version, as in the middle of an upgrade.
OTHER_KEY := $(BUILD)/obj/other-engine/key.o

$(OTHER_KEY): lib/recipe/key.c | packages
	$(call compile,$(LIB_FLAGS) -DENGINE_VERSION='"other"')

$(BUILD)/tests/fractured-other-engine: $(SERVER_OBJECTS) $(OTHER_KEY) $(BUILD)/libfracture.a
	$(call link,$(call module_libraries,$(SERVER_MODULES)))

.PHONY: pin test test-threads test-plain test-sanitized test-programs test-programs-sanitized

test-programs: $(BUILD)/fractured $(addprefix $(BUILD)/tests/fractured-,failing other-engine) $(UNIT_PROGRAMS)

test-programs-sanitized: | packages
	@$(MAKE) BUILD=$(SANITIZED) CC=clang CFLAGS='$(SANITIZED_CFLAGS)' test-programs

test: all sample test-programs test-programs-sanitized
	@$(PYTHON) tests/run.py $(SANITIZED) $(BUILD) --install $(BUILD)

test-plain: all sample test-programs
	@$(PYTHON) tests/run.py $(BUILD) --install $(BUILD)

test-sanitized: test-programs-sanitized
	@$(PYTHON) tests/run.py $(SANITIZED)

test-threads: | packages
	@$(MAKE) BUILD=$(THREADED) CC=clang CFLAGS='-O1 -g -fsanitize=thread -DFR_PORTABLE' \
		$(THREADED)/fractured $(THREADED)/fracture $(addprefix $(THREADED)/tests/,$(THREADED_UNITS))
	@TSAN_OPTIONS="halt_on_error=1 atexit_sleep_ms=0 $$TSAN_OPTIONS" $(PYTHON) tests/run.py $(THREADED) \
		--units $(THREADED_UNITS) --http $(THREADED_HTTP)

pin: $(BUILD)/tests/test_pinned
	@$(PYTHON) tests/pin.py $< tests/unit/pinned/hashes.txt

-include $(patsubst %.o,%.d,$(OTHER_KEY) $(SUPPORT_OBJECTS) $(call objects,$(UNIT_SOURCES)))
