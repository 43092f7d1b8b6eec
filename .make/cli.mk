# fracture, the command-line client. Like the daemon, it sees only the library's public header.

CLI_MODULES := $(LIB_MODULES) libcurl
CLI_OBJECTS := $(call objects,$(sort $(wildcard clients/cli/*.c)))

$(BUILD)/obj/clients/cli/%.o: clients/cli/%.c | packages
	$(call compile,-Ilib/include $(call module_flags,$(CLI_MODULES)))

$(BUILD)/fracture: $(CLI_OBJECTS) $(BUILD)/libfracture.a
	$(call link,$(call module_libraries,$(CLI_MODULES)))

all test-programs: $(BUILD)/fracture

-include $(CLI_OBJECTS:.o=.d)
