#include "clip/assemble.h"

#include <string.h>

#include "cell/grid.h"

/* Sorts the runs of one material, which are few, into `spare`, and swaps that with the draft's list. */
static fr_status sort_by_material(fr_assembler *assembler)
{
    fr_draft *draft = &assembler->draft;
    const fr_draft_triangle *old = draft->shaded.items;
    size_t count = draft->shaded.count, sorted = 0, run_count = 0;
    for (uint32_t latest = 0; sorted < count && old[sorted].face >= latest; sorted++)
        latest = old[sorted].face;
    if (sorted == count)
        return FR_OK;
    if (!fr_list_reserve(draft->arena, &assembler->keys, 2 * count) ||
        !fr_list_resize(draft->arena, &assembler->spare, count))
        return FR_ERR_MEMORY;
    fr_keyed *runs = assembler->keys.items;
    for (uint32_t i = 0, latest = ~old[0].face; i < count; latest = old[i++].face) {
        runs[run_count] = (fr_keyed){old[i].face, i};
        run_count += old[i].face != latest;
    }
    fr_keyed_sort(runs, runs + count, run_count);
    fr_draft_triangles made = assembler->spare;
    fr_draft_triangle *out = made.items;
    for (const fr_keyed *run = runs; run < runs + run_count; run++)
        for (uint32_t i = run->index; i < count && old[i].face == run->key; i++)
            *out++ = old[i];
    assembler->spare = draft->shaded;
    draft->shaded = made;
    return FR_OK;
}

/* Numbers three items in the order of their first use, and notes new ones in `taken`. */
static inline fr_corners renumber(fr_corners old, uint32_t *numbers, uint32_t *taken, uint32_t *count)
{
    fr_corners result;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        uint32_t known = numbers[old.at[k]];
        taken[*count] = old.at[k];
        result.at[k] = numbers[old.at[k]] = known < *count ? known : *count;
        *count += *count < known;
    }
    return result;
}

static fr_status take_points(fr_assembler *assembler, const uint32_t *triangles, fr_arena *arena, fr_fragment *fragment)
{
    const fr_draft *draft = &assembler->draft;
    uint32_t *numbers = assembler->point_numbers.items, *taken = assembler->taken.items, count = 0;
    fragment->triangles = fr_arena_array(arena, fragment->triangle_count, sizeof *fragment->triangles);
    if (!fragment->triangles)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < fragment->triangle_count; i++)
        fragment->triangles[i] = renumber(fr_draft_triangle_at(draft, triangles[i])->points, numbers, taken, &count);
    fragment->point_count = count;
    fragment->points = fr_arena_array(arena, count, sizeof *fragment->points);
    if (!fragment->points)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        fragment->points[i] = draft->vertices.items[taken[i]].rounded;
    return FR_OK;
}

/* Carries out the draft's blends, whose rows become copies of the results. */
static fr_status blend_rows(fr_assembler *assembler)
{
    fr_draft *draft = &assembler->draft;
    const fr_layout *layout = &assembler->solid->model->layout;
    ptrdiff_t stride = layout->stride;
    if (!fr_list_reserve(draft->arena, &assembler->blended, draft->blends.count * layout->stride))
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < draft->blends.count; i++) {
        fr_draft_row *row = &draft->rows.items[draft->blends.items[i].row];
        const float *sources[3] = {row->source, row->source + row->others[0] * stride,
                                   row->source + row->others[1] * stride};
        float *out = assembler->blended.items + i * layout->stride;
        fr_layout_blend(layout, sources, draft->blends.items[i].weights, out);
        row->source = out;
    }
    return FR_OK;
}

/* Copies the rows that are listed, or else the first ones. They are too short for a call of memcpy to pay. Each has a
 * normal, and most scans have no more. */
FR_SIMD_INLINE void write_rows(size_t stride, const fr_draft_row *rows, const uint32_t *listed, size_t count,
                               float *out)
{
    for (size_t r = 0; stride == 3 && r < count; r++)
        memcpy(out + 3 * r, rows[listed ? listed[r] : r].source, 3 * sizeof *out);
    for (size_t r = 0; stride != 3 && r < count; r++, out += stride) {
        const float *source = rows[listed ? listed[r] : r].source;
        *(fr_four_ints *)out = *(const fr_four_ints *)source;
        for (size_t i = 4; i + 4 < stride; i += 4)
            *(fr_four_ints *)(out + i) = *(const fr_four_ints *)(source + i);
        *(fr_four_ints *)(out + stride - 4) = *(const fr_four_ints *)(source + stride - 4);
    }
}

static fr_status take_rows(fr_assembler *assembler, const uint32_t *triangles, fr_arena *arena, fr_fragment *fragment)
{
    const fr_draft *draft = &assembler->draft;
    const fr_layout *layout = &assembler->solid->model->layout;
    uint32_t *numbers = assembler->row_numbers.items, *taken = assembler->taken.items, count = 0;
    fragment->rows = fr_arena_array(arena, fragment->shaded_triangle_count, sizeof *fragment->rows);
    if (!fragment->rows)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < fragment->shaded_triangle_count; i++)
        fragment->rows[i] = renumber(draft->shaded.items[triangles[i]].rows, numbers, taken, &count);
    fragment->row_count = count;
    float *out = fragment->attributes = fr_arena_array(arena, count, layout->stride * sizeof *out);
    if (!out)
        return FR_ERR_MEMORY;
    write_rows(layout->stride, draft->rows.items, taken, count, out);
    return FR_OK;
}

/* `taken` holds the first triangle of each of the `count` faces. */
static fr_status make_faces(fr_assembler *assembler, const uint32_t *triangles, uint32_t count, fr_arena *arena,
                            fr_fragment *fragment)
{
    const fr_draft *draft = &assembler->draft;
    uint32_t *starts = assembler->taken.items;
    starts[count] = fragment->triangle_count;
    fragment->face_count = count;
    fragment->faces = fr_arena_array(arena, count, sizeof *fragment->faces);
    if (!fragment->faces)
        return FR_ERR_MEMORY;
    for (uint32_t f = 0; f < count; f++) {
        uint32_t face = fr_draft_triangle_at(draft, triangles[starts[f]])->face;
        bool shaded = starts[f] < fragment->shaded_triangle_count;
        fragment->faces[f] = shaded ? (fr_face){.material = face, .neighbour = FR_NONE} : draft->cuts.items[face];
        fragment->faces[f].first = starts[f];
        fragment->faces[f].count = starts[f + 1] - starts[f];
    }
    return FR_OK;
}

static fr_status take_faces(fr_assembler *assembler, const uint32_t *triangles, fr_arena *arena, fr_fragment *fragment)
{
    uint32_t *starts = assembler->taken.items, count = 0, latest = FR_NONE;
    for (uint32_t i = 0; i < fragment->triangle_count; i++) {
        uint32_t face = fr_draft_triangle_at(&assembler->draft, triangles[i])->face;
        starts[count] = i;
        count += face != latest || i == fragment->shaded_triangle_count;
        latest = face;
    }
    return make_faces(assembler, triangles, count, arena, fragment);
}

/* For an island that uses every vertex of the draft. They, the rows and the triangles then keep their numbers. */
static fr_status take_all(fr_assembler *assembler, const uint32_t *triangles, fr_arena *arena, fr_fragment *fragment)
{
    const fr_draft *draft = &assembler->draft;
    const fr_layout *layout = &assembler->solid->model->layout;
    uint32_t shaded_count = fragment->shaded_triangle_count, *starts = assembler->taken.items, face_count = 0;
    fragment->point_count = (uint32_t)draft->vertices.count;
    fragment->row_count = (uint32_t)draft->rows.count;
    fr_point *points = fragment->points = fr_arena_array(arena, fragment->point_count, sizeof *points);
    fr_corners *corners = fragment->triangles = fr_arena_array(arena, fragment->triangle_count, sizeof *corners);
    fr_corners *rows = fragment->rows = fr_arena_array(arena, shaded_count, sizeof *rows);
    float *out = fragment->attributes = fr_arena_array(arena, fragment->row_count, layout->stride * sizeof *out);
    if (!points || !corners || !rows || !out)
        return FR_ERR_MEMORY;
    const fr_draft_vertex *vertices = draft->vertices.items;
    for (size_t v = 0, count = draft->vertices.count; v < count; v++)
        points[v] = vertices[v].rounded;
    write_rows(layout->stride, draft->rows.items, NULL, draft->rows.count, out);
    const fr_draft_triangle *shaded = draft->shaded.items, *flat = draft->flat.items;
    for (uint32_t i = 0, latest = shaded_count ? ~shaded->face : 0; i < shaded_count; i++) {
        const fr_draft_triangle *triangle = &shaded[i];
        corners[i] = triangle->points;
        rows[i] = triangle->rows;
        if (triangle->face != latest)
            starts[face_count++] = i;
        latest = triangle->face;
    }
    for (uint32_t i = shaded_count, end = fragment->triangle_count, latest = FR_NONE; i < end; i++, flat++) {
        uint32_t face = flat->face;
        corners[i] = flat->points;
        starts[face_count] = i;
        face_count += face != latest;
        latest = face;
    }
    return make_faces(assembler, triangles, face_count, arena, fragment);
}

static fr_status make_fragment(fr_assembler *assembler, const fr_island *island, bool is_all, fr_arena *arena,
                               fr_fragment *fragment)
{
    uint32_t *triangles = assembler->found.order.items + island->first;
    double step = assembler->solid->lattice.step;
    fragment->volume = island->volume * step * step * step;
    for (int k = 0; k < 3; k++) {
        double centre = fr_clamp(island->moment.at[k] / island->volume, -FR_LATTICE_REACH, FR_LATTICE_REACH);
        fragment->pivot.at[k] = (int32_t)fr_round(centre);
    }
    fragment->triangle_count = island->count;
    fragment->shaded_triangle_count = is_all ? (uint32_t)assembler->draft.shaded.count : 0;
    while (fragment->shaded_triangle_count < island->count &&
           triangles[fragment->shaded_triangle_count] < assembler->draft.shaded.count)
        fragment->shaded_triangle_count++;

    if (is_all)
        return take_all(assembler, triangles, arena, fragment);
    if (fragment->shaded_triangle_count)
        FR_TRY(take_rows(assembler, triangles, arena, fragment));
    FR_TRY(take_points(assembler, triangles, arena, fragment));
    return take_faces(assembler, triangles, arena, fragment);
}

static void mark_points(const fr_draft_triangles *list, uint8_t *is_used)
{
    for (size_t t = 0, count = list->count; t < count; t++) {
        fr_corners points = list->items[t].points;
        is_used[points.at[0]] = is_used[points.at[1]] = is_used[points.at[2]] = 1;
    }
}

static bool uses_every_vertex(fr_assembler *assembler)
{
    const fr_draft *draft = &assembler->draft;
    uint8_t *is_used = memset(assembler->point_numbers.items, 0, draft->vertices.count);
    mark_points(&draft->shaded, is_used);
    mark_points(&draft->flat, is_used);
    return !memchr(is_used, 0, draft->vertices.count);
}

fr_status fr_assemble(fr_assembler *assembler, bool split, uint32_t cell, fr_arena *arena, fr_fragment_list *fragments)
{
    fr_draft *draft = &assembler->draft;
    if (draft->has_welds)
        FR_TRY(fr_draft_cancel_pairs(draft, &assembler->found.area));
    size_t triangle_count = draft->shaded.count + draft->flat.count;
    if (triangle_count == 0) {
        fr_draft_clear(draft);
        return FR_OK;
    }
    FR_TRY(blend_rows(assembler));
    FR_TRY(sort_by_material(assembler));
    FR_TRY(fr_islands_find(&assembler->found, draft, split, assembler->dust));

    if (!fr_list_reserve(draft->arena, &assembler->point_numbers, draft->vertices.count) ||
        !fr_list_reserve(draft->arena, &assembler->row_numbers, draft->rows.count + 1) ||
        !fr_list_reserve(draft->arena, &assembler->taken, 3 * triangle_count + 1))
        return FR_ERR_MEMORY;
    /* In a search for islands, a vertex that is not in use counts as one. */
    bool is_all = assembler->found.islands.count == 1 && !draft->has_welds && (split || uses_every_vertex(assembler));
    if (!is_all) {
        /* No two islands share a point, so these need no reset between them. */
        memset(assembler->point_numbers.items, 0xff, draft->vertices.count * sizeof(uint32_t));
        memset(assembler->row_numbers.items, 0xff, draft->rows.count * sizeof(uint32_t));
    }
    for (size_t i = 0; i < assembler->found.islands.count; i++) {
        const fr_island *island = &assembler->found.islands.items[i];
        if (island->count == 0)
            continue;
        fr_fragment fragment = {.has_welds = draft->has_welds, .cell = cell};
        FR_TRY(make_fragment(assembler, island, is_all, arena, &fragment));
        if (!fr_list_push(draft->arena, fragments, fragment))
            return FR_ERR_MEMORY;
    }
    fr_draft_clear(draft);
    return FR_OK;
}

/* The fragment's rows are the draft's from `first_row` on. */
static void load_face(fr_assembler *assembler, const fr_fragment *fragment, const fr_face *face, uint32_t first_row)
{
    fr_draft *draft = &assembler->draft;
    const uint32_t *points = assembler->point_numbers.items;
    bool flat = fr_face_is_flat(fragment, face);
    for (uint32_t t = face->first; t < face->first + face->count; t++) {
        const uint32_t *at = fragment->triangles[t].at;
        fr_corners corners = {{points[at[0]], points[at[1]], points[at[2]]}};
        if (flat) {
            fr_draft_add_points(draft, &draft->flat, corners, (fr_corners){{0}}, (uint32_t)draft->cuts.count - 1);
            continue;
        }
        const uint32_t *rows = fragment->rows[t].at;
        fr_draft_add_points(draft, &draft->shaded, corners,
                            (fr_corners){{first_row + rows[0], first_row + rows[1], first_row + rows[2]}},
                            face->material);
    }
}

fr_status fr_assembler_load(fr_assembler *assembler, const fr_fragment *fragment)
{
    fr_draft *draft = &assembler->draft;
    FR_TRY(fr_draft_reserve(draft, fragment->point_count, fragment->shaded_triangle_count,
                            fragment->triangle_count - fragment->shaded_triangle_count));
    if (!fr_list_reserve(draft->arena, &assembler->point_numbers, fragment->point_count) ||
        !fr_list_reserve(draft->arena, &draft->rows, draft->rows.count + fragment->row_count))
        return FR_ERR_MEMORY;
    for (uint32_t p = 0; p < fragment->point_count; p++) {
        uint32_t vertex = fr_draft_vertex_on(draft, &fragment->points[p], &fragment->points[p]);
        assembler->point_numbers.items[p] = draft->vertices.items[vertex].point;
    }
    /* No other fragment shares these rows, so the points need not list them. */
    uint32_t first_row = (uint32_t)draft->rows.count;
    for (size_t r = 0; r < fragment->row_count; r++)
        fr_draft_add_unlisted_row(draft, fragment->attributes + r * assembler->solid->model->layout.stride);
    for (const fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++) {
        if (fr_face_is_flat(fragment, face) && !fr_list_push(draft->arena, &draft->cuts, *face))
            return FR_ERR_MEMORY;
        load_face(assembler, fragment, face, first_row);
    }
    return FR_OK;
}
