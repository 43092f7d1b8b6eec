/* A convex collider for each fragment. */
#include "base/parallel.h"
#include "physics/hull.h"
#include "physics/physics.h"

#define SLACK 4          /* In steps: how far rounding may put a point beyond a face. */
#define LEAST_DEPTH 1024 /* In steps: a thinner fragment is never its own hull, since the slack would matter. */

typedef struct collider_job {
    fr_fragment *fragments;
    fr_collider *colliders;
    fr_hull *hulls; /* For each lane, as is `kept`. */
    fr_arena *kept;
    uint32_t limit;
    bool may_share, is_compound;
} collider_job;

/* Whether the fragment lies behind the plane through the triangle's first corner, and at least LEAST_DEPTH thick. */
static bool is_behind(const fr_fragment *fragment, uint32_t triangle, fr_vec3 normal)
{
    double low = INFINITY, high = -INFINITY;
    for (uint32_t i = 0; i < fragment->point_count; i++) {
        double height = fr_vec3_dot(normal, fr_point_vector(fragment->points[i]));
        low = fr_min(low, height);
        high = fr_max(high, height);
    }
    double level = fr_vec3_dot(normal, fr_point_vector(fragment->points[fragment->triangles[triangle].at[0]]));
    return high - level <= SLACK && level - low >= LEAST_DEPTH;
}

static bool is_convex(const fr_fragment *fragment)
{
    if (fragment->triangle_count + 4 != 2 * fragment->point_count)
        return false;
    for (uint32_t i = 0; i < fragment->shaded_triangle_count; i++) {
        const uint32_t *at = fragment->triangles[i].at;
        fr_vec3 a = fr_point_vector(fragment->points[at[0]]), b = fr_point_vector(fragment->points[at[1]]),
                c = fr_point_vector(fragment->points[at[2]]);
        if (!is_behind(fragment, i, fr_vec3_unit(fr_vec3_cross(fr_vec3_sub(b, a), fr_vec3_sub(c, a)))))
            return false;
    }
    for (uint32_t i = 0; i < fragment->face_count; i++) {
        const fr_face *face = &fragment->faces[i];
        if (fr_face_is_flat(fragment, face) &&
            !is_behind(fragment, face->first, fr_vec3_make(face->normal[0], face->normal[1], face->normal[2])))
            return false;
    }
    return true;
}

static fr_status make_range(void *user, size_t first, size_t end, unsigned lane)
{
    const collider_job *job = user;
    for (size_t i = first; i < end; i++) {
        fr_fragment *fragment = &job->fragments[i];
        fr_collider *collider = &job->colliders[i];
        fr_collider shape = {fragment->points, fragment->triangles, fragment->point_count, fragment->triangle_count};
        bool is_noted = fragment->collider != NULL;
        shape = is_noted ? *fragment->collider : shape;
        if (job->is_compound ? job->may_share || is_noted
                             : job->may_share && !is_noted && shape.point_count <= job->limit && is_convex(fragment))
            *collider = shape;
        else if (job->is_compound)
            FR_TRY(fr_collider_copy(&job->kept[lane], &shape, collider));
        else
            FR_TRY(fr_hull_make(&job->hulls[lane], shape.points, shape.point_count, job->limit, &job->kept[lane],
                                collider));
        fragment->collider = collider;
        fragment->hull_count = 1;
    }
    return FR_OK;
}

fr_status fr_colliders_make(fr_arena *arena, const fr_options *options, fr_fragment *fragments, size_t count)
{
    fr_context *context = arena->context;
    unsigned lane_count = fr_parallel_lanes(context);
    collider_job job = {.fragments = fragments,
                        .colliders = fr_arena_array(arena, count, sizeof *job.colliders),
                        .hulls = fr_arena_array(arena, lane_count, sizeof *job.hulls),
                        .kept = fr_lane_arenas_make(arena),
                        .limit = (uint32_t)options->hull_vertices,
                        .may_share = !(options->roughness > 0),
                        .is_compound = fr_has_compound_colliders(options)};
    fr_arena *scratch = fr_lane_arenas_make(arena);
    if (!job.colliders || !job.hulls || !job.kept || !scratch)
        return FR_ERR_MEMORY;
    for (unsigned i = 0; i < lane_count; i++)
        job.hulls[i] = (fr_hull){.scratch = &scratch[i]};
    fr_status status = fr_parallel_for(context, count, 1 + count / 256, make_range, &job);
    fr_lane_arenas_adopt(arena, job.kept);
    for (unsigned i = 0; i < lane_count; i++)
        fr_arena_release(&scratch[i]);
    return status;
}
