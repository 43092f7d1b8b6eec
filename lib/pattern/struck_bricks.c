/* Breaks the bricks near a blow. A Voronoi diagram of a few sites is laid over all the half bricks, so that cells still
 * meet face to face, and what it cuts from a brick that is out of reach is joined again. */
#include "base/elementary.h"
#include "pattern/hit.h"

#define MOST_SITES 28
#define MOST_CELLS 1000000 /* Half bricks times sites. With many bricks there are fewer sites. */
#define SPACING 4          /* Of the sites on the grid. It keeps the walls between them whole and within its reach. */

/* Cell number h × site_count + s is what half brick h shares with the Voronoi cell of site s. */
typedef struct overlay {
    fr_cells halves;
    fr_vec3 sites[MOST_SITES]; /* In units of SPACING. No two are equal. */
    uint32_t site_count;
} overlay;

static fr_status build_cell(const void *maker, uint32_t number, fr_cell *cell)
{
    const overlay *self = maker;
    uint32_t count = self->site_count, half = number / count, site = number % count;
    FR_TRY(self->halves.build(self->halves.maker, half, cell));
    for (size_t p = 0; p < cell->planes.count; p++)
        if (cell->planes.items[p].neighbour != FR_NONE)
            cell->planes.items[p].neighbour = cell->planes.items[p].neighbour * count + site;
    for (uint32_t other = 0; other < count && cell->vertices.count; other++) {
        fr_vec3 normal = fr_vec3_sub(self->sites[other], self->sites[site]);
        double offset = fr_vec3_dot(normal, fr_vec3_add(self->sites[other], self->sites[site])) * SPACING / 2;
        if (other != site)
            FR_TRY(fr_cell_cut(cell, &(fr_plane){normal, offset, half * count + other}));
    }
    return FR_OK;
}

static void add_site(overlay *self, fr_vec3 site)
{
    const fr_grid *grid = &self->halves.grid;
    site = fr_grid_from_world(grid, site);
    for (int k = 0; k < 3; k++)
        site.at[k] = fr_round(fr_clamp(site.at[k], grid->bounds.low.at[k], grid->bounds.high.at[k]) / SPACING);
    for (uint32_t i = 0; i < self->site_count; i++)
        if (fr_vec3_sum_of_sizes(fr_vec3_sub(site, self->sites[i])) == 0)
            return;
    self->sites[self->site_count++] = site;
}

/* Behind the surface, and denser toward the blow. */
static void place_sites(overlay *self, const fr_options *options, const fr_landing *landing, size_t count)
{
    fr_frame basis = fr_basis_around(landing->normal);
    fr_random random = fr_random_make((uint64_t)options->seed, "shatter", 0);
    for (size_t i = 0; i < count; i++) {
        double reach = 1.2 * options->crater * ((double)i + 1) / (double)count;
        fr_turn turn = fr_turn_make(FR_GOLDEN_TURN * (double)i + 0.15 * fr_random_unit(&random));
        double depth = fr_min(landing->thickness, options->crater) * (0.2 + 0.6 * fr_random_unit(&random));
        fr_vec3 site = fr_vec3_step(landing->point, landing->normal, -depth);
        site = fr_vec3_step(site, basis.rows[0], reach * turn.cosine);
        add_site(self, fr_vec3_step(site, basis.rows[1], reach * turn.sine));
    }
}

/* Sets `is_struck` for each brick that comes within `reach` of the point, both on the grid. */
static fr_status find_struck(const fr_cells *halves, fr_arena *arena, fr_vec3 point, double reach, bool *is_struck)
{
    fr_cell cell = {.arena = arena};
    for (size_t i = 0; i < halves->count; i++) {
        FR_TRY(fr_context_tick(arena->context, i, SIZE_MAX));
        FR_TRY(fr_cell_reset(&cell, &halves->grid.bounds));
        FR_TRY(halves->build(halves->maker, halves->order[i], &cell));
        fr_bounds bounds = fr_bounds_empty();
        for (uint32_t v = 0; v < cell.vertices.count; v++)
            fr_bounds_add(&bounds, fr_cell_position(&cell, v));
        is_struck[halves->order[i] / 2] |= fr_bounds_squared_distance(&bounds, point) < reach * reach;
    }
    return FR_OK;
}

/* Whole bricks keep their numbers, and shards follow them. */
static fr_status number_cells(const overlay *self, fr_arena *arena, const bool *is_struck, fr_cells *cells)
{
    uint32_t count = self->site_count, bricks = (uint32_t)self->halves.piece_count, next = bricks;
    cells->count *= count;
    cells->number_count = 2 * (size_t)bricks * count;
    uint32_t *order = fr_arena_array(arena, cells->count, sizeof *order);
    uint32_t *pieces = fr_arena_array(arena, cells->number_count, sizeof *pieces);
    if (!order || !pieces)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < cells->count; i++)
        order[i] = self->halves.order[i / count] * count + i % count;
    for (uint32_t brick = 0; brick < bricks; brick++) {
        for (uint32_t i = 0; i < 2 * count; i++)
            pieces[2 * brick * count + i] = is_struck[brick] ? next + i % count : brick;
        next += is_struck[brick] ? count : 0;
    }
    cells->order = order;
    cells->pieces = pieces;
    cells->piece_count = next;
    return FR_OK;
}

fr_status fr_bricks_shatter(const fr_setting *setting, fr_arena *arena, fr_cells *cells)
{
    const fr_options *options = setting->options;
    size_t count = MOST_CELLS / cells->number_count;
    if (count < 2)
        return fr_warn(setting->arena, setting->warnings, "center_unused",
                       "Among more than %d bricks none is broken at 'center'. Use larger ones.", MOST_CELLS / 4);
    overlay *self = fr_arena_zeroed(arena, 1, sizeof *self);
    bool *is_struck = fr_arena_zeroed(arena, cells->piece_count, sizeof *is_struck);
    if (!self || !is_struck)
        return FR_ERR_MEMORY;
    self->halves = *cells;
    fr_landing landing = fr_landing_find(setting->solid, options->center);
    place_sites(self, options, &landing, count < MOST_SITES ? count : MOST_SITES);
    FR_TRY(find_struck(cells, arena, fr_grid_from_world(&cells->grid, landing.point),
                       options->crater * cells->grid.scale, is_struck));
    cells->build = build_cell;
    cells->maker = self;
    return number_cells(self, arena, is_struck, cells);
}
