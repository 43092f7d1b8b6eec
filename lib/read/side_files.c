/* Matches the paths in a mesh with the files that were sent along. Nothing is ever opened. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/path.h"
#include "base/utf8.h"
#include "read/reader.h"

/* A longer name matches only exactly. File systems allow 255 UTF-16 units, and each may take 9 bytes when escaped. */
#define MOST_NAME_BYTES 2304
#define MESSAGE_BYTES 400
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

static fr_status spell_side_files(fr_arena *arena, const fr_source *source, const fr_spellings **out)
{
    fr_spellings *names = fr_arena_zeroed(arena, source->file_count, sizeof *names);
    if (!names)
        return FR_ERR_MEMORY;
    for (size_t i = 1; i < source->file_count; i++) {
        const char *name = source->files[i].name;
        if (!name)
            continue;
        FR_TRY(fr_context_check(arena->context));
        char *room = fr_arena_array(arena, SPELLING_BYTES(strnlen(name, MOST_NAME_BYTES)), 1);
        if (!room)
            return FR_ERR_MEMORY;
        names[i] = spell(name, room);
    }
    *out = names;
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

static void describe_rivals(const char *uri, candidates found, char message[MESSAGE_BYTES])
{
    (void)snprintf(message, MESSAGE_BYTES,
                   "The name \"%.80s\" is ambiguous: \"%.80s\" and \"%.80s\" both match it only loosely, so neither is "
                   "used. Give the right file exactly that name.",
                   fr_base_name(uri), fr_base_name(found.best->name), fr_base_name(found.rival->name));
}

fr_status fr_side_file(fr_builder *builder, const fr_source *source, const char *uri, bool is_needed,
                       const fr_file **file)
{
    *file = NULL;
    FR_TRY(builder->side_file_names ? FR_OK : spell_side_files(&builder->scratch, source, &builder->side_file_names));
    candidates found = find_candidates(builder->side_file_names, source, uri);
    if (!found.rival) {
        *file = found.best;
        return FR_OK;
    }
    char message[MESSAGE_BYTES];
    describe_rivals(uri, found, message);
    return is_needed ? fr_fail(builder->context, FR_ERR_MESH, "ambiguous_file", "%s", message)
                     : fr_builder_warn(builder, "ambiguous_file", "%s", message);
}

/* A file that the model holds as an image is not copied again. */
static const void *copy_bytes(fr_model *model, const fr_file *file)
{
    const fr_model *holder = model->spares ? model->spares : model; /* Spares list the model's images too. */
    for (size_t i = 0; i < holder->images.count; i++) {
        const fr_image *image = &holder->images.items[i];
        if (image->bytes && image->size == file->size && memcmp(image->bytes, file->bytes, file->size) == 0)
            return image->bytes;
    }
    return fr_arena_copy(&model->arena, file->bytes, file->size, 1);
}

fr_status fr_side_files_keep(fr_builder *builder, const fr_sent_files *sent)
{
    fr_model *model = builder->model;
    for (size_t i = 0; sent->file_count > 1 && i < sent->file_count; i++) {
        const fr_file *file = &sent->files[i];
        fr_file kept = {0};
        FR_TRY(fr_context_check(builder->context));
        if (i > 0 && file->name) {
            kept = (fr_file){fr_arena_string(&model->arena, file->name, strlen(file->name)), copy_bytes(model, file),
                             file->size};
            if (!kept.name || !kept.bytes)
                return FR_ERR_MEMORY;
        }
        if (!fr_list_push(&model->arena, &model->files, kept))
            return FR_ERR_MEMORY;
    }
    if (sent->hash) {
        (void)snprintf(model->hash, sizeof model->hash, "%s", sent->hash);
        return FR_OK;
    }
    fr_error error;
    fr_status status = fr_files_hash(sent->files, sent->file_count, model->hash, &error);
    return status == FR_OK
               ? FR_OK
               : fr_fail_parameter(builder->context, status, error.code, error.parameter, "%s", error.message);
}

fr_status fr_model_side_file(fr_context *context, const fr_model *model, const char *parameter, const char *path,
                             const fr_file **file)
{
    fr_source source = {.files = model->files.items, .file_count = model->files.count};
    fr_arena scratch = fr_arena_make(context);
    const fr_spellings *names = NULL;
    fr_status status = spell_side_files(&scratch, &source, &names);
    candidates found = status == FR_OK ? find_candidates(names, &source, path) : (candidates){0};
    fr_arena_release(&scratch);
    FR_TRY(status);
    *file = found.best;
    if (!found.best)
        return fr_fail_parameter(context, FR_ERR_JOB, "missing_file", parameter,
                                 "'%s' names \"%.200s\", which was not sent. Send it as a side file, in a `file` part.",
                                 parameter, fr_base_name(path));
    if (!found.rival)
        return FR_OK;
    char message[MESSAGE_BYTES];
    describe_rivals(path, found, message);
    return fr_fail_parameter(context, FR_ERR_JOB, "ambiguous_file", parameter, "%s", message);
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
