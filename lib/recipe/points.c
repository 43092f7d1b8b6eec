/* The type of a parameter that is a list of points. */
#include <stdio.h>
#include <string.h>

#include "read/point_list.h"
#include "recipe/value.h"

_Static_assert(sizeof(fr_vec3) == 3 * sizeof(double), "a list of coordinates is a list of points");

static fr_status read_json(const fr_spelling *spelling, fr_number_list *coordinates)
{
    const char *name = spelling->parameter->name;
    char title[64];
    snprintf(title, sizeof title, "In '%s'", name);
    fr_json array = {spelling->text, spelling->end};
    fr_json_source source = {array.text, (size_t)(array.end - array.text), title, FR_ERR_PARAMETER, "bad_parameter",
                             name};
    if (spelling->document) {
        /* Lines are then counted as the caller sees them. */
        source.text = spelling->document->text;
        source.size = spelling->document->size;
    } else {
        FR_TRY(fr_json_check(spelling->arena->context, &source, &array));
    }
    return fr_json_numbers(spelling->arena, &source, array, 3, 3 * (size_t)FR_MOST_POINTS, coordinates);
}

/* Tells the format by the content. It leaves the list empty if it knows none. */
static fr_status read_coordinates(const fr_spelling *spelling, fr_arena *scratch, fr_number_list *coordinates)
{
    fr_point_list list = {.arena = spelling->arena,
                          .scratch = scratch,
                          .parameter = spelling->parameter->name,
                          .most_points = FR_MOST_POINTS,
                          .coordinates = coordinates};
    size_t size = (size_t)(spelling->end - spelling->text);
    if (size % 2 && size > 2 && (!memcmp(spelling->text, "\xff\xfe", 2) || !memcmp(spelling->text, "\xfe\xff", 2)))
        return FR_OK;
    FR_TRY(fr_text_decode(scratch, spelling->text, size, &list.text));
    fr_spelling decoded = *spelling;
    decoded.text = list.text.start;
    decoded.end = list.text.end;
    fr_json_kind kind = fr_json_kind_of(fr_json_peek(decoded.text, fr_text_size(list.text)));
    if (kind == FR_JSON_OBJECT)
        return FR_OK;
    return kind == FR_JSON_ARRAY ? read_json(&decoded, coordinates) : fr_point_list_read(&list);
}

static fr_status read_points(const fr_spelling *spelling, void *field)
{
    const fr_parameter *parameter = spelling->parameter;
    fr_number_list coordinates = {0};
    fr_arena scratch = fr_arena_make(spelling->arena->context);
    fr_status status = read_coordinates(spelling, &scratch, &coordinates);
    fr_arena_release(&scratch);
    FR_TRY(status);
    if (coordinates.count == 0)
        return fr_spelling_refuse(spelling);
    for (size_t i = 0; i < coordinates.count; i++)
        if (!fr_parameter_admit(parameter, &coordinates.items[i]))
            return fr_fail_parameter(spelling->arena->context, FR_ERR_PARAMETER, "bad_parameter", parameter->name,
                                     "Point %zu of '%s', counting from 0, is too far from the origin. Move or drop it.",
                                     i / 3, parameter->name);
    size_t count = coordinates.count / 3;
    *(fr_vec3_list *)field = (fr_vec3_list){(fr_vec3 *)coordinates.items, count, count};
    return FR_OK;
}

static void write_points(const fr_parameter *parameter, const void *field, fr_output *output)
{
    const fr_vec3_list *points = field;
    fr_output_char(output, '[');
    for (size_t i = 0; i < points->count && output->status == FR_OK; i++) {
        if (i)
            fr_output_char(output, ',');
        fr_type_vector.write(parameter, &points->items[i], output);
    }
    fr_output_char(output, ']');
}

static void describe_list(const fr_parameter *parameter, const fr_type *item, int64_t per_point, fr_output *output)
{
    fr_output_text(output, "{\"type\":\"array\",\"minItems\":");
    fr_output_integer(output, per_point);
    fr_output_text(output, ",\"maxItems\":");
    fr_output_integer(output, per_point * FR_MOST_POINTS);
    fr_output_text(output, ",\"items\":{");
    item->describe(parameter, output);
    fr_output_text(output, "}}");
}

static void describe_points(const fr_parameter *parameter, fr_output *output)
{
    fr_output_text(output, "\"oneOf\":[");
    describe_list(parameter, &fr_type_vector, 1, output);
    fr_output_char(output, ',');
    describe_list(parameter, &fr_type_number, 3, output);
    fr_output_char(output, ']');
}

const fr_type fr_type_points = {
    .size = sizeof(fr_vec3_list),
    .json_kinds = FR_KIND(ARRAY),
    .is_bulky = true,
    .noun = "one or more points, as JSON like [[0,0,0],[1,2,3]], rows of x y z, PLY or OBJ, with coordinates",
    .read = read_points,
    .write = write_points,
    .describe = describe_points,
};
