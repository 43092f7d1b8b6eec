#include "cell/voronoi.h"

#include <stdlib.h>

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
        sites[i] = (fr_site){position, input->weights ? input->weights[i] - most_weight : 0, (uint32_t)i};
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
    size_t mask = 1, kept = 0;
    while (mask < 2 * *count)
        mask = 2 * mask + 1;
    uint32_t *table = fr_arena_zeroed(scratch, mask + 1, sizeof *table);
    if (!table)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < *count; i++) {
        FR_TRY(fr_context_tick(scratch->context, i, SIZE_MAX));
        fr_vec3 at = fr_vec3_scale(fr_vec3_round(fr_vec3_scale(sites[i].position, scale / spacing)), spacing);
        double weight = sites[i].weight * (scale / spacing) * (scale / spacing);
        fr_site site = {at, fr_round(weight) * spacing * spacing, sites[i].number};
        uint64_t hash = 0;
        for (int k = 0; k < 3; k++)
            hash = fr_scramble(hash + (uint64_t)(int64_t)at.at[k]);
        size_t slot = hash & mask;
        while (table[slot] && fr_vec3_sum_of_sizes(fr_vec3_sub(sites[table[slot] - 1].position, at)) > 0)
            slot = (slot + 1) & mask;
        if (!table[slot]) {
            sites[kept++] = site;
            table[slot] = (uint32_t)kept;
        } else if (site.weight > sites[table[slot] - 1].weight) {
            sites[table[slot] - 1] = site;
        }
    }
    *count = kept;
    return FR_OK;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int compare_rows(const void *left, const void *right)
{
    const fr_vec3 *a = left, *b = right;
    int k = a->x != b->x ? 0 : a->y != b->y ? 1 : 2;
    return compare_doubles(&a->at[k], &b->at[k]);
}

/* A wall lies across an axis only between two sites that are in a row along it. `rows` is room for `count`. */
static fr_status find_walls(fr_arena *arena, const fr_site *sites, size_t count, fr_vec3 *rows, fr_cells *cells)
{
    for (int axis = 0; axis < 3; axis++) {
        FR_TRY(fr_context_poll(arena->context, 0));
        for (size_t i = 0; i < count; i++) {
            const double *at = sites[i].position.at;
            rows[i] = fr_vec3_make(at[(axis + 1) % 3], at[(axis + 2) % 3], at[axis]);
        }
        qsort(rows, count, sizeof *rows, compare_rows);
        for (size_t i = 1; i < count; i++)
            if (rows[i].x == rows[i - 1].x && rows[i].y == rows[i - 1].y &&
                !fr_list_push(arena, &cells->walls[axis], (rows[i].z + rows[i - 1].z) / 2))
                return FR_ERR_MEMORY;
        double *walls = cells->walls[axis].items;
        size_t distinct = cells->walls[axis].count > 0;
        if (distinct)
            qsort(walls, cells->walls[axis].count, sizeof *walls, compare_doubles);
        for (size_t i = 1; i < cells->walls[axis].count; i++)
            if (walls[i] != walls[distinct - 1])
                walls[distinct++] = walls[i];
        cells->walls[axis].count = distinct;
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
    self->slack = 16 * self->spacing * (FR_CELL_ERROR * FR_GRID_REACH + self->spacing);
    if (count == 0 || self->spacing > WIDEST_SPACING)
        return fr_fail_parameter(arena->context, FR_ERR_JOB, "sites_too_far", "sites",
                                 "The sites are thousands of times further from the mesh than it is large. Give them "
                                 "in the mesh's units and world space.");

    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = snap_sites(&scratch, cells->grid.scale, self->spacing, sites, &count);
    if (status == FR_OK && input->regular) {
        fr_vec3 *rows = fr_arena_array(&scratch, count, sizeof *rows);
        status = rows ? find_walls(arena, sites, count, rows, cells) : FR_ERR_MEMORY;
    }
    fr_arena_release(&scratch);
    FR_TRY(status);
    FR_TRY(fr_site_tree_build(&self->tree, arena, sites, count));

    self->index_of = order + input->count;
    for (size_t i = 0; i < count; i++) {
        order[i] = sites[i].number;
        self->index_of[sites[i].number] = (uint32_t)i;
    }
    cells->order = order;
    cells->count = count;
    cells->number_count = input->count;
    return fr_diagram_tune(self, arena, &cells->grid.bounds);
}
