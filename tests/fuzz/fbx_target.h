/* The fuzz target for the decoder's own reader of FBX records. */
#ifndef TESTS_FUZZ_FBX_TARGET_H
#define TESTS_FUZZ_FBX_TARGET_H

#include "../../decoder/fbx_records.h"
#include "target.h"

static inline void fuzz_fbx(const uint8_t *bytes, size_t size)
{
    const char *start = (const char *)bytes;
    fbx_records records;
    FUZZ_REQUIRE(fbx_records_read(start, size, &records));
    for (size_t i = 0; i < records.object_count; i++) {
        fr_text name = records.objects[i].name;
        FUZZ_REQUIRE(!name.start || (start <= name.start && name.start <= name.end && name.end <= start + size));
        fbx_children children = fbx_children_of(&records, records.objects[i].id, "Model");
        for (const fbx_object *child; (child = fbx_children_next(&children));)
            FUZZ_REQUIRE(fbx_text_is(child->kind, "Model"));
    }
    fbx_records_free(&records);
}

#endif
