/* Hands a file to the reader of its format, or says what it is instead. */
#include <stdio.h>
#include <string.h>

#include "read/obj/obj.h"
#include "read/reader.h"

enum {
    SNIFFED_BYTES = 1024
};

/* The first that recognises a file reads it, so formats without a signature come last. */
static const fr_reader *const readers[] = {&fr_arrays_reader, &fr_fbx_reader, &fr_gltf_reader,
                                           &fr_ply_reader,    &fr_stl_reader, &fr_obj_reader};
#define READER_COUNT (sizeof readers / sizeof(fr_reader *))

/* What people send by mistake, by its opening in lower case. The first match counts. */
static const struct {
    const char *opening, *description;
} other_kinds[] = {
    {"version https://git-lfs", "a Git LFS pointer, which `git lfs pull` replaces with the real file"},
    {"<!doctype html", "an HTML page, as a failed download leaves"},
    {"<html", "an HTML page, as a failed download leaves"},
    {"<", "XML or HTML"},
    {"pk\x03\x04", "a zip archive, which must be unpacked"},
    {"\x1f\x8b", "a gzip archive, which must be unpacked"},
    {"7z\xbc\xaf", "a 7-Zip archive, which must be unpacked"},
    {"rar!", "a RAR archive, which must be unpacked"},
    {"\x89png", "a PNG image"},
    {"\xff\xd8\xff", "a JPEG image"},
    {"%pdf", "a PDF document"},
    {"blender", "a Blender project"},
    {"newmtl", "an MTL material library"},
    {"{", "JSON with neither \"positions\" nor the \"asset\" of glTF"},
    {"[", "a JSON array"},
    {"@", "a file's name in place of its content (curl takes --data-binary @FILE or -F mesh=@FILE)"},
};

static const char *describe(fr_text text)
{
    for (size_t i = 0; i < sizeof other_kinds / sizeof *other_kinds; i++)
        if (fr_text_starts_with(text, other_kinds[i].opening))
            return other_kinds[i].description;
    size_t size = fr_text_size(text) < SNIFFED_BYTES ? fr_text_size(text) : SNIFFED_BYTES;
    return memchr(text.start, 0, size) ? "binary data of an unknown kind" : NULL;
}

/* Fails with `cause`, and lists the formats as the cure. */
static fr_status refuse(fr_context *context, fr_status status, const char *code, const char *cause)
{
    char names[256] = "";
    for (size_t i = READER_COUNT, size = 0; i--; size = strlen(names))
        (void)snprintf(names + size, sizeof names - size, "%s%s", readers[i]->name, i > 1 ? ", " : i ? " or " : "");
    return fr_fail_parameter(context, status, code, status == FR_ERR_PARAMETER ? "mesh" : NULL,
                             "The mesh file %s. Send %s.", cause, names);
}

static fr_status refuse_unknown(fr_context *context, fr_text text)
{
    text.start = fr_text_skip_space(text.start, text.end);
    if (text.start == text.end)
        return refuse(context, FR_ERR_FORMAT, "empty_file", "is empty");
    char cause[160] = "is one long line of text, as when curl sends it with -d in place of --data-binary";
    const char *description = describe(text);
    fr_text line = {text.start, fr_text_line_end(text.start, text.end)};
    if (description)
        (void)snprintf(cause, sizeof cause, "looks like %s", description);
    else if (line.end < text.end || fr_text_size(line) <= SNIFFED_BYTES)
        (void)snprintf(cause, sizeof cause, "is text in no known mesh format, starting \"%.*s\"",
                       fr_text_quoted_length(line), line.start);
    return refuse(context, FR_ERR_FORMAT, "unknown_format", cause);
}

static const fr_reader *find_reader(const fr_source *source)
{
    for (size_t i = 0; i < READER_COUNT; i++)
        if (readers[i]->recognise(source))
            return readers[i];
    return NULL;
}

static fr_status read_files(fr_builder *builder, const void *input)
{
    const fr_sent_files *request = input;
    if (request->file_count == 0)
        return refuse(builder->context, FR_ERR_PARAMETER, "missing_parameter", "is missing");
    fr_source source = {.files = request->files, .file_count = request->file_count};
    fr_context_phase(builder->context, 0.05);
    FR_TRY(fr_text_decode(&builder->scratch, source.files[0].bytes, source.files[0].size, &source.text));
    const fr_reader *reader = find_reader(&source);
    FR_TRY(reader ? reader->read(builder, &source) : refuse_unknown(builder->context, source.text));
    return fr_side_files_keep(builder, request);
}

fr_status fr_model_read(const fr_file *files, size_t file_count, const char *hash, const fr_call *call, fr_model **out,
                        fr_error *error)
{
    return fr_model_build(read_files, &(fr_sent_files){files, file_count, hash}, call, out, error);
}

static fr_status list_side_files(fr_lister *lister, const fr_file *file, fr_file_role role)
{
    fr_source source = {.files = file, .file_count = 1};
    FR_TRY(fr_text_decode(&lister->scratch, file->bytes, file->size, &source.text));
    if (role == FR_FILE_MATERIALS)
        return fr_mtl_list_maps(lister, source.text);
    const fr_reader *reader = find_reader(&source);
    return reader && reader->list_side_files ? reader->list_side_files(lister, &source) : FR_OK;
}

fr_status fr_side_files_list(const fr_file *file, fr_file_role role, const fr_call *call, fr_side_file_visitor visit,
                             void *user, fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, call, 0);
    fr_lister lister = {fr_arena_make(&context), visit, user};
    fr_status status = role == FR_FILE_DATA ? FR_OK : list_side_files(&lister, file, role);
    fr_arena_release(&lister.scratch);
    return fr_context_end(&context, status, error);
}
