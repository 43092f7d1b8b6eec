/* The points travel in a few stages, and after each the regions that they touch are made Delaunay again. */
#include "shape/rough/outer.h"

#include "geometry/delaunay.h"
#include "mesh/bvh.h"
#include "mesh/edges.h"
#include "shape/rough/band.h"

#define STAGES 4
#define NEARLY_FOLDED 3 /* A flip on a curved surface changes it, so the cotangents must sum to under minus this. */
#define MOST_FLIPS_PER_EDGE 256

typedef struct corner {
    uint32_t point, row;
} corner;

typedef struct slider {
    fr_outer_surface *outer;
    fr_triangle *triangles;
    fr_triangulation mesh; /* Its `starts` index `corners`. */
    corner *corners;       /* Of the triangles before any flip. */
    fr_vec3 *normals;      /* For each seed. */
    bool *is_sliding;      /* For each seed, whether a point of its region moves. */
    bool *is_bent;         /* Likewise, whether one leaves its plane. */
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
    return s->normals[s->triangles[edge / 3].material];
}

/* A flip must mend a fold, or else make two facing angles that sum to over half a turn smaller. */
static bool improves(const slider *s, uint32_t edge, uint32_t opposite, double margin)
{
    fr_vec3 normal = normal_at(s, edge), a = place_at(s, edge), b = place_at(s, opposite);
    fr_vec3 c = place_at(s, fr_edge_previous(edge)), d = place_at(s, fr_edge_previous(opposite));
    if (fr_orient2d_about(normal, d, b, c) <= 0 || fr_orient2d_about(normal, d, c, a) <= 0)
        return false;
    double sine_c = fr_orient2d_about(normal, a, b, c), cosine_c = fr_vec3_dot(fr_vec3_sub(a, c), fr_vec3_sub(b, c));
    double sine_d = fr_orient2d_about(normal, b, a, d), cosine_d = fr_vec3_dot(fr_vec3_sub(a, d), fr_vec3_sub(b, d));
    return sine_c <= 0 || sine_d <= 0 || cosine_c / sine_c + cosine_d / sine_d < -margin;
}

static bool rows_agree(const slider *s, uint32_t a, uint32_t b)
{
    return fr_rows_agree(&s->outer->source->model->layout, s->outer->surface.attributes.items,
                         s->corners[s->mesh.starts.items[a]].row, s->corners[s->mesh.starts.items[b]].row);
}

/* Whether an edge between two regions lies in a smooth, curved surface over which points slide. */
static bool is_soft(const slider *s, uint32_t edge, uint32_t opposite)
{
    uint32_t here = s->triangles[edge / 3].material, there = s->triangles[opposite / 3].material;
    const fr_triangle *seeds = s->outer->source->triangles.items;
    return (s->is_bent[here] || s->is_bent[there]) && seeds[here].material == seeds[there].material &&
           fr_vec3_dot(s->normals[here], s->normals[there]) > FR_CREASE_COSINE &&
           rows_agree(s, edge, fr_edge_next(opposite)) && rows_agree(s, fr_edge_next(edge), opposite);
}

static bool wants_flip(void *user, uint32_t edge, uint32_t opposite)
{
    slider *s = user;
    uint32_t here = s->triangles[edge / 3].material, there = s->triangles[opposite / 3].material;
    bool flips = s->flips_left > 0 && (here == there || is_soft(s, edge, opposite)) &&
                 improves(s, edge, opposite, here == there ? 1e-3 : NEARLY_FOLDED);
    if (flips && here != there)
        s->is_bent[here] = s->is_bent[there] = s->is_sliding[here] = s->is_sliding[there] = true;
    s->flips_left -= flips;
    return flips;
}

/* A sliver has no plane, so its shading normal stands in. */
static fr_vec3 seed_normal(const fr_solid *source, uint32_t seed)
{
    const float *row = fr_region_corner_row(source, seed, 0);
    return fr_region_is_sliver(source, seed) ? fr_vec3_make(row[0], row[1], row[2])
                                             : fr_vec3_unit(fr_triangle_normal(source, seed));
}

/* Marks the regions to work on. */
static void find_sliding(slider *s)
{
    const fr_outer_surface *outer = s->outer;
    for (uint32_t edge = 0; edge < 3 * outer->surface.triangles.count; edge++) {
        uint32_t point = fr_edge_point(&outer->surface, edge), seed = s->triangles[edge / 3].material;
        if (!moves(outer, point))
            continue;
        s->is_sliding[seed] = true;
        s->is_bent[seed] |= fabs(fr_vec3_dot(normal_at(s, edge), shift_of(outer, point))) > FR_ROUGH_SLACK;
    }
}

static bool is_sound(const slider *s, uint32_t edge)
{
    const fr_vec3 at[3] = {place_at(s, edge), place_at(s, edge + 1), place_at(s, edge + 2)};
    for (int k = 0; s->is_bent[s->triangles[edge / 3].material] && k < 3; k++)
        if (!fr_rough_chord_fits(s->outer->field, at[k], at[(k + 1) % 3]))
            return false;
    return fr_orient2d_about(normal_at(s, edge), at[0], at[1], at[2]) > 0;
}

static void find_faults(const slider *s, const uint32_t *leaders)
{
    for (uint32_t edge = 0; edge < 3 * s->outer->surface.triangles.count; edge += 3) {
        const fr_triangle *triangle = &s->triangles[edge / 3];
        if (s->is_sliding[triangle->material] && !is_sound(s, edge))
            for (int k = 0; k < 3; k++)
                s->outer->is_stuck[leaders[triangle->points[k]]] = true;
    }
}

static fr_status load(slider *s, fr_arena *scratch)
{
    size_t count = 3 * s->outer->surface.triangles.count;
    s->is_sliding = fr_arena_zeroed(scratch, s->outer->source->triangles.count, sizeof *s->is_sliding);
    s->corners = fr_arena_array(scratch, count, sizeof *s->corners);
    s->is_bent = fr_arena_zeroed(scratch, s->outer->source->triangles.count, sizeof *s->is_bent);
    s->normals = fr_arena_array(scratch, s->outer->source->triangles.count, sizeof *s->normals);
    if (!s->is_sliding || !s->corners || !s->is_bent || !s->normals)
        return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < s->outer->source->triangles.count; t++)
        s->normals[t] = seed_normal(s->outer->source, t);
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
    uint32_t *leaders;
    FR_TRY(fr_band_move(scratch, outer, &leaders));
    FR_TRY(load(&s, scratch));
    find_sliding(&s);
    for (int stage = 0; stage <= STAGES; stage++) {
        s.progress = (double)stage / STAGES;
        for (uint32_t t = 0; t < outer->surface.triangles.count; t++)
            for (uint32_t edge = 3 * t; s.is_sliding[s.triangles[t].material] && edge < 3 * t + 3; edge++)
                if (s.mesh.opposites.items[edge] != FR_NONE)
                    FR_TRY(fr_triangulation_queue(&s.mesh, edge));
        s.flips_left = MOST_FLIPS_PER_EDGE * s.mesh.pending.count;
        FR_TRY(fr_triangulation_flip(&s.mesh, wants_flip, &s));
    }
    for (uint32_t edge = 0; edge < s.mesh.starts.count; edge++) {
        s.triangles[edge / 3].points[edge % 3] = s.corners[s.mesh.starts.items[edge]].point;
        s.triangles[edge / 3].rows[edge % 3] = s.corners[s.mesh.starts.items[edge]].row;
    }
    find_faults(&s, leaders);
    return FR_OK;
}
