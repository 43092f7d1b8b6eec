/* The pattern whose pieces are the regions of an image. */
#include "pattern/stencil/stencil.h"

#include "pattern/axes.h"
#include "read/reader.h"

#define MOST_BORDERS 20000

#define REFUSE(context, code, ...) fr_fail_parameter(context, FR_ERR_JOB, code, "stencil", __VA_ARGS__)

static fr_status read_picture(const fr_setting *setting, fr_arena *scratch, fr_picture *picture)
{
    fr_context *context = scratch->context;
    const fr_file *file = NULL;
    FR_TRY(fr_model_side_file(context, setting->solid->model, "stencil", setting->options->stencil, &file));
    FR_TRY(fr_picture_read(scratch, file->bytes, file->size, picture));
    if (picture->pixels)
        return FR_OK;
    if (picture->is_too_large)
        return REFUSE(
            context, "bad_stencil",
            "The stencil is too large, at %u by %u pixels. Scale it down: %d along a side are all that count.",
            picture->file_width, picture->file_height, FR_PICTURE_MOST_SIDE);
    return REFUSE(context, "bad_stencil",
                  "The stencil is damaged, or is not a PNG or JPEG image in grey or RGB. Save it again as a PNG.");
}

static fr_status read_map(const fr_setting *setting, fr_arena *scratch, fr_stencil_regions *regions, fr_mosaic *map)
{
    fr_context *context = scratch->context;
    fr_picture picture;
    FR_TRY(read_picture(setting, scratch, &picture));
    FR_TRY(fr_stencil_segment(scratch, &picture, regions));
    if (regions->count == 1 && !regions->is_noisy)
        return REFUSE(context, "pattern_misses",
                      "Nothing broke, as the stencil is all one region. Give it flat colours, or dark lines that close "
                      "or run from edge to edge.");
    if (regions->count > 1)
        FR_TRY(fr_stencil_trace(scratch, regions, map));
    if (regions->count <= 1 || map->borders.count > MOST_BORDERS)
        return REFUSE(context, "bad_stencil",
                      "The stencil is too noisy or too detailed to trace. Use an image of flat colours, or of dark "
                      "lines on a light ground.");
    if (!regions->is_noisy || fr_has_warned(setting->warnings, "stencil_simplified"))
        return FR_OK;
    return fr_warn(setting->arena, setting->warnings, "stencil_simplified",
                   "Much of the stencil is noise or fine detail, so only its strongest edges became cracks.");
}

/* Right, up and toward the viewer. Up is y, or from above -z and from below z. */
static fr_frame view_along(fr_vec3 axis)
{
    fr_vec3 up = fr_vec3_dominant(axis) == 1 ? fr_vec3_make(0, 0, -axis.y) : fr_vec3_make(0, 1, 0);
    up = fr_vec3_unit(fr_vec3_reject(up, axis));
    return (fr_frame){{fr_vec3_cross(up, axis), up, axis}};
}

static fr_bounds bounds_in_view(const fr_frame *view, const fr_solid *solid)
{
    fr_bounds bounds = fr_bounds_empty();
    for (size_t t = 0; t < solid->triangles.count; t++)
        for (int k = 0; k < 3; k++)
            fr_bounds_add(&bounds,
                          fr_frame_apply(view, fr_vec3_scale(fr_solid_corner(solid, t, k), solid->lattice.step)));
    return bounds;
}

/* Along a slanted axis the cells reach beyond the picture, so borders that end on its frame go straight on. */
static fr_status extend_borders(fr_arena *arena, fr_vec2 size, double reach, fr_mosaic *map)
{
    for (size_t i = 0, count = map->borders.count; i < 2 * count; i++) {
        fr_border onward = map->borders.items[i / 2];
        fr_vec2 end = map->points.items[i % 2 ? onward.to : onward.from];
        int across = (end.x == size.x) - (end.x == 0), up = (end.y == size.y) - (end.y == 0);
        if (!across && !up)
            continue;
        uint32_t added = (uint32_t)map->points.count;
        onward = i % 2 ? (fr_border){onward.to, added, onward.left, onward.right}
                       : (fr_border){added, onward.from, onward.left, onward.right};
        if (!fr_list_push(arena, &map->points, (fr_vec2){end.x + across * reach, end.y + up * reach}) ||
            !fr_list_push(arena, &map->borders, onward))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

static fr_status lay_out(const fr_setting *setting, fr_arena *arena, fr_arena *scratch, fr_cells *cells)
{
    fr_stencil_regions regions;
    fr_mosaic map = {0};
    FR_TRY(read_map(setting, scratch, &regions, &map));
    fr_setting seen = *setting;
    seen.basis = view_along(setting->basis.rows[2]);
    fr_bounds bounds = bounds_in_view(&seen.basis, setting->solid);
    fr_vec2 pixel = {fr_bounds_size(bounds).x / regions.width, fr_bounds_size(bounds).y / regions.height};
    double reach = fr_vec3_length(fr_bounds_size(setting->solid->bounds)) / fr_min(pixel.x, pixel.y);
    FR_TRY(extend_borders(scratch, (fr_vec2){regions.width, regions.height}, reach, &map));
    for (size_t i = 0; i < map.points.count; i++) {
        fr_vec2 *point = &map.points.items[i];
        *point = (fr_vec2){bounds.low.x + point->x * pixel.x, bounds.low.y + point->y * pixel.y};
    }
    return fr_mosaic_cells(&seen, arena, &map, cells);
}

static fr_status make_cells(const fr_setting *setting, fr_arena *arena, bool halves, fr_cells *cells)
{
    (void)halves;
    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = lay_out(setting, arena, &scratch, cells);
    fr_arena_release(&scratch);
    return status;
}

const fr_pattern fr_pattern_stencil = {
    .takes = {FR_OPTION(stencil), FR_OPTION(axis)},
    .needs = FR_OPTION(stencil),
    .selected_by = FR_OPTION(stencil),
    .make_cells = make_cells,
};
