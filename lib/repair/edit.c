/* The edits that several stages of repair make, and the record of them. */
#include <assert.h>
#include <string.h>

#include "repair/repair.h"

static const struct {
    const char *repair, *refusal, *fault, *cure;
} defects[] = {
    [FR_DEFECT_COLLAPSED] = {"collapsed_faces_dropped", "mesh_collapsed_faces", "a face with two corners in one place",
                             "Delete it"},
    [FR_DEFECT_CRACK] = {"cracks_welded", "mesh_open", "a crack", "Merge its vertices by distance"},
    [FR_DEFECT_T_JUNCTION] = {"t_junctions_split", "mesh_open", "a vertex in the middle of an open edge",
                              "Split the edge there"},
    [FR_DEFECT_DUPLICATE] = {"doubled_faces_dropped", "mesh_doubled_faces", "a doubled face", "Delete the copy"},
    [FR_DEFECT_BACK_FACE] = {"back_faces_dropped", "mesh_no_volume", "two faces back to back", "Give them a thickness"},
    [FR_DEFECT_MISORIENTED] = {"faces_flipped", "mesh_misoriented", "faces that disagree about which side is outside",
                               "Turn all faces outward"},
    [FR_DEFECT_TWISTED] = {"twisted_edges_cut", "mesh_misoriented", "a surface that twists into its own back",
                           "Cut it there"},
    [FR_DEFECT_OUTLINE] = {.repair = "outline_faces_dropped"},
    [FR_DEFECT_HOLE] = {.repair = "holes_filled"}, /* Open meshes are refused before they are closed. */
    [FR_DEFECT_OPEN_PART] = {.repair = "parts_thickened"},
    [FR_DEFECT_INSIDE_OUT] = {"shells_turned", "mesh_inside_out", "a part that is inside out", "Flip its faces"},
};

fr_status fr_repair_note(fr_repairer *work, fr_defect defect, size_t count, fr_vec3 place)
{
    fr_solid *solid = work->solid;
    if (count == 0)
        return FR_OK;
    assert(work->mode != FR_REPAIR_NONE || defects[defect].refusal);
    if (work->mode == FR_REPAIR_NONE)
        return fr_fail(work->context, FR_ERR_MESH, defects[defect].refusal,
                       "The mesh has %s at (%g, %g, %g). %s, or use `repair=auto`.", defects[defect].fault, place.x,
                       place.y, place.z, defects[defect].cure);
    for (size_t i = 0; i < solid->repairs.count; i++)
        if (strcmp(solid->repairs.items[i].code, defects[defect].repair) == 0) {
            solid->repairs.items[i].count += count;
            return FR_OK;
        }
    fr_repair repair = {defects[defect].repair, count};
    return fr_list_push(&solid->arena, &solid->repairs, repair) ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_repair_pair_edges(fr_repairer *work)
{
    size_t count = 3 * work->solid->triangles.count;
    if (count > work->opposite_capacity && !fr_arena_grow(work->arena, (void *)&work->opposites,
                                                          &work->opposite_capacity, 0, count, sizeof *work->opposites))
        return FR_ERR_MEMORY;
    return fr_edges_survey(work->context, FR_SOLID_MESH(work->solid), work->opposites, &work->census);
}

fr_status fr_repair_find_shells(fr_repairer *work)
{
    return fr_shells_find(work->context, work->arena, work->solid, work->opposites, &work->shells);
}

fr_status fr_repair_own_rows(fr_repairer *work)
{
    fr_solid *solid = work->solid;
    if (solid->attributes.count)
        return FR_OK;
    if (!fr_list_resize(work->arena, &solid->attributes, solid->model->attributes.count))
        return FR_ERR_MEMORY;
    memcpy(solid->attributes.items, solid->model->attributes.items, solid->attributes.count * sizeof(float));
    return FR_OK;
}

fr_status fr_repair_copy_row(fr_repairer *work, uint32_t source, uint32_t *row)
{
    fr_solid *solid = work->solid;
    size_t used = solid->attributes.count, stride = solid->model->layout.stride;
    assert(source < used / stride);
    if (!fr_list_resize(work->arena, &solid->attributes, used + stride))
        return FR_ERR_MEMORY;
    memcpy(solid->attributes.items + used, fr_repair_row(solid, source), stride * sizeof(float));
    *row = (uint32_t)(used / stride);
    return FR_OK;
}

fr_status fr_repair_drop(fr_repairer *work, fr_arena *scratch, const bool *is_dropped, fr_defect defect)
{
    fr_solid *solid = work->solid;
    uint32_t count = (uint32_t)solid->triangles.count, kept = 0, dropped = 0;
    uint32_t *numbers = fr_arena_array(scratch, count, sizeof *numbers);
    if (!numbers)
        return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < count; t++) {
        numbers[t] = is_dropped[t] ? FR_NONE : kept++;
        dropped = is_dropped[t] ? t : dropped;
    }
    assert(kept > 0);
    FR_TRY(fr_repair_note(work, defect, count - kept, fr_corner_place(solid, 3 * dropped)));
    for (uint32_t t = 0; t < count && kept < count; t++) {
        if (is_dropped[t])
            continue;
        solid->triangles.items[numbers[t]] = solid->triangles.items[t];
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t other = work->opposites[3 * t + k];
            bool is_open = other == FR_NONE || is_dropped[other / 3];
            work->opposites[3 * numbers[t] + k] = is_open ? FR_NONE : 3 * numbers[other / 3] + other % 3;
            work->census.is_open |= is_open;
        }
    }
    solid->triangles.count = kept;
    return fr_context_check(work->context);
}

static void swap(uint32_t *a, uint32_t *b)
{
    uint32_t first = *a;
    *a = *b;
    *b = first;
}

/* Appends a copy of a row with its normal reversed. Tangents change handedness, so that the bitangent stays. */
static fr_status add_reversed_row(fr_repairer *work, uint32_t source, uint32_t *number)
{
    const fr_layout *layout = &work->solid->model->layout;
    FR_TRY(fr_repair_copy_row(work, source, number));
    float *row = fr_repair_row(work->solid, *number);
    for (int k = 0; k < 3; k++)
        row[k] = 0 - row[k];
    for (uint32_t c = 0; c < layout->channel_count; c++)
        if (layout->channels[c].kind == FR_CHANNEL_TANGENT)
            row[layout->channels[c].offset + 3] *= -1;
    return FR_OK;
}

/* `reversed` has for each row its reversed copy, or 0. */
static fr_status flip_triangle(fr_repairer *work, uint32_t t, uint32_t *reversed)
{
    fr_solid *solid = work->solid;
    fr_triangle *triangle = &solid->triangles.items[t];
    swap(&triangle->points[1], &triangle->points[2]);
    swap(&triangle->rows[1], &triangle->rows[2]);
    swap(&work->opposites[(size_t)3 * t], &work->opposites[3 * t + 2]);
    fr_vec3 normal = fr_triangle_normal(solid, t);
    for (int k = 0; k < 3; k++) {
        uint32_t source = triangle->rows[k];
        const float *row = fr_repair_row(solid, source);
        if (fr_vec3_dot(normal, fr_vec3_make(row[0], row[1], row[2])) >= 0)
            continue;
        if (!reversed[source])
            FR_TRY(add_reversed_row(work, source, &reversed[source]));
        triangle->rows[k] = reversed[source];
    }
    return FR_OK;
}

fr_status fr_repair_flip(fr_repairer *work, fr_arena *scratch, const bool *is_flipped)
{
    const fr_solid *solid = work->solid;
    FR_TRY(fr_repair_own_rows(work));
    uint32_t *reversed =
        fr_arena_zeroed(scratch, solid->attributes.count / solid->model->layout.stride, sizeof *reversed);
    if (!reversed)
        return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < solid->triangles.count; t++) {
        FR_TRY(fr_context_tick(work->context, t, SIZE_MAX));
        if (is_flipped[t])
            FR_TRY(flip_triangle(work, t, reversed));
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t *other = &work->opposites[3 * t + k];
            if (*other != FR_NONE && is_flipped[*other / 3])
                *other = *other / 3 * 3 + 2 - *other % 3;
        }
    }
    return FR_OK;
}
