#include "write/vertices.h"

#include <string.h>

#include "mesh/packet.h"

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
            store_tangent(along, fr_vec3_of_floats(vertex + FR_PLAIN_NORMAL), out);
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
    fr_projection along = fr_project_along(&unpacker->cuts, fr_vec3_of_floats(face->normal));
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
    size_t count = fr_primitive_face_count(primitive), stride = format->stride;
    fr_fans_order(unpacker->fans, fr_primitive_faces(primitive), count, order);
    for (size_t f = 0; f < count; f++)
        along[f] = fr_project_along(&unpacker->cuts, fr_vec3_of_floats(order[f]->normal));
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
        const float *normal = fr_corner_row(unpacker->solid, fragment, corner);
        int kind = fr_projection_choose(&unpacker->cuts, fragment, face, corner / 3);
        fr_vec3 direction =
            kind == FR_ALONG_NORMAL ? fr_vec3_of_floats(normal) : fr_vec3_make(kind == 0, kind == 1, kind == 2);
        fr_projection along =
            fr_project_along(&unpacker->cuts, kind == FR_ALONG_FACE ? fr_face_normal(face) : direction);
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
    float *out = from.vertices.items + first * format->stride, step = (float)from.solid->lattice.step;
    fr_four_ints pivot = fr_point_lanes(&from.pivot);
    for (size_t v = first; v < end; v++) {
        const float *row = piece.attributes + ((const uint32_t *)piece.rows)[from.corners.items[v]] * row_stride;
        fr_four_ints steps = fr_point_lanes(&piece.points[fr_unpack_point(&from, &piece, v)]) - pivot;
        *(fr_four_ints *)out = (fr_four_ints)(__builtin_convertvector(steps, fr_four_floats) * step);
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

fr_status fr_vertices_fill(fr_unpacker *unpacker, const fr_primitive *primitive, const fr_vertex_format *format)
{
    const fr_fragment *fragment = primitive->fragment;
    size_t count = unpacker->fans ? fr_primitive_fan_vertices(primitive) : unpacker->corners.count;
    if (!fr_list_resize(unpacker->arena, &unpacker->vertices, count * format->stride))
        return FR_ERR_MEMORY;
    if (primitive->material == FR_MATERIAL_INTERIOR)
        fr_cuts_map(&unpacker->cuts, fragment);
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
