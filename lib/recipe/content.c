/* What a request's body holds. */
#include <string.h>

#include "base/json.h"

#define STL_HEADER_BYTES 84

static bool classify(void *content, const void *text, size_t size)
{
    /* "accessors" gives away a glTF file that was cut off before its "asset". */
    static const char *const mesh_members[] = {"asset", "accessors", "positions", "indices"};
    fr_json object = fr_json_peek(text, size);
    /* Binary STL may open with a brace too, but soon has a zero byte. */
    bool is_mesh =
        fr_json_kind_of(object) != FR_JSON_OBJECT || memchr(text, 0, size < STL_HEADER_BYTES ? size : STL_HEADER_BYTES);
    for (fr_json name, value; !is_mesh && fr_json_next_member(&object, &name, &value);)
        for (size_t i = 0; i < sizeof mesh_members / sizeof *mesh_members; i++)
            is_mesh = is_mesh || fr_json_equals(name, mesh_members[i]);
    *(fr_content *)content = is_mesh ? FR_CONTENT_MESH : FR_CONTENT_RECIPE;
    return true;
}

fr_content fr_content_detect(const void *bytes, size_t size)
{
    fr_content content = FR_CONTENT_MESH;
    (void)fr_text_convert(bytes, size, NULL, &(fr_sink){classify, &content}, NULL);
    return content;
}
