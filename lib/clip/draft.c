#include "clip/draft.h"

#include "base/random.h"
#include "cell/cell.h"

#define SPARSENESS 2 /* A vertex whose slot is taken costs several times as much as others. */
#define SLOTS_CLEARED_AT_ONCE 32

void fr_draft_clear(fr_draft *draft)
{
    if (draft->vertices.count > draft->table.count / SLOTS_CLEARED_AT_ONCE)
        memset(draft->table.items, 0xff, draft->table.count * sizeof *draft->table.items);
    else
        for (size_t v = 0; v < draft->vertices.count; v++)
            draft->table.items[draft->vertices.items[v].slot] = FR_NONE;
    draft->vertices.count = draft->rows.count = draft->shaded.count = draft->flat.count = draft->cuts.count = 0;
    draft->blends.count = 0;
    draft->has_welds = false;
}

static fr_status enlarge_table(fr_draft *draft, size_t vertex_count)
{
    FR_TRY(fr_hash_table_reset(&draft->table, draft->arena, SPARSENESS * (vertex_count < 256 ? 256 : vertex_count)));
    for (uint32_t v = 0; v < draft->vertices.count; v++) {
        uint32_t *slot = fr_hash_table_free_slot(&draft->table, fr_point_hash(draft->vertices.items[v].rounded));
        *slot = v;
        draft->vertices.items[v].slot = (uint32_t)(slot - draft->table.items);
    }
    return FR_OK;
}

fr_status fr_draft_reserve(fr_draft *draft, size_t vertex_count, size_t shaded_count, size_t flat_count)
{
    fr_arena *arena = draft->arena;
    vertex_count += draft->vertices.count;
    if (!fr_list_reserve(arena, &draft->vertices, vertex_count) ||
        !fr_list_reserve(arena, &draft->rows, draft->rows.count + 3 * shaded_count) ||
        !fr_list_reserve(arena, &draft->shaded, draft->shaded.count + shaded_count) ||
        !fr_list_reserve(arena, &draft->flat, draft->flat.count + flat_count))
        return FR_ERR_MEMORY;
    return SPARSENESS * vertex_count > fr_hash_table_room(&draft->table) ? enlarge_table(draft, vertex_count) : FR_OK;
}

static int32_t keep_on_lattice(int32_t steps)
{
    int32_t above = steps < -FR_LATTICE_REACH ? -FR_LATTICE_REACH : steps;
    return above > FR_LATTICE_REACH ? FR_LATTICE_REACH : above;
}

uint32_t fr_draft_vertex_on(fr_draft *draft, const fr_point *position, const fr_point *place)
{
    fr_point kept = {{keep_on_lattice(place->at[0]), keep_on_lattice(place->at[1]), keep_on_lattice(place->at[2])}};
    return fr_draft_find_vertex(draft, fr_point_vector(*position), kept);
}

static bool back_to_back(const fr_corners *a, const fr_corners *b)
{
    for (int k = 0; k < 3; k++)
        if (a->at[0] == b->at[k])
            return a->at[1] == b->at[(k + 2) % 3] && a->at[2] == b->at[(k + 1) % 3];
    return false;
}

static void drop_cancelled(fr_draft_triangles *list)
{
    size_t kept = 0;
    for (size_t t = 0; t < list->count; t++)
        if (list->items[t].face != FR_NONE)
            list->items[kept++] = list->items[t];
    list->count = kept;
}

static double area_of_both_sides(const fr_draft *draft, const uint32_t at[3])
{
    const fr_draft_vertex *vertices = draft->vertices.items;
    return fr_vec3_sum_of_sizes(fr_vec3_normal(fr_point_vector(vertices[at[0]].rounded),
                                               fr_point_vector(vertices[at[1]].rounded),
                                               fr_point_vector(vertices[at[2]].rounded)));
}

fr_status fr_draft_cancel_pairs(fr_draft *draft, double *area)
{
    size_t count = draft->shaded.count + draft->flat.count;
    FR_TRY(fr_hash_table_reset(&draft->pairs, draft->arena, count));
    for (size_t t = 0; t < count; t++) {
        fr_draft_triangle *triangle = fr_draft_triangle_at(draft, t);
        const uint32_t *at = triangle->points.at;
        uint64_t hash = fr_scramble((uint64_t)(at[0] + 1) * (at[1] + 1) * (at[2] + 1) + at[0] + at[1] + at[2]);
        uint32_t *slot = fr_hash_table_slot(&draft->pairs, hash);
        for (; *slot != FR_NONE && triangle->face != FR_NONE; slot = fr_hash_table_next(&draft->pairs, slot)) {
            fr_draft_triangle *other = fr_draft_triangle_at(draft, *slot);
            if (other->face != FR_NONE && back_to_back(&triangle->points, &other->points)) {
                other->face = triangle->face = FR_NONE;
                *area += area_of_both_sides(draft, at);
            }
        }
        if (triangle->face != FR_NONE)
            *slot = (uint32_t)t;
    }
    drop_cancelled(&draft->shaded);
    drop_cancelled(&draft->flat);
    return FR_OK;
}
