#include "clip/sieve.h"

#include "cell/grid.h"

#define LANES 4

typedef float floats __attribute__((vector_size(4 * LANES)));
typedef uint32_t masks __attribute__((vector_size(4 * LANES)));

/* A point is plainly behind a plane if its height is below `low`, and plainly beyond it if above `high`. */
typedef struct planes {
    floats x, y, z, low, high;
} planes;

/* Spare lanes have everything behind them. */
static planes gather_planes(const fr_outline *outline, const double *bands, const uint32_t *faces, size_t count)
{
    planes four = {.low = {1, 1, 1, 1}, .high = {1, 1, 1, 1}};
    for (size_t i = 0; i < count && i < LANES; i++) {
        const fr_plane *plane = &outline->faces.items[faces[i]].plane;
        double largest = fr_vec3_sum_of_sizes(plane->normal) * FR_GRID_REACH + fabs(plane->offset);
        double margin = 3 * bands[faces[i]] + largest * 0x1p-20;
        four.x[i] = (float)plane->normal.x;
        four.y[i] = (float)plane->normal.y;
        four.z[i] = (float)plane->normal.z;
        four.low[i] = (float)(plane->offset - margin);
        four.high[i] = (float)(plane->offset + margin);
    }
    return four;
}

static inline floats heights_of(const planes *four, const fr_point *point)
{
    return four->x * (float)point->at[0] + four->y * (float)point->at[1] + four->z * (float)point->at[2];
}

fr_sieved fr_sieve(const fr_outline *outline, const double *bands, const uint32_t *faces, size_t face_count,
                   const fr_point *points, const fr_triangle *triangles, uint32_t count)
{
    fr_sieved sieved = {0};
    uint32_t all = (uint32_t)(((uint64_t)1 << count) - 1), outside = 0;
    for (size_t first = 0; first < face_count; first += LANES) {
        planes four = gather_planes(outline, bands, faces + first, face_count - first);
        masks near = {0}, beyond = {0}, bit = {1, 1, 1, 1};
        for (uint32_t t = 0; t < count; t++, bit += bit) {
            const uint32_t *at = triangles[t].points;
            floats a = heights_of(&four, &points[at[0]]), b = heights_of(&four, &points[at[1]]),
                   c = heights_of(&four, &points[at[2]]);
            near |= bit & ~((masks)(a < four.low) & (masks)(b < four.low) & (masks)(c < four.low));
            beyond |= bit & (masks)(a > four.high) & (masks)(b > four.high) & (masks)(c > four.high);
        }
        for (size_t i = 0; i < LANES; i++) {
            sieved.near[first + i] = near[i];
            sieved.doubtful |= near[i];
            outside |= beyond[i];
        }
    }
    sieved.inside = all & ~sieved.doubtful;
    sieved.doubtful &= ~outside;
    return sieved;
}
