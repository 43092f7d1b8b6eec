#include "repair/normals.h"

#include <string.h>

#include "mesh/edges.h"
#include "mesh/tree.h"

#define CREASE_COSINE 0.766F

typedef struct facet {
    float normal[3]; /* Unit length, or zero without an area. */
    float weight;
} facet;

typedef struct fan_corner {
    uint32_t corner, source_row;
} fan_corner;

typedef struct shading {
    fr_arena *arena, scratch;
    fr_solid *solid;
    const float *source_rows;
    size_t stride;
    uint32_t row_count;
    const uint32_t *opposites;
    facet *facets;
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

/* Makes the rows of corners that have no crease between them. */
static fr_status shade_run(shading *work, const fan_corner *run, size_t count)
{
    fr_solid *solid = work->solid;
    bool is_missing = lacks_normal(source_row(work, run[0]));
    fr_vec3 normal = is_missing ? mean_normal(work, run, count) : fr_vec3_make(0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && can_share_row(work, run[i], run[0])) {
            *row_of(work, run[i]) = *row_of(work, run[0]);
        } else if (i > 1 && can_share_row(work, run[i], run[i - 1])) {
            *row_of(work, run[i]) = *row_of(work, run[i - 1]);
        } else {
            size_t used = solid->attributes.count;
            if (!fr_list_resize(work->arena, &solid->attributes, used + work->stride))
                return FR_ERR_MEMORY;
            float *row = memcpy(solid->attributes.items + used, source_row(work, run[i]), work->stride * sizeof *row);
            for (int k = 0; is_missing && k < 3; k++)
                row[k] = (float)normal.at[k];
            *row_of(work, run[i]) = work->row_count++;
        }
    }
    return FR_OK;
}

static fr_status shade_fan(shading *work, uint32_t corner)
{
    work->fan.count = 0;
    for (; !work->is_done[corner]; corner = fr_edge_next(work->opposites[corner])) {
        work->is_done[corner] = true;
        fan_corner member = {corner, work->solid->triangles.items[corner / 3].rows[corner % 3]};
        if (!fr_list_push(&work->scratch, &work->fan, member))
            return FR_ERR_MEMORY;
    }
    size_t count = work->fan.count, start = 0;
    while (start < count && !is_crease(work, work->fan.items[(start ? start : count) - 1], work->fan.items[start]))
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

static fr_status shade(fr_context *context, shading *work)
{
    fr_solid *solid = work->solid;
    size_t count = solid->triangles.count;
    work->facets = fr_arena_array(&work->scratch, count, sizeof *work->facets);
    work->is_done = fr_arena_zeroed(&work->scratch, count, 3);
    if (!work->facets || !work->is_done ||
        !fr_list_reserve(work->arena, &solid->attributes, solid->points.count * work->stride))
        return FR_ERR_MEMORY;
    for (size_t t = 0; t < count; t++) {
        fr_vec3 normal = fr_triangle_normal(solid, t), unit = fr_vec3_unit(normal);
        work->facets[t] = (facet){{(float)unit.x, (float)unit.y, (float)unit.z}, (float)fr_vec3_dot(normal, unit)};
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        FR_TRY(fr_context_tick(context, corner, 3 * count));
        if (!work->is_done[corner])
            FR_TRY(shade_fan(work, corner));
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
