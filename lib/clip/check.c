#include "clip/check.h"

#include <pthread.h>

#define ROUGH_ROUNDING 16 /* In steps: how far roughening may move a point off the surface that it belongs to. */
#define MOST_MIXED 4096   /* Points whose terms are kept in a table. */

static uint64_t known_terms[2][MOST_MIXED];

static inline uint64_t mix(uint32_t point, int which)
{
    uint64_t value = ((uint64_t)point + 1) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 31) * 0x94d049bb133111ebU;
    return which ? value << 29 | value >> 35 : value;
}

static void list_terms(void)
{
    for (uint32_t i = 0; i < 2 * MOST_MIXED; i++)
        known_terms[i % 2][i / 2] = mix(i / 2, (int)(i % 2));
}

/* Each edge adds a term that its opposite takes away again. The terms are as good as random, so an open fragment
 * sums to zero about once in 2^60. */
static inline __attribute__((always_inline)) uint64_t sum_edges(const fr_fragment *fragment, bool are_known)
{
    uint64_t sum = 0;
    for (const fr_corners *next = fragment->triangles, *end = next + fragment->triangle_count; next < end; next++) {
        uint64_t first[3], second[3];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            first[k] = are_known ? known_terms[0][next->at[k] % MOST_MIXED] : mix(next->at[k], 0);
            second[k] = are_known ? known_terms[1][next->at[k] % MOST_MIXED] : mix(next->at[k], 1);
        }
        sum += (first[1] - first[0]) * (second[2] - second[0]) - (first[2] - first[0]) * (second[1] - second[0]);
    }
    return sum;
}

fr_status fr_check_closed(fr_context *context, const fr_fragment *fragment)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_terms);
    uint64_t sum = fragment->point_count <= MOST_MIXED ? sum_edges(fragment, true) : sum_edges(fragment, false);
    if (sum == 0)
        return FR_OK;
    return fr_fail(context, FR_ERR_INTERNAL, "self_check_failed",
                   "A fragment of cell %u is not closed. This is a fault in Fracture; another seed may avoid it.",
                   fragment->cell);
}

fr_status fr_check_volume(fr_context *context, double volume, double expected, double slack)
{
    if (fabs(volume - expected) <= slack)
        return FR_OK;
    return fr_fail(context, FR_ERR_INTERNAL, "self_check_failed",
                   "Fragments hold %.9g times the volume that they should. This is a fault in Fracture; another seed "
                   "may avoid it.",
                   volume / expected);
}

/* The sum of the triangles' projections along the three axes, in square steps: 1 to √3 times their area. */
static double estimate_area(const fr_fragment *fragment, uint32_t first, uint32_t end)
{
    double sum = 0;
    for (uint32_t t = first; t < end; t++) {
        const uint32_t *at = fragment->triangles[t].at;
        fr_vec3 a = fr_point_vector(fragment->points[at[0]]);
        fr_vec3 normal = fr_vec3_cross(fr_vec3_sub(fr_point_vector(fragment->points[at[1]]), a),
                                       fr_vec3_sub(fr_point_vector(fragment->points[at[2]]), a));
        sum += fabs(normal.x) + fabs(normal.y) + fabs(normal.z);
    }
    return sum / 2;
}

/* A ray outward from a cut of the shrinking cell leaves through an old cut or through surface that is now gone. The
 * cell is convex, so these rays spread, and the moving cuts never have more area than those two together. */
fr_status fr_check_gap(fr_context *context, fr_cell_measures whole, const fr_fragment *fragments, size_t count,
                       double kept_volume, double depth, double rounding)
{
    double gone = whole.area;
    for (size_t i = 0; i < count; i++)
        gone -= estimate_area(&fragments[i], 0, fragments[i].shaded_triangle_count);
    return fr_check_volume(context, kept_volume, whole.volume, depth * fr_max(gone, 0) + rounding * whole.area);
}

/* Bumps add area as they rise, hence the factor of 2. The outer surface only slides within itself, and is rounded. */
fr_status fr_check_roughened(fr_context *context, const fr_fragment *flat, const fr_fragment *rough, double height,
                             double step, bool was_bent)
{
    double outer = estimate_area(flat, 0, flat->shaded_triangle_count);
    double cuts = estimate_area(flat, flat->shaded_triangle_count, flat->triangle_count);
    return fr_check_volume(context, rough->volume, flat->volume,
                           (2 * height * (was_bent ? outer + cuts : cuts) + ROUGH_ROUNDING * step * (outer + cuts)) *
                               step * step);
}

fr_status fr_check_levels(fr_context *context, const fr_result *result)
{
    double before = result->solid->volume;
    for (size_t level = 0; level <= result->options.levels.count; level++) {
        double volume = 0;
        for (size_t i = 0; i < result->fragments.count; i++)
            volume += result->fragments.items[i].level == level ? result->fragments.items[i].volume : 0;
        const fr_ledger *ledger = &result->ledgers[level];
        FR_TRY(fr_check_volume(context, volume, before - ledger->removed, ledger->slack));
        before = volume;
    }
    return FR_OK;
}
