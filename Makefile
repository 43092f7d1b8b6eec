BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := libcjson libcrypto
FLAGS := -std=c11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -Wall -Wextra -Werror -pthread -MMD -MP -Ilib/include
LIB := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard lib/*/*.c))
SERVER := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard server/*.c server/*/*.c))

all: $(BUILD)/libfracture.a $(if $(SERVER),$(BUILD)/fractured)

$(BUILD)/obj/lib/%.o: lib/%.c
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -Ilib -fPIC -fvisibility=hidden $(CFLAGS) -c $< -o $@

$(BUILD)/obj/server/%.o: server/%.c
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -Iserver $(CFLAGS) -c $< -o $@

$(BUILD)/libfracture.a: $(LIB)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/fractured: $(SERVER) $(BUILD)/libfracture.a
	$(CC) $(CFLAGS) -pthread $^ $(shell pkg-config --libs $(PACKAGES) libmicrohttpd uuid sqlite3) -lm -o $@

-include $(LIB:.o=.d) $(SERVER:.o=.d)
