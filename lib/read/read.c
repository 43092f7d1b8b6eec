/* Hands a file to the reader of its format, or says what it is instead. */
#include <stdio.h>
#include <string.h>

#include "read/reader.h"

#define CURE "Send a glTF, GLB, OBJ, STL, PLY or FBX file, or JSON with \"positions\" and \"indices\"."

enum {
    SNIFFED_BYTES = 1024
};

static const struct {
    bool (*recognise)(const fr_source *source);
    fr_status (*read)(fr_builder *builder, const fr_source *source);
} readers[] = {
    {fr_fbx_recognise, fr_fbx_read}, {fr_arrays_recognise, fr_arrays_read}, {fr_gltf_recognise, fr_gltf_read},
    {fr_ply_recognise, fr_ply_read}, {fr_stl_recognise, fr_stl_read},       {fr_obj_recognise, fr_obj_read},
};

/* What people send by mistake, by its opening in lower case. The first match counts. */
static const struct {
    const char *opening, *description;
} strangers[] = {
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
    for (size_t i = 0; i < sizeof strangers / sizeof *strangers; i++)
        if (fr_text_starts_with(text, strangers[i].opening))
            return strangers[i].description;
    size_t size = fr_text_size(text) < SNIFFED_BYTES ? fr_text_size(text) : SNIFFED_BYTES;
    return memchr(text.start, 0, size) ? "binary data of an unknown kind" : NULL;
}

static fr_status refuse(fr_context *context, fr_text text)
{
    text.start = fr_text_skip_space(text.start, text.end);
    if (text.start == text.end)
        return fr_fail(context, FR_ERR_FORMAT, "empty_file", "The mesh file is empty. " CURE);
    const char *description = describe(text);
    if (description)
        return fr_fail(context, FR_ERR_FORMAT, "unknown_format", "The mesh file looks like %s. " CURE, description);
    if (fr_text_line_end(text.start, text.end) == text.end && fr_text_size(text) > SNIFFED_BYTES)
        return fr_fail(context, FR_ERR_FORMAT, "unknown_format",
                       "The mesh file is one long line of text, as when curl sends it with -d in place of "
                       "--data-binary. " CURE);
    text.end = fr_text_line_end(text.start, text.end);
    return fr_fail(context, FR_ERR_FORMAT, "unknown_format",
                   "The mesh file is text in no known mesh format, starting \"%.*s\". " CURE,
                   fr_text_quoted_length(text), text.start);
}

typedef struct read_request {
    const fr_file *files;
    size_t file_count;
    const char *hash;
} read_request;

static fr_status set_hash(fr_builder *builder, const read_request *request)
{
    if (request->hash) {
        (void)snprintf(builder->model->hash, sizeof builder->model->hash, "%s", request->hash);
        return FR_OK;
    }
    fr_error error;
    fr_status status = fr_files_hash(request->files, request->file_count, builder->model->hash, &error);
    if (status == FR_OK)
        return FR_OK;
    return fr_fail_parameter(builder->context, status, error.code, error.parameter, "%s", error.message);
}

static fr_status read_files(fr_builder *builder, const void *input)
{
    const read_request *request = input;
    if (request->file_count == 0)
        return fr_fail_parameter(builder->context, FR_ERR_PARAMETER, "missing_parameter", "mesh",
                                 "There is no mesh file. " CURE);
    fr_source source = {.files = request->files, .file_count = request->file_count};
    fr_context_phase(builder->context, 0.05);
    FR_TRY(fr_text_decode(&builder->scratch, source.files[0].bytes, source.files[0].size, &source.text));
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        if (readers[i].recognise(&source)) {
            FR_TRY(readers[i].read(builder, &source));
            return set_hash(builder, request);
        }
    }
    return refuse(builder->context, source.text);
}

fr_status fr_model_read(const fr_file *files, size_t file_count, const char *hash, const fr_call *call, fr_model **out,
                        fr_error *error)
{
    return fr_model_build(read_files, &(read_request){files, file_count, hash}, call, out, error);
}
