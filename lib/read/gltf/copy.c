/* Puts one copy of a loaded glTF primitive into the model: morphed, skinned, and in world space. */
#include <float.h>
#include <string.h>

#include "read/gltf/skin.h"

/* The positions and rows of the copy, one of each for a vertex. */
typedef struct copy {
    fr_gltf_geometry *geometry;
    const fr_gltf_primitive *primitive;
    const fr_layout *layout;
    fr_vec3 *positions;
    float *rows;
    uint32_t tangent_offset; /* 0 without tangents. */
} copy;

static fr_status add_positions(const copy *to, const fr_gltf_accessor *values, double weight)
{
    for (size_t v = 0; v < to->primitive->vertex_count; v++) {
        FR_TRY(fr_gltf_tick(to->geometry->document, v));
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++)
            to->positions[v].at[k] += weight * fr_gltf_accessor_component(values, to->primitive->vertices[v], k);
    }
    return FR_OK;
}

static fr_status add_values(const copy *to, uint32_t channel, const fr_gltf_accessor *values, double weight)
{
    if (channel == FR_NONE)
        return add_positions(to, values, weight);
    float *row = to->rows + to->layout->channels[channel].offset;
    for (size_t v = 0; v < to->primitive->vertex_count; v++, row += to->layout->stride) {
        FR_TRY(fr_gltf_tick(to->geometry->document, v));
        for (size_t k = 0; k < values->width; k++) {
            double sum = row[k] + weight * fr_gltf_accessor_component(values, to->primitive->vertices[v], k);
            if (!(fabs(sum) <= FLT_MAX)) {
                sum = 0;
                to->geometry->mended_count++;
            }
            row[k] = (float)sum;
        }
    }
    return FR_OK;
}

static fr_status add_target(const copy *to, fr_gltf_item target, double weight)
{
    fr_gltf *document = to->geometry->document;
    FR_TRY(fr_context_check(document->builder->context));
    for (uint32_t a = 0; a < to->primitive->attribute_count; a++) {
        const fr_gltf_attribute *base = &to->primitive->attributes[a];
        fr_gltf_accessor *values;
        FR_TRY(fr_gltf_accessor_find(document, target, base->name, &values));
        if (!values)
            continue;
        uint32_t width = base->values->width;
        FR_TRY(fr_gltf_accessor_expect(document, values, "a morph target", width < 3 ? width : 3, width,
                                       base->values->count));
        FR_TRY(fr_gltf_accessor_load(document, values));
        FR_TRY(add_values(to, base->channel, values, weight));
    }
    return FR_OK;
}

/* Gives an alpha to colours that lack one, and keeps the displayed ones within their range. */
static void finish_colors(const copy *to, const fr_gltf_attribute *attribute)
{
    const fr_channel *channel = &to->layout->channels[attribute->channel];
    bool is_displayed = strcmp(attribute->name, "COLOR_0") == 0;
    for (size_t v = 0; v < to->primitive->vertex_count; v++) {
        float *color = to->rows + v * to->layout->stride + channel->offset;
        if (attribute->values->width < channel->width)
            color[3] = 1;
        for (size_t k = 0; is_displayed && k < channel->width; k++)
            color[k] = (float)fr_clamp(color[k], 0, 1);
    }
}

static fr_vec3 direction_of(const float *values)
{
    return fr_vec3_make(values[0], values[1], values[2]);
}

/* Exporters write zero tangents where UVs collapse. Any direction along the surface serves there. */
static void place_tangent(float *tangent, const float *normal, const fr_gltf_transform *transform, bool is_mirrored)
{
    fr_row_set_normal(tangent, fr_gltf_turn(transform->axes, direction_of(tangent)));
    if (fr_vec3_length(direction_of(tangent)) == 0) {
        fr_vec3 axis = fr_vec3_make(0, 0, 0), up = direction_of(normal);
        axis.at[(fr_vec3_dominant(up) + 1) % 3] = 1;
        fr_row_set_normal(tangent, fr_vec3_step(axis, up, -fr_vec3_dot(axis, up)));
    }
    tangent[3] = (tangent[3] < 0) != is_mirrored ? -1 : 1;
}

/* The inverse transpose, but for a positive factor. */
static void find_normal_axes(const fr_gltf_transform *transform, bool is_mirrored, fr_vec3 out[3])
{
    for (int k = 0; k < 3; k++)
        out[k] = fr_vec3_scale(fr_vec3_cross(transform->axes[(k + 1) % 3], transform->axes[(k + 2) % 3]),
                               is_mirrored ? -1 : 1);
}

static fr_status place_vertex(const copy *to, size_t v, const fr_gltf_transform *transform,
                              const fr_vec3 normal_axes[3], bool is_mirrored)
{
    FR_TRY(fr_gltf_tick(to->geometry->document, v));
    fr_vec3 at = fr_vec3_add(fr_gltf_turn(transform->axes, to->positions[v]), transform->origin);
    if (!isfinite(at.x) || !isfinite(at.y) || !isfinite(at.z))
        return fr_gltf_fail(to->geometry->document, to->primitive->item,
                            "has vertex %u at a position in the scene that is not finite", to->primitive->vertices[v]);
    to->positions[v] = at;
    float *row = to->rows + v * to->layout->stride;
    fr_row_set_normal(row, fr_gltf_turn(normal_axes, direction_of(row)));
    if (to->tangent_offset)
        place_tangent(row + to->tangent_offset, row, transform, is_mirrored);
    return FR_OK;
}

static fr_status skin_vertices(const copy *to, const fr_gltf_skin *skin)
{
    fr_gltf_geometry *geometry = to->geometry;
    if (!fr_list_resize(&geometry->document->builder->scratch, &geometry->mirrored, to->primitive->vertex_count))
        return FR_ERR_MEMORY;
    for (size_t v = 0; v < to->primitive->vertex_count; v++) {
        fr_gltf_transform blend;
        fr_vec3 normal_axes[3];
        bool *is_mirrored = &geometry->mirrored.items[v];
        FR_TRY(fr_gltf_skin_blend(geometry->document, skin, to->primitive, to->primitive->vertices[v], &blend,
                                  is_mirrored));
        find_normal_axes(&blend, *is_mirrored, normal_axes);
        FR_TRY(place_vertex(to, v, &blend, normal_axes, *is_mirrored));
    }
    return FR_OK;
}

static fr_status place_vertices(copy *to, const fr_gltf_transform *transform, const fr_gltf_skin *skin)
{
    for (uint32_t c = 0; c < to->layout->channel_count; c++)
        if (to->layout->channels[c].kind == FR_CHANNEL_TANGENT && (to->primitive->channels >> c & 1))
            to->tangent_offset = to->layout->channels[c].offset;
    if (skin)
        FR_TRY(skin_vertices(to, skin));
    bool is_mirrored = fr_gltf_mirrors(transform);
    fr_vec3 normal_axes[3];
    find_normal_axes(transform, is_mirrored, normal_axes);
    for (size_t v = 0; v < to->primitive->vertex_count; v++)
        FR_TRY(place_vertex(to, v, transform, normal_axes, is_mirrored));
    return FR_OK;
}

/* The model has as many rows as positions, so one number serves for both. A skin, whose `mirrored` is otherwise
 * NULL, turns a triangle over if it mirrors most of its corners. */
static fr_status add_triangles(fr_builder *builder, const fr_gltf_primitive *primitive, bool is_mirrored,
                               const bool *mirrored)
{
    uint32_t first = (uint32_t)builder->model->positions.count - primitive->vertex_count;
    fr_triangle *triangles;
    FR_TRY(fr_builder_add_triangles(builder, primitive->triangle_count, &triangles));
    for (size_t t = 0; t < primitive->triangle_count; t++) {
        const uint32_t *at = primitive->corners + 3 * t;
        bool is_turned = is_mirrored != (mirrored && mirrored[at[0]] + mirrored[at[1]] + mirrored[at[2]] > 1);
        uint32_t a = first + at[0], b = first + at[is_turned ? 2 : 1], c = first + at[is_turned ? 1 : 2];
        triangles[t] = (fr_triangle){{a, b, c}, {a, b, c}, primitive->material};
    }
    return FR_OK;
}

fr_status fr_gltf_copy(fr_gltf_geometry *geometry, const fr_gltf_primitive *primitive,
                       const fr_gltf_transform *transform, const fr_gltf_skin *skin, const cJSON *weights)
{
    fr_builder *builder = geometry->document->builder;
    copy to = {.geometry = geometry, .primitive = primitive, .layout = &builder->model->layout};
    if (primitive->triangle_count == 0)
        return FR_OK;
    FR_TRY(fr_builder_add_positions(builder, primitive->vertex_count, &to.positions));
    FR_TRY(fr_builder_add_rows(builder, primitive->vertex_count, &to.rows));
    for (size_t v = 0; v < primitive->vertex_count; v++)
        to.positions[v] = fr_vec3_make(0, 0, 0);
    for (uint32_t a = 0; a < primitive->attribute_count; a++)
        FR_TRY(add_values(&to, primitive->attributes[a].channel, primitive->attributes[a].values, 1));
    const cJSON *target = fr_gltf_first(primitive->targets), *weight = fr_gltf_first(weights);
    for (; target && weight; target = target->next, weight = weight->next)
        if (weight->valuedouble != 0)
            FR_TRY(add_target(&to, fr_gltf_within(primitive->item, target), weight->valuedouble));
    for (uint32_t a = 1; a < primitive->attribute_count; a++)
        if (strncmp(primitive->attributes[a].name, "COLOR_", 6) == 0)
            finish_colors(&to, &primitive->attributes[a]);
    FR_TRY(place_vertices(&to, transform, skin));
    return add_triangles(builder, primitive, fr_gltf_mirrors(transform), skin ? geometry->mirrored.items : NULL);
}
