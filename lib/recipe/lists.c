/* The types of parameters that are lists: of points, numbers or planes. */
#include <stdio.h>
#include <string.h>

#include "read/points/list.h"
#include "recipe/value.h"

_Static_assert(sizeof(fr_vec3) == 3 * sizeof(double), "a list of coordinates is a list of points");
_Static_assert(sizeof(fr_world_plane) == 4 * sizeof(double), "a list of coefficients is a list of planes");

/* ---- Shared by the lists ---- */

/* `width` and `most` are as for fr_json_numbers. */
static fr_status read_json(const fr_argument *argument, size_t width, size_t most, fr_number_list *numbers)
{
    const char *name = argument->parameter->name;
    char title[64];
    snprintf(title, sizeof title, "In '%s'", name);
    fr_json array = {argument->text, argument->end};
    fr_json_source source = {array.text, (size_t)(array.end - array.text), title, FR_ERR_PARAMETER, "bad_parameter",
                             name};
    if (argument->document) {
        /* Lines are then counted as the caller sees them. */
        source.text = argument->document->text;
        source.size = argument->document->size;
    } else {
        FR_TRY(fr_json_check(argument->arena->context, &source, &array));
    }
    return fr_json_numbers(argument->arena, &source, array, width, most, numbers);
}

/* Numbers with a comma or space between them. */
static fr_status read_separated(const fr_argument *argument, size_t most, fr_number_list *numbers)
{
    for (fr_scanner in = {argument->text, argument->end}; !fr_scan_end(&in);) {
        size_t count = numbers->count;
        if (count == most)
            return fr_fail_parameter(argument->arena->context, FR_ERR_PARAMETER, "bad_parameter",
                                     argument->parameter->name, "'%s' has more than %zu numbers. Give fewer.",
                                     argument->parameter->name, most);
        if (!fr_list_resize(argument->arena, numbers, count + 1))
            return FR_ERR_MEMORY;
        if (count)
            (void)fr_scan_word(&in, ",");
        /* Without the second test, 1-2 would be two numbers. */
        if (!fr_scan_number(&in, argument->parameter, &numbers->items[count]) ||
            (in.at < in.end && !strchr(", \t\r\n", *in.at)))
            return fr_argument_refuse(argument);
    }
    return FR_OK;
}

/* One or more groups of `width` numbers in range, as JSON or plain. */
static fr_status read_groups(const fr_argument *argument, size_t width, size_t most_groups, fr_number_list *numbers)
{
    size_t most = width * most_groups;
    fr_json value = fr_json_peek(argument->text, (size_t)(argument->end - argument->text));
    FR_TRY(fr_json_kind_of(value) == FR_JSON_ARRAY ? read_json(argument, width > 1 ? width : 0, most, numbers)
                                                   : read_separated(argument, most, numbers));
    if (numbers->count == 0 || numbers->count % width)
        return fr_argument_refuse(argument);
    for (size_t i = 0; i < numbers->count; i++)
        if (!fr_parameter_admit(argument->parameter, &numbers->items[i]))
            return fr_argument_refuse(argument);
    return FR_OK;
}

static void write_rows(const double *numbers, size_t rows, size_t width, fr_output *output)
{
    fr_json_begin_array(output, NULL);
    for (size_t i = 0; i < rows && output->status == FR_OK; i++)
        fr_json_put_doubles(output, NULL, numbers + i * width, width);
    fr_json_end(output);
}

/* ---- Points ---- */

/* Tells the format by the content. It leaves the list empty if it knows none. */
static fr_status read_coordinates(const fr_argument *argument, fr_arena *scratch, fr_number_list *coordinates)
{
    fr_point_list list = {.arena = argument->arena,
                          .scratch = scratch,
                          .parameter = argument->parameter->name,
                          .most_points = FR_MOST_POINTS,
                          .coordinates = coordinates};
    list.text = (fr_text){argument->text, argument->end};
    fr_json_kind kind = fr_json_kind_of(fr_json_peek(argument->text, fr_text_size(list.text)));
    if (kind == FR_JSON_OBJECT)
        return FR_OK;
    return kind == FR_JSON_ARRAY ? read_json(argument, 3, 3 * (size_t)FR_MOST_POINTS, coordinates)
                                 : fr_point_list_read(&list);
}

static fr_status read_points(const fr_argument *argument, void *field)
{
    const fr_parameter *parameter = argument->parameter;
    fr_number_list coordinates = {0};
    fr_arena scratch = fr_arena_make(argument->arena->context);
    fr_status status = read_coordinates(argument, &scratch, &coordinates);
    fr_arena_release(&scratch);
    FR_TRY(status);
    if (coordinates.count == 0)
        return fr_argument_refuse(argument);
    for (size_t i = 0; i < coordinates.count; i++)
        if (!fr_parameter_admit(parameter, &coordinates.items[i]))
            return fr_fail_parameter(argument->arena->context, FR_ERR_PARAMETER, "bad_parameter", parameter->name,
                                     "Point %zu of '%s', counting from 0, is too far from the origin. Move or drop it.",
                                     i / 3, parameter->name);
    size_t count = coordinates.count / 3;
    *(fr_vec3_list *)field = (fr_vec3_list){(fr_vec3 *)coordinates.items, count, count};
    return FR_OK;
}

static void write_points(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    const fr_vec3_list *points = field;
    write_rows((const double *)points->items, points->count, 3, output);
}

const fr_type fr_type_points = {
    .size = sizeof(fr_vec3_list),
    .forms = {FR_ARRAY_OF(FR_NUMBERS(3, 3), 1, FR_MOST_POINTS), FR_NUMBERS(3, 3 * FR_MOST_POINTS)},
    .noun = "one or more points, as JSON like [[0,0,0],[1,2,3]], rows of x y z, PLY or OBJ, with coordinates",
    .read = read_points,
    .write = write_points,
};

/* ---- Numbers ---- */

static fr_status read_numbers(const fr_argument *argument, void *field)
{
    fr_number_list numbers = {0};
    FR_TRY(read_groups(argument, 1, FR_MOST_POINTS, &numbers));
    *(fr_number_list *)field = numbers;
    return FR_OK;
}

static void write_numbers(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    const fr_number_list *numbers = field;
    fr_json_put_doubles(output, NULL, numbers->items, numbers->count);
}

const fr_type fr_type_numbers = {
    .size = sizeof(fr_number_list),
    .forms = {FR_NUMBERS(1, FR_MOST_POINTS)},
    .noun = "one or more numbers",
    .unit = " (1,2,3 in a field or query, [1,2,3] in JSON)",
    .read = read_numbers,
    .write = write_numbers,
};

/* ---- Planes ---- */

/* Scales it as an axis is scaled, so that multiples of one equation share a canonical form. */
static fr_status scale_plane(const fr_argument *argument, size_t index, fr_world_plane *plane)
{
    fr_context *context = argument->arena->context;
    const char *name = argument->parameter->name;
    double largest = fabs(plane->normal.at[fr_vec3_dominant(plane->normal)]);
    if (largest == 0)
        return fr_fail_parameter(context, FR_ERR_PARAMETER, "bad_parameter", name,
                                 "Plane %zu of '%s', counting from 0, has no direction. In [a,b,c,d], make a, b or c "
                                 "other than 0.",
                                 index, name);
    for (int k = 0; k < 3; k++)
        plane->normal.at[k] = plane->normal.at[k] / largest + 0.0; /* An underflow may give -0. */
    plane->offset /= largest;
    if (!fr_parameter_admit(argument->parameter, &plane->offset))
        return fr_fail_parameter(context, FR_ERR_PARAMETER, "bad_parameter", name,
                                 "Plane %zu of '%s', counting from 0, is too far from the origin. Move or drop it.",
                                 index, name);
    return FR_OK;
}

static fr_status read_planes(const fr_argument *argument, void *field)
{
    fr_number_list numbers = {0};
    FR_TRY(read_groups(argument, 4, FR_MOST_GIVEN_PLANES, &numbers));
    fr_world_plane_list planes = {(fr_world_plane *)numbers.items, numbers.count / 4, numbers.count / 4};
    for (size_t i = 0; i < planes.count; i++)
        FR_TRY(scale_plane(argument, i, &planes.items[i]));
    *(fr_world_plane_list *)field = planes;
    return FR_OK;
}

static void write_planes(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    const fr_world_plane_list *planes = field;
    write_rows((const double *)planes->items, planes->count, 4, output);
}

const fr_type fr_type_planes = {
    .size = sizeof(fr_world_plane_list),
    .forms = {FR_ARRAY_OF(FR_NUMBERS(4, 4), 1, FR_MOST_GIVEN_PLANES), FR_NUMBERS(4, 4 * FR_MOST_GIVEN_PLANES)},
    .noun = "one or more planes ax+by+cz=d, as a,b,c,d or JSON like [[1,0,0,0],[0,1,1,0.2]], with numbers",
    .read = read_planes,
    .write = write_planes,
};
