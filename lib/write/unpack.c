#include "write/unpack.h"

#include <stdio.h>
#include <string.h>

#include "base/simd.h"

/* Interior UVs of a mesh far from the origin are brought back by multiples of this, to keep their precision. */
#define UV_PERIOD 64.0

#define CACHE_LINE_BYTES 64
#define MOST_PREFETCHED_BYTES 1024

/* The cosine of the steepest slope that a rough face's own projection may stretch a map over. */
#define LEAST_FACING 0.45

/* A shaded interior triangle is projected along x, y or z, along its normal if it has just one, or along its face's. */
enum {
    ALONG_NORMAL = 3,
    ALONG_FACE = 4,
    PROJECTION_KINDS = 5
};

bool fr_primitive_next(fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    uint32_t face = primitive->end_face;
    while (face < fragment->face_count && fragment->faces[face].count == 0)
        face++;
    if (face == fragment->face_count)
        return false;
    primitive->material = fragment->faces[face].material;
    primitive->first_face = face;
    primitive->triangle_count = 0;
    for (; face < fragment->face_count && fragment->faces[face].material == primitive->material; face++)
        primitive->triangle_count += fragment->faces[face].count;
    primitive->end_face = face;
    return true;
}

static inline void prefetch(const void *items, size_t bytes)
{
    for (size_t at = 0; at < bytes && at < MOST_PREFETCHED_BYTES; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)items + at);
    __asm__ volatile(""); /* Or GCC takes the function for one without effect. */
}

void fr_fragment_prefetch_faces(const fr_fragment *fragment)
{
    prefetch(fragment->faces, fragment->face_count * sizeof *fragment->faces);
}

void fr_primitive_prefetch(const fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    bool is_last = primitive->end_face == fragment->face_count; /* Else it is taken to be the first. */
    size_t first = is_last ? fragment->triangle_count - primitive->triangle_count : 0;
    prefetch(fragment->faces + primitive->first_face, (primitive->end_face - primitive->first_face) * sizeof(fr_face));
    prefetch(fragment->triangles + first, primitive->triangle_count * sizeof *fragment->triangles);
    prefetch(fragment->points, fragment->point_count * sizeof *fragment->points);
    if (first < fragment->shaded_triangle_count) {
        prefetch(fragment->rows, fragment->shaded_triangle_count * sizeof *fragment->rows);
        prefetch(fragment->attributes, fragment->row_count * (FR_PLAIN_STRIDE - 3) * sizeof(float));
    }
}

static uint32_t find_uv_offset(const fr_model *model, uint32_t material)
{
    const fr_channel *uv = material == FR_MATERIAL_INTERIOR ? NULL : fr_material_channel(model, material, "TEXCOORD_0");
    return uv ? uv->offset : FR_NONE;
}

bool fr_material_has_uvs(const fr_model *model, uint32_t material)
{
    return material == FR_MATERIAL_INTERIOR || find_uv_offset(model, material) != FR_NONE;
}

fr_vertex_format fr_vertex_format_plain(const fr_model *model, uint32_t material)
{
    fr_channel uv = {"TEXCOORD_0", FR_CHANNEL_PLAIN, find_uv_offset(model, material), 2};
    return (fr_vertex_format){{model->layout.channels[0], uv}, 2, FR_PLAIN_STRIDE};
}

static void add_channel(fr_vertex_format *format, fr_channel channel)
{
    format->channels[format->channel_count++] = channel;
    format->stride += channel.width;
}

static fr_channel make_uv_set(uint32_t set)
{
    fr_channel channel = {.offset = FR_NONE, .width = 2};
    (void)snprintf(channel.name, sizeof channel.name, "TEXCOORD_%u", set);
    return channel;
}

fr_vertex_format fr_vertex_format_full(const fr_model *model, uint32_t material)
{
    fr_vertex_format format = {.stride = 3};
    for (uint32_t c = 0; c < model->layout.channel_count; c++)
        if (model->materials.items[material].channels >> c & 1)
            add_channel(&format, model->layout.channels[c]);
    for (uint32_t set = 0; set < model->materials.items[material].uv_sets; set++) {
        fr_channel channel = make_uv_set(set);
        if (!fr_material_channel(model, material, channel.name))
            add_channel(&format, channel);
    }
    return format;
}

fr_vertex_format fr_vertex_format_interior(const fr_model *model, const fr_interior *interior)
{
    fr_vertex_format format = fr_vertex_format_plain(model, FR_MATERIAL_INTERIOR);
    uint32_t source = interior->source;
    bool has_channels = source < model->materials.count;
    for (uint32_t set = 1; has_channels && set < interior->material.uv_sets; set++)
        add_channel(&format, make_uv_set(set));
    if (interior->material.needs_tangents || (has_channels && fr_material_channel(model, source, "TANGENT")))
        add_channel(&format, (fr_channel){"TANGENT", FR_CHANNEL_TANGENT, FR_NONE, 4});
    if (has_channels && fr_material_channel(model, source, "COLOR_0"))
        add_channel(&format, (fr_channel){"COLOR_0", FR_CHANNEL_PLAIN, FR_NONE, 4});
    return format;
}

fr_unpacker fr_unpacker_make(fr_arena *arena, const fr_result *result, const fr_palette *palette)
{
    return (fr_unpacker){
        .arena = arena, .solid = result->solid, .result = result, .palette = palette, .next_serial = 1};
}

static const float *corner_row(const fr_unpacker *unpacker, const fr_fragment *fragment, uint32_t corner)
{
    size_t row = ((const uint32_t *)fragment->rows)[corner];
    return fragment->attributes + row * unpacker->solid->model->layout.stride;
}

static fr_vec3 widen(const float *vector)
{
    return fr_vec3_make(vector[0], vector[1], vector[2]);
}

static bool lies_along_face(const fr_fragment *fragment, const fr_face *face, uint32_t triangle)
{
    fr_vec3 at[3], plane = fr_face_normal(face);
    fr_fragment_corners(fragment, triangle, at);
    fr_vec3 normal = fr_vec3_normal(at[0], at[1], at[2]);
    return fr_vec3_dot(plane, plane) > 0 && fr_vec3_dot(normal, plane) >= LEAST_FACING * fr_vec3_length(normal);
}

/* A direction that changed from corner to corner would smear a texture, so curved surfaces get a box projection. A
 * rough face with maps of its own is projected as the flat cut that it was, which leaves no seams in it. */
static int choose_projection(const fr_unpacker *unpacker, const fr_fragment *fragment, const fr_face *face,
                             uint32_t triangle)
{
    if (fr_interior_has_own_maps(fr_palette_interior(unpacker->palette, fragment)) &&
        lies_along_face(fragment, face, triangle))
        return ALONG_FACE;
    fr_vec3 a = widen(corner_row(unpacker, fragment, 3 * triangle));
    fr_vec3 b = widen(corner_row(unpacker, fragment, 3 * triangle + 1));
    fr_vec3 c = widen(corner_row(unpacker, fragment, 3 * triangle + 2));
    fr_vec3 to_b = fr_vec3_sub(b, a), to_c = fr_vec3_sub(c, a);
    if (fr_vec3_dot(to_b, to_b) + fr_vec3_dot(to_c, to_c) < 1e-12)
        return ALONG_NORMAL;
    return fr_vec3_dominant(fr_vec3_add(a, fr_vec3_add(b, c)));
}

static bool reserve_numbering(fr_unpacker *unpacker, const fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    size_t corner_count = 3 * (size_t)primitive->triangle_count, old_count = unpacker->slots.count;
    size_t slot_count = fragment->row_count;
    if (primitive->material == FR_MATERIAL_INTERIOR)
        slot_count *= fr_face_is_flat(fragment, &fragment->faces[primitive->first_face]) ? 0 : PROJECTION_KINDS;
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

/* Corners of the face share a vertex if their keys are equal and it is no older than vertex `oldest`. */
__attribute__((always_inline)) static inline void number_face(fr_unpacker *unpacker, const fr_fragment *fragment,
                                                              const fr_face *face, const fr_corners *keys,
                                                              size_t oldest, bool is_projected)
{
    uint64_t *slots = unpacker->slots.items, base = unpacker->next_serial;
    uint64_t next = base + unpacker->corners.count, least = base + oldest;
    uint32_t *index = unpacker->indices.items + unpacker->indices.count, *corners = unpacker->corners.items;
    for (uint32_t t = face->first, end = t + face->count; t < end; t++) {
        size_t kind = is_projected ? (size_t)choose_projection(unpacker, fragment, face, t) : 0;
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            uint64_t *slot = &slots[(size_t)keys[t].at[k] * (is_projected ? PROJECTION_KINDS : 1) + kind];
            /* Whether a vertex is new cannot be predicted, so this has no branch. */
            uint64_t is_new = *slot < least, serial = *slot + ((next - *slot) & -is_new);
            corners[next - base] = 3 * t + k;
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
        number_face(unpacker, fragment, face, fragment->triangles, unpacker->corners.count, false);
}

static fr_status number_faces(fr_unpacker *unpacker, const fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    if (!reserve_numbering(unpacker, primitive))
        return FR_ERR_MEMORY;
    for (uint32_t f = primitive->first_face; f < primitive->end_face; f++) {
        const fr_face *face = &fragment->faces[f];
        if (fr_face_is_flat(fragment, face))
            number_flat(unpacker, fragment, face);
        else if (face->material == FR_MATERIAL_INTERIOR)
            number_face(unpacker, fragment, face, fragment->rows, 0, true);
        else
            number_face(unpacker, fragment, face, fragment->rows, 0, false);
        unpacker->face_ends.items[unpacker->face_ends.count++] = (uint32_t)unpacker->corners.count;
    }
    unpacker->next_serial += unpacker->corners.count;
    return FR_OK;
}

static const fr_face *faces_of(const fr_primitive *primitive)
{
    return primitive->fragment->faces + primitive->first_face;
}

static size_t count_faces(const fr_primitive *primitive)
{
    return primitive->end_face - primitive->first_face;
}

static uint32_t count_fan_vertices(const fr_primitive *primitive)
{
    return primitive->triangle_count + 2 * (uint32_t)count_faces(primitive);
}

static void turn_to(fr_unpacker *unpacker, const fr_primitive *primitive, fr_fans fans)
{
    unpacker->fans = fans;
    if (!unpacker->shares_pivot)
        unpacker->pivot = primitive->fragment->pivot;
}

static fr_fans find_fans(const fr_primitive *primitive)
{
    return fr_fans_find(primitive->fragment, faces_of(primitive), count_faces(primitive));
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
    if (!fr_list_resize(unpacker->arena, &unpacker->corners, count_fan_vertices(primitive)))
        return FR_ERR_MEMORY;
    const fr_face *order[FR_MOST_FANS];
    fr_fans_order(unpacker->fans, faces_of(primitive), count_faces(primitive), order);
    uint32_t *corner = unpacker->corners.items;
    for (size_t f = 0; f < count_faces(primitive); f++) {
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

typedef struct point_bounds {
    fr_point least, most;
} point_bounds;

static inline void include_point(point_bounds *bounds, fr_point point)
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        bounds->least.at[k] = point.at[k] < bounds->least.at[k] ? point.at[k] : bounds->least.at[k];
        bounds->most.at[k] = point.at[k] > bounds->most.at[k] ? point.at[k] : bounds->most.at[k];
    }
}

static point_bounds find_bounds(const fr_unpacker *unpacker, const fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    const fr_face *faces = faces_of(primitive);
    point_bounds bounds = {{{INT32_MAX, INT32_MAX, INT32_MAX}}, {{INT32_MIN, INT32_MIN, INT32_MIN}}};
    if (primitive->triangle_count == fragment->triangle_count) {
        for (uint32_t p = 0; p < fragment->point_count; p++)
            include_point(&bounds, fragment->points[p]);
    } else if (unpacker->fans) {
        for (size_t f = 0; f < count_faces(primitive); f++) {
            include_point(&bounds, fragment->points[fragment->triangles[faces[f].first].at[0]]);
            include_point(&bounds, fragment->points[fragment->triangles[faces[f].first].at[1]]);
        }
        for (uint32_t t = 0; t < primitive->triangle_count; t++)
            include_point(&bounds, fragment->points[fragment->triangles[faces->first + t].at[2]]);
    } else {
        for (size_t v = 0; v < unpacker->corners.count; v++)
            include_point(&bounds, fragment->points[fr_unpack_point(unpacker, fragment, v)]);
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
        low[k] = fr_stored_coordinate(bounds.least.at[k], unpacker->pivot.at[k], unpacker->solid->lattice.step);
        high[k] = fr_stored_coordinate(bounds.most.at[k], unpacker->pivot.at[k], unpacker->solid->lattice.step);
    }
    *kept = (fr_numbered){unpacker->fans, NULL,
                          unpacker->fans ? count_fan_vertices(primitive) : (uint32_t)unpacker->corners.count};
    bool fits = primitive->fragment->triangle_count <= UINT16_MAX / 3;
    return is_kept && fits && !unpacker->fans ? keep_numbering(unpacker, kept) : FR_OK;
}

/* The projection along a triangle's normal that gives its corners their own UVs, which are at `offset` in a row. */
static fr_projection project_as_triangle(const fr_unpacker *unpacker, const fr_fragment *fragment, uint32_t triangle,
                                         uint32_t offset)
{
    fr_vec3 at[3];
    fr_fragment_corners(fragment, triangle, at);
    fr_vec3 to_b = fr_vec3_sub(at[1], at[0]), to_c = fr_vec3_sub(at[2], at[0]), normal = fr_vec3_cross(to_b, to_c);
    normal = fr_vec3_scale(normal, 1 / fr_vec3_dot(normal, normal));
    fr_vec3 weight_b = fr_vec3_cross(to_c, normal), weight_c = fr_vec3_cross(normal, to_b);
    fr_projection along;
    for (uint32_t k = 0; k < 2; k++) {
        double values[3];
        for (uint32_t c = 0; c < 3; c++)
            values[c] = corner_row(unpacker, fragment, 3 * triangle + c)[offset + k];
        along.axes[k] = fr_vec3_step(fr_vec3_scale(weight_b, values[1] - values[0]), weight_c, values[2] - values[0]);
        along.offsets[k] = values[0] - fr_vec3_dot(at[0], along.axes[k]);
    }
    return along;
}

/* The UVs with which a material looks up the interior's mask; NULL if it does not. */
static const fr_channel *find_mask_uvs(const fr_model *model, uint32_t material, const fr_interior *interior)
{
    const fr_map *map = material == FR_MATERIAL_INTERIOR ? NULL : &model->materials.items[material].maps[FR_MAP_COLOR];
    if (!map || map->texture != interior->material.maps[FR_MAP_COLOR].texture)
        return NULL;
    fr_channel set = make_uv_set(map->uv_set);
    return fr_material_channel(model, material, set.name);
}

/* Carries the UVs of the fragment's largest masked triangle through the glass, if it has one. */
static void follow_surface(fr_unpacker *unpacker, const fr_fragment *fragment)
{
    double largest = 0;
    for (const fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++) {
        const fr_channel *uvs = find_mask_uvs(unpacker->solid->model, face->material, unpacker->cuts.interior);
        for (uint32_t t = face->first; uvs && t < face->first + face->count; t++) {
            fr_vec3 at[3];
            fr_fragment_corners(fragment, t, at);
            double area = fr_vec3_length(fr_vec3_cross(fr_vec3_sub(at[1], at[0]), fr_vec3_sub(at[2], at[0])));
            if (area > largest) {
                largest = area;
                unpacker->cuts.surface = project_as_triangle(unpacker, fragment, t, uvs->offset);
            }
        }
    }
    unpacker->cuts.follows_surface = largest > 0;
}

/* Where cells have no grain, fibres follow their stretch, or else the longest side of the bounds. */
static fr_vec3 find_grain(const fr_solid *solid, const fr_options *options)
{
    if (!isnan(options->grain.x) && !fr_grain_is_auto(options))
        return fr_vec3_unit(options->grain);
    fr_vec3 stretch = options->stretch;
    int axis =
        fr_vec3_dominant(stretch.x == stretch.y && stretch.y == stretch.z ? fr_bounds_size(solid->bounds) : stretch);
    return fr_vec3_make(axis == 0, axis == 1, axis == 2);
}

static void map_cuts(fr_unpacker *unpacker, const fr_fragment *fragment)
{
    fr_cut_mapping *cuts = &unpacker->cuts;
    const fr_options *options = fr_group_options(unpacker->result, fragment->group);
    double scale = options->interior_uv_scale;
    for (int k = 0; k < 3 && scale != cuts->uv_scale; k++) {
        double origin = unpacker->solid->lattice.origin.at[k] * scale;
        cuts->uv_origin.at[k] = origin - floor(origin / UV_PERIOD + 0.5) * UV_PERIOD;
    }
    cuts->uv_scale = scale;
    cuts->interior = fr_palette_interior(unpacker->palette, fragment);
    cuts->grain =
        cuts->interior->finish == FR_FINISH_WOOD ? find_grain(unpacker->solid, options) : fr_vec3_make(0, 0, 0);
    cuts->follows_surface = false;
    if (fr_interior_is_masked(cuts->interior))
        follow_surface(unpacker, fragment);
}

/* v runs down a wall, as in glTF. The opposite normal gets the same v and a mirrored u. */
FR_SIMD_INLINE fr_projection project_along(const fr_unpacker *unpacker, fr_vec3 normal)
{
    if (unpacker->cuts.follows_surface)
        return unpacker->cuts.surface;
    /* No common slope lies at this threshold, where rounding would pick between two bases. */
    bool is_level = fabs(normal.y) > 0.97;
    fr_vec3 across = is_level ? fr_vec3_make(normal.y, -normal.x, 0) : fr_vec3_make(normal.z, 0, -normal.x);
    if (unpacker->cuts.interior->finish == FR_FINISH_WOOD) {
        fr_vec3 grain = unpacker->cuts.grain, fibre = fr_vec3_step(grain, normal, -fr_vec3_dot(grain, normal));
        across = fr_vec3_dot(fibre, fibre) > 1e-4 ? fibre : across;
    }
    fr_vec3 u = fr_vec3_unit(across), v = fr_vec3_cross(u, normal);
    double scale = unpacker->solid->lattice.step * unpacker->cuts.uv_scale;
    return (fr_projection){{fr_vec3_scale(u, scale), fr_vec3_scale(v, scale)},
                           {fr_vec3_dot(u, unpacker->cuts.uv_origin), fr_vec3_dot(v, unpacker->cuts.uv_origin)}};
}

static inline void store_position(const fr_unpacker *unpacker, fr_point point, float *out)
{
    double step = unpacker->solid->lattice.step;
    out[0] = fr_stored_coordinate(point.at[0], unpacker->pivot.at[0], step);
    out[1] = fr_stored_coordinate(point.at[1], unpacker->pivot.at[1], step);
    out[2] = fr_stored_coordinate(point.at[2], unpacker->pivot.at[2], step);
}

static inline void store_interior(const fr_projection *along, fr_point point, const float *normal, float *out)
{
    memcpy(out + FR_PLAIN_NORMAL, normal, 3 * sizeof *out);
    out[FR_PLAIN_UV] = (float)(fr_vec3_dot(fr_point_vector(point), along->axes[0]) + along->offsets[0]);
    out[FR_PLAIN_UV + 1] = (float)(fr_vec3_dot(fr_point_vector(point), along->axes[1]) + along->offsets[1]);
}

/* glTF's bitangent, the cross product of normal and tangent times w, points up the image, against v. */
static void store_tangent(const fr_projection *along, fr_vec3 normal, float *out)
{
    fr_vec3 u = fr_vec3_unit(along->axes[0]), tangent = fr_vec3_step(u, normal, -fr_vec3_dot(u, normal));
    tangent = fr_vec3_length(tangent) > 1e-6 ? fr_vec3_unit(tangent) : fr_vec3_unit(along->axes[1]);
    for (int k = 0; k < 3; k++)
        out[k] = (float)tangent.at[k];
    out[3] = fr_vec3_dot(fr_vec3_cross(normal, tangent), along->axes[1]) > 0 ? -1 : 1;
}

/* Fills what follows the plain part of an interior vertex. */
static void store_further(const fr_unpacker *unpacker, const fr_vertex_format *format, const fr_projection *along,
                          float *vertex)
{
    float *out = vertex + FR_PLAIN_STRIDE;
    for (uint32_t c = 2; c < format->channel_count; out += format->channels[c++].width) {
        if (format->channels[c].kind == FR_CHANNEL_TANGENT)
            store_tangent(along, widen(vertex + FR_PLAIN_NORMAL), out);
        else if (format->channels[c].width == 2)
            memcpy(out, vertex + FR_PLAIN_UV, 2 * sizeof *out);
        else if (format->channels[c].width == 4)
            memcpy(out, unpacker->cuts.interior->vertex_color, sizeof unpacker->cuts.interior->vertex_color);
        else
            *out = 0;
    }
}

typedef int32_t int_pair __attribute__((vector_size(2 * sizeof(int32_t))));
typedef double double_pair __attribute__((vector_size(2 * sizeof(double))));
typedef float float_pair __attribute__((vector_size(2 * sizeof(float))));

/* What the vertices of a flat face share. Most vertices of most results are such, so numbers are found in pairs. */
typedef struct flat_face {
    double_pair per_x, per_y, per_z, offsets;
    int_pair pivot_xy;
    int32_t pivot_z;
    double step;
    float normal[3];
} flat_face;

FR_SIMD_INLINE flat_face describe_flat(const fr_unpacker *unpacker, const fr_face *face, const fr_projection *along)
{
    const fr_vec3 *axes = along->axes;
    const int32_t *pivot = unpacker->pivot.at;
    return (flat_face){{axes[0].x, axes[1].x},        {axes[0].y, axes[1].y},
                       {axes[0].z, axes[1].z},        {along->offsets[0], along->offsets[1]},
                       {pivot[0], pivot[1]},          pivot[2],
                       unpacker->solid->lattice.step, {face->normal[0], face->normal[1], face->normal[2]}};
}

FR_SIMD_INLINE void store_flat(const flat_face *face, const fr_point *point, float *out)
{
    int_pair xy;
    memcpy(&xy, point->at, sizeof xy);
    double_pair wide = __builtin_convertvector(xy, double_pair);
    float_pair uv = __builtin_convertvector(
        wide[0] * face->per_x + wide[1] * face->per_y + (double)point->at[2] * face->per_z + face->offsets, float_pair);
    float_pair position =
        __builtin_convertvector(__builtin_convertvector(xy - face->pivot_xy, double_pair) * face->step, float_pair);
    float z = fr_stored_coordinate(point->at[2], face->pivot_z, face->step);
    memcpy(out, &position, sizeof position);
    out[2] = z;
    memcpy(out + FR_PLAIN_NORMAL, face->normal, sizeof face->normal);
    memcpy(out + FR_PLAIN_UV, &uv, sizeof uv);
}

static void fill_flat(fr_unpacker *unpacker, const fr_fragment *fragment, const fr_face *face,
                      const fr_vertex_format *format, size_t first, size_t end)
{
    fr_projection along = project_along(unpacker, widen(face->normal));
    flat_face flat = describe_flat(unpacker, face, &along);
    size_t stride = format->stride;
    float *vertices = unpacker->vertices.items;
    const uint32_t *corners = unpacker->corners.items, *points = (const uint32_t *)fragment->triangles;
    const fr_point *at = fragment->points;
    for (size_t v = first; v < end; v++)
        store_flat(&flat, &at[points[corners[v]]], vertices + v * stride);
    for (size_t v = first; stride > FR_PLAIN_STRIDE && v < end; v++)
        store_further(unpacker, format, &along, vertices + v * stride);
}

/* The projections are found first, so that their roots and quotients overlap. */
static void fill_fans(fr_unpacker *unpacker, const fr_primitive *primitive, const fr_vertex_format *format)
{
    const fr_face *order[FR_MOST_FANS];
    fr_projection along[FR_MOST_FANS];
    size_t count = count_faces(primitive), stride = format->stride;
    fr_fans_order(unpacker->fans, faces_of(primitive), count, order);
    for (size_t f = 0; f < count; f++)
        along[f] = project_along(unpacker, widen(order[f]->normal));
    const fr_point *points = primitive->fragment->points;
    float *out = unpacker->vertices.items;
    for (size_t f = 0; f < count; f++) {
        flat_face flat = describe_flat(unpacker, order[f], &along[f]);
        const fr_corners *triangle = primitive->fragment->triangles + order[f]->first,
                         *end = triangle + order[f]->count;
        float *first = out;
        store_flat(&flat, &points[triangle->at[0]], out);
        store_flat(&flat, &points[triangle->at[1]], out + stride);
        for (out += 2 * stride; triangle < end; triangle++, out += stride)
            store_flat(&flat, &points[triangle->at[2]], out);
        for (; stride > FR_PLAIN_STRIDE && first < out; first += stride)
            store_further(unpacker, format, &along[f], first);
    }
}

static void fill_projected(fr_unpacker *unpacker, const fr_fragment *fragment, const fr_face *face,
                           const fr_vertex_format *format, size_t first, size_t end)
{
    for (size_t v = first; v < end; v++) {
        uint32_t corner = unpacker->corners.items[v];
        const float *normal = corner_row(unpacker, fragment, corner);
        int kind = choose_projection(unpacker, fragment, face, corner / 3);
        fr_vec3 direction = kind == ALONG_NORMAL ? widen(normal) : fr_vec3_make(kind == 0, kind == 1, kind == 2);
        fr_projection along = project_along(unpacker, kind == ALONG_FACE ? fr_face_normal(face) : direction);
        fr_point point = fragment->points[fr_unpack_point(unpacker, fragment, v)];
        float *out = unpacker->vertices.items + v * format->stride;
        store_position(unpacker, point, out);
        store_interior(&along, point, normal, out);
        store_further(unpacker, format, &along, out);
    }
}

/* `width` floats from the start of each row, if it is not zero; a constant one takes a few moves. */
FR_SIMD_INLINE void copy_rows(fr_unpacker *unpacker, const fr_fragment *fragment, const fr_vertex_format *format,
                              size_t first, size_t end, size_t width)
{
    const fr_unpacker from = *unpacker; /* Copies, which the stores cannot change. */
    const fr_fragment piece = *fragment;
    size_t row_stride = from.solid->model->layout.stride;
    float *out = from.vertices.items + first * format->stride;
    for (size_t v = first; v < end; v++) {
        const float *row = piece.attributes + ((const uint32_t *)piece.rows)[from.corners.items[v]] * row_stride;
        store_position(&from, piece.points[fr_unpack_point(&from, &piece, v)], out);
        memcpy(out + 3, row, width * sizeof *out);
        out += 3 + width;
        for (uint32_t c = 0; width == 0 && c < format->channel_count; c++) {
            const fr_channel *channel = &format->channels[c];
            for (uint32_t k = 0; k < channel->width; k++)
                *out++ = channel->offset == FR_NONE ? 0 : row[channel->offset + k];
        }
    }
}

/* Most surfaces have a normal, and perhaps a UV that follows it in their rows. */
static void fill_from_rows(fr_unpacker *unpacker, const fr_fragment *fragment, const fr_vertex_format *format,
                           size_t first, size_t end)
{
    if (format->channel_count == 1)
        copy_rows(unpacker, fragment, format, first, end, 3);
    else if (format->channel_count == 2 && format->stride == FR_PLAIN_STRIDE && format->channels[1].offset == 3)
        copy_rows(unpacker, fragment, format, first, end, 5);
    else
        copy_rows(unpacker, fragment, format, first, end, 0);
}

static fr_status fill_vertices(fr_unpacker *unpacker, const fr_primitive *primitive, const fr_vertex_format *format)
{
    const fr_fragment *fragment = primitive->fragment;
    size_t count = unpacker->fans ? count_fan_vertices(primitive) : unpacker->corners.count;
    if (!fr_list_resize(unpacker->arena, &unpacker->vertices, count * format->stride))
        return FR_ERR_MEMORY;
    if (primitive->material == FR_MATERIAL_INTERIOR)
        map_cuts(unpacker, fragment);
    if (unpacker->fans) {
        fill_fans(unpacker, primitive, format);
        return FR_OK;
    }
    size_t first = 0;
    for (size_t f = 0; f < unpacker->face_ends.count; f++) {
        const fr_face *face = &fragment->faces[primitive->first_face + f];
        size_t end = unpacker->face_ends.items[f];
        if (fr_face_is_flat(fragment, face))
            fill_flat(unpacker, fragment, face, format, first, end);
        else if (face->material == FR_MATERIAL_INTERIOR)
            fill_projected(unpacker, fragment, face, format, first, end);
        else
            fill_from_rows(unpacker, fragment, format, first, end);
        first = end;
    }
    return FR_OK;
}

fr_status fr_unpack_vertices(fr_unpacker *unpacker, const fr_primitive *primitive, const fr_vertex_format *format)
{
    FR_TRY(fr_unpack_indices(unpacker, primitive));
    return fill_vertices(unpacker, primitive, format);
}

fr_status fr_unpack_kept_vertices(fr_unpacker *unpacker, const fr_primitive *primitive, fr_numbered kept,
                                  const fr_vertex_format *format)
{
    if (!kept.fans && !kept.indices)
        return fr_unpack_vertices(unpacker, primitive, format);
    turn_to(unpacker, primitive, kept.fans);
    if (kept.fans)
        return fill_vertices(unpacker, primitive, format);
    const uint16_t *corners = kept.indices + 3 * (size_t)primitive->triangle_count;
    if (!fr_list_resize(unpacker->arena, &unpacker->corners, kept.vertex_count) ||
        !fr_list_resize(unpacker->arena, &unpacker->face_ends, primitive->end_face - primitive->first_face))
        return FR_ERR_MEMORY;
    for (size_t v = 0; v < kept.vertex_count; v++)
        unpacker->corners.items[v] = corners[v];
    for (size_t f = 0; f < unpacker->face_ends.count; f++)
        unpacker->face_ends.items[f] = corners[kept.vertex_count + f];
    return fill_vertices(unpacker, primitive, format);
}
