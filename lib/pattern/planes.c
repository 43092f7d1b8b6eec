#include <stdlib.h>

#include "base/random.h"
#include "pattern/cuts.h"
#include "pattern/partition.h"
#include "pattern/span.h"

#define SAFE_PLANES 391    /* These many planes cannot make more than FR_MOST_CUT_CELLS. */
#define LEAST_SAMPLE 10000 /* Fewer cells than this say little about how their count grows. */

/* Puts the plane on the grid with its largest component positive. False if it misses or only grazes the bounds. */
static bool place_plane(const fr_span *span, const fr_world_plane *given, fr_plane *plane)
{
    int axis = fr_vec3_dominant(given->normal);
    fr_vec3 normal;
    double reach = 0;
    for (int k = 0; k < 3; k++) {
        normal.at[k] = given->normal.at[k] / given->normal.at[axis];
        reach += fabs(normal.at[k]) * (span->size.at[k] / 2 - span->rounding.at[k]);
    }
    double offset = given->offset / given->normal.at[axis] - fr_vec3_dot(normal, span->grid.lattice.origin);
    offset *= span->grid.scale;
    if (!(fabs(offset - fr_vec3_dot(normal, fr_bounds_middle(span->bounds))) < reach))
        return false;
    *plane = (fr_plane){fr_vec3_round(fr_vec3_scale(normal, FR_GRID_REACH)), floor(offset * FR_GRID_REACH), FR_NONE};
    if (fr_vec3_sum_of_sizes(plane->normal) == FR_GRID_REACH)
        *plane = fr_plane_across(axis, fr_round(offset));
    return true;
}

/* Shuffles as it goes, in a way that no seed changes. Returns how many planes cut the bounds. */
static size_t place_planes(const fr_span *span, const fr_world_plane_list *given, fr_plane *planes)
{
    fr_random random = fr_random_make(0, "planes", 0);
    size_t count = 0;
    for (size_t i = 0; i < given->count; i++) {
        if (!place_plane(span, &given->items[i], &planes[count]))
            continue;
        fr_plane placed = planes[count];
        size_t slot = fr_random_bits(&random) % (count + 1);
        planes[count++] = planes[slot];
        planes[slot] = placed;
    }
    return count;
}

static fr_status refuse_count(fr_context *context, size_t plane_count, const char *how, double count)
{
    return fr_fail_parameter(context, FR_ERR_JOB, "too_many_cells", "planes",
                             "The %zu `planes` that meet the mesh's bounds cut them into %s %.0f cells, but at most "
                             "%d can be made. Give fewer planes.",
                             plane_count, how, count, FR_MOST_CUT_CELLS);
}

/* Splits by a sample of the planes that doubles until it is all of them. The growth from one sample to the next
 * foretells a count far past the limit long before it is reached. */
static fr_status split_within_limit(fr_partition *partition, fr_arena *arena, size_t plane_count)
{
    int halvings = 0;
    while (plane_count > SAFE_PLANES && plane_count >> halvings > 16)
        halvings++;
    for (double before = 1; halvings >= 0; halvings--) {
        FR_TRY(fr_partition_split(partition, arena, plane_count >> halvings, FR_MOST_CUT_CELLS));
        double count = (double)partition->leaves.count, estimate = count;
        if (count > FR_MOST_CUT_CELLS)
            return refuse_count(arena->context, plane_count, "at least", count);
        for (int i = 0; i < halvings; i++)
            estimate *= fr_min(count / before, 8);
        if (count >= LEAST_SAMPLE && estimate > FR_MOST_CUT_CELLS * (1 + halvings * halvings / 8.0))
            return refuse_count(arena->context, plane_count, "about", floor(estimate / 1e6) * 1e6);
        before = count;
    }
    return FR_OK;
}

static int compare_places(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Only planes that split something are walls: a corner must not be drawn to one that gave way to its near twin. */
static fr_status find_walls(const fr_partition *partition, fr_arena *arena, size_t plane_count, fr_cells *cells)
{
    bool *seen = fr_arena_zeroed(arena, plane_count, sizeof *seen);
    if (!seen)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < partition->regions.count; i++) {
        FR_TRY(fr_context_tick(arena->context, i, SIZE_MAX));
        uint32_t index = partition->regions.items[i].plane;
        if (index == FR_NONE || seen[index])
            continue;
        seen[index] = true;
        const fr_plane *plane = &partition->planes[index];
        int axis = fr_vec3_dominant(plane->normal);
        if (fr_vec3_sum_of_sizes(plane->normal) == 1 && !fr_list_push(arena, &cells->walls[axis], plane->offset))
            return FR_ERR_MEMORY;
    }
    for (int axis = 0; axis < 3; axis++)
        if (cells->walls[axis].count)
            qsort(cells->walls[axis].items, cells->walls[axis].count, sizeof(double), compare_places);
    return FR_OK;
}

fr_status fr_planes_make(const fr_setting *setting, fr_arena *arena, fr_cells *cells)
{
    const fr_world_plane_list *given = &setting->options->planes;
    fr_partition *partition = fr_arena_array(arena, 1, sizeof *partition);
    fr_plane *planes = fr_arena_array(arena, given->count, sizeof *planes);
    if (!partition || !planes)
        return FR_ERR_MEMORY;
    fr_span span = fr_span_make(setting->solid);
    fr_bounds box = {fr_vec3_round(span.bounds.low), fr_vec3_round(span.bounds.high)};
    *partition = (fr_partition){.planes = planes, .box = box, .tolerance = 2 * span.step};
    size_t plane_count = place_planes(&span, given, planes);
    FR_TRY(split_within_limit(partition, arena, plane_count));
    if (partition->leaves.count < 2) {
        const fr_bounds *bounds = &setting->solid->bounds;
        return fr_fail_parameter(arena->context, FR_ERR_JOB, "pattern_misses", "planes",
                                 "None of the `planes` cuts the mesh, which reaches from %g,%g,%g to %g,%g,%g. Give "
                                 "each as [a,b,c,d] for ax+by+cz=d, in the mesh's units and world space.",
                                 bounds->low.x, bounds->low.y, bounds->low.z, bounds->high.x, bounds->high.y,
                                 bounds->high.z);
    }
    *cells = (fr_cells){.grid = span.grid, .build = fr_partition_build, .maker = partition};
    cells->count = cells->number_count = partition->leaves.count;
    return find_walls(partition, arena, plane_count, cells);
}
