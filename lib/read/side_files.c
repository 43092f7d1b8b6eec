/* Matches the paths in a mesh with the files that were sent along. Nothing is ever opened. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/path.h"
#include "base/utf8.h"
#include "read/reader.h"

/* A longer name matches only exactly. File systems allow 255 UTF-16 units, and each may take 9 bytes when escaped. */
#define MOST_NAME_BYTES 2304
#define SPELLING_BYTES(size) ((size) + 1 + FR_FOLDED_SIZE(size))

/* A base name, in each of the forms in which it is compared. */
typedef struct fr_spellings {
    const char *written, *unescaped, *folded;
} fr_spellings;

typedef struct candidates {
    const fr_file *best, *rival; /* The rival has another name that matches as well, but not exactly. */
} candidates;

static int hex_value(char digit)
{
    digit = fr_text_lower(digit);
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

static char take_character(const char **at)
{
    const char *text = (*at)++;
    if (text[0] != '%' || hex_value(text[1]) < 0 || hex_value(text[2]) < 0 || strncmp(text, "%00", 3) == 0)
        return text[0];
    *at += 2;
    return (char)(hex_value(text[1]) * 16 + hex_value(text[2]));
}

/* `room` has SPELLING_BYTES of the base name's length, or of the most that is allowed. */
static fr_spellings spell(const char *path, char *room)
{
    const char *name = fr_base_name(path);
    if (strlen(name) > MOST_NAME_BYTES)
        return (fr_spellings){name, name, name};
    char *end = room;
    for (const char *at = name; *at;)
        *end++ = take_character(&at);
    *end++ = '\0';
    fr_utf8_fold(fr_base_name(room), end);
    return (fr_spellings){name, fr_base_name(room), end};
}

static fr_name_match compare(const fr_spellings *a, const fr_spellings *b)
{
    if (strcmp(a->written, b->written) == 0)
        return FR_NAME_EXACT;
    /* One side alone may be escaped, where the name itself holds a percent sign. */
    if (strcmp(a->unescaped, b->written) == 0 || strcmp(a->written, b->unescaped) == 0 ||
        strcmp(a->unescaped, b->unescaped) == 0)
        return FR_NAME_ESCAPED;
    return strcmp(a->folded, b->folded) == 0 ? FR_NAME_LOOSE : FR_NAME_DIFFERENT;
}

fr_name_match fr_file_names_match(const char *path, const char *other)
{
    char room[2][SPELLING_BYTES(MOST_NAME_BYTES)];
    fr_spellings a = spell(path, room[0]), b = spell(other, room[1]);
    return compare(&a, &b);
}

static fr_status spell_side_files(fr_builder *builder, const fr_source *source)
{
    fr_spellings *names = fr_arena_zeroed(&builder->scratch, source->file_count, sizeof *names);
    if (!names)
        return FR_ERR_MEMORY;
    for (size_t i = 1; i < source->file_count; i++) {
        const char *name = source->files[i].name;
        if (!name)
            continue;
        FR_TRY(fr_context_check(builder->context));
        char *room = fr_arena_array(&builder->scratch, SPELLING_BYTES(strnlen(name, MOST_NAME_BYTES)), 1);
        if (!room)
            return FR_ERR_MEMORY;
        names[i] = spell(name, room);
    }
    builder->side_file_names = names;
    return FR_OK;
}

/* Keeps the two least names, so that the order in which the files were sent does not show in a message. */
static void add_candidate(candidates *found, const fr_file *file)
{
    const char *name = fr_base_name(file->name);
    int order = found->best ? strcmp(name, fr_base_name(found->best->name)) : -1;
    if (order < 0)
        *found = (candidates){file, found->best};
    else if (order > 0 && (!found->rival || strcmp(name, fr_base_name(found->rival->name)) < 0))
        found->rival = file;
}

static candidates find_candidates(const fr_spellings *names, const fr_source *source, const char *uri)
{
    char room[SPELLING_BYTES(MOST_NAME_BYTES)];
    fr_spellings wanted = spell(uri, room);
    candidates found = {0};
    fr_name_match best = FR_NAME_LOOSE;
    for (size_t i = 1; i < source->file_count && best != FR_NAME_EXACT; i++) {
        fr_name_match match = names[i].written ? compare(&wanted, &names[i]) : FR_NAME_DIFFERENT;
        if (match > best) {
            best = match;
            found = (candidates){0};
        }
        if (match == best)
            add_candidate(&found, &source->files[i]);
    }
    return found;
}

fr_status fr_side_file(fr_builder *builder, const fr_source *source, const char *uri, bool is_needed,
                       const fr_file **file)
{
    *file = NULL;
    FR_TRY(builder->side_file_names ? FR_OK : spell_side_files(builder, source));
    candidates found = find_candidates(builder->side_file_names, source, uri);
    if (!found.rival) {
        *file = found.best;
        return FR_OK;
    }
    char message[400];
    (void)snprintf(message, sizeof message,
                   "The name \"%.80s\" is ambiguous: \"%.80s\" and \"%.80s\" both match it only loosely, so neither is "
                   "used. Give the right file exactly that name.",
                   fr_base_name(uri), fr_base_name(found.best->name), fr_base_name(found.rival->name));
    return is_needed ? fr_fail(builder->context, FR_ERR_MESH, "ambiguous_file", "%s", message)
                     : fr_builder_warn(builder, "ambiguous_file", "%s", message);
}

fr_status fr_lister_add(fr_lister *lister, fr_text path, fr_file_role role)
{
    char copy[PATH_MAX];
    path = fr_text_unquote(path);
    size_t size = fr_text_size(path);
    if (size > 0 && size < sizeof copy) {
        memcpy(copy, path.start, size);
        copy[size] = '\0';
        lister->visit(lister->user, copy, role);
    }
    return fr_context_check(lister->scratch.context);
}
