#include "read/shading.h"

#include <string.h>

#include "base/pass.h"
#include "base/simd.h"

/* Faces whose normals are this close lie in one plane but for rounding. They take one normal, and so share vertices. */
#define COPLANAR_DISTANCE 5e-5F

/* Normals that add up to less than this share of their lengths belong to a fold, or to faces wound both ways. At the
 * corner of a tetrahedron the share is a third. */
#define LEAST_AGREEMENT 0.3

#define BATCH 64 /* Faces whose normals are found together, so that no read or division waits for another. */

typedef struct fr_given_row {
    float normal[3]; /* Infinite while there is no row. */
    uint32_t row;
} given_row;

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
static inline fr_vec3 face_normal(const fr_model *model, size_t first, size_t size)
{
    fr_vec3 sum = {{0, 0, 0}};
    for (size_t t = first; t < first + size; t++) {
        const uint32_t *points = model->triangles.items[t].points;
        const fr_vec3 *at = model->positions.items;
        sum = fr_vec3_add(
            sum, fr_vec3_cross(fr_vec3_sub(at[points[1]], at[points[0]]), fr_vec3_sub(at[points[2]], at[points[0]])));
    }
    return sum;
}

fr_status fr_shader_begin(fr_builder *builder, fr_shader *shader)
{
    size_t count = builder->model->positions.count + 1;
    *shader = (fr_shader){.builder = builder, .given = fr_arena_array(&builder->scratch, count, sizeof(given_row))};
    if (!shader->given)
        return FR_ERR_MEMORY;
    for (size_t p = 0; p < count; p++)
        shader->given[p] = (given_row){{INFINITY, INFINITY, INFINITY}, FR_NONE};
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
static fr_status gather_face(fr_shader *shader, size_t first, size_t size, uint32_t group)
{
    const fr_model *model = shader->builder->model;
    fr_vec3 normal = face_normal(model, first, size);
    double weight = fr_vec3_length(normal);
    uint32_t ordinal = (uint32_t)first + 1;
    for (size_t t = first; t < first + size; t++) {
        FR_TRY(fr_builder_tick(shader->builder, t));
        for (int k = 0; k < 3; k++) {
            smooth_vertex *vertex;
            FR_TRY(find_vertex(shader, model->triangles.items[t].points[k], group, &vertex));
            if (vertex->last_face != ordinal)
                *vertex = (smooth_vertex){fr_vec3_add(vertex->sum, normal), vertex->weight + weight, group, ordinal};
        }
    }
    return FR_OK;
}

fr_status fr_shader_gather(fr_shader *shader, fr_shaded_faces faces)
{
    if (faces.group && shader->vertices.count == 0) {
        if (!fr_list_resize(&shader->builder->scratch, &shader->vertices, shader->builder->model->positions.count))
            return FR_ERR_MEMORY;
        memset(shader->vertices.items, 0, shader->vertices.count * sizeof(smooth_vertex));
    }
    for (size_t f = 0; faces.group && f < faces.count; f++)
        FR_TRY(gather_face(shader, faces.first + f * faces.size, faces.size, faces.group));
    return FR_OK;
}

/* Whether a row is `source` with this normal. */
FR_SIMD_INLINE bool can_reuse(const fr_model *model, const given_row *given, uint32_t source, const float normal[3])
{
    if (given->normal[0] != normal[0] || given->normal[1] != normal[1] || given->normal[2] != normal[2])
        return false;
    const float *held = row_at(model, given->row), *wanted = row_at(model, source);
    for (uint32_t k = 3; k < model->layout.stride; k++)
        if (held[k] != wanted[k])
            return false;
    return true;
}

/* The state of a run of faces, which the compiler can keep in registers. */
typedef struct shading {
    fr_model *model;
    given_row *given, latest;
    uint32_t row_count;
} shading;

/* The latest row becomes `source` with this normal. */
FR_SIMD_INLINE fr_status give_row(shading *work, uint32_t point, uint32_t source, const float normal[3])
{
    fr_model *model = work->model;
    if (can_reuse(model, &work->latest, source, normal))
        return FR_OK;
    if (can_reuse(model, &work->given[point], source, normal)) {
        work->latest = work->given[point];
        return FR_OK;
    }
    if (!fr_list_resize(&model->arena, &model->attributes, model->attributes.count + model->layout.stride))
        return FR_ERR_MEMORY;
    float *row = row_at(model, work->row_count);
    /* Adding zero turns -0 into 0. */
    float x = row[0] = normal[0] + 0.0F, y = row[1] = normal[1] + 0.0F, z = row[2] = normal[2] + 0.0F;
    work->latest = (given_row){{x, y, z}, work->row_count++};
    for (uint32_t k = 3; k < model->layout.stride; k++)
        row[k] = row_at(model, source)[k];
    return FR_OK;
}

/* Takes over the normal of another face if that is coplanar. */
FR_SIMD_INLINE bool snap_to(given_row other, float normal[3])
{
    float x = other.normal[0], y = other.normal[1], z = other.normal[2];
    if (fabsf(x - normal[0]) + fabsf(y - normal[1]) + fabsf(z - normal[2]) >= COPLANAR_DISTANCE)
        return false;
    normal[0] = x;
    normal[1] = y;
    normal[2] = z;
    return true;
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

static fr_status shade_smooth(fr_shader *shader, shading *work, fr_shaded_faces faces)
{
    for (size_t first = faces.first; first < faces.first + faces.count * faces.size; first += faces.size) {
        fr_vec3 facing = face_normal(work->model, first, faces.size);
        for (size_t corner = 3 * first; corner < 3 * (first + faces.size); corner++) {
            FR_TRY(fr_builder_tick(shader->builder, corner));
            fr_triangle *triangle = &work->model->triangles.items[corner / 3];
            uint32_t point = triangle->points[corner % 3], *row = &triangle->rows[corner % 3];
            float normal[3] = {0};
            if (lacks_normal(row_at(work->model, *row)))
                FR_TRY(find_smooth_normal(shader, point, faces.group, facing, normal));
            if (lacks_normal(normal))
                continue;
            FR_TRY(give_row(work, point, *row, normal));
            work->given[point] = work->latest;
            *row = work->latest.row;
        }
    }
    return FR_OK;
}

FR_SIMD_INLINE fr_status flatten_triangle(shading *work, fr_triangle *triangle, const float normal[3])
{
    uint32_t done = FR_NONE; /* What the latest row was made from. */
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        uint32_t point = triangle->points[k], source = triangle->rows[k];
        if (source != done) {
            if (!lacks_normal(row_at(work->model, source)))
                continue;
            FR_TRY(give_row(work, point, source, normal));
            done = source;
        }
        work->given[point] = work->latest;
        triangle->rows[k] = work->latest.row;
    }
    return FR_OK;
}

/* Takes at most a batch. */
static fr_status shade_flat(fr_builder *builder, shading *state, fr_shaded_faces faces)
{
    shading work = *state;
    fr_triangle *triangles = work.model->triangles.items;
    fr_vec3 facings[BATCH];
    float normals[BATCH][3];
    for (size_t f = 0, t = faces.first; f < faces.count; f++, t += faces.size) {
        facings[f] = face_normal(work.model, t, faces.size);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            __builtin_prefetch(&work.given[triangles[t].points[k]]);
    }
    for (size_t f = 0; f < faces.count; f++)
        fr_row_set_normal(normals[f], facings[f]);
    for (size_t f = 0, first = faces.first; f < faces.count; f++, first += faces.size) {
        const uint32_t *points = triangles[first].points;
        float normal[3] = {normals[f][0], normals[f][1], normals[f][2]};
        if (!snap_to(work.given[points[0]], normal) && !snap_to(work.given[points[1]], normal) &&
            !snap_to(work.given[points[2]], normal))
            snap_to(work.latest, normal);
        for (size_t t = first; t < first + faces.size; t++) {
            FR_TRY(fr_builder_tick(builder, t));
            if (!lacks_normal(normal))
                FR_TRY(flatten_triangle(&work, &triangles[t], normal));
        }
    }
    *state = work;
    return FR_OK;
}

fr_status fr_shader_shade(fr_shader *shader, fr_shaded_faces faces)
{
    fr_model *model = shader->builder->model;
    given_row *latest = &shader->given[model->positions.count];
    shading work = {model, shader->given, *latest, (uint32_t)(model->attributes.count / model->layout.stride)};
    for (size_t f = 0; f < faces.count; f += BATCH) {
        fr_shaded_faces batch = {faces.first + f * faces.size, fr_pass_stretch_end(f, BATCH, faces.count) - f,
                                 faces.size, faces.group};
        FR_TRY(faces.group ? shade_smooth(shader, &work, batch) : shade_flat(shader->builder, &work, batch));
    }
    *latest = work.latest;
    return FR_OK;
}
