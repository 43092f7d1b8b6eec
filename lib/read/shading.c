#include "read/shading.h"

#include <string.h>

#include "base/pass.h"
#include "base/random.h"
#include "mesh/packet.h"

/* Faces whose normals are this close lie in one plane but for rounding. They take one normal, and so share vertices. */
#define COPLANAR_DISTANCE 5e-5F

/* Normals that add up to less than this share of their lengths belong to a fold, or to faces wound both ways. At the
 * corner of a tetrahedron the share is a third. */
#define LEAST_AGREEMENT 0.3

#define BATCH 64 /* Faces whose normals are found together, so that no read or division waits for another. */

#define SCAN_TRIANGLES 32768
#define SAMPLE_COUNT 512

/* The bits of a normal, which is infinite while there is no row, and then the row's number. */
typedef struct fr_given_row {
    fr_four_ints lanes;
} given_row;

typedef struct fr_smooth_vertex {
    fr_vec3 sum;
    double weight;
    fr_four_floats normal; /* Zero if the faces disagree. */
    uint32_t group;        /* 0 until a face is gathered. */
    uint32_t last_face;    /* The first triangle, plus 1, of the last face gathered; FR_NONE once `normal` is set. */
} smooth_vertex;

/* Its length is twice the face's area. */
FR_SIMD_INLINE fr_vec3 face_normal(const fr_model *model, size_t first, size_t size)
{
    const fr_vec3 *at = model->positions.items;
    const uint32_t *points = model->triangles.items[first].points;
    fr_vec3 sum = fr_vec3_normal(at[points[0]], at[points[1]], at[points[2]]);
    for (size_t t = first + 1; t < first + size; t++) {
        points = model->triangles.items[t].points;
        sum = fr_vec3_add(sum, fr_vec3_normal(at[points[0]], at[points[1]], at[points[2]]));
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
        shader->given[p] = (given_row){(fr_four_ints)(fr_four_floats){INFINITY, INFINITY, INFINITY, 0}};
    return FR_OK;
}

static fr_status find_shared_vertex(fr_shader *shader, uint32_t point, uint32_t group, smooth_vertex **vertex)
{
    fr_arena *scratch = &shader->builder->scratch;
    uint32_t key[2] = {point, group}, number;
    FR_TRY(fr_numbering_intern(&shader->shared, scratch, key, sizeof key, &number));
    size_t index = shader->builder->model->positions.count + number;
    if (index == shader->vertices.count && !fr_list_push(scratch, &shader->vertices, (smooth_vertex){.group = group}))
        return FR_ERR_MEMORY;
    *vertex = &shader->vertices.items[index];
    return FR_OK;
}

FR_SIMD_INLINE fr_status find_vertex(fr_shader *shader, uint32_t point, uint32_t group, smooth_vertex **vertex)
{
    *vertex = &shader->vertices.items[point];
    uint32_t known = (*vertex)->group;
    (*vertex)->group = known ? known : group;
    return (*vertex)->group == group ? FR_OK : find_shared_vertex(shader, point, group, vertex);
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
            if (vertex->last_face == ordinal)
                continue;
            vertex->sum = fr_vec3_add(vertex->sum, normal);
            vertex->weight += weight;
            vertex->last_face = ordinal;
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

/* The state of a run of faces, which the compiler can keep in registers. */
typedef struct shading {
    fr_model *model;
    size_t stride;
    given_row *given;
    fr_four_ints latest;
    int32_t row_count;
    size_t facet_count;
} shading;

FR_SIMD_INLINE float *row_at(const shading *work, uint32_t row)
{
    return work->model->attributes.items + row * work->stride;
}

/* Whether a given row is `source` with this normal. */
FR_SIMD_INLINE bool can_reuse(const shading *work, fr_four_ints given, uint32_t source, fr_four_floats normal)
{
    if (fr_four_signs(given != (fr_four_ints)normal) & 7)
        return false;
    for (size_t k = 3; k < work->stride; k++)
        if (row_at(work, (uint32_t)given[3])[k] != row_at(work, source)[k])
            return false;
    return true;
}

/* The latest row becomes `source` with this normal. */
FR_SIMD_INLINE fr_status give_row(shading *work, uint32_t point, uint32_t source, fr_four_floats normal)
{
    if (can_reuse(work, work->latest, source, normal))
        return FR_OK;
    work->latest = work->given[point].lanes;
    if (can_reuse(work, work->latest, source, normal))
        return FR_OK;
    fr_model *model = work->model;
    if (!fr_list_resize(&model->arena, &model->attributes, ((size_t)work->row_count + 1) * work->stride))
        return FR_ERR_MEMORY;
    float *row = memcpy(row_at(work, (uint32_t)work->row_count), &normal, 3 * sizeof *row);
    for (size_t k = 3; k < work->stride; k++)
        row[k] = row_at(work, source)[k];
    work->latest = (fr_four_ints)normal | (fr_four_ints){0, 0, 0, work->row_count++};
    return FR_OK;
}

/* Zero if the direction is zero or not finite. No lane is -0. */
FR_SIMD_INLINE fr_four_floats make_normal(fr_vec3 direction)
{
    double length = fr_vec3_length(direction);
    if (!(length > 0 && length < INFINITY))
        return (fr_four_floats){0};
    fr_vec3 unit = fr_vec3_scale(direction, 1 / length);
    return (fr_four_floats){(float)unit.x, (float)unit.y, (float)unit.z, 0} + 0.0F;
}

FR_SIMD_INLINE bool is_zero(fr_four_floats normal)
{
    return !fr_four_signs((fr_four_ints)normal != 0);
}

/* Takes over the normal of a face at one of the triangle's points, or of the face before, if that is coplanar. */
FR_SIMD_INLINE fr_four_floats snap_to_neighbour(const shading *work, const uint32_t points[3], fr_four_floats normal)
{
    fr_four_ints axes[4] = {work->given[points[0]].lanes, work->given[points[1]].lanes, work->given[points[2]].lanes,
                            work->latest};
    fr_four_transpose(axes);
    fr_four_floats distances = {0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        distances += (fr_four_floats)((fr_four_ints)((fr_four_floats)axes[k] - normal[k]) & INT32_MAX);
    unsigned near = fr_four_signs(distances < COPLANAR_DISTANCE);
    if (!near)
        return normal;
    fr_four_ints other = near & 7 ? work->given[points[__builtin_ctz(near)]].lanes : work->latest;
    return (fr_four_floats)(other & (fr_four_ints){-1, -1, -1, 0});
}

/* Gives no normal if the group's faces disagree at the point, or this one faces against them. */
FR_SIMD_INLINE fr_status find_smooth_normal(fr_shader *shader, uint32_t point, uint32_t group, fr_vec3 facing,
                                            fr_four_floats *normal)
{
    smooth_vertex *vertex;
    FR_TRY(find_vertex(shader, point, group, &vertex));
    if (vertex->last_face != FR_NONE) {
        bool agrees = fr_vec3_length(vertex->sum) >= LEAST_AGREEMENT * vertex->weight;
        vertex->normal = make_normal(fr_vec3_scale(vertex->sum, agrees));
        vertex->last_face = FR_NONE;
    }
    if (fr_vec3_dot(vertex->sum, facing) >= 0)
        *normal = vertex->normal;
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
            fr_four_floats normal = {0};
            if (fr_row_lacks_normal(row_at(work, *row)))
                FR_TRY(find_smooth_normal(shader, point, faces.group, facing, &normal));
            if (is_zero(normal))
                continue;
            FR_TRY(give_row(work, point, *row, normal));
            work->given[point].lanes = work->latest;
            *row = (uint32_t)work->latest[3];
        }
    }
    return FR_OK;
}

FR_SIMD_INLINE fr_status flatten_triangle(shading *work, fr_triangle *triangle, fr_four_floats normal)
{
    uint32_t done = FR_NONE, next = (uint32_t)work->row_count; /* `done` is what the latest row was made from. */
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        uint32_t point = triangle->points[k], source = triangle->rows[k];
        if (source != done) {
            if (!fr_row_lacks_normal(row_at(work, source)))
                continue;
            FR_TRY(give_row(work, point, source, normal));
            done = source;
        }
        work->given[point].lanes = work->latest;
        triangle->rows[k] = (uint32_t)work->latest[3];
    }
    work->facet_count += triangle->rows[0] == next && triangle->rows[1] == next && triangle->rows[2] == next;
    return FR_OK;
}

FR_SIMD_INLINE void prefetch_points(const shading *work, size_t triangle)
{
    const fr_model *model = work->model;
    if (triangle >= model->triangles.count)
        return;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        uint32_t point = model->triangles.items[triangle].points[k];
        __builtin_prefetch(&model->positions.items[point].x);
        __builtin_prefetch(&model->positions.items[point].z);
        __builtin_prefetch(&work->given[point]);
    }
}

/* Takes at most a batch. */
static fr_status shade_flat(fr_builder *builder, shading *state, fr_shaded_faces faces)
{
    shading work = *state;
    fr_triangle *triangles = work.model->triangles.items;
    fr_vec3 facings[BATCH];
    fr_four_floats normals[BATCH];
    for (size_t f = 0; f < faces.count; f++)
        facings[f] = face_normal(work.model, faces.first + f * faces.size, faces.size);
    for (size_t f = 0; f < faces.count; f++)
        normals[f] = make_normal(facings[f]);
    for (size_t f = 0, first = faces.first; f < faces.count; f++, first += faces.size) {
        fr_four_floats normal = snap_to_neighbour(&work, triangles[first].points, normals[f]);
        for (size_t t = first; t < first + faces.size; t++) {
            FR_TRY(fr_builder_tick(builder, t));
            prefetch_points(&work, t + BATCH);
            if (!is_zero(normal))
                FR_TRY(flatten_triangle(&work, &triangles[t], normal));
        }
    }
    *state = work;
    return FR_OK;
}

/* Few of a scan's triangles lie in the plane of the one before. */
static bool is_scan(const fr_model *model)
{
    size_t coplanar_count = 0;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        size_t t = 1 + fr_scramble(i) % (model->triangles.count - 1);
        fr_four_floats gap = make_normal(face_normal(model, t, 1)) - make_normal(face_normal(model, t - 1, 1));
        coplanar_count += fabsf(gap[0]) + fabsf(gap[1]) + fabsf(gap[2]) < COPLANAR_DISTANCE;
    }
    return 16 * coplanar_count <= SAMPLE_COUNT;
}

bool fr_shading_put_off(fr_model *model)
{
    bool is_bare = model->attributes.count == 3 && fr_row_lacks_normal(model->attributes.items);
    model->is_faceted = model->is_unshaded = is_bare && model->triangles.count > SCAN_TRIANGLES && is_scan(model);
    return model->is_unshaded;
}

fr_status fr_shader_shade(fr_shader *shader, fr_shaded_faces faces)
{
    fr_model *model = shader->builder->model;
    given_row *latest = &shader->given[model->positions.count];
    size_t stride = model->layout.stride;
    shading work = {model, stride, shader->given, latest->lanes, (int32_t)(model->attributes.count / stride), 0};
    for (size_t f = 0; f < faces.count; f += BATCH) {
        fr_shaded_faces batch = {faces.first + f * faces.size, fr_pass_stretch_end(f, BATCH, faces.count) - f,
                                 faces.size, faces.group};
        FR_TRY(faces.group ? shade_smooth(shader, &work, batch) : shade_flat(shader->builder, &work, batch));
    }
    latest->lanes = work.latest;
    shader->facet_count += work.facet_count;
    model->is_faceted = 16 * shader->facet_count >= 15 * model->triangles.count;
    return FR_OK;
}
