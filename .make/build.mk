# The library and the daemon. `make V=1` shows whole commands.

VERSION := $(shell sed -n 's/^.define FR_VERSION "\(.*\)"/\1/p' lib/include/fracture.h)
SONAME := libfracture.so.$(firstword $(subst ., ,$(VERSION)))
SHARED_LIBRARY := libfracture.so.$(VERSION)

LIB_MODULES := libcjson libcrypto libdeflate libjpeg libpng libutf8proc
SERVER_MODULES := $(LIB_MODULES) libcurl libmicrohttpd sqlite3 uuid zlib libzstd hiredis

PKG_CONFIG ?= pkg-config

# Only recipes expand these, so pkg-config is asked after it has been installed.
module_flags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1)))
module_libraries = $(shell $(PKG_CONFIG) --libs $(1)) -lmeshoptimizer -lm -pthread

# Fused multiply-adds round differently, and a result must have the same bytes on every machine.
LANGUAGE := -std=c11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -pthread
# Every processor gets x86's plain char.
LANGUAGE += $(if $(filter x86_64,$(or $(PROCESSOR),$(shell uname -m))),,-fsigned-char)
WARNINGS ?= -Wall -Wextra -Werror

# Assertions hold in the builds that have sanitizers: those of the tests and the fuzzers.
ASSERTIONS ?= $(if $(findstring -fsanitize,$(CFLAGS)),,-DNDEBUG)

# The daemon sees only the library's public header.
LIB_FLAGS = -Ilib/include -Ilib $(call module_flags,$(LIB_MODULES))
SERVER_FLAGS = -Ilib/include -Iserver $(call module_flags,$(SERVER_MODULES))

step = @mkdir -p $(@D)$(if $(V),; set -x, && echo '  $(1) $@');
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
compile = $(call step,CC)$(CC) $(LANGUAGE) $(WARNINGS) $(ASSERTIONS) $(1) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
link = $(call step,LINK)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(1) $(LDLIBS) -o $@

LIB_OBJECTS := $(call objects,$(sort $(wildcard lib/*/*.c lib/*/*/*.c)))
SERVER_OBJECTS := $(call objects,$(sort $(wildcard server/*.c server/*/*.c))) $(BUILD)/obj/openapi.o
SERVER_OBJECTS += $(BUILD)/obj/playground-files.o $(BUILD)/obj/redis-queue-script.o

$(BUILD)/obj/lib/%.o: lib/%.c | packages
	$(call compile,$(LIB_FLAGS) -fPIC -fvisibility=hidden)

$(BUILD)/obj/server/%.o: server/%.c | packages
	$(call compile,$(SERVER_FLAGS))

$(BUILD)/openapi.c: api/openapi.yaml api/embed.py | packages
	$(call step,MAKE)$(PYTHON) api/embed.py $< $@

$(BUILD)/redis-queue-script.c: server/cluster/redis_queue.lua
	$(call step,MAKE){ echo 'const char redis_queue_script[] ='; sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $<; echo ';'; } >$@

$(BUILD)/obj/openapi.o $(BUILD)/obj/redis-queue-script.o: $(BUILD)/obj/%.o: $(BUILD)/%.c | packages
	$(call compile)

$(BUILD)/%.a:
	$(call step,AR)rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/libfracture.a: $(LIB_OBJECTS)

$(BUILD)/$(SHARED_LIBRARY): $(LIB_OBJECTS)
	$(call link,-shared -Xlinker -soname=$(SONAME) -Xlinker --no-undefined $(call module_libraries,$(LIB_MODULES)))

$(BUILD)/$(SONAME): $(BUILD)/$(SHARED_LIBRARY)
	@ln -sf $(<F) $@

$(BUILD)/libfracture.so: $(BUILD)/$(SONAME)
	@ln -sf $(<F) $@

$(BUILD)/fractured: $(SERVER_OBJECTS) $(BUILD)/libfracture.a
	$(call link,$(call module_libraries,$(SERVER_MODULES)))

-include $(LIB_OBJECTS:.o=.d) $(SERVER_OBJECTS:.o=.d)
