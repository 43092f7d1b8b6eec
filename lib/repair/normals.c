#include "repair/normals.h"

#include <string.h>

#include "mesh/edges.h"
#include "mesh/tree.h"

#define CREASE_COSINE 0.766F
#define HALF_CREASE_COSINE 0.94F

typedef struct facet {
    float normal[3]; /* Unit length, or zero without an area. */
    float weight;
} facet;

typedef struct fan_corner {
    uint32_t corner, source_row;
} fan_corner;

/* Most points need one row only, which is found without walking round them. */
typedef struct hub {
    float normal[3];
    uint32_t row, material; /* Of its first corner. The row is the source's until the hub is shaded. */
    bool is_used, needs_walk;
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

/* Whether one normal cannot be made for both of two neighbouring corners. */
static inline bool is_crease(const shading *work, fan_corner a, fan_corner b)
{
    bool is_missing = lacks_normal(source_row(work, a));
    if (a.source_row != b.source_row && is_missing != lacks_normal(source_row(work, b)))
        return true;
    const float *m = work->facets[a.corner / 3].normal, *n = work->facets[b.corner / 3].normal;
    return is_missing && m[0] * n[0] + m[1] * n[1] + m[2] * n[2] < CREASE_COSINE;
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
        const facet *face = &work->facets[run[i].corner / 3];
        sum = fr_vec3_step(sum, fr_vec3_make(face->normal[0], face->normal[1], face->normal[2]), face->weight);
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
    for (size_t k = 0; k < work->stride; k++)
        row[k] = k < 3 && lacks_normal(source) ? (float)normal.at[k] : source[k];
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

static void gather_triangle(shading *work, size_t t)
{
    const fr_triangle *triangle = &work->solid->triangles.items[t];
    fr_vec3 normal = fr_triangle_normal(work->solid, t), unit = fr_vec3_unit(normal);
    work->facets[t] = (facet){{(float)unit.x, (float)unit.y, (float)unit.z}, (float)fr_vec3_dot(normal, unit)};
    for (int k = 0; k < 3; k++) {
        hub *point = &work->hubs[triangle->points[k]];
        /* Without branches, which could not be predicted. */
        uint32_t if_first = (uint32_t)point->is_used - 1;
        point->row |= triangle->rows[k] & if_first;
        point->material |= triangle->material & if_first;
        point->is_used = true;
        point->needs_walk |= ((point->row ^ triangle->rows[k]) | (point->material ^ triangle->material)) != 0;
        point->normal[0] += (float)normal.x;
        point->normal[1] += (float)normal.y;
        point->normal[2] += (float)normal.z;
    }
}

/* Triangles that are all within half the crease angle of their mean have no crease between them. */
static void check_smoothness(shading *work, size_t t)
{
    const float *m = work->facets[t].normal;
    for (int k = 0; k < 3; k++) {
        hub *point = &work->hubs[work->solid->triangles.items[t].points[k]];
        const float *n = point->normal;
        point->needs_walk |= m[0] * n[0] + m[1] * n[1] + m[2] * n[2] < HALF_CREASE_COSINE;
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
        float *normal = work->hubs[p].normal;
        fr_vec3 unit = fr_vec3_unit(fr_vec3_make(normal[0], normal[1], normal[2]));
        for (int k = 0; k < 3; k++)
            normal[k] = (float)unit.at[k];
    }
    for (size_t t = 0; t < count; t++)
        check_smoothness(work, t);
    for (size_t p = 0; p < point_count; p++) {
        hub *point = &work->hubs[p];
        fr_vec3 normal = fr_vec3_make(point->normal[0], point->normal[1], point->normal[2]);
        if (point->is_used && !point->needs_walk)
            FR_TRY(add_row(work, work->source_rows + point->row * work->stride, normal, &point->row));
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
    if (!work->facets || !work->hubs || !work->is_done ||
        !fr_list_reserve(work->arena, &solid->attributes, solid->points.count * work->stride))
        return FR_ERR_MEMORY;
    FR_TRY(shade_hubs(context, work));
    for (uint32_t t = 0; t < count; t++) {
        FR_TRY(fr_context_tick(context, count + t, 2 * count));
        fr_triangle *triangle = &solid->triangles.items[t];
        for (uint32_t k = 0; k < 3; k++) {
            const hub *point = &work->hubs[triangle->points[k]];
            if (!point->needs_walk)
                triangle->rows[k] = point->row;
            else if (!work->is_done[3 * t + k])
                FR_TRY(shade_fan(work, 3 * t + k));
        }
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
