/* The points travel in a few stages, and after each the regions that they touch are made Delaunay again. */
#include "shape/rough/outer.h"

#include "geometry/delaunay.h"
#include "mesh/bvh.h"
#include "mesh/edges.h"

#define STAGES 4
#define MOST_FLIPS_PER_EDGE 256

typedef struct corner {
    uint32_t point, row;
} corner;

typedef struct slider {
    fr_outer_surface *outer;
    fr_triangle *triangles;
    fr_triangulation mesh; /* Its `starts` index `corners`. */
    corner *corners;       /* Of the triangles before any flip. */
    bool *is_sliding;      /* For each seed, whether a point of its region moves. */
    double progress;
    size_t flips_left;
} slider;

static fr_vec3 shift_of(const fr_outer_surface *outer, uint32_t point)
{
    return fr_vec3_sub(fr_point_vector(outer->moved[point]), fr_point_vector(outer->surface.points.items[point]));
}

static bool moves(const fr_outer_surface *outer, uint32_t point)
{
    fr_vec3 shift = shift_of(outer, point);
    return fr_vec3_dot(shift, shift) > 0;
}

static fr_vec3 place_at(const slider *s, uint32_t edge)
{
    uint32_t point = s->corners[s->mesh.starts.items[edge]].point;
    return fr_vec3_step(fr_point_vector(s->outer->surface.points.items[point]), shift_of(s->outer, point), s->progress);
}

static fr_vec3 normal_at(const slider *s, uint32_t edge)
{
    return fr_vec3_unit(fr_triangle_normal(s->outer->source, s->triangles[edge / 3].material));
}

/* A flip must mend a fold, or else make two facing angles that sum to over half a turn smaller. */
static bool improves(const slider *s, uint32_t edge, uint32_t opposite)
{
    fr_vec3 normal = normal_at(s, edge), a = place_at(s, edge), b = place_at(s, opposite);
    fr_vec3 c = place_at(s, fr_edge_previous(edge)), d = place_at(s, fr_edge_previous(opposite));
    if (fr_orient2d_about(normal, d, b, c) <= 0 || fr_orient2d_about(normal, d, c, a) <= 0)
        return false;
    double sine_c = fr_orient2d_about(normal, a, b, c), cosine_c = fr_vec3_dot(fr_vec3_sub(a, c), fr_vec3_sub(b, c));
    double sine_d = fr_orient2d_about(normal, b, a, d), cosine_d = fr_vec3_dot(fr_vec3_sub(a, d), fr_vec3_sub(b, d));
    return sine_c <= 0 || sine_d <= 0 || cosine_c / sine_c + cosine_d / sine_d < -1e-3;
}

static bool wants_flip(void *user, uint32_t edge, uint32_t opposite)
{
    slider *s = user;
    bool flips = s->flips_left > 0 && s->triangles[edge / 3].material == s->triangles[opposite / 3].material &&
                 improves(s, edge, opposite);
    s->flips_left -= flips;
    return flips;
}

/* Marks the regions to work on, and the points that leave theirs. */
static void find_sliding(slider *s)
{
    const fr_outer_surface *outer = s->outer;
    for (uint32_t edge = 0; edge < 3 * outer->surface.triangles.count; edge++) {
        uint32_t point = fr_edge_point(&outer->surface, edge), seed = s->triangles[edge / 3].material;
        if (!moves(outer, point))
            continue;
        if (fr_region_is_sliver(outer->source, seed) ||
            fabs(fr_vec3_dot(normal_at(s, edge), shift_of(outer, point))) > FR_REGION_SLACK)
            outer->is_stuck[point] = true;
        else
            s->is_sliding[seed] = true;
    }
}

static void find_folds(const slider *s)
{
    for (uint32_t edge = 0; edge < 3 * s->outer->surface.triangles.count; edge += 3) {
        const fr_triangle *triangle = &s->triangles[edge / 3];
        if (s->is_sliding[triangle->material] &&
            fr_orient2d_about(normal_at(s, edge), place_at(s, edge), place_at(s, edge + 1), place_at(s, edge + 2)) <= 0)
            for (int k = 0; k < 3; k++)
                s->outer->is_stuck[triangle->points[k]] = true;
    }
}

static fr_status load(slider *s, fr_arena *scratch)
{
    size_t count = 3 * s->outer->surface.triangles.count;
    s->is_sliding = fr_arena_zeroed(scratch, s->outer->source->triangles.count, sizeof *s->is_sliding);
    s->corners = fr_arena_array(scratch, count, sizeof *s->corners);
    if (!s->is_sliding || !s->corners)
        return FR_ERR_MEMORY;
    FR_TRY(fr_triangulation_grow(&s->mesh, count));
    for (uint32_t edge = 0; edge < count; edge++) {
        s->corners[edge] = (corner){s->triangles[edge / 3].points[edge % 3], s->triangles[edge / 3].rows[edge % 3]};
        s->mesh.starts.items[edge] = edge;
    }
    fr_edge_census census;
    return fr_edges_survey(scratch->context, FR_SOLID_MESH(&s->outer->surface), s->mesh.opposites.items, &census);
}

fr_status fr_outer_surface_slide(fr_arena *scratch, fr_outer_surface *outer)
{
    slider s = {.outer = outer, .triangles = outer->surface.triangles.items, .mesh.arena = scratch};
    FR_TRY(load(&s, scratch));
    find_sliding(&s);
    for (int stage = 0; stage <= STAGES; stage++) {
        s.progress = (double)stage / STAGES;
        for (uint32_t t = 0; t < outer->surface.triangles.count; t++)
            for (uint32_t edge = 3 * t; s.is_sliding[s.triangles[t].material] && edge < 3 * t + 3; edge++)
                if (edge < s.mesh.opposites.items[edge])
                    FR_TRY(fr_triangulation_queue(&s.mesh, edge));
        s.flips_left = MOST_FLIPS_PER_EDGE * s.mesh.pending.count;
        FR_TRY(fr_triangulation_flip(&s.mesh, wants_flip, &s));
    }
    for (uint32_t edge = 0; edge < s.mesh.starts.count; edge++) {
        s.triangles[edge / 3].points[edge % 3] = s.corners[s.mesh.starts.items[edge]].point;
        s.triangles[edge / 3].rows[edge % 3] = s.corners[s.mesh.starts.items[edge]].row;
    }
    find_folds(&s);
    return FR_OK;
}
