/* Finds out by rays how patches would change what is seen of the source. */
#include "repair/close.h"
#include "repair/sampling.h"
#include "repair/sides.h"

#define CLEARANCE 4.0  /* Steps within which faces count as touching. */
#define MOST_LAYERS 4  /* See-through faces that a line of sight passes. */
#define HOLLOW_VIEWS 4 /* Directions from which a hollow is looked for. */

/* Props stand on the ground, which hides most of what could be seen through their bases. */
#define GROUND_WEIGHT 0.4

/* Openings up to this share of an inverted part's area are damage to a mesh that is inside out. Larger ones belong to a
 * room or a bowl. */
#define MOST_DAMAGE 0.12

typedef struct viewer {
    fr_closing *work;
    const fr_solid *scene;
    const fr_open_part *part;
    uint32_t root; /* Of the part in the scene. */
    fr_random random;
    fr_visibility *visibility;
} viewer;

/* A place on a patch, which stands for `area` of it. */
typedef struct sample {
    const fr_patch *patch;
    fr_vec3 point, outward;
    double area;
} sample;

static const fr_material *material_of(const fr_solid *scene, uint32_t triangle)
{
    return &scene->model->materials.items[scene->triangles.items[triangle].material];
}

static fr_vec3 random_point(viewer *view, fr_facet facet)
{
    const fr_solid *solid = view->work->solid;
    return fr_sample_triangle(&view->random, fr_edge_start(solid, facet.edges[0]), fr_edge_start(solid, facet.edges[1]),
                              fr_edge_start(solid, facet.edges[2]));
}

static bool escapes(const viewer *view, fr_vec3 origin, fr_vec3 direction)
{
    for (int layer = 0; layer <= MOST_LAYERS; layer++) {
        fr_hit hit = fr_closing_cast(view->work, 0, origin, direction, INFINITY);
        if (hit.triangle == FR_NONE)
            return true;
        if (!fr_material_is_see_through(material_of(view->scene, hit.triangle)))
            return false;
        origin = fr_vec3_step(origin, direction, hit.distance + CLEARANCE);
    }
    return false;
}

/* Up is +y, as in glTF, the one format whose materials tell which sides are drawn. */
static bool is_grounded(const viewer *view, const sample *at)
{
    const fr_bvh_node *all = view->scene->nodes.items;
    return at->outward.y < -0.7 && at->point.y - all->low[1] <= 0.1 * (all->high[1] - all->low[1]) + CLEARANCE;
}

/* Kits often mark every material double-sided, so that alone means little. Artists leave out faces that point down or
 * stand flat against something. An opening at the top is a vessel's, and a wide one with a sharp edge is a sheet's. */
static bool shows_its_back(const viewer *view, const sample *at, uint32_t triangle)
{
    const fr_material *material = material_of(view->scene, triangle);
    bool is_wide = view->part->patch_area > 0.4 * view->part->area;
    if ((is_wide || !is_grounded(view, at)) &&
        fr_sides_has_own_back(view->work->repair, &view->scene->triangles.items[triangle]))
        return true;
    if (is_grounded(view, at))
        return false;
    if (fr_material_is_see_through(material) && is_wide)
        return true;
    return (at->outward.y > 0.5 || (is_wide && at->patch->is_sharp)) &&
           (material->double_sided || fr_sides_has_back(view->work->repair, &view->scene->triangles.items[triangle]));
}

static bool is_own(const viewer *view, uint32_t triangle)
{
    const fr_bvh_node *root = &view->scene->nodes.items[view->root];
    return triangle - root->first < root->count;
}

static void trace_sample(viewer *view, const sample *at)
{
    const fr_solid *scene = view->scene;
    fr_vec3 out = fr_sample_direction(&view->random, at->outward), in = fr_vec3_scale(out, -1);
    fr_vec3 origin = fr_vec3_step(at->point, at->outward, -CLEARANCE);
    fr_hit hit = fr_closing_cast(view->work, 0, origin, in, INFINITY);
    bool is_back = hit.triangle != FR_NONE && fr_vec3_dot(fr_triangle_normal(scene, hit.triangle), in) > 0;
    /* Most rays end on a back that is not drawn, which spares the outward ray. */
    if ((is_back && !shows_its_back(view, at, hit.triangle)) || !escapes(view, origin, out))
        return;
    if (hit.triangle == FR_NONE) {
        view->visibility->on_nothing += at->area;
    } else if (is_back) {
        view->visibility->on_backs += at->area;
    } else {
        bool is_inside_out = view->part->volume < 0 && view->part->patch_area <= MOST_DAMAGE * view->part->area &&
                             is_own(view, hit.triangle) &&
                             escapes(view, fr_vec3_step(origin, in, hit.distance + CLEARANCE), in);
        if (!is_inside_out)
            view->visibility->on_fronts += is_grounded(view, at) ? GROUND_WEIGHT * at->area : at->area;
    }
}

/* Whether the part is level with the patch here, or has sunk through it. The patch then covers it like a lid. `hit` is
 * where a ray from `origin` meets the part in front of the patch. */
static bool covers_hollow(viewer *view, const sample *at, fr_vec3 origin, fr_hit hit)
{
    fr_vec3 inward = fr_vec3_scale(at->outward, -1);
    if (hit.triangle == FR_NONE || fr_vec3_dot(fr_triangle_normal(view->scene, hit.triangle), inward) <= 0)
        return false;
    for (int i = 0; i < HOLLOW_VIEWS; i++)
        if (escapes(view, origin, fr_sample_direction(&view->random, inward)))
            return true;
    return false;
}

/* Where the part lies close in front of the patch, the patch cuts through it or lies on it. */
static void look_ahead(viewer *view, const sample *at, bool seeks_crossing)
{
    fr_vec3 origin = fr_vec3_step(at->point, at->outward, -CLEARANCE);
    fr_hit hit = fr_closing_cast(view->work, view->root, origin, at->outward, INFINITY);
    view->visibility->crossing += seeks_crossing && hit.distance < 0.25 * sqrt(at->patch->area) ? at->area : 0;
    view->visibility->on_hollows += covers_hollow(view, at, origin, hit) ? at->area : 0;
}

fr_status fr_visibility_sample(fr_closing *work, uint32_t part, fr_run patches, uint32_t sample_count,
                               bool seeks_crossing, fr_visibility *visibility)
{
    *visibility = (fr_visibility){0};
    const fr_patch *first = work->patches.items + patches.first, *end = first + patches.count;
    double area = 0;
    for (const fr_patch *patch = first; patch < end; patch++)
        area += patch->area;
    if (area == 0)
        return FR_OK;
    FR_TRY(fr_closing_need_scene(work));
    viewer view = {.work = work,
                   .scene = &work->scene,
                   .part = &work->parts.items[part],
                   .root = work->scene.bodies.items[part].root,
                   .random = fr_random_make(0, "sight", 0),
                   .visibility = visibility};
    double share = area / sample_count, due = share / 2;
    for (const fr_patch *patch = first; patch < end; patch++)
        for (uint32_t f = 0; f < patch->facets.count; f++) {
            fr_facet facet = work->facets.items[patch->facets.first + f];
            fr_vec3 normal = fr_facet_normal(work->solid, facet);
            fr_vec3 outward = fr_vec3_scale(fr_vec3_unit(normal), view.part->volume < 0 ? -1 : 1);
            due -= fr_vec3_length(normal) / 2;
            while (due < 0) {
                sample at = {patch, random_point(&view, facet), outward, share};
                look_ahead(&view, &at, seeks_crossing);
                trace_sample(&view, &at);
                due += share;
            }
        }
    return fr_context_check(work->context);
}
