#include "mesh/stars.h"

#include <string.h>

#include "mesh/edges.h"

#define BATCH 128         /* Triangles. A power of two, so that batches end where ticks poll. */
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

static inline void file_triangle(stars all, uint32_t t, const uint32_t points[3])
{
    uint32_t a = points[0], b = points[1], c = points[2], *next = all.starts + 1;
    uint32_t at_a = next[a]++, at_b = next[b]++, at_c = next[c]++;
    all.edges[at_a] = 3 * t;
    all.edges[at_b] = 3 * t + 1;
    all.edges[at_c] = 3 * t + 2;
    all.ends[at_a] = b;
    all.ends[at_b] = c;
    all.ends[at_c] = a;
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

/* The only edge from one point to another. FR_NONE if there is none, or more. */
static inline uint32_t find_edge(const stars *all, uint32_t from, uint32_t to)
{
    uint32_t start = all->starts[from], size = all->starts[from + 1] - start, edge = FR_NONE;
    if (size > 2 * WINDOW)
        return count_edges(all, from, to, &edge) == 1 ? edge : FR_NONE;
    uint32_t found = match_window(all->ends + start, to);
    if (size > WINDOW)
        found |= match_window(all->ends + start + WINDOW, to) << WINDOW;
    found &= (1U << size) - 1;
    if (found == 0 || found & (found - 1))
        return FR_NONE;
    return all->edges[start + (uint32_t)__builtin_ctz(found)];
}

/* Only rising edges search, and they are listed first, since a branch on that could not be predicted. An opposite is
 * given only once, so an edge that has a double is left out. Returns the number of pairs. */
static size_t pair_batch(stars all, const fr_triangle *triangles, uint32_t first, uint32_t end, uint32_t *opposites)
{
    struct rising_edge {
        uint32_t edge, from, to;
    } rising[3 * BATCH];
    size_t count = 0, pair_count = 0;
    for (uint32_t t = first; t < end; t++)
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t from = triangles[t].points[k], to = triangles[t].points[(k + 1) % 3];
            rising[count] = (struct rising_edge){3 * t + k, from, to};
            count += from < to;
        }
    uint32_t found[3 * BATCH];
    for (size_t i = 0; i < count; i++)
        found[i] = find_edge(&all, rising[i].to, rising[i].from);
    for (size_t i = 0; i < count; i++)
        if (found[i] != FR_NONE && opposites[found[i]] == FR_NONE) {
            fr_edges_join(opposites, rising[i].edge, found[i]);
            pair_count++;
        }
    return pair_count;
}

static fr_status file_edges(fr_context *context, const fr_solid *solid, stars all)
{
    const fr_triangle *triangles = solid->triangles.items;
    size_t count = solid->triangles.count;
    memset(all.ends + 3 * count, 0, WINDOW * sizeof *all.ends);
    for (uint32_t t = 0; t < count; t++) {
        FR_TRY(fr_context_tick(context, t, SIZE_MAX));
        file_triangle(all, t, triangles[t].points);
    }
    return FR_OK;
}

/* Tells whether the edges that are left have doubles, or are just open. */
static fr_status judge_rest(fr_context *context, const fr_solid *solid, stars all, const uint32_t *opposites,
                            fr_stars_verdict *verdict)
{
    for (uint32_t edge = 0, found; edge < 3 * solid->triangles.count; edge++) {
        FR_TRY(fr_context_tick(context, edge, SIZE_MAX));
        if (opposites[edge] != FR_NONE)
            continue;
        uint32_t from = fr_edge_point(solid, edge), to = fr_edge_end(solid, edge);
        if (count_edges(&all, from, to, &found) > 1)
            return FR_OK;
    }
    *verdict = FR_STARS_OPEN;
    return FR_OK;
}

static fr_status pair(fr_arena *scratch, const fr_solid *solid, uint32_t *opposites, fr_stars_verdict *verdict)
{
    size_t count = solid->triangles.count, pair_count = 0;
    const stars all = {fr_arena_zeroed(scratch, solid->points.count + 1, sizeof(uint32_t)),
                       fr_arena_array(scratch, 3 * count, sizeof(uint32_t)),
                       fr_arena_array(scratch, 3 * count + WINDOW, sizeof(uint32_t))};
    if (!all.starts || !all.edges || !all.ends)
        return FR_ERR_MEMORY;
    *verdict = FR_STARS_UNFIT;
    if (!measure_stars(solid, all.starts))
        return FR_OK;
    FR_TRY(file_edges(scratch->context, solid, all));
    memset(opposites, 0xff, 3 * count * sizeof *opposites);
    for (uint32_t t = 0; t < count; t += BATCH) {
        uint32_t end = count - t > BATCH ? t + BATCH : (uint32_t)count;
        pair_count += pair_batch(all, solid->triangles.items, t, end, opposites);
        FR_TRY(fr_context_tick(scratch->context, end - 1, SIZE_MAX));
    }
    if (2 * pair_count < 3 * count)
        return judge_rest(scratch->context, solid, all, opposites, verdict);
    *verdict = FR_STARS_CLOSED;
    return FR_OK;
}

fr_status fr_stars_pair(fr_context *context, const fr_solid *solid, uint32_t *opposites, fr_stars_verdict *verdict)
{
    fr_arena scratch = fr_arena_make(context);
    fr_status status = pair(&scratch, solid, opposites, verdict);
    fr_arena_release(&scratch);
    return status;
}
