#include "repair/sides.h"

#include <stdio.h>
#include <string.h>

#include "base/numbering.h"
#include "mesh/ray.h"

#define ALIKE 1e-4F   /* Attributes that differ by no more look the same. */
#define CLEARANCE 4.0 /* Steps. */
#define FLUSH_COSINE 0.999
#define MOST_PROBES 4096
#define MOST_NAMES 32

/* Its rows are in the order of their points' numbers. */
typedef struct look {
    uint32_t material, rows[3];
} look;

/* The two looks of one place, by the winding of their faces. */
typedef struct face_pair {
    look looks[2];
    uint8_t worn; /* Which of them the face in the solid has. */
    bool is_wall, is_different, has_both_shown;
} face_pair;

struct fr_sides {
    fr_numbering places; /* Of sorted points. The numbers are those of `pairs`. */
    FR_LIST(face_pair) pairs;
    const float *rows; /* That looks refer to. */
    fr_numbering made; /* Of row_request. The numbers are those of `made_rows`. */
    FR_LIST(uint32_t) made_rows;
    bool has_walls;
    bool *is_lost; /* For each of the materials that the model came with. */
};

/* A triangle's corners in the order of their points' numbers. */
typedef struct place {
    uint32_t points[3];
    uint8_t corners[3], winding;
} place;

/* Corners that ask for the same share a row. */
typedef struct row_request {
    uint32_t point, material, source, old_row, is_reversed;
} row_request;

static place place_of(const fr_triangle *triangle)
{
    const uint32_t *points = triangle->points;
    place at = {0};
    for (uint8_t k = 0; k < 3; k++) {
        int rank = (points[k] > points[(k + 1) % 3]) + (points[k] > points[(k + 2) % 3]);
        at.points[rank] = points[k];
        at.corners[rank] = k;
    }
    at.winding = at.corners[1] == (at.corners[0] + 1) % 3;
    return at;
}

static look look_of(const fr_triangle *triangle)
{
    place at = place_of(triangle);
    const uint32_t *rows = triangle->rows;
    return (look){triangle->material, {rows[at.corners[0]], rows[at.corners[1]], rows[at.corners[2]]}};
}

/* Normals and tangents do not count, since those of a back are reversed. */
static bool are_different(const fr_repairer *work, look a, look b)
{
    const fr_model *model = work->solid->model;
    const fr_layout *layout = &model->layout;
    if (a.material != b.material)
        return true;
    for (uint32_t c = 0; c < layout->channel_count; c++) {
        const fr_channel *channel = &layout->channels[c];
        if (channel->kind != FR_CHANNEL_PLAIN || !(model->materials.items[a.material].channels >> c & 1))
            continue;
        for (uint32_t i = 0; i < 3 * channel->width; i++) {
            const float *values = work->sides->rows + channel->offset + i / 3;
            if (fabsf(values[(size_t)a.rows[i % 3] * layout->stride] - values[(size_t)b.rows[i % 3] * layout->stride]) >
                ALIKE)
                return true;
        }
    }
    return false;
}

/* For comparing. Opaque materials have the most, and masks come next. */
static double opacity(const fr_repairer *work, uint32_t index)
{
    const fr_material *material = &work->solid->model->materials.items[index];
    if (!fr_material_is_see_through(material))
        return 3;
    return (material->alpha_mode == FR_ALPHA_BLEND ? material->color[3] : 2) * (1 - material->transmission);
}

static fr_status need_sides(fr_repairer *work)
{
    if (work->sides)
        return FR_OK;
    const fr_solid *solid = work->solid;
    struct fr_sides sides = {.rows = solid->attributes.count ? fr_arena_copy(work->arena, solid->attributes.items,
                                                                             solid->attributes.count, sizeof(float))
                                                             : solid->model->attributes.items,
                             .is_lost = fr_arena_zeroed(work->arena, solid->model->materials.count, sizeof(bool))};
    work->sides = fr_arena_copy(work->arena, &sides, 1, sizeof sides);
    return sides.rows && sides.is_lost && work->sides ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_sides_lose(fr_repairer *work, uint32_t material)
{
    FR_TRY(need_sides(work));
    work->sides->is_lost[material] = true;
    return FR_OK;
}

fr_status fr_sides_merge(fr_repairer *work, uint32_t kept, uint32_t dropped)
{
    FR_TRY(need_sides(work));
    fr_triangle *triangle = &work->solid->triangles.items[kept];
    look own = look_of(triangle), other = look_of(&work->solid->triangles.items[dropped]);
    if (!are_different(work, own, other))
        return FR_OK;
    if (opacity(work, other.material) <= opacity(work, own.material))
        return fr_sides_lose(work, other.material);
    place at = place_of(triangle);
    triangle->material = other.material;
    for (int k = 0; k < 3; k++)
        triangle->rows[at.corners[k]] = other.rows[k];
    return fr_sides_lose(work, own.material);
}

fr_status fr_sides_record(fr_repairer *work, fr_triangle front, fr_triangle back, bool is_wall)
{
    FR_TRY(need_sides(work));
    struct fr_sides *sides = work->sides;
    place at = place_of(&front);
    face_pair pair = {.worn = at.winding, .is_wall = is_wall};
    pair.looks[at.winding] = look_of(&front);
    pair.looks[!at.winding] = look_of(&back);
    pair.is_different = are_different(work, pair.looks[0], pair.looks[1]);
    sides->has_walls |= is_wall;
    uint32_t number;
    FR_TRY(fr_numbering_intern(&sides->places, work->arena, at.points, sizeof at.points, &number));
    if (number == sides->pairs.count)
        return fr_list_push(work->arena, &sides->pairs, pair) ? FR_OK : FR_ERR_MEMORY;
    sides->pairs.items[number] = pair;
    return FR_OK;
}

/* NULL unless the model had two faces back to back there. */
static face_pair *find_pair(const fr_repairer *work, const place *at)
{
    uint32_t number;
    return work->sides && fr_numbering_has(&work->sides->places, at->points, sizeof at->points, &number)
               ? &work->sides->pairs.items[number]
               : NULL;
}

/* The same, but only if a side was dropped whose look is its own. */
static face_pair *find_card(const fr_repairer *work, const place *at)
{
    face_pair *pair = find_pair(work, at);
    return pair && pair->is_different && !pair->is_wall && !pair->has_both_shown ? pair : NULL;
}

bool fr_sides_has_back(const fr_repairer *work, const fr_triangle *triangle)
{
    if (!work->sides)
        return false;
    place at = place_of(triangle);
    const face_pair *pair = find_pair(work, &at);
    return pair && !pair->is_wall;
}

bool fr_sides_has_own_back(const fr_repairer *work, const fr_triangle *triangle)
{
    place at = place_of(triangle);
    return find_card(work, &at);
}

/* The old row's normal stays where the source has none, or has that of the other side. */
static fr_status make_row(fr_repairer *work, row_request request, uint32_t *row)
{
    struct fr_sides *sides = work->sides;
    const fr_layout *layout = &work->solid->model->layout;
    uint32_t number;
    FR_TRY(fr_numbering_intern(&sides->made, work->arena, &request, sizeof request, &number));
    if (number < sides->made_rows.count) {
        *row = sides->made_rows.items[number];
        return FR_OK;
    }
    FR_TRY(fr_repair_copy_row(work, request.old_row, row));
    const float *source = sides->rows + (size_t)request.source * layout->stride;
    float *values = fr_repair_row(work->solid, *row);
    size_t first = request.is_reversed || (source[0] == 0 && source[1] == 0 && source[2] == 0) ? 3 : 0;
    memcpy(values + first, source + first, (layout->stride - first) * sizeof *values);
    for (uint32_t c = 0; request.is_reversed && c < layout->channel_count; c++)
        if (layout->channels[c].kind == FR_CHANNEL_TANGENT)
            values[layout->channels[c].offset + 3] *= -1;
    return fr_list_push(work->arena, &sides->made_rows, *row) ? FR_OK : FR_ERR_MEMORY;
}

/* Row k of the look goes to `corners[k]`. */
static fr_status paint(fr_repairer *work, uint32_t t, const uint8_t corners[3], look wanted, bool is_reversed)
{
    fr_triangle *triangle = &work->solid->triangles.items[t];
    triangle->material = wanted.material;
    for (int k = 0; k < 3; k++) {
        uint32_t *row = &triangle->rows[corners[k]];
        row_request request = {triangle->points[corners[k]], wanted.material, wanted.rows[k], *row, is_reversed};
        FR_TRY(make_row(work, request, row));
    }
    return FR_OK;
}

/* Where a face will get no back, a see-through side gives way to a more opaque one behind it. */
static fr_status choose_looks(fr_repairer *work, bool is_final)
{
    for (uint32_t t = 0; work->sides && t < work->solid->triangles.count; t++) {
        FR_TRY(fr_context_tick(work->context, t, SIZE_MAX));
        place at = place_of(&work->solid->triangles.items[t]);
        face_pair *pair = find_card(work, &at);
        if (!pair)
            continue;
        bool is_reversed = is_final && opacity(work, pair->looks[!at.winding].material) >
                                           opacity(work, pair->looks[at.winding].material);
        uint8_t wanted = at.winding != is_reversed;
        if (pair->worn != wanted)
            FR_TRY(paint(work, t, at.corners, pair->looks[wanted], is_reversed));
        pair->worn = wanted;
        if (is_final)
            FR_TRY(fr_sides_lose(work, pair->looks[!wanted].material));
    }
    return FR_OK;
}

fr_status fr_sides_follow_flips(fr_repairer *work)
{
    return choose_looks(work, false);
}

fr_status fr_sides_settle(fr_repairer *work)
{
    return choose_looks(work, true);
}

fr_status fr_sides_paint_back(fr_repairer *work, uint32_t front, uint32_t back, bool *is_painted)
{
    place at = place_of(&work->solid->triangles.items[front]);
    face_pair *pair = find_card(work, &at);
    *is_painted = pair;
    if (!pair)
        return FR_OK;
    pair->has_both_shown = true;
    const uint8_t corners[3] = {2 - at.corners[0], 2 - at.corners[1], 2 - at.corners[2]};
    return paint(work, back, corners, pair->looks[!at.winding], false);
}

/* ---- Linings ---- */

/* Where a two-sided solid has dividers, its outer faces pass for walls and keep both sides. The inner sides make an
 * inverted shell, its lining. Gives each inverted shell the number of its walls less that of its other faces. */
static fr_status count_walls(const fr_repairer *work, int64_t *votes)
{
    for (uint32_t t = 0; t < work->solid->triangles.count; t++) {
        FR_TRY(fr_context_tick(work->context, t, SIZE_MAX));
        uint32_t shell = work->shells.owners[t];
        if (work->shells.items[shell].six_volumes >= 0)
            continue;
        place at = place_of(&work->solid->triangles.items[t]);
        const face_pair *pair = find_pair(work, &at);
        votes[shell] += pair && pair->is_wall ? 1 : -1;
    }
    return FR_OK;
}

/* A cavity that another solid fills is made of walls too, but it has material round it. A lining has none just outside
 * its largest face. `scene` has each shell as a body. */
static bool is_in_material(const fr_repairer *work, const fr_solid *scene, const fr_shell *shell)
{
    fr_vec3 point = fr_vec3_scale(fr_unit_normal(work->solid, shell->largest), -CLEARANCE);
    for (int k = 0; k < 3; k++)
        point = fr_vec3_step(point, fr_triangle_corner(work->solid, shell->largest, k), 1.0 / 3);
    return fr_ray_winding(scene, 0, point).number > 0;
}

/* Leaves a positive vote only to the linings. */
static fr_status rule_out_cavities(const fr_repairer *work, fr_arena *scratch, int64_t *votes, bool *has_lining)
{
    fr_solid scene = *work->solid;
    for (uint32_t s = 0; s < work->shells.count; s++) {
        if (votes[s] <= 0)
            continue;
        FR_TRY(fr_context_check(work->context));
        if (scene.nodes.count == 0)
            FR_TRY(fr_bvh_build(work->context, scratch, &scene, work->shells.owners, work->shells.count));
        votes[s] = !is_in_material(work, &scene, &work->shells.items[s]);
        *has_lining |= votes[s] > 0;
    }
    return FR_OK;
}

fr_status fr_linings_drop(fr_repairer *work, fr_arena *scratch)
{
    if (!work->sides || !work->sides->has_walls)
        return FR_OK;
    size_t count = work->solid->triangles.count;
    int64_t *votes = fr_arena_zeroed(scratch, work->shells.count, sizeof *votes);
    bool *is_dropped = fr_arena_array(scratch, count, sizeof *is_dropped), has_lining = false, has_rest = false;
    if (!votes || !is_dropped)
        return FR_ERR_MEMORY;
    FR_TRY(count_walls(work, votes));
    FR_TRY(rule_out_cavities(work, scratch, votes, &has_lining));
    for (uint32_t s = 0; s < work->shells.count; s++)
        has_rest |= work->shells.items[s].six_volumes > 0;
    if (!has_lining || !has_rest)
        return FR_OK;
    for (uint32_t t = 0; t < count; t++) {
        is_dropped[t] = votes[work->shells.owners[t]] > 0;
        place at = place_of(&work->solid->triangles.items[t]);
        face_pair *pair = is_dropped[t] ? find_pair(work, &at) : NULL;
        if (pair) {
            pair->is_wall = false;
            pair->worn = !at.winding;
        }
    }
    FR_TRY(fr_repair_drop(work, scratch, is_dropped, FR_DEFECT_BACK_FACE));
    return fr_repair_find_shells(work);
}

/* ---- Warnings ---- */

/* For each node of the BVH the model's material that all its triangles have, or FR_NONE. NULL without memory. */
static const uint32_t *find_node_materials(fr_arena *arena, const fr_solid *solid)
{
    uint32_t *materials = fr_arena_array(arena, solid->nodes.count, sizeof *materials);
    for (size_t n = solid->nodes.count; materials && n-- > 0;) {
        const fr_bvh_node *node = &solid->nodes.items[n];
        if (node->second) {
            materials[n] = materials[n + 1] == materials[node->second] ? materials[n + 1] : FR_NONE;
            continue;
        }
        const fr_triangle *triangles = solid->triangles.items + node->first;
        uint32_t differing = 0;
        for (uint32_t t = 1; t < node->count; t++)
            differing |= triangles[t].material ^ triangles->material;
        materials[n] = differing ? FR_NONE : fr_material_front(solid->model, triangles->material);
    }
    return materials;
}

/* Whether a triangle of another material is within the clearance. Few points need more than this quick search. */
static bool is_near_another(const fr_solid *solid, const uint32_t *node_materials, uint32_t material, fr_vec3 point)
{
    const double reach = CLEARANCE * CLEARANCE;
    fr_bvh_walk walk;
    for (const fr_bvh_node *node = fr_bvh_begin(&walk, solid->nodes.items, 0); node; node = fr_bvh_next(&walk)) {
        if (node_materials[node - walk.nodes] == material || fr_bvh_squared_distance(node, point) >= reach ||
            fr_bvh_open(&walk, node))
            continue;
        for (uint32_t t = node->first; t < node->first + node->count; t++) {
            const fr_triangle *other = &solid->triangles.items[t];
            if (other->material != material &&
                fr_triangle_squared_distance(solid->points.items, other->points, point, reach) < reach)
                return true;
        }
    }
    return false;
}

/* Whether the solid has another material in the middle of one of the model's triangles, facing the same way. */
static bool is_covered(const fr_solid *solid, const uint32_t *node_materials, const fr_triangle *triangle)
{
    fr_vec3 corners[3], middle = {0};
    for (int k = 0; k < 3; k++) {
        corners[k] = fr_lattice_from_world(&solid->lattice, solid->model->positions.items[triangle->points[k]]);
        middle = fr_vec3_step(middle, corners[k], 1.0 / 3);
    }
    if (!is_near_another(solid, node_materials, triangle->material, middle))
        return false;
    fr_vec3 normal = fr_vec3_normal(corners[0], corners[1], corners[2]);
    for (int k = 0; k < 3; k++) /* The middle of a sliver is too near its neighbours. */
        if (fr_vec3_length(normal) <= FR_CRACK_WIDTH * fr_vec3_length(fr_vec3_sub(corners[k], corners[(k + 1) % 3])))
            return false;
    uint32_t t = fr_surface_nearest(solid, middle, CLEARANCE).triangle;
    return t != FR_NONE && solid->triangles.items[t].material != FR_MATERIAL_INTERIOR &&
           fr_material_front(solid->model, solid->triangles.items[t].material) != triangle->material &&
           fr_vec3_dot(fr_unit_normal(solid, t), fr_vec3_unit(normal)) > FLUSH_COSINE;
}

/* Resolving overlaps leaves one of the faces that are flush. Tries the first triangle of each material, and a sample
 * of the rest. */
static fr_status find_covered(fr_repairer *work)
{
    const fr_model *source = work->source;
    bool *is_tried = fr_arena_zeroed(work->arena, source->materials.count, sizeof *is_tried);
    const uint32_t *node_materials = find_node_materials(work->arena, work->solid);
    if (!is_tried || !node_materials)
        return FR_ERR_MEMORY;
    for (size_t t = 0, due = 0; t < source->triangles.count; t++) {
        const fr_triangle *triangle = &source->triangles.items[t];
        if (t < due && is_tried[triangle->material])
            continue;
        due = t + source->triangles.count / MOST_PROBES + 1;
        is_tried[triangle->material] = true;
        FR_TRY(fr_context_tick(work->context, t, SIZE_MAX));
        bool is_lost = work->sides && work->sides->is_lost[triangle->material];
        if (!is_lost && is_covered(work->solid, node_materials, triangle))
            FR_TRY(fr_sides_lose(work, triangle->material));
    }
    return FR_OK;
}

fr_status fr_sides_warn(fr_repairer *work)
{
    fr_solid *solid = work->solid;
    const fr_model *model = work->source;
    if (solid->was_arranged && model->materials.count > 1)
        FR_TRY(find_covered(work));
    for (size_t m = 0, count = 0; work->sides && m < model->materials.count && count <= MOST_NAMES; m++) {
        if (!work->sides->is_lost[m])
            continue;
        const char *name = model->materials.items[m].name;
        char label[224] = "further materials";
        if (count++ < MOST_NAMES)
            (void)(*name ? snprintf(label, sizeof label, "material \"%.200s\"", name)
                         : snprintf(label, sizeof label, "material %zu", m));
        FR_TRY(fr_warn(&solid->arena, &solid->warnings, "layers_dropped",
                       "Faces of %s were left out. They coincide with faces that look different, and a solid has only "
                       "one in each place.",
                       label));
    }
    return FR_OK;
}
