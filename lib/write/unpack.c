#include "write/unpack.h"

#include <string.h>

#include "mesh/packet.h"
#include "write/vertices.h"

fr_unpacker fr_unpacker_make(fr_arena *arena, const fr_result *result, const fr_palette *palette)
{
    return (fr_unpacker){.arena = arena,
                         .solid = result->solid,
                         .palette = palette,
                         .cuts = {.solid = result->solid, .result = result, .palette = palette},
                         .next_serial = 1};
}

static bool reserve_numbering(fr_unpacker *unpacker, const fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    size_t corner_count = 3 * (size_t)primitive->triangle_count, old_count = unpacker->slots.count;
    size_t slot_count = fragment->row_count;
    if (primitive->material == FR_MATERIAL_INTERIOR)
        slot_count *= fr_face_is_flat(fragment, &fragment->faces[primitive->first_face]) ? 0 : FR_PROJECTION_KINDS;
    if (slot_count < fragment->point_count)
        slot_count = fragment->point_count;
    if (slot_count > old_count) {
        if (!fr_list_resize(unpacker->arena, &unpacker->slots, slot_count))
            return false;
        memset(unpacker->slots.items + old_count, 0, (slot_count - old_count) * sizeof *unpacker->slots.items);
    }
    unpacker->indices.count = unpacker->corners.count = unpacker->face_ends.count = 0;
    return fr_list_reserve(unpacker->arena, &unpacker->indices, corner_count) &&
           fr_list_reserve(unpacker->arena, &unpacker->corners, corner_count) &&
           fr_list_reserve(unpacker->arena, &unpacker->face_ends, primitive->end_face - primitive->first_face);
}

/* Corners of the face share a vertex if their keys are equal and it is no older than vertex `oldest`. The rows of a
 * faceted model are keys only together with their points. */
__attribute__((always_inline)) static inline void number_face(fr_unpacker *unpacker, const fr_fragment *fragment,
                                                              const fr_face *face, const fr_corners *keys,
                                                              size_t oldest, bool is_projected, bool is_faceted)
{
    uint64_t *slots = unpacker->slots.items, base = unpacker->next_serial;
    uint64_t next = base + unpacker->corners.count, least = base + oldest;
    uint32_t *index = unpacker->indices.items + unpacker->indices.count, *corners = unpacker->corners.items;
    const uint32_t *points = (const uint32_t *)fragment->triangles;
    for (uint32_t t = face->first, end = t + face->count; t < end; t++) {
        if (is_faceted && keys[t].at[0] == keys[t].at[1]) {
#pragma GCC unroll 3
            for (uint32_t k = 0; k < 3; k++)
                corners[ *index++ = (uint32_t)(next++ - base)] = 3 * t + k;
            continue;
        }
        size_t kind = is_projected ? (size_t)fr_projection_choose(&unpacker->cuts, fragment, face, t) : 0;
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            uint64_t *slot = &slots[(size_t)keys[t].at[k] * (is_projected ? FR_PROJECTION_KINDS : 1) + kind];
            /* Whether a vertex is new cannot be predicted, so this has no branch. */
            uint64_t is_new = *slot < least, serial = *slot + ((next - *slot) & -is_new);
            corners[next - base] = 3 * t + k;
            if (is_faceted && points[corners[serial - base]] != points[3 * t + k]) {
                is_new = 1;
                serial = next;
            }
            *index++ = (uint32_t)(serial - base);
            *slot = serial;
            next += is_new;
        }
    }
    unpacker->corners.count = next - base;
    unpacker->indices.count += 3 * (size_t)face->count;
}

/* Most cuts are fans about their first corner, which need no slots. Returns false if this one is not. */
static inline bool number_fan(fr_unpacker *unpacker, const fr_fragment *fragment, const fr_face *face)
{
    if (face->count == 0)
        return true;
    const fr_corners *triangles = fragment->triangles;
    uint32_t *index = unpacker->indices.items + unpacker->indices.count, *corners = unpacker->corners.items;
    uint32_t first = face->first, end = first + face->count, hub = (uint32_t)unpacker->corners.count, rim = hub + 1;
    uint32_t hub_point = triangles[first].at[0], rim_point = triangles[first].at[1], mismatch = 0;
    corners[hub] = 3 * first;
    corners[rim] = 3 * first + 1;
    for (uint32_t t = first; t < end; t++, index += 3) {
        mismatch |= (triangles[t].at[0] ^ hub_point) | (triangles[t].at[1] ^ rim_point);
        rim_point = triangles[t].at[2];
        index[0] = hub;
        index[1] = rim++;
        index[2] = rim;
        corners[rim] = 3 * t + 2;
    }
    if (mismatch)
        return false;
    unpacker->corners.count = rim + 1;
    unpacker->indices.count += 3 * (size_t)face->count;
    return true;
}

static void number_flat(fr_unpacker *unpacker, const fr_fragment *fragment, const fr_face *face)
{
    if (!number_fan(unpacker, fragment, face))
        number_face(unpacker, fragment, face, fragment->triangles, unpacker->corners.count, false, false);
}

static fr_status number_faces(fr_unpacker *unpacker, const fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    bool is_faceted = unpacker->solid->model->is_faceted;
    if (!reserve_numbering(unpacker, primitive))
        return FR_ERR_MEMORY;
    for (uint32_t f = primitive->first_face; f < primitive->end_face; f++) {
        const fr_face *face = &fragment->faces[f];
        if (fr_face_is_flat(fragment, face))
            number_flat(unpacker, fragment, face);
        else if (face->material == FR_MATERIAL_INTERIOR)
            number_face(unpacker, fragment, face, fragment->rows, 0, true, is_faceted);
        else if (is_faceted)
            number_face(unpacker, fragment, face, fragment->rows, 0, false, true);
        else
            number_face(unpacker, fragment, face, fragment->rows, 0, false, false);
        unpacker->face_ends.items[unpacker->face_ends.count++] = (uint32_t)unpacker->corners.count;
    }
    unpacker->next_serial += unpacker->corners.count;
    return FR_OK;
}

static void turn_to(fr_unpacker *unpacker, const fr_primitive *primitive, fr_fans fans)
{
    unpacker->fans = fans;
    if (!unpacker->shares_pivot)
        unpacker->pivot = primitive->fragment->pivot;
}

static fr_fans find_fans(const fr_primitive *primitive)
{
    return fr_fans_find(primitive->fragment, fr_primitive_faces(primitive), fr_primitive_face_count(primitive));
}

fr_status fr_unpack_fan_indices(fr_unpacker *unpacker, const fr_primitive *primitive, fr_fans fans)
{
    if (!fr_list_resize(unpacker->arena, &unpacker->indices, 3 * (size_t)primitive->triangle_count))
        return FR_ERR_MEMORY;
    fr_fans_index(fans, unpacker->indices.items);
    return FR_OK;
}

fr_status fr_unpack_indices(fr_unpacker *unpacker, const fr_primitive *primitive)
{
    turn_to(unpacker, primitive, find_fans(primitive));
    if (!unpacker->fans)
        return number_faces(unpacker, primitive);
    if (!fr_list_resize(unpacker->arena, &unpacker->corners, fr_primitive_fan_vertices(primitive)))
        return FR_ERR_MEMORY;
    const fr_face *order[FR_MOST_FANS];
    fr_fans_order(unpacker->fans, fr_primitive_faces(primitive), fr_primitive_face_count(primitive), order);
    uint32_t *corner = unpacker->corners.items;
    for (size_t f = 0; f < fr_primitive_face_count(primitive); f++) {
        *corner++ = 3 * order[f]->first;
        *corner++ = 3 * order[f]->first + 1;
        for (uint32_t t = 0; t < order[f]->count; t++)
            *corner++ = 3 * (order[f]->first + t) + 2;
    }
    return fr_unpack_fan_indices(unpacker, primitive, unpacker->fans);
}

static uint16_t *narrow(const uint32_t *values, size_t count, uint16_t *out)
{
    size_t i = 0;
    for (; i + 8 <= count; i += 8)
        for (size_t k = 0; k < 8; k++) /* A fixed count, which compilers do at once. */
            out[i + k] = (uint16_t)values[i + k];
    for (; i < count; i++)
        out[i] = (uint16_t)values[i];
    return out + count;
}

static fr_status keep_numbering(fr_unpacker *unpacker, fr_numbered *kept)
{
    size_t count = unpacker->indices.count + unpacker->corners.count + unpacker->face_ends.count;
    uint16_t *out = fr_arena_array(unpacker->arena, count, sizeof *out);
    if (!out)
        return FR_ERR_MEMORY;
    kept->indices = out;
    out = narrow(unpacker->indices.items, unpacker->indices.count, out);
    out = narrow(unpacker->corners.items, unpacker->corners.count, out);
    narrow(unpacker->face_ends.items, unpacker->face_ends.count, out);
    return FR_OK;
}

/* In steps from the pivot, which floats hold exactly. The last lane means nothing. */
typedef struct point_bounds {
    fr_four_floats least, most;
} point_bounds;

static inline void include_point(point_bounds *bounds, fr_point point, fr_point pivot)
{
    fr_four_ints whole = fr_point_lanes(&point) - fr_point_lanes(&pivot);
    fr_four_floats at = __builtin_convertvector(whole, fr_four_floats);
    *bounds = (point_bounds){fr_four_least(bounds->least, at), fr_four_greatest(bounds->most, at)};
}

static point_bounds find_bounds(const fr_unpacker *unpacker, const fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    const fr_face *faces = fr_primitive_faces(primitive);
    point_bounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    fr_point pivot = unpacker->pivot;
    if (primitive->triangle_count == fragment->triangle_count) {
        for (uint32_t p = 0; p < fragment->point_count; p++)
            include_point(&bounds, fragment->points[p], pivot);
    } else if (unpacker->fans) {
        for (size_t f = 0; f < fr_primitive_face_count(primitive); f++) {
            include_point(&bounds, fragment->points[fragment->triangles[faces[f].first].at[0]], pivot);
            include_point(&bounds, fragment->points[fragment->triangles[faces[f].first].at[1]], pivot);
        }
        for (uint32_t t = 0; t < primitive->triangle_count; t++)
            include_point(&bounds, fragment->points[fragment->triangles[faces->first + t].at[2]], pivot);
    } else {
        for (size_t v = 0; v < unpacker->corners.count; v++)
            include_point(&bounds, fragment->points[fr_unpack_point(unpacker, fragment, v)], pivot);
    }
    return bounds;
}

fr_status fr_unpack_measure(fr_unpacker *unpacker, const fr_primitive *primitive, bool is_kept, fr_numbered *kept,
                            float low[3], float high[3])
{
    turn_to(unpacker, primitive, find_fans(primitive));
    if (!unpacker->fans)
        FR_TRY(number_faces(unpacker, primitive));
    point_bounds bounds = find_bounds(unpacker, primitive);
    for (int k = 0; k < 3; k++) {
        low[k] = (float)(bounds.least[k] * unpacker->solid->lattice.step);
        high[k] = (float)(bounds.most[k] * unpacker->solid->lattice.step);
    }
    *kept = (fr_numbered){unpacker->fans, NULL,
                          unpacker->fans ? fr_primitive_fan_vertices(primitive) : (uint32_t)unpacker->corners.count};
    bool fits = primitive->fragment->triangle_count <= UINT16_MAX / 3;
    return is_kept && fits && !unpacker->fans ? keep_numbering(unpacker, kept) : FR_OK;
}

fr_status fr_unpack_vertices(fr_unpacker *unpacker, const fr_primitive *primitive, const fr_vertex_format *format)
{
    FR_TRY(fr_unpack_indices(unpacker, primitive));
    return fr_vertices_fill(unpacker, primitive, format);
}

fr_status fr_unpack_kept_vertices(fr_unpacker *unpacker, const fr_primitive *primitive, fr_numbered kept,
                                  const fr_vertex_format *format)
{
    if (!kept.fans && !kept.indices)
        return fr_unpack_vertices(unpacker, primitive, format);
    turn_to(unpacker, primitive, kept.fans);
    if (kept.fans)
        return fr_vertices_fill(unpacker, primitive, format);
    const uint16_t *corners = kept.indices + 3 * (size_t)primitive->triangle_count;
    if (!fr_list_resize(unpacker->arena, &unpacker->corners, kept.vertex_count) ||
        !fr_list_resize(unpacker->arena, &unpacker->face_ends, primitive->end_face - primitive->first_face))
        return FR_ERR_MEMORY;
    for (size_t v = 0; v < kept.vertex_count; v++)
        unpacker->corners.items[v] = corners[v];
    for (size_t f = 0; f < unpacker->face_ends.count; f++)
        unpacker->face_ends.items[f] = corners[kept.vertex_count + f];
    return fr_vertices_fill(unpacker, primitive, format);
}
