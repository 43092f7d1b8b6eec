#include "cell/voronoi.h"

#include <stdlib.h>

#include "base/random.h"
#include "cell/site_tree.h"

/* These many neighbours cut first, nearest first. They leave little for the search that completes the cell. */
#define FIRST_NEIGHBOURS 18

/* Covers the error of a vertex in a squared distance across the whole grid. */
#define SQUARED_SLACK (16 * FR_CELL_ERROR * FR_GRID_REACH)

/* A grid unit of more lattice steps than this would put cuts visibly out of place. */
#define COARSEST_UNIT 4096

typedef struct diagram {
    fr_site_tree tree;  /* Positions are even, and weights multiples of 4, so that every wall has whole numbers. */
    uint32_t *index_of; /* In the tree, by a site's number. */
} diagram;

static fr_status cut_by(fr_cell *cell, const fr_site *own, const fr_site *other)
{
    fr_vec3 normal = fr_vec3_scale(fr_vec3_sub(other->position, own->position), 0.5);
    fr_vec3 middle = fr_vec3_add(own->position, normal);
    fr_plane wall = {normal, fr_vec3_dot(normal, middle) + (own->weight - other->weight) / 4, other->number};
    return fr_cell_cut(cell, &wall);
}

static double squared_radius(const fr_cell *cell, fr_vec3 site)
{
    double most = 0;
    for (uint32_t v = 0; v < cell->vertices.count; v++) {
        fr_vec3 offset = fr_vec3_sub(fr_cell_position(cell, v), site);
        most = fr_max(most, fr_vec3_dot(offset, offset));
    }
    return most + SQUARED_SLACK;
}

/* Whether a site in the node could be nearer to some vertex than the cell's own is. The radius alone would make
 * the work quadratic for long cells, as collinear and clustered sites have. */
static bool may_cut(const fr_cell *cell, const fr_site *own, const fr_site_node *node)
{
    double lead = node->most_weight - own->weight + SQUARED_SLACK;
    for (uint32_t v = 0; v < cell->vertices.count; v++) {
        fr_vec3 vertex = fr_cell_position(cell, v), offset = fr_vec3_sub(vertex, own->position);
        if (fr_bounds_squared_distance(&node->bounds, vertex) < fr_vec3_dot(offset, offset) + lead)
            return true;
    }
    return false;
}

/* The squared distance beyond which no site cuts the cell. */
static double squared_reach(const fr_cell *cell, const fr_site_tree *tree, const fr_site *own)
{
    double squared = squared_radius(cell, own->position);
    double reach = sqrt(squared) + sqrt(squared + tree->nodes[0].most_weight - own->weight);
    return reach * reach;
}

/* Cuts by every site that matters and whose squared distance is at least `done`. */
static fr_status complete_cell(const fr_site_tree *tree, const fr_site *own, double done, fr_cell *cell)
{
    double reach = squared_reach(cell, tree, own);
    fr_site_walk walk;
    for (fr_site_walk_begin(&walk); walk.count && cell->vertices.count && done < reach;) {
        fr_near_site next = walk.pending[--walk.count];
        const fr_site_node *node = &tree->nodes[next.index];
        if (next.squared_distance >= reach || (next.squared_distance > done && !may_cut(cell, own, node)))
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
                FR_TRY(cut_by(cell, own, other));
        }
        if (cell->planes.count != plane_count)
            reach = squared_reach(cell, tree, own);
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
        FR_TRY(cut_by(cell, own, &self->tree.sites[near[i].index]));
    return complete_cell(&self->tree, own, done, cell);
}

/* Places the sites in the frame, without those that can own none of the solid: one stray site far away would
 * otherwise coarsen the grid for all. Returns how many are left. */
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
static fr_status snap_sites(fr_arena *scratch, double scale, fr_site *sites, size_t *count)
{
    size_t mask = 1, kept = 0;
    while (mask < 2 * *count)
        mask = 2 * mask + 1;
    uint32_t *table = fr_arena_zeroed(scratch, mask + 1, sizeof *table);
    if (!table)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < *count; i++) {
        FR_TRY(fr_context_tick(scratch->context, i, SIZE_MAX));
        fr_vec3 at = fr_vec3_scale(fr_vec3_round(fr_vec3_scale(sites[i].position, scale / 2)), 2);
        fr_site site = {at, 4 * fr_round(sites[i].weight * scale * scale / 4), sites[i].number};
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

/* A wall across an axis lies midway between two layers of sites. Sites that form no layers have none. */
static fr_status find_walls(fr_arena *arena, const fr_site *sites, size_t count, fr_cells *cells)
{
    for (int axis = 0; axis < 3; axis++) {
        FR_TRY(fr_context_poll(arena->context, 0));
        if (!fr_list_reserve(arena, &cells->walls[axis], count))
            return FR_ERR_MEMORY;
        double *walls = cells->walls[axis].items;
        for (size_t i = 0; i < count; i++)
            walls[i] = sites[i].position.at[axis];
        qsort(walls, count, sizeof *walls, compare_doubles);
        size_t wall_count = 0;
        for (size_t i = 0; i + 1 < count; i++)
            if (walls[i] != walls[i + 1])
                walls[wall_count++] = (walls[i] + walls[i + 1]) / 2;
        cells->walls[axis].count = wall_count <= count / 2 || count <= 4096 ? wall_count : 0;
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
    double reach = reach_of(sites, count);
    if (count == 0 || !(reach < COARSEST_UNIT * FR_GRID_REACH * solid->lattice.step))
        return fr_fail_parameter(arena->context, FR_ERR_JOB, "sites_too_far", "sites",
                                 "The sites are thousands of times further from the mesh than it is large. Give them "
                                 "in the mesh's units and world space.");
    *cells = (fr_cells){.grid = fr_grid_fit(solid, &input->frame, reach), .build = build_cell, .maker = self};

    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = snap_sites(&scratch, cells->grid.scale, sites, &count);
    fr_arena_release(&scratch);
    FR_TRY(status);
    if (input->regular)
        FR_TRY(find_walls(arena, sites, count, cells));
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
