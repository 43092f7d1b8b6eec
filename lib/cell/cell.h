/* A convex cell on the grid, cut from a box by one integer plane after another.
 *
 * Every vertex is the meeting of exactly three planes, so its place is known exactly; the coordinates beside it only
 * serve as a filter. A vertex that lies on a new plane is kept, so several may coincide. */
#ifndef FR_CELL_CELL_H
#define FR_CELL_CELL_H

#include "base/simd.h"
#include "cell/grid.h"
#include "geometry/exact.h"

/* No stored coordinate of a vertex is further than this from the truth. */
#define FR_CELL_ERROR 0x1p-13
/* With three normals no nearer to coplanar than this, doubles place their vertex within FR_CELL_ERROR. */
#define FR_CELL_WORST_CONDITION 1024

/* The inside is where normal · x ≤ offset. All four are whole numbers, and the normal is within FR_GRID_REACH. */
typedef struct fr_plane {
    fr_vec3 normal;
    double offset;
    uint32_t neighbour; /* The cell on its other side, or FR_NONE. */
} fr_plane;

/* Planes run counter-clockwise seen from outside; links[k] is the far end of the edge between planes k and k + 1. */
typedef struct fr_cell_vertex {
    uint32_t planes[3], links[3];
} fr_cell_vertex;

/* The link that leaves a vertex with the plane on its left. */
static inline uint32_t fr_cell_leaving_link(const fr_cell_vertex *vertex, uint32_t plane)
{
    return (uint32_t)(vertex->planes[2] == plane) + 2 * (uint32_t)(vertex->planes[0] == plane);
}

/* An edge that a cut crosses: the kept vertex, and the edge's planes as the lost vertex had them. */
typedef struct fr_cell_crossing {
    uint32_t kept, planes[2], made;
    uint32_t link; /* The kept vertex's link along the edge. */
} fr_cell_crossing;

/* The new vertices that have a plane as their first, and as their second. */
typedef struct fr_cell_made {
    uint32_t at[2];
} fr_cell_made;

/* Zero it and set `arena`; it can then be used for any number of cells of one pattern. With no vertices it is
 * empty. */
typedef struct fr_cell {
    fr_arena *arena;
    FR_LIST(fr_plane) planes;
    FR_LIST(fr_cell_vertex) vertices;
    double *x, *y, *z; /* Of each vertex. The last is repeated to fill FR_DOUBLE_LANES. */
    double *heights;   /* Of each vertex over the latest plane. */
    uint32_t *lost;
    size_t room; /* In each of the five arrays above. */
    FR_LIST(fr_cell_crossing) crossings;
    FR_LIST(fr_cell_made) made_on_plane;
    uint64_t replaced;        /* A bit for each of the first 64 vertex numbers that the latest cut freed for reuse. */
    bool tied;                /* Whether vertices may coincide. */
    bool portable;            /* Set it to do without AVX2. */
    struct fr_nearby *nearby; /* What a diagram keeps from one cell to the next. */
} fr_cell;

static inline bool fr_cell_uses_avx2(const fr_cell *cell)
{
    return !cell->portable && fr_has_avx2();
}

/* Makes the cell a box, whose bounds are whole numbers. */
fr_status fr_cell_reset(fr_cell *cell, const fr_bounds *box);

/* Keeps what is inside the plane. A plane that removes nothing is not added. */
fr_status fr_cell_cut(fr_cell *cell, const fr_plane *plane);

/* The exact sign of normal · vertex - offset, for a normal of up to 56 bits. */
int fr_cell_vertex_side(const fr_cell *cell, uint32_t vertex, const int64_t normal[3], fr_wide offset);
int fr_cell_plane_side(const fr_cell *cell, uint32_t vertex, const fr_plane *plane);

static inline fr_vec3 fr_cell_position(const fr_cell *cell, uint32_t vertex)
{
    return fr_vec3_make(cell->x[vertex], cell->y[vertex], cell->z[vertex]);
}

static inline double fr_vec3_sum_of_sizes(fr_vec3 v)
{
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

/* For whoever writes a cell's planes and vertices directly. */

fr_status fr_cell_reserve(fr_cell *cell, size_t vertex_count, size_t plane_count);

/* The box of the latest fr_cell_reset, which made the first six planes. */
fr_bounds fr_cell_first_box(const fr_cell *cell);

/* Sets a vertex's position from its planes. False unless they meet in a point and run counter-clockwise. */
bool fr_cell_locate_exactly(fr_cell *cell, uint32_t vertex);

/* Sets the number of vertices, which is not 0, and repeats the last position. */
FR_SIMD_INLINE void fr_cell_set_count(fr_cell *cell, size_t count)
{
    cell->vertices.count = count;
    fr_doubles_at(cell->x, count) = (fr_doubles){0} + cell->x[count - 1];
    fr_doubles_at(cell->y, count) = (fr_doubles){0} + cell->y[count - 1];
    fr_doubles_at(cell->z, count) = (fr_doubles){0} + cell->z[count - 1];
}

/* Cells that tile space, made one at a time and on any thread. Every pattern is one of these. */
typedef struct fr_cells {
    fr_grid grid;
    size_t count;
    const uint32_t *order; /* The numbers of the `count` cells, with neighbours near each other; NULL counts from 0. */
    size_t number_count;   /* Above every cell's number. */

    /* If not NULL, the piece that each cell is part of. Where cells of one piece meet, their fragments are joined, and
     * a result numbers the pieces in place of the cells. */
    const uint32_t *pieces;
    size_t piece_count;
    bool joins_strays; /* Whether each piece keeps only its largest island, and the others join what they touch. */

    /* Cuts `cell`, which is the grid's box, down to the cell with this number. */
    fr_status (*build)(const void *maker, uint32_t number, fr_cell *cell);
    const void *maker;

    /* How far a cell draws back from the solid's cut toward a neighbour, in world units. NULL if none does. */
    double (*retreat)(const void *user, uint32_t number, uint32_t neighbour);
    const void *retreat_user;
    /* May be NULL. Gives the wall of another cell whose retreat this one must follow, if there is one. */
    bool (*find_crack)(const void *maker, uint32_t number, fr_plane *wall);

    /* Where cell walls lie across each axis of the grid: whole numbers, rising. Corners of the solid that miss one
     * only by rounding count as lying on it. */
    FR_LIST(double) walls[3];
    /* If set, no wall is moved to avoid a face that nearly lies in it: a thin shard could not follow its neighbour. */
    bool has_fixed_walls;

    struct fr_watcher *watcher; /* See clip/clip.h. May be NULL. */
} fr_cells;

#endif
