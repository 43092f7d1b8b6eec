#include "pattern/span.h"

/* In lattice steps. Rounding would change a thinner layer beyond recognition. */
#define THINNEST_LAYER 8

fr_span fr_span_make(const fr_solid *solid)
{
    fr_frame frame = fr_frame_identity();
    fr_span span = {.grid = fr_grid_fit(solid, &frame)};
    span.bounds.low = fr_grid_from_world(&span.grid, solid->bounds.low);
    span.bounds.high = fr_grid_from_world(&span.grid, solid->bounds.high);
    span.size = fr_bounds_size(span.bounds);
    span.step = solid->lattice.step * span.grid.scale;

    double largest = 0;
    for (int k = 0; k < 3; k++)
        largest = fr_max(largest, fr_max(-solid->bounds.low.at[k], solid->bounds.high.at[k]));
    for (int k = 0; k < 3; k++)
        span.rounding.at[k] = fr_max(2 * span.step, fr_min(largest * 0x1p-22 * span.grid.scale, span.size.at[k] / 64));
    return span;
}

fr_status fr_span_check_count(fr_context *context, const char *parameter, double count)
{
    if (count <= FR_MOST_CUT_CELLS)
        return FR_OK;
    return fr_fail_parameter(context, FR_ERR_JOB, "too_many_cells", parameter,
                             "`%s` cuts the mesh's bounds into %.15g cells, but at most %d can be made. Ask for larger "
                             "pieces, in the mesh's units.",
                             parameter, count, FR_MOST_CUT_CELLS);
}

fr_status fr_span_divide(const fr_span *span, fr_arena *arena, const char *parameter, int axis, double pitch,
                         size_t count, fr_cells *cells)
{
    if (count > 1 && pitch < THINNEST_LAYER * span->step)
        return fr_fail_parameter(arena->context, FR_ERR_JOB, "cuts_too_fine", parameter,
                                 "`%s` makes %zu layers along %c, each %g thick, but 32-bit positions need %g at this "
                                 "mesh's size. Ask for thicker pieces.",
                                 parameter, count, "xyz"[axis], pitch / span->grid.scale,
                                 THINNEST_LAYER * span->grid.lattice.step);
    if (!fr_list_resize(arena, &cells->walls[axis], count - 1))
        return FR_ERR_MEMORY;
    for (size_t i = 1; i < count; i++)
        cells->walls[axis].items[i - 1] = fr_round(span->bounds.low.at[axis] + (double)i * pitch);
    return FR_OK;
}
