#include "write/fans.h"

enum {
    COUNT_BITS = 4,
    MOST_OF_A_SIZE = 15,
    SIZES = 16
};

static inline bool continues_fan(const fr_corners *triangle)
{
    return ((triangle[0].at[0] ^ triangle[-1].at[0]) | (triangle[0].at[1] ^ triangle[-1].at[2])) == 0;
}

/* The ends of a loop over each face's triangles could not be predicted, so there is one loop over all. */
fr_fans fr_fans_find(const fr_fragment *fragment, const fr_face *faces, size_t count)
{
    if (count > FR_MOST_FANS || !fr_face_is_flat(fragment, faces))
        return 0;
    fr_fans fans = 0;
    uint32_t end = faces->first;
    size_t continued = count;
    for (const fr_face *face = faces; face < faces + count; end += face++->count) {
        unsigned place = COUNT_BITS * (face->count - 1);
        if (face->first != end || face->count - 1 >= SIZES || (fans >> place & MOST_OF_A_SIZE) == MOST_OF_A_SIZE)
            return 0;
        fans += (fr_fans)1 << place;
        continued -= face > faces && continues_fan(&fragment->triangles[end]);
    }
    for (uint32_t t = faces->first + 1; t < end; t++)
        continued += continues_fan(&fragment->triangles[t]);
    return continued == end - faces->first ? fans : 0;
}

void fr_fans_order(fr_fans fans, const fr_face *faces, size_t count, const fr_face *order[FR_MOST_FANS])
{
    uint8_t places[SIZES];
#pragma GCC unroll 16
    for (unsigned size = 0, place = 0; size < SIZES; size++) {
        places[size] = (uint8_t)place;
        place += fans >> COUNT_BITS * size & MOST_OF_A_SIZE;
    }
    for (size_t f = 0; f < count; f++)
        order[places[faces[f].count - 1]++] = &faces[f];
}

void fr_fans_index(fr_fans fans, uint32_t *indices)
{
    for (uint32_t size = 1, hub = 0; fans; size++, fans >>= COUNT_BITS)
        for (unsigned left = fans & MOST_OF_A_SIZE; left > 0; left--, hub += size + 2)
            for (uint32_t rim = hub + 1; rim <= hub + size; rim++) {
                *indices++ = hub;
                *indices++ = rim;
                *indices++ = rim + 1;
            }
}
