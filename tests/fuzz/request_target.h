/* What the fuzz targets for the parts of a request do with an input, and what must hold of the answers. */
#ifndef FUZZ_REQUEST_TARGET_H
#define FUZZ_REQUEST_TARGET_H

#include "http/headers.h"
#include "http/multipart.h"
#include "target.h"

static inline span fuzz_take_until(span *rest, char separator)
{
    const char *end = memchr(rest->text, separator, rest->size);
    span taken = {rest->text, end ? (size_t)(end - rest->text) : rest->size};
    size_t used = taken.size + (end != NULL);
    *rest = (span){rest->text + used, rest->size - used};
    return taken;
}

static inline char *fuzz_terminated(span text)
{
    char *copy = strndup(text.text, text.size);
    FUZZ_REQUIRE(copy != NULL);
    return copy;
}

/* ---- Forms ---- */

/* Each byte of `cuts` in turn is one less than the size of a piece. Without any, the body comes whole. */
static inline bool fuzz_read_form(multipart *form, const char *type, span body, span cuts, problem *error)
{
    if (!multipart_start(form, type, error))
        return false;
    for (size_t at = 0, turn = 0; at < body.size; turn++) {
        size_t wanted = cuts.size ? (size_t)(uint8_t)cuts.text[turn % cuts.size] + 1 : body.size;
        size_t size = wanted < body.size - at ? wanted : body.size - at;
        if (!multipart_feed(form, body.text + at, size, error))
            return false;
        at += size;
    }
    return multipart_finish(form, error);
}

static inline void fuzz_compare_parts(const form_part *a, const form_part *b)
{
    FUZZ_REQUIRE(strcmp(a->name, b->name) == 0);
    FUZZ_REQUIRE(a->file_name && b->file_name ? strcmp(a->file_name, b->file_name) == 0 : a->file_name == b->file_name);
    FUZZ_REQUIRE(a->content.size == b->content.size);
    FUZZ_REQUIRE(!a->content.size || memcmp(a->content.bytes, b->content.bytes, a->content.size) == 0);
}

/* The input is a line of cuts, a line of Content-Type, and the body. Where the body is cut must change nothing. */
static inline void fuzz_multipart(const uint8_t *bytes, size_t size)
{
    span body = {(const char *)bytes, size};
    span cuts = fuzz_take_until(&body, '\n');
    char *type = fuzz_terminated(fuzz_take_until(&body, '\n'));
    multipart whole = {0}, pieced = {0};
    problem whole_error = {0}, pieced_error = {0};
    bool read = fuzz_read_form(&whole, type, body, span_of(NULL), &whole_error);
    FUZZ_REQUIRE(fuzz_read_form(&pieced, type, body, cuts, &pieced_error) == read);
    FUZZ_REQUIRE(read ? !whole_error.status : whole_error.status / 100 == 4);
    FUZZ_REQUIRE(strcmp(whole_error.detail, pieced_error.detail) == 0);
    FUZZ_REQUIRE(whole.part_count == pieced.part_count);
    for (size_t i = 0; i < whole.part_count; i++) {
        const buffer *content = &whole.parts[i].content;
        fuzz_compare_parts(&whole.parts[i], &pieced.parts[i]);
        FUZZ_REQUIRE(!content->size ||
                     !memmem(content->bytes, content->size, whole.delimiter.bytes, whole.delimiter.size));
    }
    multipart_free(&whole);
    multipart_free(&pieced);
    free(type);
}

/* ---- Headers ---- */

static inline void fuzz_range(const char *header, uint64_t size)
{
    uint64_t first, count;
    range_verdict verdict = header_range(header, size, &first, &count);
    FUZZ_REQUIRE(verdict != RANGE_WHOLE || (first == 0 && count == size));
    FUZZ_REQUIRE(verdict != RANGE_PART || (first < size && count > 0 && count <= size - first));
}

/* The input is one header's value, which is read as each kind of header. */
static inline void fuzz_headers(const uint8_t *bytes, size_t size)
{
    static const uint64_t sizes[] = {0, 1, 1000, UINT64_MAX};
    span raw = {(const char *)bytes, size}, value;
    char *header = fuzz_terminated(raw);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        fuzz_range(header, sizes[i]);
    media_weight weight = {0};
    header_weigh_type(header, "model/obj", &weight);
    double real = weight.quality;
    FUZZ_REQUIRE(real >= 0 && (real == 0 || strcasestr(header, "model/obj") || strstr(header, "/*")));
    FUZZ_REQUIRE(!header_has_media_type(header, "model/obj") || strcasestr(header, "model/obj"));
    FUZZ_REQUIRE(!header_matches_tag(header, "\"abc\"", true) || strstr(header, "\"abc\"") || strchr(header, '*'));
    if (header_find(raw, ',', "wait", &value))
        FUZZ_REQUIRE(value.text >= raw.text && value.size <= (size_t)(raw.text + size - value.text));
    uint64_t number;
    if (span_to_number(raw, &number))
        FUZZ_REQUIRE(number == UINT64_MAX ? size >= 20 : number == strtoull(header, NULL, 10));
    if (span_to_real(raw, &real))
        FUZZ_REQUIRE(real >= 0 && real < 1e32);
    free(header);
}

/* ---- Parameters ---- */

static inline bool fuzz_set_fields(fr_recipe *recipe, span fields, fr_error *error)
{
    bool set = true;
    while (set && fields.size) {
        span value = fuzz_take_until(&fields, '&');
        char *name = fuzz_terminated(fuzz_take_until(&value, '='));
        set = fuzz_passed(fr_recipe_set(recipe, name, value.text, value.size, error), error);
        free(name);
    }
    return set;
}

/* NULL if the text is refused. */
static inline fr_recipe *fuzz_recipe(span text, fr_error *error)
{
    fr_call call = fuzz_call();
    fr_recipe *recipe = NULL;
    fr_file mesh;
    FUZZ_REQUIRE(fr_recipe_create(&call, &recipe, error) == FR_OK);
    bool set = fr_content_detect(text.text, text.size) == FR_CONTENT_RECIPE
                   ? fuzz_passed(fr_recipe_set_json(recipe, text.text, text.size, &mesh, error), error)
                   : fuzz_set_fields(recipe, text, error);
    if (set && fuzz_passed(fr_recipe_finish(recipe, error), error))
        return recipe;
    fr_recipe_free(recipe);
    return NULL;
}

/* The input is a JSON object, or fields as `name=value&...`. A job is resumed from its canonical form, so that must be
 * accepted and give itself again. */
static inline void fuzz_parameters(const uint8_t *bytes, size_t size)
{
    fr_error error = {0};
    fr_recipe *recipe = fuzz_recipe((span){(const char *)bytes, size}, &error);
    if (!recipe)
        return;
    span first, second = span_of(NULL);
    first.text = fr_recipe_canonical(recipe, &first.size);
    fr_recipe *again = fuzz_recipe(first, &error);
    if (again)
        second.text = fr_recipe_canonical(again, &second.size);
    if (first.size != second.size || memcmp(first.text, second.text, first.size) != 0) {
        (void)fprintf(stderr, "%s\nis read back as\n%s\n", first.text, again ? second.text : error.message);
        abort();
    }
    fr_recipe_free(again);
    fr_recipe_free(recipe);
}

#endif
