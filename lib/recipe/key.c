/* The hashes that name meshes and results. */
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/path.h"
#include "recipe/value.h"

#ifndef ENGINE_VERSION /* The tests of a cluster build a second daemon with another. */
#define ENGINE_VERSION "85"
#endif
#define HASH_DIGITS (FR_HASH_SIZE - 1)

static const char hex_digits[] = "0123456789abcdef";

const char *fr_engine_version(void)
{
    return ENGINE_VERSION;
}

/* Hashes the bytes of all the parts, end to end. */
static fr_status hash_parts(fr_context *context, const fr_file *parts, size_t count, char hash[FR_HASH_SIZE])
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    EVP_MD_CTX *state = EVP_MD_CTX_new();
    bool sound = state && EVP_DigestInit_ex(state, EVP_sha256(), NULL);
    for (size_t i = 0; sound && i < count; i++)
        sound = EVP_DigestUpdate(state, parts[i].bytes, parts[i].size);
    sound = sound && EVP_DigestFinal_ex(state, digest, NULL);
    EVP_MD_CTX_free(state);
    if (!sound)
        return fr_fail(context, FR_ERR_MEMORY, "out_of_memory",
                       "OpenSSL could not compute a SHA-256. Check that it has memory and its default provider.");
    for (size_t i = 0; i < HASH_DIGITS; i++)
        hash[i] = hex_digits[digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    hash[HASH_DIGITS] = '\0';
    return FR_OK;
}

/* The terminator is part of it, so that no two lists of texts give the same bytes. */
static fr_file text_part(const char *text)
{
    return (fr_file){.bytes = text, .size = strlen(text) + 1};
}

/* ---- Meshes ---- */

typedef struct listed_file {
    const char *name;
    char hash[FR_HASH_SIZE];
} listed_file;

static int compare_files(const void *left, const void *right)
{
    const listed_file *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->hash, b->hash);
}

static fr_status hash_list(fr_arena *arena, const fr_file *files, size_t count, char hash[FR_HASH_SIZE])
{
    listed_file *list = fr_arena_array(arena, count, sizeof *list);
    fr_file *parts = fr_arena_array(arena, count, 2 * sizeof *parts);
    if (!list || !parts)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        list[i].name = i && files[i].name ? fr_base_name(files[i].name) : "";
        FR_TRY(hash_parts(arena->context, &files[i], 1, list[i].hash));
    }
    qsort(list + 1, count - 1, sizeof *list, compare_files);
    for (size_t i = 0; i < count; i++) {
        /* Which of the two a reader took would depend on their order, and the hash does not. */
        if (i > 1 && strcmp(list[i - 1].name, list[i].name) == 0 && strcmp(list[i - 1].hash, list[i].hash) != 0)
            return fr_fail_parameter(arena->context, FR_ERR_PARAMETER, "repeated_file", "file",
                                     "Two different side files are named '%.200s'. Rename one or leave it out.",
                                     list[i].name);
        parts[2 * i] = text_part(list[i].name);
        parts[2 * i + 1] = text_part(list[i].hash);
    }
    return hash_parts(arena->context, parts, 2 * count, hash);
}

static fr_status refuse_no_mesh(fr_context *context)
{
    return fr_fail_parameter(context, FR_ERR_PARAMETER, "missing_parameter", "mesh",
                             "There is nothing to break. Send a mesh, or give 'box', like box=2,1,0.2.");
}

fr_status fr_files_hash(const fr_file *files, size_t file_count, char hash[FR_HASH_SIZE], fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    if (file_count == 0)
        return fr_context_end(&context, refuse_no_mesh(&context), error);
    fr_arena arena = fr_arena_make(&context);
    fr_status status =
        file_count == 1 ? hash_parts(&context, files, 1, hash) : hash_list(&arena, files, file_count, hash);
    fr_arena_release(&arena);
    return fr_context_end(&context, status, error);
}

/* ---- Solids ---- */

typedef FR_LIST(fr_file) span_list;

static fr_status add_span(fr_arena *arena, span_list *spans, const void *bytes, size_t size)
{
    if (!fr_list_resize(arena, spans, spans->count + 1))
        return FR_ERR_MEMORY;
    spans->items[spans->count - 1] = (fr_file){NULL, bytes, size};
    return FR_OK;
}

static fr_status add_selector(fr_arena *arena, span_list *spans, const fr_selector *selector)
{
    FR_TRY(add_span(arena, spans, &selector->count, sizeof selector->count));
    for (size_t i = 0; i < selector->count; i++)
        FR_TRY(add_span(arena, spans, selector->items[i], strlen(selector->items[i]) + 1));
    return FR_OK;
}

/* The values that repair reads, from the scope `first` on, apart from the rules. */
static fr_status add_values(fr_arena *arena, span_list *spans, const fr_options *options, fr_scope first)
{
    for (const fr_parameter *each = fr_parameters; each < fr_parameters + fr_parameter_count; each++) {
        if (!each->shapes_solid || each->scope < first || each->type == &fr_type_part_rules)
            continue;
        const void *value = fr_option_value(options, each->offset);
        FR_TRY(each->type == &fr_type_selector ? add_selector(arena, spans, value)
                                               : add_span(arena, spans, value, each->type->size));
    }
    return FR_OK;
}

static fr_status hash_solid(fr_arena *arena, const fr_options *options, const char *mesh_hash, char key[FR_HASH_SIZE])
{
    span_list spans = {0};
    FR_TRY(add_span(arena, &spans, mesh_hash, strlen(mesh_hash) + 1));
    FR_TRY(add_values(arena, &spans, options, FR_SCOPE_JOB));
    for (size_t i = 0; i < options->parts.count; i++) {
        const fr_options *rule = &options->parts.items[i];
        FR_TRY(add_selector(arena, &spans, &rule->select));
        FR_TRY(add_span(arena, &spans, &rule->whole, sizeof rule->whole));
        FR_TRY(add_values(arena, &spans, rule, FR_SCOPE_MATERIAL));
    }
    return hash_parts(arena->context, spans.items, spans.count, key);
}

fr_status fr_solid_key(const fr_recipe *recipe, const char *mesh_hash, char key[FR_HASH_SIZE], fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    if (!mesh_hash || !*mesh_hash)
        return fr_context_end(&context, refuse_no_mesh(&context), error);
    fr_options options = fr_recipe_options(recipe);
    fr_arena arena = fr_arena_make(&context);
    fr_status status = hash_solid(&arena, &options, mesh_hash, key);
    fr_arena_release(&arena);
    return fr_context_end(&context, status, error);
}

/* ---- Results ---- */

static fr_status make_key(fr_context *context, const fr_recipe *recipe, const char *mesh_hash, char key[FR_HASH_SIZE])
{
    size_t size;
    const char *canonical = fr_recipe_canonical(recipe, &size);
    if (!canonical)
        return fr_fail(context, FR_ERR_PARAMETER, "recipe_unfinished", "Call fr_recipe_finish before using a recipe.");
    bool has_box = fr_recipe_has(recipe, "box"), has_mesh = mesh_hash && *mesh_hash;
    if (!has_box && !has_mesh)
        return refuse_no_mesh(context);
    if (has_box && has_mesh && fr_recipe_side_files_list(recipe, NULL, NULL) == 0)
        return fr_fail_parameter(context, FR_ERR_PARAMETER, "conflicting_parameter", "box",
                                 "Both a mesh and 'box' are given. Keep the one that is to be broken.");
    if (has_mesh && (strspn(mesh_hash, hex_digits) != HASH_DIGITS || mesh_hash[HASH_DIGITS]))
        return fr_fail_parameter(context, FR_ERR_PARAMETER, "bad_parameter", "mesh",
                                 "A mesh's hash must be its SHA-256, as 64 lower-case hex digits.");
    fr_file parts[] = {text_part(ENGINE_VERSION), text_part(has_mesh ? mesh_hash : ""), {NULL, canonical, size}};
    return hash_parts(context, parts, sizeof parts / sizeof *parts, key);
}

fr_status fr_recipe_key(const fr_recipe *recipe, const char *mesh_hash, char key[FR_HASH_SIZE], fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    return fr_context_end(&context, make_key(&context, recipe, mesh_hash, key), error);
}
