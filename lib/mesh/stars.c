#include "mesh/stars.h"

#include <string.h>

#define WINDOW 8          /* Edges that are compared at once. */
#define MOST_MEAN_SIZE 64 /* Of the star that an edge searches, so that work stays linear. */

typedef uint32_t four_points __attribute__((vector_size(16)));
typedef uint64_t two_halves __attribute__((vector_size(16)));

/* The star of a point is the edges that leave it. */
typedef struct stars {
    uint32_t *starts; /* For each point, and one more, where its run of the two arrays below starts. */
    uint32_t *edges, *ends;
} stars;

/* Leaves the start of each run one place late, where filing turns it into the start of the next. */
static bool measure_stars(const fr_solid *solid, uint32_t *starts)
{
    const fr_triangle *triangles = solid->triangles.items;
    size_t count = solid->triangles.count;
    uint32_t *sizes = starts + 1, total = 0;
    for (size_t t = 0; t < count; t++) {
        sizes[triangles[t].points[0]]++;
        sizes[triangles[t].points[1]]++;
        sizes[triangles[t].points[2]]++;
    }
    uint64_t searched = 0;
    for (size_t p = 0; p < solid->points.count; p++) {
        uint32_t size = sizes[p];
        sizes[p] = total;
        total += size;
        searched += (uint64_t)size * size;
    }
    return searched <= (uint64_t)MOST_MEAN_SIZE * total;
}

static inline void file_edge(stars all, uint32_t edge, uint32_t from, uint32_t to)
{
    uint32_t place = all.starts[from + 1]++;
    all.edges[place] = edge;
    all.ends[place] = to;
}

/* Bit i is set if ends[i] is the point. */
static inline uint32_t match_window(const uint32_t *ends, uint32_t point)
{
    four_points low, high;
    memcpy(&low, ends, sizeof low);
    memcpy(&high, ends + 4, sizeof high);
    two_halves bits = (two_halves)(((four_points)(low == point) & (four_points){1, 2, 4, 8}) |
                                   ((four_points)(high == point) & (four_points){16, 32, 64, 128}));
    uint64_t both = bits[0] | bits[1];
    return (uint32_t)(both | both >> 32);
}

/* Counts the edges from one point to another, and gives the last. */
static uint32_t count_edges(const stars *all, uint32_t from, uint32_t to, uint32_t *edge)
{
    uint32_t count = 0;
    for (uint32_t place = all->starts[from]; place < all->starts[from + 1]; place++)
        if (all->ends[place] == to) {
            *edge = all->edges[place];
            count++;
        }
    return count;
}

static uint32_t search_slowly(const stars *all, uint32_t from, uint32_t to, fr_stars_verdict *verdict)
{
    uint32_t opposite = FR_NONE, same, count = count_edges(all, to, from, &opposite);
    if (count > 1 || (count == 0 && count_edges(all, from, to, &same) > 1))
        *verdict = FR_STARS_UNFIT;
    else if (count == 0 && *verdict == FR_STARS_CLOSED)
        *verdict = FR_STARS_OPEN;
    return opposite;
}

static inline uint32_t find_opposite(const stars *all, uint32_t from, uint32_t to, fr_stars_verdict *verdict)
{
    uint32_t start = all->starts[to], size = all->starts[to + 1] - start;
    if (size > 2 * WINDOW)
        return search_slowly(all, from, to, verdict);
    uint32_t found = match_window(all->ends + start, from);
    if (size > WINDOW)
        found |= match_window(all->ends + start + WINDOW, from) << WINDOW;
    found &= (1U << size) - 1;
    if (found == 0 || found & (found - 1))
        return search_slowly(all, from, to, verdict);
    return all->edges[start + (uint32_t)__builtin_ctz(found)];
}

static fr_status pair(fr_arena *scratch, const fr_solid *solid, uint32_t *opposites, fr_stars_verdict *verdict)
{
    const fr_triangle *triangles = solid->triangles.items;
    size_t count = solid->triangles.count;
    const stars all = {fr_arena_zeroed(scratch, solid->points.count + 1, sizeof(uint32_t)),
                       fr_arena_array(scratch, 3 * count, sizeof(uint32_t)),
                       fr_arena_array(scratch, 3 * count + WINDOW, sizeof(uint32_t))};
    if (!all.starts || !all.edges || !all.ends)
        return FR_ERR_MEMORY;
    *verdict = measure_stars(solid, all.starts) ? FR_STARS_CLOSED : FR_STARS_UNFIT;
    if (*verdict == FR_STARS_UNFIT)
        return FR_OK;
    memset(all.ends + 3 * count, 0, WINDOW * sizeof *all.ends);
    for (uint32_t t = 0; t < count; t++) {
        FR_TRY(fr_context_tick(scratch->context, t, SIZE_MAX));
        uint32_t a = triangles[t].points[0], b = triangles[t].points[1], c = triangles[t].points[2];
        file_edge(all, 3 * t, a, b);
        file_edge(all, 3 * t + 1, b, c);
        file_edge(all, 3 * t + 2, c, a);
    }
    for (size_t t = 0; t < count && *verdict != FR_STARS_UNFIT; t++) {
        FR_TRY(fr_context_tick(scratch->context, t, SIZE_MAX));
        const uint32_t *points = triangles[t].points;
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++)
            opposites[3 * t + k] = find_opposite(&all, points[k], points[(k + 1) % 3], verdict);
    }
    return FR_OK;
}

fr_status fr_stars_pair(fr_context *context, const fr_solid *solid, uint32_t *opposites, fr_stars_verdict *verdict)
{
    fr_arena scratch = fr_arena_make(context);
    fr_status status = pair(&scratch, solid, opposites, verdict);
    fr_arena_release(&scratch);
    return status;
}
