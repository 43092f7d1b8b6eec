#include "shape/rough/bend.h"

#include <string.h>

#include "base/parallel.h"
#include "cell/grid.h"
#include "mesh/bvh.h"
#include "mesh/ray.h"

#define LONG_EDGE 8           /* In heights. A point with such an edge stays, and one with half that moves freely. */
#define CREASE_AGREEMENT 0.75 /* Where the planes around a point agree less, it is on a crease. */
#define CLEARANCE 4           /* The room that a point needs above and below it, in multiples of its rise. */
#define LEAST_AREA 0.3        /* The share of its area that a triangle must keep. */
#define SMOOTHING_ROUNDS 48   /* Later rounds shorten the shifts instead. */
#define MOST_ROUNDS 256

typedef struct vertex {
    fr_vec3 shift, normal;
    fr_vec3 planes[3]; /* The sum of the projections onto its triangles' normals. */
    double longest;    /* Of its edges. */
    uint32_t triangle;
    uint32_t round; /* The last in which its triangles are to be checked. */
    bool is_free;
} vertex;

typedef struct bender {
    fr_context *context;
    const fr_rough_field *field;
    const fr_solid *solid;
    vertex *vertices;
} bender;

static fr_status survey(const bender *b)
{
    for (uint32_t t = 0; t < b->solid->triangles.count; t++) {
        if (t % 0x4000 == 0x3fff)
            FR_TRY(fr_context_check(b->context));
        fr_vec3 normal = fr_vec3_unit(fr_triangle_normal(b->solid, t));
        double lengths[3];
        for (int k = 0; k < 3; k++)
            lengths[k] = fr_vec3_length(
                fr_vec3_sub(fr_triangle_corner(b->solid, t, k), fr_triangle_corner(b->solid, t, (k + 1) % 3)));
        for (int k = 0; k < 3; k++) {
            vertex *v = &b->vertices[b->solid->triangles.items[t].points[k]];
            v->triangle = t;
            v->longest = fr_max(v->longest, fr_max(lengths[k], lengths[(k + 2) % 3]));
            v->normal = fr_vec3_add(v->normal, normal);
            for (int i = 0; i < 3; i++)
                v->planes[i] = fr_vec3_step(v->planes[i], normal, normal.at[i]);
        }
    }
    return FR_OK;
}

/* The part of a shift that leaves the planes around a point, as a mean over them. */
static fr_vec3 off_planes(const vertex *v, fr_vec3 shift)
{
    fr_vec3 sum = fr_vec3_make(fr_vec3_dot(v->planes[0], shift), fr_vec3_dot(v->planes[1], shift),
                               fr_vec3_dot(v->planes[2], shift));
    return fr_vec3_scale(sum, 1 / fr_max(v->planes[0].x + v->planes[1].y + v->planes[2].z, 1));
}

/* What runs along the surface. Each projection takes off more: a few leave motion over a curved surface, and many
 * stop all motion across a crease. */
static fr_vec3 along_planes(const vertex *v, fr_vec3 shift)
{
    double trace = v->planes[0].x + v->planes[1].y + v->planes[2].z, squares = 0;
    for (int k = 0; k < 3; k++)
        squares += fr_vec3_dot(v->planes[k], v->planes[k]);
    for (int left = squares < CREASE_AGREEMENT * trace * trace ? 64 : 4; left > 0; left--)
        shift = fr_vec3_sub(shift, off_planes(v, shift));
    return shift;
}

static bool is_near_other_body(const fr_solid *solid, uint32_t triangle, fr_vec3 place, double reach)
{
    uint32_t body = fr_bvh_body(solid, triangle);
    double most = reach * reach;
    fr_bvh_walk walk;
    for (const fr_bvh_node *node = fr_bvh_begin(&walk, solid->nodes.items, 0); node; node = fr_bvh_next(&walk)) {
        if (node->body == body || fr_bvh_squared_distance(node, place) >= most || fr_bvh_open(&walk, node))
            continue;
        for (uint32_t t = node->first; t < node->first + node->count; t++)
            if (fr_triangle_squared_distance(solid->points.items, solid->triangles.items[t].points, place, most) < most)
                return true;
    }
    return false;
}

/* The share of its shift that a point can take without passing through a thin wall or a narrow slit. */
static double share_with_room(const fr_solid *solid, const vertex *v, fr_vec3 place)
{
    double wanted = CLEARANCE * sqrt(fr_max(fr_vec3_dot(v->shift, off_planes(v, v->shift)), 0)), room = wanted;
    if (wanted < 1)
        return 1;
    for (int side = -1; side <= 1; side += 2) {
        fr_vec3 direction = fr_vec3_scale(fr_vec3_unit(v->normal), side);
        fr_hit hit = fr_ray_cast(solid, 0, fr_vec3_step(place, direction, FR_ROUGH_SLACK), direction, room);
        room = hit.triangle == FR_NONE ? room : hit.distance;
    }
    return room / wanted;
}

static fr_status choose_shifts(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const bender *b = job;
    double height = b->field->height;
    for (size_t p = first; p < end; p++) {
        vertex *v = &b->vertices[p];
        fr_vec3 place = fr_point_vector(b->solid->points.items[p]);
        double share = fr_min(2 - 2 * v->longest / (LONG_EDGE * height), 1);
        v->is_free =
            share > 0 && v->longest > 0 && !is_near_other_body(b->solid, v->triangle, place, v->longest + 2 * height);
        if (!v->is_free)
            continue;
        v->shift = along_planes(v, fr_vec3_scale(fr_rough_noise(b->field, place), -share));
        v->shift = fr_vec3_scale(v->shift, share_with_room(b->solid, v, place));
    }
    return FR_OK;
}

/* It stays within the solid's bounds. */
static fr_vec3 bent_place(const bender *b, size_t point)
{
    const fr_bvh_node *root = b->solid->nodes.items;
    fr_vec3 at = fr_vec3_add(fr_point_vector(b->solid->points.items[point]), fr_vec3_round(b->vertices[point].shift));
    for (int k = 0; k < 3; k++)
        at.at[k] = fr_min(fr_max(at.at[k], root->low[k]), root->high[k]);
    return at;
}

/* Evens out or shortens the shifts of a triangle that they would crush or tip over, and tells whether it had to. */
static bool relieve(const bender *b, uint32_t triangle, uint32_t round)
{
    const uint32_t *points = b->solid->triangles.items[triangle].points;
    vertex *at[3] = {&b->vertices[points[0]], &b->vertices[points[1]], &b->vertices[points[2]]};
    if (at[0]->round < round && at[1]->round < round && at[2]->round < round)
        return false;
    fr_vec3 before = fr_triangle_normal(b->solid, triangle);
    fr_vec3 after = fr_vec3_normal(bent_place(b, points[0]), bent_place(b, points[1]), bent_place(b, points[2]));
    double area = fr_vec3_length(before);
    if (fr_vec3_dot(before, after) >= area * fr_max(LEAST_AREA * area, fr_vec3_length(after) / 2))
        return false;
    fr_vec3 mean = fr_vec3_scale(fr_vec3_add(fr_vec3_add(at[0]->shift, at[1]->shift), at[2]->shift), 1.0 / 3);
    for (int k = 0; k < 3; k++) {
        if (!at[k]->is_free)
            continue;
        fr_vec3 target = round < SMOOTHING_ROUNDS ? mean : fr_vec3_make(0, 0, 0);
        at[k]->shift = fr_vec3_step(at[k]->shift, fr_vec3_sub(target, at[k]->shift), 0.5);
        at[k]->round = round + 1;
    }
    return true;
}

static fr_status settle(const bender *b, bool *is_sound)
{
    *is_sound = false;
    for (uint32_t round = 0; !*is_sound && round < MOST_ROUNDS; round++) {
        FR_TRY(fr_context_check(b->context));
        *is_sound = true;
        for (uint32_t t = 0; t < b->solid->triangles.count; t++)
            *is_sound &= !relieve(b, t, round);
    }
    return FR_OK;
}

static fr_status copy_bent(const bender *b, fr_arena *arena, const fr_solid **bent)
{
    const fr_solid *solid = b->solid;
    fr_solid *copy = fr_arena_copy(arena, solid, 1, sizeof *solid);
    fr_point *points = fr_arena_array(arena, solid->points.count, sizeof *points);
    fr_bvh_node *nodes = fr_arena_copy(arena, solid->nodes.items, solid->nodes.count, sizeof *nodes);
    if (!copy || !points || !nodes)
        return FR_ERR_MEMORY;
    for (size_t p = 0; p < solid->points.count; p++) {
        fr_vec3 at = bent_place(b, p);
        points[p] = (fr_point){{(int32_t)at.x, (int32_t)at.y, (int32_t)at.z}};
    }
    if (memcmp(points, solid->points.items, solid->points.count * sizeof *points) == 0)
        return FR_OK;
    copy->points.items = points;
    copy->nodes.items = nodes;
    copy->may_use_threads = false;
    fr_wide gain = 0;
    for (size_t t = 0; t < solid->triangles.count; t++)
        gain += fr_triangle_six_volumes(copy, t) - fr_triangle_six_volumes(solid, t);
    copy->volume += (double)gain / 6 * solid->lattice.step * solid->lattice.step * solid->lattice.step;
    *bent = copy;
    return fr_bvh_fit(b->context, copy);
}

static fr_status bend(bender *b, fr_arena *arena, const fr_solid **bent)
{
    bool is_sound;
    FR_TRY(survey(b));
    fr_context_phase(b->context, b->context->progress_to);
    FR_TRY(fr_parallel_for(b->context, b->solid->points.count, 1024, choose_shifts, b));
    FR_TRY(settle(b, &is_sound));
    return is_sound ? copy_bent(b, arena, bent) : FR_OK;
}

fr_status fr_bend(fr_arena *arena, const fr_rough_field *field, const fr_solid **bent)
{
    fr_arena scratch = fr_arena_make(arena->context);
    bender b = {arena->context, field, field->solid,
                fr_arena_zeroed(&scratch, field->solid->points.count, sizeof *b.vertices)};
    *bent = NULL;
    fr_status status = b.vertices ? bend(&b, arena, bent) : FR_ERR_MEMORY;
    fr_arena_release(&scratch);
    return status;
}

/* The way back from the place on a bent triangle that is nearest to `place`. */
static fr_vec3 way_back(const fr_rough_field *field, uint32_t triangle, fr_vec3 place)
{
    fr_vec3 corners[3], sum = {{0, 0, 0}};
    for (int k = 0; k < 3; k++)
        corners[k] = fr_triangle_corner(field->bent, triangle, k);
    fr_vec3 foot = fr_triangle_nearest(corners, place);
    double total = 0;
    for (int k = 0; k < 3; k++) {
        /* The second term serves a triangle with no area, and weighs next to nothing in any other. */
        double weight = fr_vec3_length(fr_vec3_normal(foot, corners[(k + 1) % 3], corners[(k + 2) % 3])) +
                        1e-9 / (1e-6 + fr_vec3_length(fr_vec3_sub(foot, corners[k])));
        sum = fr_vec3_step(sum, fr_vec3_sub(fr_triangle_corner(field->solid, triangle, k), corners[k]), weight);
        total += weight;
    }
    return fr_vec3_scale(sum, 1 / total);
}

fr_point fr_unbend(const fr_rough_field *field, fr_point point)
{
    if (!field->bent)
        return point;
    fr_vec3 place = fr_point_vector(point);
    fr_hit nearest = fr_surface_nearest(field->bent, place, FR_ROUGH_SLACK);
    if (nearest.triangle == FR_NONE)
        nearest = fr_surface_nearest(field->bent, place, fr_rough_fade_depth(field));
    if (nearest.triangle == FR_NONE)
        return point;
    double share = fr_rough_surface_share(field, nearest.distance);
    fr_vec3 shift = fr_vec3_round(fr_vec3_scale(way_back(field, nearest.triangle, place), share));
    for (int k = 0; k < 3; k++)
        point.at[k] += (int32_t)shift.at[k];
    return point;
}
