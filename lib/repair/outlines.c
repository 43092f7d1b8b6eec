/* Drops toon outlines: inverted hulls close round a model, of which a viewer that culls back faces shows only a fringe.
 * docs/repair.md gives the rules. Measures are in lattice units. */
#include <string.h>
#include <strings.h>

#include "mesh/ray.h"
#include "repair/repair.h"
#include "repair/sampling.h"
#include "repair/sides.h"

#define DARK 0.1 /* The most of red, green and blue, which are linear. */

/* How far an outline may be from its model, as shares of the diagonal. */
#define MOST_GAP 0.025
#define MOST_INK_GAP 0.1

enum {
    SAMPLES = 32, /* For a hull. */
    LEAST_EXPOSED = 8,
    MOST_LAYERS = 8, /* Faces that a ray passes. */
    MOST_NAMED = 8,
    STEPS_FOR_A_RAY = 512,
    LEAST_RAYS = 1 << 20, /* The search may cast these, and some more for each triangle. */
    RAYS_FOR_A_TRIANGLE = 32
};

typedef struct leniency {
    int tries;  /* Rays from a sample. Over a thin part, that along the normal may miss. */
    int misses; /* Samples that may find no model. */
} leniency;

static const leniency strict = {12, SAMPLES / 4}, lenient = {96, SAMPLES / 2};

/* Triangles that are joined by their edges, and of which all or none are ink. */
typedef struct hull {
    fr_vec3 normal, moment; /* Sums of the triangles' normals, and of their middles by area. */
    double six_volumes;     /* Of the cone from its centroid. */
    uint32_t shell, material;
    bool is_ink, is_double_sided, is_outline;
} hull;

typedef struct outline_search {
    fr_repairer *work;
    fr_arena *scratch;
    fr_shells pieces; /* The hulls as shells. */
    hull *hulls;
    bool *is_used;  /* For each material, whether an outline that is seen from outside has it. */
    fr_solid scene; /* With each hull as a body. */
    leniency leniency;
    fr_random random;
    int64_t ray_steps, rays_left;
} outline_search;

static bool is_named_outline(const char *name)
{
    for (; *name; name++)
        if (strncasecmp(name, "outline", strlen("outline")) == 0)
            return true;
    return false;
}

static bool is_dark(const fr_solid *solid, const fr_triangle *triangle, const fr_channel *colors)
{
    const fr_model *model = solid->model;
    const float *rows = solid->attributes.count ? solid->attributes.items : model->attributes.items;
    for (int corner = 0; corner < 3; corner++)
        for (size_t k = 0; k < 3; k++) {
            double tint = colors ? rows[(size_t)triangle->rows[corner] * model->layout.stride + colors->offset + k] : 1;
            if (tint * model->materials.items[triangle->material].color[k] > DARK)
                return false;
        }
    return true;
}

/* Marks the triangles that look like an outline's: they are dark, or their material is called so. */
static fr_status find_ink(const outline_search *search, bool *is_ink)
{
    const fr_solid *solid = search->work->solid;
    const fr_channel *colors = NULL;
    bool *is_named = fr_arena_array(search->scratch, solid->model->materials.count, sizeof *is_named);
    if (!is_named)
        return FR_ERR_MEMORY;
    for (size_t m = 0; m < solid->model->materials.count; m++)
        is_named[m] = is_named_outline(solid->model->materials.items[m].name);
    for (size_t t = 0; t < solid->triangles.count; t++) {
        FR_TRY(fr_context_tick(search->work->context, t, SIZE_MAX));
        const fr_triangle *triangle = &solid->triangles.items[t];
        if (t == 0 || triangle->material != triangle[-1].material)
            colors = fr_material_channel(solid->model, triangle->material, "COLOR_0");
        is_ink[t] = is_named[triangle->material] || is_dark(solid, triangle, colors);
    }
    return FR_OK;
}

static void measure_hulls(outline_search *search, const bool *is_ink)
{
    const fr_solid *solid = search->work->solid;
    for (size_t t = 0; t < solid->triangles.count; t++) {
        hull *own = &search->hulls[search->pieces.owners[t]];
        fr_vec3 normal = fr_triangle_normal(solid, t);
        double weight = fr_vec3_length(normal) / 3;
        own->normal = fr_vec3_add(own->normal, normal);
        for (int k = 0; k < 3; k++)
            own->moment = fr_vec3_step(own->moment, fr_triangle_corner(solid, t, k), weight);
        own->is_double_sided |= solid->model->materials.items[solid->triangles.items[t].material].double_sided ||
                                fr_sides_has_back(search->work, &solid->triangles.items[t]);
    }
    for (uint32_t h = 0; h < search->pieces.count; h++) {
        const fr_shell *piece = &search->pieces.items[h];
        hull *own = &search->hulls[h];
        own->six_volumes =
            (double)piece->six_volumes - fr_vec3_dot(own->normal, own->moment) / fr_max(piece->two_areas, 1);
        own->shell = search->work->shells.owners[piece->largest];
        own->material = solid->triangles.items[piece->largest].material;
        own->is_ink = is_ink[piece->largest];
    }
}

/* Shells are cut where ink ends, since a rim may join an outline to the boundary of an open model. */
static fr_status find_hulls(outline_search *search)
{
    const fr_repairer *work = search->work;
    size_t count = work->solid->triangles.count;
    bool *is_ink = fr_arena_array(search->scratch, count, sizeof *is_ink);
    uint32_t *opposites = fr_arena_array(search->scratch, 3 * count, sizeof *opposites);
    if (!is_ink || !opposites)
        return FR_ERR_MEMORY;
    FR_TRY(find_ink(search, is_ink));
    bool is_cut = false;
    for (size_t edge = 0; edge < 3 * count; edge++) {
        uint32_t other = work->opposites[edge];
        opposites[edge] = other != FR_NONE && is_ink[other / 3] == is_ink[edge / 3] ? other : FR_NONE;
        is_cut |= opposites[edge] != other;
    }
    search->pieces = work->shells;
    if (is_cut)
        FR_TRY(fr_shells_find(work->context, search->scratch, work->solid, opposites, &search->pieces));
    search->hulls = fr_arena_zeroed(search->scratch, search->pieces.count, sizeof *search->hulls);
    if (!search->hulls)
        return FR_ERR_MEMORY;
    measure_hulls(search, is_ink);
    return FR_OK;
}

/* Only ink is taken out of a larger shell. */
static bool may_be_outline(const outline_search *search, uint32_t h)
{
    const hull *own = &search->hulls[h];
    double two_areas = search->pieces.items[h].two_areas;
    return !own->is_double_sided && two_areas > 0 &&
           (own->is_ink || two_areas > 0.999 * search->work->shells.items[own->shell].two_areas);
}

/* By more than snapping can account for. */
static bool is_inverted(const outline_search *search, uint32_t h)
{
    return search->hulls[h].six_volumes < -3 * search->pieces.items[h].two_areas;
}

/* Whether a triangle of the scene, which faces the hull's triangle `from`, can be of the model in that hull. */
static bool is_model(const outline_search *search, uint32_t h, uint32_t from, uint32_t triangle)
{
    uint32_t index = fr_bvh_body(&search->scene, triangle);
    const hull *own = &search->hulls[h], *other = &search->hulls[index];
    const fr_shell *shell = &search->work->shells.items[other->shell];
    const fr_triangle *triangles = search->scene.triangles.items;
    if (search->pieces.items[index].two_areas > 2 * search->pieces.items[h].two_areas)
        return false;
    if (other->shell == own->shell)
        return own->is_ink && !other->is_ink;
    if (!shell->is_open && shell->six_volumes < 0)
        return false;
    if (own->is_ink == other->is_ink)
        return triangles[triangle].material != triangles[from].material;
    return own->is_ink || !shell->is_open; /* Open ink may be the outline of this hull, as in a bowl. */
}

/* Moves `origin` just past the next face, which is returned, and shortens `reach` by as much. */
static uint32_t advance(outline_search *search, fr_vec3 *origin, fr_vec3 direction, double *reach)
{
    search->ray_steps += STEPS_FOR_A_RAY;
    search->rays_left--;
    fr_hit hit = fr_ray_try(&search->scene, 0, *origin, direction, *reach, &search->ray_steps);
    if (hit.triangle != FR_NONE) {
        *origin = fr_vec3_step(*origin, direction, hit.distance + 1);
        *reach -= hit.distance + 1;
    }
    return hit.triangle;
}

/* Whether a model's face lies close before a point of triangle `from`, and faces it. */
static bool faces_model(outline_search *search, uint32_t h, uint32_t from, fr_vec3 point)
{
    const fr_solid *scene = &search->scene;
    fr_vec3 normal = fr_unit_normal(scene, from);
    double diagonal = fr_vec3_length(fr_bounds_size(fr_bvh_bounds(scene->nodes.items)));
    for (int i = 0; i < search->leniency.tries; i++) {
        fr_vec3 origin = fr_vec3_add(point, normal);
        fr_vec3 direction = i ? fr_sample_direction(&search->random, normal) : normal;
        double reach = (search->hulls[h].is_ink ? MOST_INK_GAP : MOST_GAP) * diagonal;
        for (int layer = 0; layer < MOST_LAYERS; layer++) {
            uint32_t met = advance(search, &origin, direction, &reach);
            if (met == FR_NONE || fr_bvh_body(scene, met) == h)
                break;
            if (fr_vec3_dot(fr_unit_normal(scene, met), normal) < -0.5 && is_model(search, h, from, met))
                return true;
        }
    }
    return false;
}

/* Whether no face is drawn between a point and an eye that is far off in this direction. */
static bool is_exposed(outline_search *search, fr_vec3 point, fr_vec3 direction)
{
    const fr_solid *scene = &search->scene;
    fr_vec3 origin = fr_vec3_add(point, direction);
    double reach = INFINITY;
    for (int layer = 0; layer < MOST_LAYERS; layer++) {
        uint32_t met = advance(search, &origin, direction, &reach);
        if (met == FR_NONE)
            return true;
        if (fr_vec3_dot(fr_triangle_normal(scene, met), direction) > 0 ||
            search->hulls[fr_bvh_body(scene, met)].is_double_sided)
            return false;
    }
    return false;
}

/* Whether a model lies close before most of a hull. Counts the samples whose back is open to the outside. */
static bool wraps_model(outline_search *search, uint32_t h, int *exposed)
{
    const fr_solid *scene = &search->scene;
    const fr_bvh_node *root = &scene->nodes.items[scene->bodies.items[h].root];
    double share = search->pieces.items[h].two_areas / SAMPLES, due = share / 2;
    int misses = 0;
    for (uint32_t t = root->first; t < root->first + root->count; t++) {
        due -= fr_vec3_length(fr_triangle_normal(scene, t));
        while (due < 0) {
            fr_vec3 point = fr_sample_triangle(&search->random, fr_triangle_corner(scene, t, 0),
                                               fr_triangle_corner(scene, t, 1), fr_triangle_corner(scene, t, 2));
            if (faces_model(search, h, t, point))
                *exposed += is_exposed(search, point, fr_vec3_scale(fr_unit_normal(scene, t), -1));
            else if (++misses > search->leniency.misses)
                return false;
            due += share;
        }
    }
    return true;
}

static fr_status examine(outline_search *search, uint32_t h)
{
    const fr_repairer *work = search->work;
    if (search->rays_left <= 0)
        return FR_OK;
    if (search->scene.nodes.count == 0)
        FR_TRY(
            fr_bvh_build(work->context, search->scratch, &search->scene, search->pieces.owners, search->pieces.count));
    hull *own = &search->hulls[h];
    int exposed = 0;
    own->is_outline = wraps_model(search, h, &exposed);
    search->is_used[own->material] |= own->is_outline && exposed >= LEAST_EXPOSED;
    return fr_context_check(work->context);
}

/* A buried outline looks like a cavity with a core, that of a card is not inverted, and that of a wire is mostly
 * empty. Each is known by having the material of an outline that leaves no doubt. */
static fr_status mark_outlines(outline_search *search)
{
    search->leniency = strict;
    for (uint32_t h = 0; h < search->pieces.count; h++)
        if (may_be_outline(search, h) && is_inverted(search, h))
            FR_TRY(examine(search, h));
    search->leniency = lenient;
    for (uint32_t h = 0; h < search->pieces.count; h++)
        if (!search->is_used[search->hulls[h].material])
            search->hulls[h].is_outline = false;
        else if (!search->hulls[h].is_outline && may_be_outline(search, h) &&
                 (is_inverted(search, h) || search->pieces.items[h].is_open))
            FR_TRY(examine(search, h));
    return FR_OK;
}

/* Marks the triangles of outlines and of their rims, which are those that touch them in the same shell. */
static fr_status mark_triangles(const outline_search *search, bool *is_dropped, size_t *count)
{
    const fr_solid *solid = search->work->solid;
    const uint32_t *shells = search->work->shells.owners;
    uint32_t *touching = fr_arena_array(search->scratch, solid->points.count, sizeof *touching);
    if (!touching)
        return FR_ERR_MEMORY;
    memset(touching, 0xff, solid->points.count * sizeof *touching);
    for (uint32_t corner = 0; corner < 3 * solid->triangles.count; corner++)
        if (search->hulls[search->pieces.owners[corner / 3]].is_outline)
            touching[fr_edge_point(solid, corner)] = shells[corner / 3];
    for (uint32_t t = 0; t < solid->triangles.count; t++) {
        is_dropped[t] = search->hulls[search->pieces.owners[t]].is_outline;
        for (int k = 0; k < 3; k++)
            is_dropped[t] |= touching[solid->triangles.items[t].points[k]] == shells[t];
        *count += is_dropped[t];
    }
    return FR_OK;
}

static fr_status warn(const outline_search *search)
{
    fr_solid *solid = search->work->solid;
    int named = 0;
    for (size_t m = 0; m < solid->model->materials.count && named < MOST_NAMED; m++) {
        if (!search->is_used[m])
            continue;
        named++;
        FR_TRY(fr_warn(&solid->arena, &solid->warnings, "outline_dropped",
                       "The inverted shell with the material `%s` is a toon outline, and was left out. Draw the "
                       "fragments' outlines with a shader.",
                       solid->model->materials.items[m].name));
    }
    return FR_OK;
}

static fr_status drop_outlines(const outline_search *search)
{
    fr_repairer *work = search->work;
    size_t count = 0;
    bool *is_dropped = fr_arena_array(search->scratch, work->solid->triangles.count, sizeof *is_dropped);
    if (!is_dropped)
        return FR_ERR_MEMORY;
    FR_TRY(mark_triangles(search, is_dropped, &count));
    if (count == 0 || count == work->solid->triangles.count)
        return FR_OK;
    FR_TRY(warn(search));
    FR_TRY(fr_repair_drop(work, search->scratch, is_dropped, FR_DEFECT_OUTLINE));
    FR_TRY(fr_repair_find_shells(work));
    work->census.is_open = false;
    for (uint32_t s = 0; s < work->shells.count; s++)
        work->census.is_open |= work->shells.items[s].is_open;
    return FR_OK;
}

/* An outline is open or has a negative volume, and does not look like its model. */
static bool may_have_outline(const fr_repairer *work)
{
    const fr_model *model = work->solid->model;
    bool is_culled = false, is_unclean = work->census.is_open;
    for (size_t m = 0; m < model->materials.count; m++)
        is_culled |= !model->materials.items[m].double_sided;
    for (uint32_t s = 0; s < work->shells.count; s++)
        is_unclean |= work->shells.items[s].six_volumes < 0;
    return is_culled && is_unclean && (model->materials.count > 1 || fr_material_channel(model, 0, "COLOR_0"));
}

fr_status fr_outlines_drop(fr_repairer *work, fr_arena *scratch)
{
    if (work->mode == FR_REPAIR_NONE || !may_have_outline(work))
        return FR_OK;
    outline_search search = {.work = work,
                             .scratch = scratch,
                             .is_used = fr_arena_zeroed(scratch, work->solid->model->materials.count, sizeof(bool)),
                             .scene = *work->solid,
                             .random = fr_random_make(0, "outline", 0),
                             .ray_steps = 1 << 22,
                             .rays_left = LEAST_RAYS + RAYS_FOR_A_TRIANGLE * (int64_t)work->solid->triangles.count};
    if (!search.is_used)
        return FR_ERR_MEMORY;
    FR_TRY(find_hulls(&search));
    FR_TRY(mark_outlines(&search));
    return search.scene.nodes.count ? drop_outlines(&search) : FR_OK;
}
