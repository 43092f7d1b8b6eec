#include "repair/normals.h"

#include <string.h>

#include "mesh/edges.h"
#include "mesh/tree.h"

#define CREASE_COSINE 0.766F
#define HALF_CREASE_COSINE 0.94F

typedef float four_floats __attribute__((vector_size(16)));
typedef uint32_t four_words __attribute__((vector_size(16)));

/* A triangle's normal, of unit length or zero without an area, and then its weight. */
typedef four_floats facet;

typedef struct fan_corner {
    uint32_t corner, source_row;
} fan_corner;

/* Most points need one row only, which is found without walking round them. */
typedef struct hub {
    four_floats normal;
    four_words seen; /* The bits that are set in any of its corners' rows and materials, then those that are clear. */
} hub;

typedef struct shading {
    fr_arena *arena, scratch;
    fr_solid *solid;
    const float *source_rows;
    size_t stride;
    uint32_t row_count;
    const uint32_t *opposites;
    facet *facets;
    hub *hubs;
    uint32_t *hub_rows;      /* For each point its only row, or FR_NONE if it needs a walk. */
    uint8_t *is_done;        /* For each corner. */
    FR_LIST(fan_corner) fan; /* The corners round one point, in order. */
} shading;

static inline const float *source_row(const shading *work, fan_corner member)
{
    return work->source_rows + member.source_row * work->stride;
}

static inline bool lacks_normal(const float *row)
{
    return row[0] == 0 && row[1] == 0 && row[2] == 0;
}

static inline float dot(four_floats a, four_floats b)
{
    four_floats products = a * b;
    four_floats sums = products + __builtin_shufflevector(products, products, 1, 1, 1, 1);
    return (sums + __builtin_shufflevector(products, products, 2, 2, 2, 2))[0];
}

/* Whether one normal cannot be made for both of two neighbouring corners. */
static inline bool is_crease(const shading *work, fan_corner a, fan_corner b)
{
    bool is_missing = lacks_normal(source_row(work, a));
    if (a.source_row != b.source_row && is_missing != lacks_normal(source_row(work, b)))
        return true;
    return is_missing && dot(work->facets[a.corner / 3], work->facets[b.corner / 3]) < CREASE_COSINE;
}

static inline bool can_share_row(const shading *work, fan_corner a, fan_corner b)
{
    const fr_triangle *triangles = work->solid->triangles.items;
    return triangles[a.corner / 3].material == triangles[b.corner / 3].material &&
           (a.source_row == b.source_row ||
            memcmp((const char *)source_row(work, a), source_row(work, b), work->stride * sizeof(float)) == 0);
}

static inline uint32_t *row_of(const shading *work, fan_corner member)
{
    return &work->solid->triangles.items[member.corner / 3].rows[member.corner % 3];
}

static fr_vec3 mean_normal(const shading *work, const fan_corner *run, size_t count)
{
    fr_vec3 sum = {{0, 0, 0}};
    for (size_t i = 0; i < count; i++) {
        facet face = work->facets[run[i].corner / 3];
        sum = fr_vec3_step(sum, fr_vec3_make(face[0], face[1], face[2]), face[3]);
    }
    /* Triangles without an area are never seen, so any direction serves. */
    return fr_vec3_dot(sum, sum) > 0 ? fr_vec3_unit(sum) : fr_vec3_make(0, 0, 1);
}

/* `normal` is used only if the source has none. */
static inline fr_status add_row(shading *work, const float *source, fr_vec3 normal, uint32_t *number)
{
    fr_solid *solid = work->solid;
    size_t used = solid->attributes.count;
    if (!fr_list_resize(work->arena, &solid->attributes, used + work->stride))
        return FR_ERR_MEMORY;
    float *row = solid->attributes.items + used;
    bool is_missing = lacks_normal(source);
    row[0] = is_missing ? (float)normal.x : source[0];
    row[1] = is_missing ? (float)normal.y : source[1];
    row[2] = is_missing ? (float)normal.z : source[2];
    for (size_t k = 3; k < work->stride; k++)
        row[k] = source[k];
    *number = work->row_count++;
    return FR_OK;
}

/* Makes the rows of corners that have no crease between them. */
static fr_status shade_run(shading *work, const fan_corner *run, size_t count)
{
    bool is_missing = lacks_normal(source_row(work, run[0]));
    fr_vec3 normal = is_missing ? mean_normal(work, run, count) : fr_vec3_make(0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && can_share_row(work, run[i], run[0])) {
            *row_of(work, run[i]) = *row_of(work, run[0]);
        } else if (i > 1 && can_share_row(work, run[i], run[i - 1])) {
            *row_of(work, run[i]) = *row_of(work, run[i - 1]);
        } else {
            FR_TRY(add_row(work, source_row(work, run[i]), normal, row_of(work, run[i])));
        }
    }
    return FR_OK;
}

/* Lists the corners from one on, until the walk is round or meets a boundary. */
static fr_status gather_fan(shading *work, uint32_t first, bool *is_open)
{
    work->fan.count = 0;
    uint32_t corner = first;
    do {
        work->is_done[corner] = true;
        fan_corner member = {corner, work->solid->triangles.items[corner / 3].rows[corner % 3]};
        if (!fr_list_push(&work->scratch, &work->fan, member))
            return FR_ERR_MEMORY;
        *is_open = work->opposites[corner] == FR_NONE;
        corner = *is_open ? first : fr_edge_next(work->opposites[corner]);
    } while (corner != first);
    return FR_OK;
}

static fr_status shade_fan(shading *work, uint32_t corner)
{
    bool is_open;
    FR_TRY(gather_fan(work, corner, &is_open));
    if (is_open) {
        while (work->opposites[fr_edge_previous(corner)] != FR_NONE)
            corner = work->opposites[fr_edge_previous(corner)];
        FR_TRY(gather_fan(work, corner, &is_open));
    }
    size_t count = work->fan.count, start = 0;
    while (!is_open && start < count &&
           !is_crease(work, work->fan.items[(start ? start : count) - 1], work->fan.items[start]))
        start++;
    if (start == count)
        return shade_run(work, work->fan.items, count);

    /* The corners before the first crease continue the last run. */
    if (!fr_list_reserve(&work->scratch, &work->fan, count + start))
        return FR_ERR_MEMORY;
    fan_corner *fan = work->fan.items;
    memcpy(fan + count, fan, start * sizeof *fan);
    for (size_t end = start + count, i = start + 1; i <= end; i++)
        if (i == end || is_crease(work, fan[i - 1], fan[i])) {
            FR_TRY(shade_run(work, fan + start, i - start));
            start = i;
        }
    return FR_OK;
}

/* The vector at unit length, and then its length. Normals have 50 bits at most, so their squares fit a float. */
static inline facet split_length(four_floats vector)
{
    float square = dot(vector, vector), length = sqrtf(square);
    if (square > 0)
        vector /= length;
    vector[3] = length;
    return vector;
}

static inline void gather_triangle(shading *work, size_t t)
{
    const fr_triangle *triangle = &work->solid->triangles.items[t];
    fr_exact_normal exact = fr_triangle_exact_normal(work->solid, t);
    four_floats normal = {(float)exact.x, (float)exact.y, (float)exact.z, 0};
    work->facets[t] = split_length(normal);
    hub *hubs = work->hubs;
    uint32_t material = triangle->material;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        hub *point = &hubs[triangle->points[k]];
        uint32_t row = triangle->rows[k];
        point->normal += normal;
        point->seen |= (four_words){row, material, row, material} ^ (four_words) { 0, 0, UINT32_MAX, UINT32_MAX };
    }
}

/* Triangles that are all within half the crease angle of their mean have no crease between them. */
static inline void check_smoothness(shading *work, size_t t)
{
    facet face = work->facets[t];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        uint32_t point = work->solid->triangles.items[t].points[k];
        if (dot(face, work->hubs[point].normal) < HALF_CREASE_COSINE)
            work->hub_rows[point] = FR_NONE;
    }
}

static fr_status shade_hubs(fr_context *context, shading *work)
{
    size_t count = work->solid->triangles.count, point_count = work->solid->points.count;
    for (size_t t = 0; t < count; t++) {
        FR_TRY(fr_context_tick(context, t, 2 * count));
        gather_triangle(work, t);
    }
    for (size_t p = 0; p < point_count; p++) {
        four_words seen = work->hubs[p].seen;
        bool is_alike = seen[0] == ~seen[2] && seen[1] == ~seen[3];
        work->hub_rows[p] = is_alike ? seen[0] : FR_NONE;
        work->hubs[p].normal = split_length(work->hubs[p].normal);
    }
    for (size_t t = 0; t < count; t++)
        check_smoothness(work, t);
    for (size_t p = 0; p < point_count; p++) {
        four_floats normal = work->hubs[p].normal;
        uint32_t *row = &work->hub_rows[p];
        if (*row != FR_NONE)
            FR_TRY(add_row(work, work->source_rows + *row * work->stride, fr_vec3_make(normal[0], normal[1], normal[2]),
                           row));
    }
    return FR_OK;
}

/* Gives a triangle its hubs' rows, and walks round its other points. */
static inline fr_status shade_triangle(shading *work, uint32_t t)
{
    fr_triangle *triangle = &work->solid->triangles.items[t];
#pragma GCC unroll 3
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t row = work->hub_rows[triangle->points[k]];
        if (row != FR_NONE)
            triangle->rows[k] = row;
        else if (!work->is_done[3 * t + k])
            FR_TRY(shade_fan(work, 3 * t + k));
    }
    return FR_OK;
}

static fr_status shade(fr_context *context, shading *work)
{
    fr_solid *solid = work->solid;
    size_t count = solid->triangles.count;
    work->facets = fr_arena_array(&work->scratch, count, sizeof *work->facets);
    work->is_done = fr_arena_zeroed(&work->scratch, count, 3);
    work->hubs = fr_arena_zeroed(&work->scratch, solid->points.count, sizeof *work->hubs);
    work->hub_rows = fr_arena_array(&work->scratch, solid->points.count, sizeof *work->hub_rows);
    if (!work->hub_rows || !work->facets || !work->hubs || !work->is_done ||
        !fr_list_reserve(work->arena, &solid->attributes, solid->points.count * work->stride))
        return FR_ERR_MEMORY;
    FR_TRY(shade_hubs(context, work));
    for (uint32_t t = 0; t < count; t++) {
        FR_TRY(fr_context_tick(context, count + t, 2 * count));
        FR_TRY(shade_triangle(work, t));
    }
    return FR_OK;
}

fr_status fr_normals_complete(fr_context *context, fr_arena *arena, fr_solid *solid, const float *source_rows,
                              const uint32_t *opposites)
{
    shading work = {.arena = arena,
                    .scratch = fr_arena_make(context),
                    .solid = solid,
                    .source_rows = source_rows,
                    .stride = solid->model->layout.stride,
                    .opposites = opposites};
    fr_status status = shade(context, &work);
    fr_arena_release(&work.scratch);
    return status;
}
