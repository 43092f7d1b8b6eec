#include "references.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"

enum {
    GLB_JSON_SIZE_AT = 12,
    GLB_JSON_AT = 20,
    FBX_HEADER_REACH = 4096
};

static const char BLANKS[] = " \t";

static bool offer(const reference_visitor *visitor, const char *start, const char *end, bool is_library)
{
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    if (end - start >= 2 && *start == '"' && end[-1] == '"') {
        start++;
        end--;
    }
    if (end <= start || end - start >= PATH_MAX)
        return false;
    char *name = must(strndup(start, (size_t)(end - start)));
    bool found = visitor->visit(visitor->user, name, is_library);
    free(name);
    return found;
}

static size_t read_length(const char *at)
{
    const unsigned char *byte = (const unsigned char *)at;
    return byte[0] | (size_t)byte[1] << 8 | (size_t)byte[2] << 16 | (size_t)byte[3] << 24;
}

static const char *skip_byte_order_mark(const char *text)
{
    return text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
}

/* ---- glTF ---- */

static void scan_gltf(const char *text, size_t size, const reference_visitor *visitor)
{
    static const char *const lists[] = {"buffers", "images"};
    cJSON *document = cJSON_ParseWithLength(text, size);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        const cJSON *list = json_member(document, lists[i]);
        for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
            const char *uri = json_text(item, "uri");
            if (strncasecmp(uri, "data:", 5) != 0)
                offer(visitor, uri, uri + strlen(uri), false);
        }
    }
    cJSON_Delete(document);
}

/* ---- FBX ---- */

/* A record's name is followed by `S`, a length and the path in a binary file, and by `: "path"` in text. */
static void scan_fbx_records(const char *text, const char *end, const char *name, const reference_visitor *visitor)
{
    size_t name_size = strlen(name);
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), name, name_size));) {
        at += name_size;
        if (end - at > 5 && *at == 'S' && read_length(at + 1) <= (size_t)(end - at - 5)) {
            offer(visitor, at + 5, at + 5 + read_length(at + 1), false);
        } else if (*at == ':') {
            const char *quote = at + 1 + strspn(at + 1, BLANKS);
            if (*quote == '"')
                offer(visitor, quote + 1, quote + 1 + strcspn(quote + 1, "\"\n"), false);
        }
    }
}

static bool is_fbx(const char *text, size_t size)
{
    static const char mark[] = "FBXHeaderExtension";
    return memmem(text, size < FBX_HEADER_REACH ? size : FBX_HEADER_REACH, mark, sizeof mark - 1) != NULL;
}

/* ---- OBJ and MTL ---- */

static const char *next_word(const char *at)
{
    at += strcspn(at, BLANKS);
    return at + strspn(at, BLANKS);
}

/* Names may hold spaces, and a line may hold several names. */
static void scan_libraries(const char *line, const reference_visitor *visitor)
{
    if (offer(visitor, line, line + strlen(line), true))
        return;
    const char *start = line;
    for (const char *word = line; *word; word = next_word(word)) {
        const char *end = word + strcspn(word, BLANKS);
        if (offer(visitor, start, end, true) || (word != start && offer(visitor, word, end, true)) ||
            memmem(word, (size_t)(end - word), ".mtl", 4))
            start = next_word(word);
    }
}

/* The name is what remains after any options. */
static void scan_map(const char *line, const reference_visitor *visitor)
{
    const char *end = line + strlen(line);
    bool has_options = *line == '-';
    while (!offer(visitor, line, end, false) && has_options && *line)
        line = next_word(line);
}

static bool opens_with(const char *line, const char *const *keywords)
{
    for (; *keywords; keywords++)
        if (strncasecmp(line, *keywords, strlen(*keywords)) == 0)
            return true;
    return false;
}

static void scan_statements(fr_file file, const char *const *keywords,
                            void (*scan)(const char *, const reference_visitor *), const reference_visitor *visitor)
{
    const char *end = (const char *)file.bytes + file.size;
    for (const char *line = skip_byte_order_mark(file.bytes); line < end; line += strcspn(line, "\r\n") + 1) {
        line += strspn(line, BLANKS);
        if (!opens_with(line, keywords))
            continue;
        size_t size = strcspn(line, "\r\n");
        char *statement = must(strndup(line, size < PATH_MAX ? size : PATH_MAX));
        char *rest = (char *)next_word(statement), *comment = strstr(rest, " #");
        if (comment)
            *comment = '\0';
        scan(rest, visitor);
        free(statement);
    }
}

void references_in_library(fr_file library, const reference_visitor *visitor)
{
    scan_statements(library, (const char *const[]){"map_", "bump", "norm", NULL}, scan_map, visitor);
}

void references_in_mesh(fr_file mesh, const reference_visitor *visitor)
{
    const char *text = mesh.bytes, *start = skip_byte_order_mark(text);
    if (mesh.size >= GLB_JSON_AT && memcmp(text, "glTF", 4) == 0) {
        size_t size = read_length(text + GLB_JSON_SIZE_AT);
        if (size <= mesh.size - GLB_JSON_AT)
            scan_gltf(text + GLB_JSON_AT, size, visitor);
    } else if (start[strspn(start, " \t\r\n")] == '{') {
        scan_gltf(text, mesh.size, visitor);
    } else if (is_fbx(text, mesh.size)) {
        scan_fbx_records(text, text + mesh.size, "RelativeFilename", visitor);
        scan_fbx_records(text, text + mesh.size, "FileName", visitor);
    } else {
        scan_statements(mesh, (const char *const[]){"mtllib", NULL}, scan_libraries, visitor);
    }
}
