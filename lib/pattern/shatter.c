/* Broken glass. A map of cracks becomes prisms through a pane, or cones from the middle of any other shape. */
#include "geometry/quadric.h"
#include "mesh/edges.h"
#include "mesh/shells.h"
#include "pattern/axes.h"
#include "pattern/cracks.h"
#include "pattern/distribution.h"

#define PANE_UNIT 64     /* Grid units in one of a flat map's, which keeps its planes within reach. */
#define PANE_DEPTH 0.3   /* The most, as a share of its width. */
#define MIDDLE_PULL 0.03 /* On the apex, which settles it where the normals are nearly parallel. */
#define MOST_STRETCH 4.0 /* Of the map along a tall shape. */

typedef struct shards {
    fr_crack_map map;
    bool is_flat;
    fr_vec3 origin; /* On the grid: the blow on a pane, or else the apex of the cones. */
} shards;

static fr_status build_cell(const void *maker, uint32_t number, fr_cell *cell)
{
    const shards *self = maker;
    const fr_crack_polygon *polygon = &self->map.polygons.items[number];
    const fr_vec3 *points = self->map.points.items;
    for (uint32_t k = 0; k < polygon->count && cell->vertices.count; k++) {
        fr_vec3 from = points[polygon->corners[k]], to = points[polygon->corners[(k + 1) % polygon->count]];
        fr_plane plane = {fr_vec3_cross(to, from), 0, polygon->neighbours[k]};
        if (self->is_flat) {
            plane.offset = -plane.normal.z * PANE_UNIT;
            plane.normal.z = 0;
        }
        plane.offset += fr_vec3_dot(plane.normal, self->origin);
        FR_TRY(fr_cell_cut(cell, &plane));
    }
    return FR_OK;
}

static void add_triangle(const fr_frame *basis, const fr_solid *solid, size_t triangle, fr_bounds *bounds)
{
    for (int k = 0; k < 3; k++)
        fr_bounds_add(bounds,
                      fr_frame_apply(basis, fr_vec3_scale(fr_solid_corner(solid, triangle, k), solid->lattice.step)));
}

/* As fr_frame_bounds, but about the solid's points and not the corners of its box. */
static fr_bounds tight_bounds(const fr_frame *basis, const fr_solid *solid)
{
    fr_bounds bounds = fr_bounds_empty();
    for (size_t t = 0; t < solid->triangles.count; t++)
        add_triangle(basis, solid, t, &bounds);
    return bounds;
}

/* The point nearest to all the normals of a shell, such as the centre of a dome. It is drawn a little to `middle`. */
static fr_vec3 find_focus(const fr_setting *setting, const uint32_t *owners, uint32_t shell, fr_vec3 middle)
{
    const fr_solid *solid = setting->solid;
    fr_quadric sum = {0};
    for (size_t t = 0; t < solid->triangles.count; t++) {
        fr_vec3 normal = fr_frame_apply(&setting->basis, fr_solid_normal(solid, t)), place = {{0, 0, 0}};
        double area = fr_vec3_length(normal);
        if (owners[t] != shell || area == 0)
            continue;
        for (int k = 0; k < 3; k++)
            place = fr_vec3_step(place, fr_solid_corner(solid, t, k), solid->lattice.step / 3);
        place = fr_vec3_sub(fr_frame_apply(&setting->basis, place), middle);
        for (int k = 0; k < 3; k++) {
            fr_vec3 across = fr_vec3_reject(fr_frame_identity().rows[k], fr_vec3_scale(normal, 1 / area));
            across = fr_vec3_scale(across, sqrt(area));
            fr_quadric plane = fr_quadric_of_plane(across, fr_vec3_dot(across, place));
            plane.rows[k].at[k] += MIDDLE_PULL * area;
            fr_quadric_add(&sum, &plane);
        }
    }
    return fr_vec3_add(middle, fr_quadric_solve(&sum));
}

/* Narrows `struck` to the shell that is largest for its distance from the blow: one of two vases, and not its flower.
 */
static fr_status find_struck_shell(const fr_setting *setting, fr_arena *scratch, fr_vec3 blow, fr_bounds *struck,
                                   fr_vec3 *focus)
{
    const fr_solid *solid = setting->solid;
    uint32_t *opposites;
    fr_shells shells;
    FR_TRY(fr_edges_pair(scratch->context, scratch, solid, &opposites));
    FR_TRY(fr_shells_find(scratch->context, scratch, solid, opposites, &shells));
    fr_bounds *bounds = fr_arena_array(scratch, shells.count, sizeof *bounds);
    if (!bounds)
        return FR_ERR_MEMORY;
    for (uint32_t s = 0; s < shells.count; s++)
        bounds[s] = fr_bounds_empty();
    for (size_t t = 0; t < solid->triangles.count; t++)
        add_triangle(&setting->basis, solid, t, &bounds[shells.owners[t]]);
    double slack = fr_vec3_length(fr_bounds_size(*struck)) / 8, best = 0;
    uint32_t chosen = 0;
    for (uint32_t s = 0; s < shells.count; s++) {
        double score =
            fr_vec3_length(fr_bounds_size(bounds[s])) / (slack + sqrt(fr_bounds_squared_distance(&bounds[s], blow)));
        if (score > best) {
            best = score;
            chosen = s;
        }
    }
    *struck = bounds[chosen];
    *focus = find_focus(setting, shells.owners, chosen, fr_bounds_middle(*struck));
    return FR_OK;
}

static bool is_pane(const fr_frame *basis, const fr_solid *solid)
{
    fr_vec3 size = fr_bounds_size(tight_bounds(basis, solid));
    return size.z < PANE_DEPTH * fr_min(size.x, size.y);
}

static void plan_pane(const fr_setting *setting, fr_bounds bounds, fr_vec3 blow, fr_crack_plan *plan, fr_grid *grid,
                      fr_vec3 *origin)
{
    *grid = fr_grid_fit(setting->solid, &setting->basis);
    *origin = fr_vec3_round(fr_vec3_scale(blow, grid->scale));
    double scale = grid->scale / PANE_UNIT;
    plan->pane = (fr_bounds){fr_vec3_scale(fr_vec3_sub(bounds.low, blow), scale),
                             fr_vec3_scale(fr_vec3_sub(bounds.high, blow), scale)};
    plan->radius = setting->options->radius * scale;
}

/* The grid shortens a tall shape, so that the shards are spread over all of it and are longest along it. The apex moves
 * along it toward the blow, so that the walls there run straight through the glass. */
static fr_status plan_vessel(const fr_setting *setting, fr_arena *scratch, fr_bounds bounds, fr_vec3 blow,
                             fr_crack_plan *plan, fr_grid *grid, fr_vec3 *origin)
{
    fr_vec3 apex;
    FR_TRY(find_struck_shell(setting, scratch, blow, &bounds, &apex));
    fr_vec3 size = fr_bounds_size(bounds);
    double width = fr_max(fr_min(size.x, size.y), fr_min(fr_max(size.x, size.y), size.z)); /* The middle side. */
    fr_frame frame = setting->basis;
    for (int k = 0; k < 3; k++) {
        double length = fr_max(1, size.at[k] / width), stretch = fr_min(sqrt(length * sqrt(length)), MOST_STRETCH);
        frame.rows[k] = fr_vec3_scale(frame.rows[k], 1 / stretch);
        double along = fr_clamp(blow.at[k], bounds.low.at[k], bounds.high.at[k]) - apex.at[k];
        apex.at[k] =
            fr_clamp(apex.at[k] + along * (1 - 1 / length), bounds.low.at[k] - width, bounds.high.at[k] + width) /
            stretch;
        blow.at[k] /= stretch;
    }
    /* A blow at the middle is taken to come along the axis. */
    fr_vec3 toward = fr_vec3_sub(blow, apex);
    if (fr_vec3_length(toward) < width / 16)
        toward = fr_vec3_make(0, 0, width / 2);
    *grid = fr_grid_fit(setting->solid, &frame);
    *origin = fr_vec3_round(fr_vec3_scale(apex, grid->scale));
    plan->axes = fr_basis_around(toward);
    plan->radius = 2 * setting->options->radius / fr_max(fr_vec3_length(toward), width / 2) * FR_CRACK_SPHERE;
    return FR_OK;
}

static fr_status refuse_miss(const fr_setting *setting)
{
    fr_vec3 low = setting->solid->bounds.low, high = setting->solid->bounds.high;
    return fr_fail_parameter(setting->arena->context, FR_ERR_JOB, "pattern_misses", "center",
                             "The blow misses the mesh, which spans (%g, %g, %g) to (%g, %g, %g). Move 'center' onto "
                             "it, or raise 'radius'.",
                             low.x, low.y, low.z, high.x, high.y, high.z);
}

static fr_status make_cells(const fr_setting *setting, fr_arena *arena, bool halves, fr_cells *cells)
{
    (void)halves;
    const fr_options *options = setting->options;
    if (options->count > FR_MOST_SHARDS)
        return fr_fail_parameter(arena->context, FR_ERR_JOB, "too_many_cells", "count",
                                 "The pattern 'shatter' makes at most %d shards. Ask for fewer, or use 'radial'.",
                                 FR_MOST_SHARDS);
    fr_bounds bounds = tight_bounds(&setting->basis, setting->solid);
    fr_vec3 blow = fr_frame_place(&setting->basis, setting->solid, options->center), size = fr_bounds_size(bounds);
    blow.z = setting->flat ? bounds.low.z : blow.z;
    if (sqrt(fr_bounds_squared_distance(&bounds, blow)) > (setting->flat ? 1 : FR_MOST_DEVIATIONS) * options->radius)
        return refuse_miss(setting);
    /* A blow from far off comes nearer, so that the map stays within the grid's reach. */
    for (int k = 0; k < 3; k++)
        blow.at[k] = fr_clamp(blow.at[k], bounds.low.at[k] - size.at[k] / 4, bounds.high.at[k] + size.at[k] / 4);

    shards *self = fr_arena_array(arena, 1, sizeof *self);
    if (!self)
        return FR_ERR_MEMORY;
    self->is_flat = setting->flat;
    *cells = (fr_cells){.build = build_cell, .maker = self, .has_fixed_walls = true};
    fr_crack_plan plan = {.seed = (uint64_t)options->seed,
                          .count = (size_t)options->count,
                          .jitter = options->jitter,
                          .is_flat = setting->flat};
    if (setting->flat)
        plan_pane(setting, bounds, blow, &plan, &cells->grid, &self->origin);
    else
        FR_TRY(plan_vessel(setting, arena, bounds, blow, &plan, &cells->grid, &self->origin));
    FR_TRY(fr_crack_map_make(arena, &plan, &self->map));
    cells->count = cells->number_count = self->map.polygons.count;
    cells->pieces = self->map.pieces;
    cells->piece_count = self->map.piece_count;
    return FR_OK;
}

const fr_pattern fr_pattern_shatter = {
    .takes = {FR_OPTION(count), FR_OPTION(radius), FR_OPTION(jitter)},
    .jitter = 0.2,
    .make_cells = make_cells,
    .is_flat = is_pane,
};
