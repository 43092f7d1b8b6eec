#include "clip/check.h"

static inline uint64_t mix(uint32_t point)
{
    uint64_t value = ((uint64_t)point + 1) * 0xbf58476d1ce4e5b9U;
    return (value ^ value >> 31) * 0x94d049bb133111ebU;
}

/* Each edge adds a term that its opposite takes away again. The terms are as good as random, so an open fragment
 * sums to zero about once in 2^60. */
fr_status fr_check_closed(fr_context *context, const fr_fragment *fragment)
{
    uint64_t sum = 0;
    for (uint32_t t = 0; t < fragment->triangle_count; t++) {
        uint64_t first[3], second[3];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            first[k] = mix(fragment->triangles[t].at[k]);
            second[k] = first[k] << 29 | first[k] >> 35;
        }
        sum += (first[1] - first[0]) * (second[2] - second[0]) - (first[2] - first[0]) * (second[1] - second[0]);
    }
    if (sum == 0)
        return FR_OK;
    return fr_fail(context, FR_ERR_INTERNAL, "self_check_failed",
                   "A fragment of cell %u is not closed. This is a fault in Fracture; another seed may avoid it.",
                   fragment->cell);
}

fr_status fr_check_volume(fr_context *context, const fr_solid *solid, double volume, double slack)
{
    if (fabs(volume - solid->volume) <= slack)
        return FR_OK;
    return fr_fail(context, FR_ERR_INTERNAL, "self_check_failed",
                   "The fragments hold a volume of %.9g, but the solid %.9g. This is a fault in Fracture; another seed "
                   "may avoid it.",
                   volume, solid->volume);
}
