#include "cell/voronoi.h"

#include <stdlib.h>

#include "base/random.h"
#include "cell/site_tree.h"

/* These many neighbours cut first, nearest first. They leave little for the search that completes the cell. */
#define FIRST_NEIGHBOURS 18

/* Rounding the sites to a wider spacing than this, in grid units, could move a cut visibly. */
#define WIDEST_SPACING 32768

typedef struct diagram {
    /* Positions are multiples of the spacing, and weights of its square, so that every wall has whole numbers. It is 2
     * unless sites lie beyond the grid: those cost the sites precision, but never the solid. */
    double spacing;
    double slack; /* Covers the errors in a squared distance from a site to a vertex. */
    fr_site_tree tree;
    uint32_t *index_of; /* In the tree, by a site's number. */
} diagram;

static fr_status cut_by(const diagram *self, fr_cell *cell, const fr_site *own, const fr_site *other)
{
    double shrink = 1 / self->spacing;
    fr_vec3 normal = fr_vec3_scale(fr_vec3_sub(other->position, own->position), shrink);
    double offset = fr_vec3_dot(normal, fr_vec3_add(own->position, other->position));
    fr_plane wall = {normal, (offset + (own->weight - other->weight) * shrink) / 2, other->number};
    return fr_cell_cut(cell, &wall);
}

static double squared_radius(const fr_cell *cell, fr_vec3 site)
{
    double most = 0;
    for (uint32_t v = 0; v < cell->vertices.count; v++) {
        fr_vec3 offset = fr_vec3_sub(fr_cell_position(cell, v), site);
        most = fr_max(most, fr_vec3_dot(offset, offset));
    }
    return most;
}

/* Whether a site in the node could be nearer to some vertex than the cell's own is. The radius alone would make
 * the work quadratic for long cells, as collinear and clustered sites have. */
static bool may_cut(const diagram *self, const fr_cell *cell, const fr_site *own, const fr_site_node *node)
{
    double lead = node->most_weight - own->weight + self->slack;
    for (uint32_t v = 0; v < cell->vertices.count; v++) {
        fr_vec3 vertex = fr_cell_position(cell, v), offset = fr_vec3_sub(vertex, own->position);
        if (fr_bounds_squared_distance(&node->bounds, vertex) < fr_vec3_dot(offset, offset) + lead)
            return true;
    }
    return false;
}

/* The squared distance beyond which no site cuts the cell. */
static double squared_reach(const diagram *self, const fr_cell *cell, const fr_site *own)
{
    double squared = squared_radius(cell, own->position) + self->slack;
    double reach = sqrt(squared) + sqrt(squared + self->tree.nodes[0].most_weight - own->weight);
    return reach * reach;
}

/* Cuts by every site that matters and whose squared distance is at least `done`. */
static fr_status complete_cell(const diagram *self, const fr_site *own, double done, fr_cell *cell)
{
    const fr_site_tree *tree = &self->tree;
    double reach = squared_reach(self, cell, own);
    fr_site_walk walk;
    for (fr_site_walk_begin(&walk); walk.count && cell->vertices.count && done < reach;) {
        fr_near_site next = walk.pending[--walk.count];
        const fr_site_node *node = &tree->nodes[next.index];
        if (next.squared_distance >= reach || (next.squared_distance > done && !may_cut(self, cell, own, node)))
            continue;
        if (next.index < tree->first_leaf) {
            fr_site_walk_open(&walk, tree, next.index, own->position);
            continue;
        }
        size_t plane_count = cell->planes.count;
        for (const fr_site *other = tree->sites + node->first; other < tree->sites + node->first + node->count;
             other++) {
            fr_vec3 offset = fr_vec3_sub(other->position, own->position);
            double squared = fr_vec3_dot(offset, offset);
            if (squared >= done && squared < reach)
                FR_TRY(cut_by(self, cell, own, other));
        }
        if (cell->planes.count != plane_count)
            reach = squared_reach(self, cell, own);
    }
    return FR_OK;
}

static fr_status build_cell(const void *maker, uint32_t number, fr_cell *cell)
{
    const diagram *self = maker;
    const fr_site *own = &self->tree.sites[self->index_of[number]];
    fr_near_site near[FIRST_NEIGHBOURS + 2];
    size_t count = fr_site_tree_nearest(&self->tree, own->position, near, FIRST_NEIGHBOURS + 2);
    double done = count == self->tree.site_count ? INFINITY : near[count - 1].squared_distance;
    /* The nearest of all is the site itself. */
    for (size_t i = 1; i < count && near[i].squared_distance < done; i++)
        FR_TRY(cut_by(self, cell, own, &self->tree.sites[near[i].index]));
    return complete_cell(self, own, done, cell);
}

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
    diagram *self = fr_arena_array(arena, 1, sizeof *self);
    fr_site *sites = fr_arena_array(arena, input->count, sizeof *sites);
    uint32_t *order = fr_arena_array(arena, input->count, 2 * sizeof *order);
    if (!self || !sites || !order)
        return FR_ERR_MEMORY;

    size_t count = place_sites(solid, input, sites);
    *cells = (fr_cells){.grid = fr_grid_fit(solid, &input->frame), .build = build_cell, .maker = self};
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
    return FR_OK;
}
