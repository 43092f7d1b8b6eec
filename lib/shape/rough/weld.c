#include "shape/rough/weld.h"

#include <stdlib.h>
#include <string.h>

#define NEAR 3 /* In lattice steps, along each axis. */
#define CUBE 8 /* Over twice that, so that what is near a point lies in eight cubes. */

static int32_t cube_of(int32_t coordinate)
{
    return (int32_t)floor((double)coordinate / CUBE);
}

static const fr_point *find_weld(const fr_welds *welds, fr_point point)
{
    for (unsigned corner = 0; welds->points.count > 0 && corner < 8; corner++) {
        int32_t cube[3];
        uint32_t number;
        for (unsigned k = 0; k < 3; k++)
            cube[k] = cube_of(point.at[k] + (corner >> k & 1 ? NEAR : -NEAR));
        if (!fr_numbering_has(&welds->cubes, cube, sizeof cube, &number))
            continue;
        const fr_point *weld = &welds->points.items[number];
        if (abs(weld->at[0] - point.at[0]) <= NEAR && abs(weld->at[1] - point.at[1]) <= NEAR &&
            abs(weld->at[2] - point.at[2]) <= NEAR)
            return weld;
    }
    return NULL;
}

fr_status fr_welds_add(fr_arena *scratch, fr_welds *welds, const fr_fragment *fragment, const fr_face *face)
{
    for (uint32_t corner = 3 * face->first; corner < 3 * (face->first + face->count); corner++) {
        fr_point point = fragment->points[fragment->triangles[corner / 3].at[corner % 3]];
        if (find_weld(welds, point))
            continue;
        const int32_t cube[3] = {cube_of(point.at[0]), cube_of(point.at[1]), cube_of(point.at[2])};
        uint32_t number;
        FR_TRY(fr_numbering_intern(&welds->cubes, scratch, cube, sizeof cube, &number));
        if (number == welds->points.count && !fr_list_push(scratch, &welds->points, point))
            return FR_ERR_MEMORY;
    }
    return fr_context_check(scratch->context);
}

void fr_welds_apply(const fr_welds *welds, fr_fragment *fragment)
{
    for (uint32_t p = 0; p < fragment->point_count; p++) {
        const fr_point *weld = find_weld(welds, fragment->points[p]);
        if (weld && memcmp(weld, &fragment->points[p], sizeof *weld) != 0) {
            fragment->points[p] = *weld;
            fragment->has_welds = true;
        }
    }
}
