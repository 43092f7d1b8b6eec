/* The direction of the grain `auto`, and how long cells are along a grain. */
#include "mesh/edges.h"
#include "pattern/axes.h"
#include "pattern/pattern.h"

/* A solid has a long axis if it is this many times as long as it is wide. */
#define CLEARLY_LONGER 1.25

/* Creases have a direction if they weigh this many times as much along it as along any across it. */
#define CLEARLY_HEAVIER 1.1

/* What a ridge weighs beside a groove. Every board has ridges on all its sides. */
#define RIDGE_WEIGHT 0.1

/* Grain never runs through a board: the variance along it is at least this share of the greatest. */
#define LEAST_SPREAD 0.25

/* With `splinters`, cells are on average at most this share of the solid's length. FEW_CELLS are half as long, since
 * so few would often lie side by side by chance. */
#define LONGEST_CELL 0.45
#define FEW_CELLS 3
#define LEAST_FACTOR 0.5

/* A grain within about a degree of x, y or z is taken to follow it. */
#define LEAST_SLANT 0.02

static void add_crease(const fr_solid *solid, uint32_t edge, uint32_t opposite, double creases[3][3])
{
    fr_vec3 along = fr_vec3_sub(fr_point_vector(solid->points.items[fr_edge_end(solid, edge)]),
                                fr_point_vector(solid->points.items[fr_edge_point(solid, edge)]));
    fr_vec3 near = fr_vec3_unit(fr_solid_normal(solid, edge / 3));
    fr_vec3 far = fr_vec3_unit(fr_solid_normal(solid, opposite / 3));
    if (fr_vec3_length(near) == 0 || fr_vec3_length(far) == 0)
        return;
    bool is_groove = fr_vec3_dot(fr_vec3_cross(near, far), along) < 0;
    double bend = fr_vec3_length(fr_vec3_sub(near, far));
    fr_matrix_add_square(creases, along, (is_groove ? 1 : RIDGE_WEIGHT) * bend / fr_vec3_length(along));
}

/* Sums the directions of the edges, each weighed by its length and by how sharply the surface bends there. */
static fr_status weigh_creases(fr_arena *scratch, const fr_solid *solid, double creases[3][3])
{
    uint32_t *opposites;
    FR_TRY(fr_edges_pair(scratch->context, scratch, solid, &opposites));
    size_t count = 3 * solid->triangles.count;
    for (uint32_t edge = 0; edge < count; edge++) {
        if (edge % 0x10000 == 0)
            FR_TRY(fr_context_check(scratch->context));
        if (opposites[edge] < edge)
            add_crease(solid, edge, opposites[edge], creases);
    }
    return FR_OK;
}

static double variance_along(const fr_principal *spread, fr_vec3 direction)
{
    double variance = 0;
    for (int k = 0; k < 3; k++) {
        double share = fr_vec3_dot(spread->axes[k], direction);
        variance += share * share * spread->values[k];
    }
    return variance;
}

/* Upright, unless another side is clearly longer. */
static fr_vec3 longest_side(const fr_solid *solid)
{
    fr_own_box box = fr_own_box_find(solid);
    int longest = fr_vec3_dominant(box.size);
    return box.axes[box.size.at[longest] > 1.01 * box.size.y ? longest : 1];
}

static fr_status find_grain(fr_arena *scratch, const fr_solid *solid, fr_vec3 *grain)
{
    fr_principal spread = fr_solid_spread(solid);
    *grain = spread.axes[0];
    if (spread.values[0] > CLEARLY_LONGER * CLEARLY_LONGER * spread.values[1])
        return FR_OK;
    double creases[3][3] = {{0}};
    FR_TRY(weigh_creases(scratch, solid, creases));
    fr_principal weights = fr_principal_of(creases);
    bool is_clear = weights.values[0] > CLEARLY_HEAVIER * weights.values[1] &&
                    variance_along(&spread, weights.axes[0]) > LEAST_SPREAD * spread.values[0];
    *grain = is_clear ? weights.axes[0] : longest_side(solid);
    return FR_OK;
}

fr_status fr_grain_resolve(fr_context *context, const fr_solid *solid, fr_options *options)
{
    if (!fr_grain_is_auto(options))
        return FR_OK;
    fr_arena scratch = fr_arena_make(context);
    fr_vec3 grain;
    fr_status status = find_grain(&scratch, solid, &grain);
    fr_arena_release(&scratch);
    options->grain = fr_direction_tidy(grain, LEAST_SLANT);
    return status;
}

double fr_grain_factor(const fr_solid *solid, const fr_options *options, size_t count)
{
    if (!(options->splinters > 0))
        return FR_GRAIN_FACTOR;
    fr_vec3 grain = fr_vec3_unit(options->grain);
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < 3 * solid->triangles.count; i++) {
        double height = fr_vec3_dot(fr_solid_corner(solid, (uint32_t)(i / 3), (int)(i % 3)), grain);
        low = fr_min(low, height);
        high = fr_max(high, height);
    }
    /* A cell of this length, and `factor` times narrower, has the volume length³ / factor². */
    double length = LONGEST_CELL * (double)count / (double)(count + FEW_CELLS) * (high - low) * solid->lattice.step;
    double factor = sqrt(length * length * length * (double)count / solid->volume);
    return fr_clamp(factor, LEAST_FACTOR, FR_GRAIN_FACTOR);
}
