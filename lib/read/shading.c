#include "read/shading.h"

#include <string.h>

/* Faces whose normals are this close lie in one plane but for rounding. They take one normal, and so share vertices. */
#define COPLANAR_DISTANCE 5e-5

/* Normals that add up to less than this share of their lengths belong to a fold, or to faces wound both ways. At the
 * corner of a tetrahedron the share is a third. */
#define LEAST_AGREEMENT 0.3

typedef struct fr_smooth_vertex {
    fr_vec3 sum;
    double weight;
    uint32_t group;     /* 0 until a face is gathered. */
    uint32_t last_face; /* The first triangle, plus 1, of the last face gathered. */
} smooth_vertex;

static float *row_at(const fr_model *model, uint32_t row)
{
    return model->attributes.items + (size_t)row * model->layout.stride;
}

static bool lacks_normal(const float *row)
{
    return row[0] == 0 && row[1] == 0 && row[2] == 0;
}

/* Its length is twice the face's area. */
static fr_vec3 face_normal(const fr_model *model, fr_shaded_face face)
{
    fr_vec3 sum = {{0, 0, 0}};
    for (size_t t = face.first; t < face.first + face.count; t++) {
        const uint32_t *points = model->triangles.items[t].points;
        const fr_vec3 *at = model->positions.items;
        sum = fr_vec3_add(
            sum, fr_vec3_cross(fr_vec3_sub(at[points[1]], at[points[0]]), fr_vec3_sub(at[points[2]], at[points[0]])));
    }
    return sum;
}

fr_status fr_shader_begin(fr_builder *builder, fr_shader *shader)
{
    size_t count = builder->model->positions.count;
    *shader = (fr_shader){.builder = builder,
                          .point_rows = fr_arena_array(&builder->scratch, count, sizeof(uint32_t)),
                          .latest_row = FR_NONE};
    if (!shader->point_rows)
        return FR_ERR_MEMORY;
    for (size_t p = 0; p < count; p++)
        shader->point_rows[p] = FR_NONE;
    return FR_OK;
}

static fr_status find_vertex(fr_shader *shader, uint32_t point, uint32_t group, smooth_vertex **vertex)
{
    *vertex = &shader->vertices.items[point];
    if ((*vertex)->group == 0)
        (*vertex)->group = group;
    if ((*vertex)->group == group)
        return FR_OK;
    fr_arena *scratch = &shader->builder->scratch;
    uint32_t key[2] = {point, group}, number;
    FR_TRY(fr_numbering_intern(&shader->shared, scratch, key, sizeof key, &number));
    size_t index = shader->builder->model->positions.count + number;
    if (index == shader->vertices.count && !fr_list_push(scratch, &shader->vertices, (smooth_vertex){.group = group}))
        return FR_ERR_MEMORY;
    *vertex = &shader->vertices.items[index];
    return FR_OK;
}

/* The corners of a polygon come up once for each of their triangles, but the face counts once at each. */
fr_status fr_shader_gather(fr_shader *shader, fr_shaded_face face)
{
    const fr_model *model = shader->builder->model;
    if (face.group == 0)
        return FR_OK;
    if (shader->vertices.count == 0) {
        if (!fr_list_resize(&shader->builder->scratch, &shader->vertices, model->positions.count))
            return FR_ERR_MEMORY;
        memset(shader->vertices.items, 0, shader->vertices.count * sizeof(smooth_vertex));
    }
    fr_vec3 normal = face_normal(model, face);
    double weight = fr_vec3_length(normal);
    uint32_t ordinal = (uint32_t)face.first + 1;
    for (size_t t = face.first; t < face.first + face.count; t++) {
        FR_TRY(fr_builder_tick(shader->builder, t));
        for (int k = 0; k < 3; k++) {
            smooth_vertex *vertex;
            FR_TRY(find_vertex(shader, model->triangles.items[t].points[k], face.group, &vertex));
            if (vertex->last_face != ordinal)
                *vertex =
                    (smooth_vertex){fr_vec3_add(vertex->sum, normal), vertex->weight + weight, face.group, ordinal};
        }
    }
    return FR_OK;
}

/* Whether a row is `source` with this normal. */
static bool can_reuse(const fr_model *model, uint32_t row, uint32_t source, const float normal[3])
{
    if (row == FR_NONE)
        return false;
    const float *held = row_at(model, row), *wanted = row_at(model, source);
    for (uint32_t k = 0; k < model->layout.stride; k++)
        if (held[k] != (k < 3 ? normal[k] : wanted[k]))
            return false;
    return true;
}

static fr_status set_normal(fr_shader *shader, fr_triangle *triangle, int corner, const float normal[3])
{
    const fr_model *model = shader->builder->model;
    uint32_t source = triangle->rows[corner], *known = &shader->point_rows[triangle->points[corner]];
    if (can_reuse(model, shader->latest_row, source, normal)) {
        *known = shader->latest_row;
    } else if (!can_reuse(model, *known, source, normal)) {
        float *row;
        *known = (uint32_t)(model->attributes.count / model->layout.stride);
        FR_TRY(fr_builder_add_rows(shader->builder, 1, &row));
        const float *rest = row_at(model, source);
        for (uint32_t k = 0; k < model->layout.stride; k++)
            row[k] = k < 3 ? normal[k] + 0.0F : rest[k]; /* Adding zero turns -0 into 0. */
    }
    triangle->rows[corner] = shader->latest_row = *known;
    return FR_OK;
}

/* Takes over the normal of a face at one of the triangle's points, or of the face before, if that is coplanar. */
static void snap_to_neighbour(const fr_shader *shader, const fr_triangle *triangle, float normal[3])
{
    for (int k = 0; k < 4; k++) {
        uint32_t row = k < 3 ? shader->point_rows[triangle->points[k]] : shader->latest_row;
        if (row == FR_NONE)
            continue;
        const float *other = row_at(shader->builder->model, row);
        if (fabsf(other[0] - normal[0]) + fabsf(other[1] - normal[1]) + fabsf(other[2] - normal[2]) <
            COPLANAR_DISTANCE) {
            memcpy(normal, other, 3 * sizeof *normal);
            return;
        }
    }
}

/* Zero if the group's faces disagree at the point, or this one faces against them. */
static fr_status find_smooth_normal(fr_shader *shader, uint32_t point, uint32_t group, fr_vec3 facing, float normal[3])
{
    smooth_vertex *vertex;
    FR_TRY(find_vertex(shader, point, group, &vertex));
    bool agrees =
        fr_vec3_length(vertex->sum) >= LEAST_AGREEMENT * vertex->weight && fr_vec3_dot(vertex->sum, facing) >= 0;
    fr_row_set_normal(normal, fr_vec3_scale(vertex->sum, agrees));
    return FR_OK;
}

fr_status fr_shader_shade(fr_shader *shader, fr_shaded_face face)
{
    fr_model *model = shader->builder->model;
    fr_vec3 facing = face_normal(model, face);
    float normal[3] = {0};
    if (face.group == 0) {
        fr_row_set_normal(normal, facing);
        snap_to_neighbour(shader, &model->triangles.items[face.first], normal);
    }
    for (size_t t = face.first; t < face.first + face.count; t++) {
        FR_TRY(fr_builder_tick(shader->builder, t));
        fr_triangle *triangle = &model->triangles.items[t];
        for (int k = 0; k < 3; k++) {
            if (!lacks_normal(row_at(model, triangle->rows[k])))
                continue;
            if (face.group)
                FR_TRY(find_smooth_normal(shader, triangle->points[k], face.group, facing, normal));
            if (!lacks_normal(normal))
                FR_TRY(set_normal(shader, triangle, k, normal));
        }
    }
    return FR_OK;
}
