#include "clip/snapped.h"

#include "base/parallel.h"

#define CELLS_FOR_OCCUPANCY 256

typedef struct snap_job {
    fr_snapped *snapped;
    const fr_cells *cells;
    double tolerance[3];
} snap_job;

/* A few float steps at the largest coordinate, in lattice steps, but never much of the solid's thickness. */
static double rounding_of(const fr_solid *solid)
{
    double largest = 0;
    for (int k = 0; k < 3; k++)
        largest = fr_max(largest, fr_max(-solid->bounds.low.at[k], solid->bounds.high.at[k]));
    return fr_max(2, fr_min(largest * 0x1p-22, solid->volume / solid->area / 16) / solid->lattice.step);
}

/* In grid units. */
static double wall_tolerance(double steps, const fr_cells *cells, int axis)
{
    double tolerance = fr_max(4, steps * fr_vec3_length(cells->grid.forward.rows[axis]));
    double extent = fr_bounds_size(cells->grid.bounds).at[axis] - 2 * FR_GRID_PADDING;
    return fr_min(tolerance, fr_min(extent / 64, extent / 16 / (double)cells->walls[axis].count));
}

static double nearest_wall(const double *walls, size_t count, double value)
{
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (value > (walls[middle] + walls[middle + 1]) / 2)
            low = middle + 1;
        else
            high = middle;
    }
    return walls[low];
}

static fr_status snap_points(void *argument, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const snap_job *job = argument;
    const fr_cells *cells = job->cells;
    const fr_bounds *box = &cells->grid.bounds;
    for (size_t i = first; i < end; i++) {
        fr_vec3 exact = fr_frame_apply(&cells->grid.forward, fr_point_vector(job->snapped->solid->points.items[i]));
        bool moved = false;
        for (int k = 0; k < 3; k++) {
            double value = fr_round(exact.at[k]);
            if (cells->walls[k].count) {
                double wall = nearest_wall(cells->walls[k].items, cells->walls[k].count, value);
                if (fabs(wall - value) <= job->tolerance[k] && wall > box->low.at[k] + 2 &&
                    wall < box->high.at[k] - 2) {
                    moved |= value != wall;
                    exact.at[k] = value = wall;
                }
            }
            job->snapped->points[i].at[k] = (int32_t)value;
        }
        for (int k = 0; moved && k < 3; k++)
            job->snapped->places[i].at[k] = (int32_t)fr_round(fr_vec3_dot(cells->grid.back.rows[k], exact));
    }
    return FR_OK;
}

/* Whether the grid only scales each axis up or down, and so keeps the order of coordinates. */
static bool keeps_order(const fr_cells *cells)
{
    for (int k = 0; k < 3; k++) {
        const double *row = cells->grid.forward.rows[k].at;
        if (cells->walls[k].count || row[k] <= 0 || row[(k + 1) % 3] != 0 || row[(k + 2) % 3] != 0)
            return false;
    }
    return true;
}

static inline void scale_point(const fr_grid *grid, const int32_t from[3], int32_t to[3])
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        to[k] = (int32_t)fr_round(from[k] * grid->forward.rows[k].at[k]);
}

static fr_status scale_points(void *argument, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const fr_snapped *snapped = argument;
    for (size_t i = first; i < end; i++)
        scale_point(snapped->grid, snapped->solid->points.items[i].at, snapped->points[i].at);
    return FR_OK;
}

static fr_status scale_boxes(void *argument, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const fr_snapped *snapped = argument;
    for (size_t n = first; n < end; n++) {
        scale_point(snapped->grid, snapped->solid->nodes.items[n].low, snapped->boxes[n].low);
        scale_point(snapped->grid, snapped->solid->nodes.items[n].high, snapped->boxes[n].high);
    }
    return FR_OK;
}

static inline void widen(fr_grid_box *box, const int32_t low[3], const int32_t high[3])
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        box->low[k] = low[k] < box->low[k] ? low[k] : box->low[k];
        box->high[k] = high[k] > box->high[k] ? high[k] : box->high[k];
    }
}

static fr_status fit_leaves(void *argument, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const fr_snapped *snapped = argument;
    for (size_t n = first; n < end; n++) {
        const fr_bvh_node *node = &snapped->solid->nodes.items[n];
        if (node->second)
            continue;
        fr_grid_box box = {{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
        for (uint32_t t = node->first; t < node->first + node->count; t++)
            for (int k = 0; k < 3; k++) {
                const fr_point *point = &snapped->points[snapped->solid->triangles.items[t].points[k]];
                widen(&box, point->at, point->at);
            }
        snapped->boxes[n] = box;
    }
    return FR_OK;
}

/* It knows the solid as one body, and only to a step. */
static fr_status add_occupancy(fr_snapped *snapped, fr_arena *arena, size_t cell_count)
{
    if (cell_count < CELLS_FOR_OCCUPANCY || snapped->error > 1 || snapped->solid->nodes.items[0].body == FR_NONE)
        return FR_OK;
    snapped->occupancy = fr_arena_array(arena, 1, sizeof *snapped->occupancy);
    if (!snapped->occupancy)
        return FR_ERR_MEMORY;
    fr_occupancy_make(snapped->occupancy, snapped->solid);
    return FR_OK;
}

fr_status fr_snapped_make(fr_snapped *snapped, fr_arena *arena, const fr_solid *solid, const fr_cells *cells)
{
    *snapped =
        (fr_snapped){.solid = solid, .grid = &cells->grid, .rounding = rounding_of(solid), .error = cells->grid.unit};
    snapped->points = fr_arena_array(arena, solid->points.count + 1, sizeof *snapped->points);
    snapped->boxes = fr_arena_array(arena, solid->nodes.count + 1, sizeof *snapped->boxes);
    snapped->places = solid->points.items;
    if (cells->walls[0].count || cells->walls[1].count || cells->walls[2].count)
        snapped->places = fr_arena_copy(arena, solid->points.items, solid->points.count, sizeof *snapped->places);
    if (!snapped->places || !snapped->points || !snapped->boxes)
        return FR_ERR_MEMORY;
    snapped->points[solid->points.count] = (fr_point){{0}};
    snapped->boxes[solid->nodes.count] = (fr_grid_box){{0}, {0}};

    if (keeps_order(cells)) {
        FR_TRY(fr_parallel_for(arena->context, solid->points.count, 65536, scale_points, snapped));
        FR_TRY(fr_parallel_for(arena->context, solid->nodes.count, 32768, scale_boxes, snapped));
        return add_occupancy(snapped, arena, cells->count);
    }
    snap_job job = {.snapped = snapped, .cells = cells};
    for (int k = 0; k < 3; k++)
        if (cells->walls[k].count) {
            job.tolerance[k] = wall_tolerance(snapped->rounding, cells, k);
            snapped->error = fr_max(snapped->error, job.tolerance[k] / fr_vec3_length(cells->grid.forward.rows[k]));
        }
    FR_TRY(fr_parallel_for(arena->context, solid->points.count, 16384, snap_points, &job));
    FR_TRY(fr_parallel_for(arena->context, solid->nodes.count, 8192, fit_leaves, snapped));
    for (size_t n = solid->nodes.count; n-- > 0;) {
        uint32_t second = solid->nodes.items[n].second;
        if (second) {
            snapped->boxes[n] = snapped->boxes[n + 1];
            widen(&snapped->boxes[n], snapped->boxes[second].low, snapped->boxes[second].high);
        }
    }
    return add_occupancy(snapped, arena, cells->count);
}
