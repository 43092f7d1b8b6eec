/* Finds duplicate quads that are split along different diagonals, so that no triangle equals another. */
#include "base/hash_table.h"
#include "base/random.h"
#include "repair/repair.h"

#define FLAT_COSINE 0.999
#define WARPED_COSINE 0.7

/* Of the two triangles at an edge: the points at its ends and those beside it, each pair in any order. */
typedef struct quad {
    uint64_t diagonal, across;
} quad;

static uint64_t pair_key(const fr_solid *solid, uint32_t corner, uint32_t other_corner)
{
    uint64_t a = fr_edge_point(solid, corner), b = fr_edge_point(solid, other_corner);
    return a < b ? a << 32 | b : b << 32 | a;
}

static quad quad_at(const fr_repairer *work, uint32_t edge)
{
    return (quad){pair_key(work->solid, edge, fr_edge_next(edge)),
                  pair_key(work->solid, fr_edge_previous(edge), fr_edge_previous(work->opposites[edge]))};
}

/* The two copies of a warped quad are a thin tetrahedron. It is taken for a quad only where it is joined to more faces.
 * `degrees` has the number of corners at each point. */
static bool is_diagonal(const fr_repairer *work, const uint32_t *degrees, uint32_t edge)
{
    uint32_t other = work->opposites[edge];
    if (other == FR_NONE || other < edge || fr_edge_point(work->solid, edge) == fr_edge_point(work->solid, other))
        return false;
    const uint32_t corners[4] = {edge, other, fr_edge_previous(edge), fr_edge_previous(other)};
    int joined = 0;
    for (int k = 0; k < 4; k++)
        joined += degrees[fr_edge_point(work->solid, corners[k])] > 3;
    return fr_vec3_dot(fr_unit_normal(work->solid, edge / 3), fr_unit_normal(work->solid, other / 3)) >
           (joined >= 3 ? WARPED_COSINE : FLAT_COSINE);
}

/* The slot of the first quad with these four points, or else an empty one. */
static uint32_t *find_slot(const fr_repairer *work, const fr_hash_table *table, quad wanted)
{
    uint32_t *slot = fr_hash_table_slot(table, fr_scramble(wanted.diagonal + wanted.across));
    for (; *slot != FR_NONE; slot = fr_hash_table_next(table, slot)) {
        quad held = quad_at(work, *slot);
        if ((held.diagonal == wanted.diagonal && held.across == wanted.across) ||
            (held.diagonal == wanted.across && held.across == wanted.diagonal))
            break;
    }
    return slot;
}

static void copy_corner(fr_solid *solid, uint32_t to, uint32_t from)
{
    fr_triangle *triangles = solid->triangles.items;
    triangles[to / 3].points[to % 3] = triangles[from / 3].points[from % 3];
    triangles[to / 3].rows[to % 3] = triangles[from / 3].rows[from % 3];
}

/* Marks the edges to flip, no two of them in one triangle. */
static fr_status find_flips(const fr_repairer *work, fr_arena *scratch, bool *is_flipped)
{
    const fr_triangle *triangles = work->solid->triangles.items;
    size_t count = work->solid->triangles.count, size = 3 * count;
    bool *is_taken = fr_arena_zeroed(scratch, count, sizeof *is_taken);
    uint32_t *degrees = fr_arena_zeroed(scratch, work->solid->points.count, sizeof *degrees);
    if (!is_taken || !degrees)
        return FR_ERR_MEMORY;
    for (uint32_t corner = 0; corner < size; corner++)
        degrees[fr_edge_point(work->solid, corner)]++;
    fr_hash_table quads = {0};
    FR_TRY(fr_hash_table_reset(&quads, scratch, size / 2));
    for (uint32_t edge = 0; edge < size; edge++) {
        FR_TRY(fr_context_tick(work->context, edge, SIZE_MAX));
        if (!is_diagonal(work, degrees, edge))
            continue;
        quad own = quad_at(work, edge);
        uint32_t *slot = find_slot(work, &quads, own), a = edge / 3, b = work->opposites[edge] / 3;
        if (*slot == FR_NONE)
            *slot = edge;
        else if (quad_at(work, *slot).diagonal != own.diagonal && !is_taken[a] && !is_taken[b] &&
                 triangles[a].material == triangles[b].material)
            is_flipped[edge] = is_taken[a] = is_taken[b] = true;
    }
    return FR_OK;
}

fr_status fr_diagonals_align(fr_repairer *work, fr_arena *scratch)
{
    size_t edge_count = 3 * work->solid->triangles.count;
    bool *is_flipped = fr_arena_zeroed(scratch, edge_count, sizeof *is_flipped), is_any = false;
    if (!is_flipped)
        return FR_ERR_MEMORY;
    FR_TRY(find_flips(work, scratch, is_flipped));
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        if (!is_flipped[edge])
            continue;
        copy_corner(work->solid, edge, fr_edge_previous(work->opposites[edge]));
        copy_corner(work->solid, work->opposites[edge], fr_edge_previous(edge));
        is_any = true;
    }
    return is_any ? fr_repair_pair_edges(work) : FR_OK;
}
