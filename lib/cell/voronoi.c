#include "cell/voronoi.h"

#include "base/hash_table.h"
#include "base/random.h"
#include "cell/diagram.h"

/* Rounding the sites to a wider spacing than this, in grid units, could move a cut visibly. */
#define WIDEST_SPACING 32768

/* Places the sites in the frame, without those that can own none of the solid: one stray site far away would
 * otherwise cost all the others their precision. Returns how many are left. */
static size_t place_sites(const fr_solid *solid, const fr_voronoi_input *input, fr_site *sites)
{
    fr_bounds bounds = fr_frame_bounds(&input->frame, solid);
    if (input->flat)
        bounds.low.z = bounds.high.z = 0;
    double best = INFINITY, most_weight = -INFINITY;
    for (size_t i = 0; input->weights && i < input->count; i++)
        most_weight = fr_max(most_weight, input->weights[i]);
    for (size_t i = 0; i < input->count; i++) {
        fr_vec3 position = fr_frame_place(&input->frame, solid, input->sites[i]), furthest;
        if (input->flat)
            position.z = 0;
        sites[i] = (fr_site){position, 0, input->weights ? input->weights[i] - most_weight : 0, (uint32_t)i};
        for (int k = 0; k < 3; k++)
            furthest.at[k] = fr_max(position.at[k] - bounds.low.at[k], bounds.high.at[k] - position.at[k]);
        best = fr_min(best, fr_vec3_dot(furthest, furthest) - sites[i].weight);
    }
    size_t count = 0;
    for (size_t i = 0; i < input->count; i++)
        if (fr_bounds_squared_distance(&bounds, sites[i].position) - sites[i].weight <= best)
            sites[count++] = sites[i];
    if (count == 1) /* It owns everything, wherever it is. */
        sites[0] = (fr_site){.number = sites[0].number};
    return count;
}

static double reach_of(const fr_site *sites, size_t count)
{
    double reach = 0;
    for (size_t i = 0; i < count; i++) {
        fr_vec3 position = sites[i].position;
        /* Weights may then span 2^52 squared units, which keeps a wall's value at any point within 53 bits. */
        reach = fr_max(reach, fr_max(fabs(position.at[fr_vec3_dominant(position)]), sqrt(-sites[i].weight) / 2));
    }
    return reach;
}

/* Moves the sites onto the grid. Of those that then coincide the heaviest stays, and of equals the first. */
static fr_status snap_sites(fr_arena *scratch, double scale, double spacing, fr_site *sites, size_t *count)
{
    size_t kept = 0;
    fr_hash_table table = {0};
    FR_TRY(fr_hash_table_reset(&table, scratch, *count));
    for (size_t i = 0; i < *count; i++) {
        FR_TRY(fr_context_tick(scratch->context, i, SIZE_MAX));
        fr_vec3 at = fr_vec3_scale(fr_vec3_round(fr_vec3_scale(sites[i].position, scale / spacing)), spacing);
        double weight = sites[i].weight * (scale / spacing) * (scale / spacing);
        fr_site site = {at, 0, fr_round(weight) * spacing * spacing, sites[i].number};
        uint64_t hash = 0;
        for (int k = 0; k < 3; k++)
            hash = fr_scramble(hash + (uint64_t)(int64_t)at.at[k]);
        uint32_t *slot = fr_hash_table_slot(&table, hash);
        while (*slot != FR_NONE && fr_vec3_sum_of_sizes(fr_vec3_sub(sites[*slot].position, at)) > 0)
            slot = fr_hash_table_next(&table, slot);
        if (*slot == FR_NONE)
            sites[ *slot = (uint32_t)kept++] = site;
        else if (site.weight > sites[*slot].weight)
            sites[*slot] = site;
    }
    *count = kept;
    return FR_OK;
}

/* Sorts by one coordinate, and keeps the order of equals. `items` index the sites, and have as much room again. */
static void sort_along(const fr_site *sites, double spacing, int axis, fr_keyed *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        items[i].key = (uint32_t)(sites[items[i].index].position.at[axis] / spacing + FR_GRID_REACH);
    fr_keyed_sort(items, items + count, count);
}

fr_status fr_cells_set_walls(fr_arena *arena, fr_cells *cells, int axis, fr_keyed *keys, size_t count, double unit)
{
    fr_keyed_sort(keys, keys + count, count);
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || keys[i].key != keys[i - 1].key) &&
            !fr_list_push(arena, &cells->walls[axis], (keys[i].key - 2 * FR_GRID_REACH) * unit))
            return FR_ERR_MEMORY;
    return FR_OK;
}

/* A wall lies across an axis only between two sites that are in a row along it. `rows` has them row by row, and is
 * followed by room for twice as many. */
static fr_status add_walls(fr_arena *arena, const fr_site *sites, double spacing, int axis, fr_keyed *rows,
                           size_t count, fr_cells *cells)
{
    fr_keyed *walls = rows + count;
    size_t wall_count = 0;
    for (size_t i = 1; i < count; i++) {
        const double *a = sites[rows[i - 1].index].position.at, *b = sites[rows[i].index].position.at;
        if (a[(axis + 1) % 3] == b[(axis + 1) % 3] && a[(axis + 2) % 3] == b[(axis + 2) % 3])
            walls[wall_count++] = (fr_keyed){(uint32_t)((a[axis] + b[axis]) / spacing + 2 * FR_GRID_REACH), 0};
    }
    return fr_cells_set_walls(arena, cells, axis, walls, wall_count, spacing / 2);
}

/* After any three sorts in turn, the sites are in rows along the axis of the first. */
static fr_status find_walls(fr_arena *arena, fr_arena *scratch, const fr_site *sites, double spacing, size_t count,
                            fr_cells *cells)
{
    fr_keyed *rows = fr_arena_array(scratch, count, 3 * sizeof *rows);
    if (!rows)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++)
        rows[i].index = (uint32_t)i;
    for (int pass = 0; pass < 5; pass++) {
        FR_TRY(fr_context_poll(arena->context, 0));
        sort_along(sites, spacing, pass % 3, rows, count);
        if (pass >= 2)
            FR_TRY(add_walls(arena, sites, spacing, pass - 2, rows, count, cells));
    }
    return FR_OK;
}

fr_status fr_voronoi_make(fr_arena *arena, const fr_solid *solid, const fr_voronoi_input *input, fr_cells *cells)
{
    fr_diagram *self = fr_arena_zeroed(arena, 1, sizeof *self);
    fr_site *sites = fr_arena_array(arena, input->count, sizeof *sites);
    uint32_t *order = fr_arena_array(arena, input->count, 2 * sizeof *order);
    if (!self || !sites || !order)
        return FR_ERR_MEMORY;

    size_t count = place_sites(solid, input, sites);
    *cells = (fr_cells){.grid = fr_grid_fit(solid, &input->frame), .build = fr_diagram_build, .maker = self};
    double reach = reach_of(sites, count) * cells->grid.scale;
    for (self->spacing = 2; self->spacing <= WIDEST_SPACING && reach > self->spacing * FR_GRID_REACH / 2;)
        self->spacing *= 2;
    self->shrink = 1 / self->spacing;
    self->slack = 16 * self->spacing * (FR_CELL_ERROR * FR_GRID_REACH + self->spacing);
    if (count == 0 || self->spacing > WIDEST_SPACING)
        return fr_fail_parameter(arena->context, FR_ERR_JOB, "sites_too_far", "sites",
                                 "The sites are thousands of times further from the mesh than it is large. Give them "
                                 "in the mesh's units and world space.");

    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = snap_sites(&scratch, cells->grid.scale, self->spacing, sites, &count);
    if (status == FR_OK && input->regular)
        status = find_walls(arena, &scratch, sites, self->spacing, count, cells);
    fr_arena_release(&scratch);
    FR_TRY(status);
    FR_TRY(fr_context_poll(arena->context, 0));
    FR_TRY(fr_site_tree_build_in_parallel(&self->tree, arena, sites, count));
    FR_TRY(fr_diagram_tune(self, arena, &cells->grid.bounds));

    self->index_of = order + input->count;
    for (size_t i = 0; i < count; i++) {
        order[i] = sites[i].number;
        self->index_of[sites[i].number] = (uint32_t)i;
    }
    cells->order = order;
    cells->count = count;
    cells->number_count = input->count;
    return FR_OK;
}
