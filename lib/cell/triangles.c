/* The rectangle is rounded outward, so it holds the whole solid as the grid has it. Its sides need no planes: what the
 * cells there share beyond it is empty. Coordinates are even, so half an edge is a whole normal within reach. */
#include "cell/triangles.h"

#include "cell/voronoi.h"

/* In grid units. A site this near a side would leave a shard too thin to keep, and the surface would go with it. */
#define LEAST_MARGIN 16

_Static_assert((int)FR_GRID_REACH <= (int)FR_DELAUNAY_REACH, "the whole grid can be triangulated");

static fr_vec3 start_of(const fr_delaunay *mesh, uint32_t edge)
{
    fr_vec2 point = mesh->points[mesh->starts[edge]];
    return fr_vec3_make(point.x, point.y, 0);
}

fr_plane fr_prism_wall(const fr_delaunay *mesh, uint32_t edge, uint32_t neighbour)
{
    fr_vec3 from = start_of(mesh, edge), to = start_of(mesh, fr_edge_next(edge));
    fr_vec3 normal = fr_vec3_make((to.y - from.y) / 2, (from.x - to.x) / 2, 0);
    return (fr_plane){normal, fr_vec3_dot(normal, from), neighbour};
}

static fr_status build_cell(const void *maker, uint32_t number, fr_cell *cell)
{
    const fr_delaunay *mesh = maker;
    for (uint32_t edge = 3 * number; edge < 3 * number + 3; edge++) {
        uint32_t opposite = mesh->opposites[edge];
        fr_plane wall = fr_prism_wall(mesh, edge, opposite / 3);
        FR_TRY(opposite == FR_NONE ? FR_OK : fr_cell_cut(cell, &wall));
    }
    return FR_OK;
}

fr_rectangle fr_rectangle_fit(const fr_grid *grid, const fr_solid *solid)
{
    /* A site that is meant to lie on a side misses it by as much as the solid's floats are rounded. */
    fr_vec3 rounding;
    for (int k = 0; k < 3; k++)
        rounding.at[k] = fr_max(-solid->bounds.low.at[k], solid->bounds.high.at[k]) * 0x1p-23 / solid->lattice.step;
    fr_rectangle self;
    for (int k = 0; k < 2; k++) {
        double low = 2 * floor((grid->bounds.low.at[k] + FR_GRID_PADDING) / 2);
        double high = fr_max(low + 2, 2 * ceil((grid->bounds.high.at[k] - FR_GRID_PADDING) / 2)), margin = 0;
        for (int axis = 0; axis < 3; axis++)
            margin += fabs(grid->forward.rows[k].at[axis]) * rounding.at[axis];
        self.low[k] = low;
        self.high[k] = high;
        self.margins[k] = fr_max(LEAST_MARGIN, fr_min(margin, (high - low) / 1024));
    }
    return self;
}

bool fr_rectangle_snap(const fr_rectangle *box, fr_vec3 position, fr_vec2 *point)
{
    for (int k = 0; k < 2; k++) {
        double above = position.at[k] - box->low[k], below = box->high[k] - position.at[k];
        if (!(above >= -box->margins[k] && below >= -box->margins[k]))
            return false;
        if (fr_min(above, below) <= box->margins[k])
            position.at[k] = above <= below ? box->low[k] : box->high[k];
        else
            position.at[k] = 2 * fr_round(position.at[k] / 2);
    }
    *point = fr_vec3_xy(position);
    return true;
}

static fr_status triangulate(fr_arena *arena, fr_arena *scratch, const fr_solid *solid, const fr_voronoi_input *input,
                             const fr_grid *grid, fr_delaunay *mesh)
{
    fr_vec2 *points = fr_arena_array(scratch, input->count, sizeof *points);
    if (!points)
        return FR_ERR_MEMORY;
    fr_rectangle box = fr_rectangle_fit(grid, solid);
    size_t count = 0;
    for (size_t i = 0; i < input->count; i++) {
        FR_TRY(fr_context_tick(scratch->context, i, SIZE_MAX));
        count += fr_rectangle_snap(&box, fr_grid_from_world(grid, input->sites[i]), &points[count]);
    }
    return fr_delaunay_make(arena, (fr_vec2){box.low[0], box.low[1]}, (fr_vec2){box.high[0], box.high[1]}, points,
                            count, mesh);
}

fr_status fr_prism_walls_find(fr_arena *arena, fr_arena *scratch, const fr_delaunay *mesh, int axis, fr_cells *cells)
{
    FR_LIST(fr_keyed) found = {0};
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        if (edge % 0x10000 == 0)
            FR_TRY(fr_context_check(scratch->context));
        uint32_t opposite = mesh->opposites[edge];
        double place = start_of(mesh, edge).at[axis];
        if (opposite < edge && place == start_of(mesh, opposite).at[axis] &&
            !fr_list_push(scratch, &found, (fr_keyed){(uint32_t)(place + 2 * FR_GRID_REACH), edge}))
            return FR_ERR_MEMORY;
    }
    if (!fr_list_reserve(scratch, &found, 2 * found.count + 1))
        return FR_ERR_MEMORY;
    return fr_cells_set_walls(arena, cells, axis, found.items, found.count, 1);
}

fr_status fr_triangles_make(fr_arena *arena, const fr_solid *solid, const fr_voronoi_input *input, fr_cells *cells)
{
    fr_delaunay *mesh = fr_arena_array(arena, 1, sizeof *mesh);
    if (!mesh)
        return FR_ERR_MEMORY;
    *cells = (fr_cells){
        .grid = fr_grid_fit(solid, &input->frame), .build = build_cell, .maker = mesh, .has_fixed_walls = true};

    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = triangulate(arena, &scratch, solid, input, &cells->grid, mesh);
    for (int axis = 0; axis < 2 && input->regular && status == FR_OK; axis++)
        status = fr_prism_walls_find(arena, &scratch, mesh, axis, cells);
    fr_arena_release(&scratch);
    FR_TRY(status);
    cells->order = mesh->order;
    cells->count = cells->number_count = mesh->triangle_count;
    return FR_OK;
}
