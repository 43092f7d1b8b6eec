/* Voxels that the surface misses have the winding number of any such neighbour, so a few rays tell it for them all. */
#include "pattern/occupancy.h"

#include "mesh/bvh.h"

#define SIDE FR_OCCUPANCY_SIDE
#define MARGIN 2     /* Steps. */
#define SMALL_NODE 6 /* The sum of its sizes, in voxels. */
#define LARGE_LEAF 24
#define MOST_RAYS 128

static inline int voxel_of(const fr_occupancy *self, int axis, double steps)
{
    return (int)((steps - self->low.at[axis]) * self->scale.at[axis]);
}

/* The bits from `first` to `last`. */
static inline uint32_t span(int first, int last)
{
    return UINT32_MAX << first & UINT32_MAX >> (SIDE - 1 - last);
}

typedef struct voxels {
    int first[3], last[3], size;
} voxels;

static inline voxels voxels_of(const fr_occupancy *self, const int32_t low[3], const int32_t high[3])
{
    voxels box = {.size = 0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        box.first[k] = voxel_of(self, k, low[k] - MARGIN);
        box.last[k] = voxel_of(self, k, high[k] + MARGIN);
        box.size += box.last[k] - box.first[k];
    }
    return box;
}

static inline void mark(uint32_t marks[SIDE][SIDE], voxels box)
{
    for (int z = box.first[2]; z <= box.last[2]; z++)
        for (int y = box.first[1]; y <= box.last[1]; y++)
            marks[z][y] |= span(box.first[0], box.last[0]);
}

static void mark_triangles(const fr_occupancy *self, const fr_solid *solid, const fr_bvh_node *leaf,
                           uint32_t marks[SIDE][SIDE])
{
    for (uint32_t t = leaf->first; t < leaf->first + leaf->count; t++) {
        fr_bounds bounds = fr_bounds_empty();
        for (int k = 0; k < 3; k++)
            fr_bounds_add(&bounds, fr_triangle_corner(solid, t, k));
        mark(marks, voxels_of(self, fr_nearest_point(bounds.low).at, fr_nearest_point(bounds.high).at));
    }
}

static void mark_surface(const fr_occupancy *self, const fr_solid *solid, uint32_t marks[SIDE][SIDE])
{
    fr_bvh_walk walk;
    for (const fr_bvh_node *node = fr_bvh_begin(&walk, solid->nodes.items, 0); node; node = fr_bvh_next(&walk)) {
        voxels box = voxels_of(self, node->low, node->high);
        if (box.size > SMALL_NODE && fr_bvh_open(&walk, node))
            continue;
        /* The leaves of a box reach right across it. */
        if (box.size > LARGE_LEAF && solid->triangles.count < (size_t)SIDE * SIDE)
            mark_triangles(self, solid, node, marks);
        else
            mark(marks, box);
    }
}

/* The runs of `clear` that hold a seed. */
static inline uint32_t fill_runs(uint32_t seeds, uint32_t clear)
{
    seeds &= clear;
    seeds |= clear & ~(clear + seeds);
#pragma GCC unroll 5
    for (int step = 1; step < SIDE; step *= 2) {
        seeds |= seeds >> step & clear;
        clear &= clear >> step;
    }
    return seeds;
}

static void fill_row(fr_occupancy *self, const fr_solid *solid, int y, int z, uint32_t clear, int *rays)
{
    uint32_t *row = self->rows[z][y];
    const uint32_t *before = self->rows[z][y - (y > 0)], *below = self->rows[z - (z > 0)][y];
    /* The first and the last voxel reach beyond the solid's box. */
    row[0] = fill_runs(before[0] | below[0] | 1 | 1U << (SIDE - 1), clear);
    row[1] = fill_runs(before[1] | below[1], clear);
    for (uint32_t left = clear & ~(row[0] | row[1]); left && *rays < MOST_RAYS; ++*rays) {
        fr_vec3 middle = fr_vec3_make(__builtin_ctz(left), y, z);
        for (int k = 0; k < 3; k++) /* Off the very middle, where the edges of regular solids lie. */
            middle.at[k] = self->low.at[k] + (middle.at[k] + 0.37 + 0.11 * k) / self->scale.at[k];
        fr_winding winding = fr_ray_winding(solid, 0, middle);
        uint32_t run = fill_runs(left & -left, clear);
        if (!winding.is_tied && (winding.number == 0 || winding.number == 1))
            row[winding.number] |= run;
        left &= ~run;
    }
}

void fr_occupancy_make(fr_occupancy *self, const fr_solid *solid)
{
    const fr_bvh_node *root = solid->nodes.items;
    *self = (fr_occupancy){0};
    for (int k = 0; k < 3; k++) {
        self->low.at[k] = root->low[k] - MARGIN;
        self->scale.at[k] = SIDE / (root->high[k] - root->low[k] + 2.0 * MARGIN + 1);
    }
    uint32_t marks[SIDE][SIDE] = {{0}};
    mark_surface(self, solid, marks);
    int rays = 0;
    for (int z = 0; z < SIDE; z++)
        for (int y = 0; y < SIDE; y++)
            fill_row(self, solid, y, z, ~marks[z][y], &rays);
}

fr_winding fr_occupancy_cast(const fr_occupancy *self, const fr_solid *solid, fr_vec3 point)
{
    const uint32_t *row = self->rows[voxel_of(self, 2, point.z)][voxel_of(self, 1, point.y)];
    /* Here each voxel has the next higher bit, and those beyond both ends are known to be outside. */
    uint64_t inside = (uint64_t)row[1] << 1, known = inside | (uint64_t)row[0] << 1 | 1 | (uint64_t)2 << SIDE;
    int own = voxel_of(self, 0, point.x) + 1;
    int ahead = __builtin_ctzll(known >> own), behind = __builtin_clzll(known << (63 - own));
    int nearest = ahead <= behind ? own + ahead : own - behind;
    double x = self->low.x + (nearest - 0.5) / self->scale.x;
    return fr_ray_winding_from(solid, point, (int32_t)floor(x), (int)(inside >> nearest & 1));
}
