#include "read/shading.h"

#include <string.h>

#include "base/pass.h"
#include "mesh/packet.h"

/* Faces whose normals are this close lie in one plane but for rounding. They take one normal, and so share vertices. */
#define COPLANAR_DISTANCE 5e-5F

/* Normals that add up to less than this share of their lengths belong to a fold, or to faces wound both ways. At the
 * corner of a tetrahedron the share is a third. */
#define LEAST_AGREEMENT 0.3

#define BATCH 64 /* Faces whose normals are found together, so that no read or division waits for another. */
#define POLLED_CORNERS 65536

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
    float *rows;
    size_t stride;
    given_row *given;
    fr_four_ints latest;
    int32_t row_count;
    size_t facet_count;
} shading;

FR_SIMD_INLINE float *row_at(const shading *work, uint32_t row)
{
    return work->rows + row * work->stride;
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

/* The latest row becomes a new one: `source` with this normal. The attributes must have room for it. */
FR_SIMD_INLINE void add_row(shading *work, uint32_t source, fr_four_floats normal)
{
    float *row = memcpy(row_at(work, (uint32_t)work->row_count), &normal, 3 * sizeof *row);
    for (size_t k = 3; k < work->stride; k++)
        row[k] = row_at(work, source)[k];
    work->latest = (fr_four_ints)normal | (fr_four_ints){0, 0, 0, work->row_count++};
}

/* The same, but an equal row will do if it is the latest or the point's. */
FR_SIMD_INLINE void give_row(shading *work, uint32_t point, uint32_t source, fr_four_floats normal)
{
    if (can_reuse(work, work->latest, source, normal))
        return;
    work->latest = work->given[point].lanes;
    if (!can_reuse(work, work->latest, source, normal))
        add_row(work, source, normal);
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

/* Takes over the normal of a face at one of the triangle's points, or of the face before. False if none is coplanar. */
FR_SIMD_INLINE bool snap_to_neighbour(const shading *work, const uint32_t points[3], fr_four_floats *normal)
{
    fr_four_ints axes[4] = {work->given[points[0]].lanes, work->given[points[1]].lanes, work->given[points[2]].lanes,
                            work->latest};
    fr_four_transpose(axes);
    fr_four_floats distances = {0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        distances += (fr_four_floats)((fr_four_ints)((fr_four_floats)axes[k] - (*normal)[k]) & INT32_MAX);
    unsigned near = fr_four_signs(distances < COPLANAR_DISTANCE);
    if (!near)
        return false;
    fr_four_ints other = near & 7 ? work->given[points[__builtin_ctz(near)]].lanes : work->latest;
    *normal = (fr_four_floats)(other & (fr_four_ints){-1, -1, -1, 0});
    return true;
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
            fr_triangle *triangle = &work->model->triangles.items[corner / 3];
            uint32_t point = triangle->points[corner % 3], *row = &triangle->rows[corner % 3];
            fr_four_floats normal = {0};
            if (fr_row_lacks_normal(row_at(work, *row)))
                FR_TRY(find_smooth_normal(shader, point, faces.group, facing, &normal));
            if (is_zero(normal))
                continue;
            give_row(work, point, *row, normal);
            work->given[point].lanes = work->latest;
            *row = (uint32_t)work->latest[3];
        }
    }
    return FR_OK;
}

/* `is_new` tells that no row around has this normal. */
FR_SIMD_INLINE void flatten_triangle(shading *work, fr_triangle *triangle, fr_four_floats normal, bool is_new)
{
    const fr_triangle old = {{triangle->points[0], triangle->points[1], triangle->points[2]},
                             {triangle->rows[0], triangle->rows[1], triangle->rows[2]},
                             0};
    if (is_new && old.rows[0] == old.rows[1] && old.rows[0] == old.rows[2] &&
        fr_row_lacks_normal(row_at(work, old.rows[0]))) {
        triangle->rows[0] = triangle->rows[1] = triangle->rows[2] = (uint32_t)work->row_count;
        add_row(work, old.rows[0], normal);
        work->given[old.points[0]].lanes = work->given[old.points[1]].lanes = work->given[old.points[2]].lanes =
            work->latest;
        work->facet_count++;
        return;
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        if (fr_row_lacks_normal(row_at(work, old.rows[k]))) {
            give_row(work, old.points[k], old.rows[k], normal);
            work->given[old.points[k]].lanes = work->latest;
            triangle->rows[k] = (uint32_t)work->latest[3];
        }
}

/* make_normal of four directions, which are given axis by axis. */
FR_SIMD_INLINE void make_four_normals(const double *x, const double *y, const double *z, fr_four_ints normals[4])
{
    fr_doubles axes[3] = {fr_doubles_at(x, 0), fr_doubles_at(y, 0), fr_doubles_at(z, 0)};
    fr_doubles squares = axes[0] * axes[0] + axes[1] * axes[1] + axes[2] * axes[2], lengths;
    for (int i = 0; i < 4; i++)
        lengths[i] = sqrt(squares[i]);
    fr_doubles factors = 1 / lengths;
    fr_four_floats ones = __builtin_convertvector(factors * lengths, fr_four_floats); /* Or NaN. */
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        normals[k] = (fr_four_ints)(__builtin_convertvector(axes[k] * factors, fr_four_floats) + 0.0F) & (ones > 0);
    normals[3] = (fr_four_ints){0};
    fr_four_transpose(normals);
}

FR_SIMD_INLINE void prefetch_points(const shading *work, const fr_triangle *triangle)
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        __builtin_prefetch(&work->model->positions.items[triangle->points[k]].y);
        __builtin_prefetch(&work->given[triangle->points[k]]);
    }
}

/* Takes at most a batch. */
static void shade_flat(shading *state, fr_shaded_faces faces)
{
    shading work = *state;
    fr_triangle *triangles = work.model->triangles.items + faces.first;
    size_t ahead =
        faces.first + (faces.count + BATCH) * faces.size <= work.model->triangles.count ? BATCH * faces.size : 0;
    double facings[3][BATCH + 4];
    fr_four_ints normals[BATCH];
    for (size_t f = 0; f < faces.count; f++) {
        fr_vec3 facing = face_normal(work.model, faces.first + f * faces.size, faces.size);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            facings[k][f] = facing.at[k];
    }
    for (int k = 0; k < 3; k++)
        fr_doubles_at(facings[k], faces.count) = (fr_doubles){0};
    for (size_t f = 0; f < faces.count; f += 4)
        make_four_normals(facings[0] + f, facings[1] + f, facings[2] + f, normals + f);
    for (size_t f = 0; f < faces.count; f++, triangles += faces.size) {
        fr_four_floats normal = (fr_four_floats)normals[f];
        prefetch_points(&work, triangles + ahead);
        bool is_new = !snap_to_neighbour(&work, triangles->points, &normal);
        for (size_t t = 0; t < faces.size && !is_zero(normal); t++)
            flatten_triangle(&work, &triangles[t], normal, is_new && t == 0);
    }
    *state = work;
}

fr_status fr_shader_shade(fr_shader *shader, fr_shaded_faces faces)
{
    fr_model *model = shader->builder->model;
    given_row *latest = &shader->given[model->positions.count];
    size_t stride = model->layout.stride;
    shading work = {model, NULL, stride, shader->given, latest->lanes, (int32_t)(model->attributes.count / stride), 0};
    for (size_t f = 0; f < faces.count; f += BATCH) {
        fr_shaded_faces batch = {faces.first + f * faces.size, fr_pass_stretch_end(f, BATCH, faces.count) - f,
                                 faces.size, faces.group};
        size_t corner_count = 3 * batch.count * batch.size;
        if (3 * batch.first % POLLED_CORNERS + corner_count >= POLLED_CORNERS)
            FR_TRY(fr_context_check(shader->builder->context));
        if (!fr_list_reserve(&model->arena, &model->attributes, model->attributes.count + corner_count * stride))
            return FR_ERR_MEMORY;
        work.rows = model->attributes.items;
        if (faces.group)
            FR_TRY(shade_smooth(shader, &work, batch));
        else
            shade_flat(&work, batch);
        model->attributes.count = (size_t)work.row_count * stride;
    }
    latest->lanes = work.latest;
    shader->facet_count += work.facet_count;
    model->is_faceted = 16 * shader->facet_count >= 15 * model->triangles.count;
    return FR_OK;
}
