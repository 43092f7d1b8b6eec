/* Leaves triangles out of a model. For `exclude` it has been repaired first, since that gives parts their numbers. */
#include "repair/parts.h"

/* Whether a triangle with this label continues the last run. Those before the first run have no label. */
static bool continues(const fr_node_run *runs, size_t count, uint32_t label)
{
    return label == (count ? runs[count - 1].node : FR_NONE);
}

static fr_model without_triangles(const fr_model *model)
{
    fr_model empty = *model;
    empty.triangles.count = empty.triangles.capacity = 0;
    empty.node_runs.count = empty.node_runs.capacity = 0;
    empty.triangles.items = NULL;
    empty.node_runs.items = NULL;
    return empty;
}

static bool add_triangle(fr_arena *arena, fr_model *model, fr_triangle triangle, uint32_t node)
{
    return (continues(model->node_runs.items, model->node_runs.count, node) ||
            fr_list_push(arena, &model->node_runs, (fr_node_run){(uint32_t)model->triangles.count, node})) &&
           fr_list_push(arena, &model->triangles, triangle);
}

static bool keep_triangle(fr_arena *arena, fr_remainder *out, fr_triangle triangle, uint32_t node, uint32_t part)
{
    return (continues(out->numbers.items, out->numbers.count, part) ||
            fr_list_push(arena, &out->numbers, (fr_node_run){(uint32_t)out->model.triangles.count, part})) &&
           add_triangle(arena, &out->model, triangle, node);
}

fr_status fr_remainder_make(fr_arena *arena, const fr_solid *whole, const fr_selector *exclude, fr_remainder *out)
{
    const fr_model *model = whole->model;
    fr_matcher matcher = {.scratch = arena, .solid = whole};
    fr_selection excluded;
    FR_TRY(fr_selector_match(&matcher, exclude, "exclude", &excluded));
    *out = (fr_remainder){.model = without_triangles(model), .whole_count = (uint32_t)whole->parts.count};
    /* An outline is in no part. It goes now, since it could not be told from a solid once its model is excluded. */
    bool has_part = false, has_outline = fr_has_warned(&whole->warnings, "outline_dropped");
    for (size_t t = 0; t < model->triangles.count; t++) {
        FR_TRY(t % 1024 == 1023 ? fr_context_check(arena->context) : FR_OK);
        fr_triangle triangle = model->triangles.items[t];
        uint32_t node = fr_model_node_of(model, t);
        if (fr_selection_has(&excluded, triangle.material, node, FR_NONE))
            continue;
        uint32_t part = fr_part_of_triangle(whole, t);
        if (fr_selection_has(&excluded, triangle.material, node, part) || (has_outline && part == FR_NONE))
            continue;
        has_part |= part != FR_NONE;
        if (!keep_triangle(arena, out, triangle, node, part))
            return FR_ERR_MEMORY;
    }
    return has_part ? FR_OK
                    : fr_fail_parameter(arena->context, FR_ERR_MESH, "all_excluded", "exclude",
                                        "`exclude` matches every part of the mesh. Leave at least one.");
}

fr_status fr_remainder_number(fr_arena *scratch, const fr_remainder *remainder, fr_solid *solid)
{
    uint32_t *numbers, unused = remainder->whole_count;
    FR_TRY(fr_parts_label(scratch, solid, remainder->numbers.items, remainder->numbers.count, &numbers));
    for (size_t p = 0; p < solid->parts.count; p++)
        solid->parts.items[p].number = numbers[p] == FR_NONE ? unused++ : numbers[p];
    return FR_OK;
}

fr_status fr_solid_omit_nodes(fr_solid *solid, const char *const *marks, size_t count)
{
    fr_arena *arena = &solid->arena;
    const fr_model *model = solid->model;
    fr_model *rest = fr_arena_array(arena, 1, sizeof *rest);
    if (!rest)
        return FR_ERR_MEMORY;
    *rest = without_triangles(model);
    rest->as_read = fr_model_as_read(model);
    if (!fr_list_reserve(arena, &rest->triangles, model->triangles.count - count))
        return FR_ERR_MEMORY;
    for (size_t t = 0; t < model->triangles.count; t++) {
        FR_TRY(t % 1024 == 1023 ? fr_context_check(arena->context) : FR_OK);
        uint32_t node = fr_model_node_of(model, t);
        if ((node == FR_NONE || !marks[node]) && !add_triangle(arena, rest, model->triangles.items[t], node))
            return FR_ERR_MEMORY;
    }
    solid->model = rest;
    return FR_OK;
}
