/* Finds the hulls of different fragments that overlap, and for each pair the plane that costs least material. */
#include "mesh/bvh.h"
#include "physics/compound/compound.h"

#define LEAST_GAP 2 /* In steps. Trimming rounds a hull's new corners, which may then jut out by less than 1. */
#define DIRECTIONS 3

/* Whether a wall between two cells parts them, or those that they were broken from. Rough or splintered walls part
 * nothing. */
static bool are_walled_off(const fr_result *result, const fr_fragment *a, const fr_fragment *b)
{
    while (a->level > 0 && a->parent != b->parent) {
        const fr_options *options = fr_group_options(result, a->group);
        if (options->roughness > 0 || options->splinters > 0)
            return false;
        a = &result->fragments.items[a->parent];
        b = &result->fragments.items[b->parent];
    }
    return a->group == b->group && a->cell != b->cell && !a->is_joined && !b->is_joined;
}

/* Siblings follow each other, by their cells. */
static bool are_all_walled_off(const fr_result *result)
{
    const fr_fragment *fragments = result->fragments.items;
    for (size_t i = 1; i < result->fragments.count; i++)
        if (fragments[i].level == fragments[i - 1].level && !are_walled_off(result, &fragments[i - 1], &fragments[i]))
            return false;
    return true;
}

fr_status fr_neighbours_find(fr_arena *arena, const fr_result *result, size_t most, fr_neighbours_list *out)
{
    if (are_all_walled_off(result))
        return FR_OK;
    /* A BVH of boxes, each of which stands as a triangle between two corners. Each level is a body. */
    const fr_fragment *fragments = result->fragments.items;
    uint32_t count = (uint32_t)result->fragments.count, *levels = fr_arena_array(arena, count, sizeof *levels);
    fr_solid boxes = {0};
    if (!levels || !fr_list_resize(arena, &boxes.points, 2 * (size_t)count) ||
        !fr_list_resize(arena, &boxes.triangles, count))
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        fr_bounds bounds = fr_collider_bounds(fragments[i].collider);
        boxes.points.items[2 * i] = fr_nearest_point(bounds.low);
        boxes.points.items[2 * i + 1] = fr_nearest_point(bounds.high);
        boxes.triangles.items[i] = (fr_triangle){.points = {2 * i, 2 * i + 1, 2 * i + 1}, .material = i};
        levels[i] = fragments[i].level;
    }
    FR_TRY(fr_bvh_build(arena->context, arena, &boxes, levels, (uint32_t)result->options.levels.count + 1));
    const fr_point *corners = boxes.points.items;
    for (uint32_t i = 0; i < count && out->count <= most; i++) {
        FR_TRY(i % 256 == 255 ? fr_context_check(arena->context) : FR_OK);
        fr_bounds own = {fr_point_vector(corners[2 * i]), fr_point_vector(corners[2 * i + 1])};
        fr_bvh_walk walk;
        for (const fr_bvh_node *node = fr_bvh_begin(&walk, boxes.nodes.items, boxes.bodies.items[levels[i]].root); node;
             node = fr_bvh_next(&walk)) {
            fr_bounds around = fr_bvh_bounds(node);
            if (!fr_bounds_meet(&own, &around, 0) || fr_bvh_open(&walk, node))
                continue;
            for (uint32_t t = node->first; t < node->first + node->count; t++) {
                uint32_t j = boxes.triangles.items[t].material;
                fr_bounds other = {fr_point_vector(corners[2 * j]), fr_point_vector(corners[2 * j + 1])};
                if (i < j && fr_bounds_meet(&own, &other, 0) && !are_walled_off(result, &fragments[i], &fragments[j]) &&
                    !fr_list_push(arena, out, (fr_neighbours){.fragments = {i, j}}))
                    return FR_ERR_MEMORY;
            }
        }
    }
    return FR_OK;
}

bool fr_chunks_overlap(const fr_chunk *a, const fr_chunk *b, double gap)
{
    return fr_bounds_meet(&a->bounds, &b->bounds, gap) &&
           !fr_are_separated(fr_points_of(&a->hull), fr_points_of(&b->hull), gap);
}

/* Along the normal, the first hull ends at `high` and the second begins at `low`. */
typedef struct direction {
    fr_vec3 normal;
    double low, high;
} direction;

/* Of the hulls' face normals, keeps the few along which they overlap least, and no two that are alike. */
static int find_directions(const fr_chunk *const chunks[2], direction best[DIRECTIONS])
{
    int count = 0;
    for (int side = 0; side < 2; side++)
        for (uint32_t t = 0; t < chunks[side]->hull.triangle_count; t++) {
            fr_vec3 outward = fr_vec3_unit(fr_collider_normal(&chunks[side]->hull, t)),
                    inward = fr_vec3_scale(outward, -1);
            direction tried = {.normal = side ? inward : outward};
            tried.high = fr_reach_along(fr_points_of(&chunks[0]->hull), tried.normal);
            tried.low = -fr_reach_along(fr_points_of(&chunks[1]->hull), side ? outward : inward);
            int slot = count < DIRECTIONS ? count : 0;
            for (int i = 0; i < count; i++) {
                bool is_alike = fr_vec3_dot(best[i].normal, tried.normal) > 0.95;
                slot = is_alike || (slot < count && best[i].high - best[i].low > best[slot].high - best[slot].low)
                           ? i
                           : slot;
                if (is_alike)
                    break;
            }
            if (fr_vec3_dot(outward, outward) > 0 &&
                (slot == count || tried.high - tried.low < best[slot].high - best[slot].low)) {
                count += slot == count;
                best[slot] = tried;
            }
        }
    return count;
}

/* How far each hull stays from the plane that parts them. */
static double margin_of(const fr_chunk *const chunks[2])
{
    double size =
        fr_min(fr_vec3_length(fr_bounds_size(chunks[0]->bounds)), fr_vec3_length(fr_bounds_size(chunks[1]->bounds)));
    return LEAST_GAP +
           fr_min(size / 4096, fr_min(fr_hull_depth(&chunks[0]->hull), fr_hull_depth(&chunks[1]->hull)) / 64);
}

static void set_sides(fr_vec3 normal, double offset, double margin, fr_half_space kept[2])
{
    kept[0] = (fr_half_space){normal, offset - margin};
    kept[1] = (fr_half_space){fr_vec3_scale(normal, -1), -offset - margin};
}

static void choose_plane(const fr_chunk *const chunks[2], const double volumes[2], fr_conflict *conflict)
{
    direction directions[DIRECTIONS];
    int count = find_directions(chunks, directions);
    double margin = margin_of(chunks), least = INFINITY;
    for (int i = 0; i < 3 * count; i++) {
        direction along = directions[i / 3];
        double offset = i % 3 == 0   ? (along.low + along.high) / 2
                        : i % 3 == 1 ? along.low - margin
                                     : along.high + margin;
        fr_conflict tried = *conflict;
        set_sides(along.normal, offset, margin, tried.kept);
        for (int side = 0; side < 2; side++)
            tried.losses[side] = fr_max(fr_volume_beyond(&chunks[side]->shape, tried.kept[side]) / volumes[side], 0);
        /* Squares spread the loss, so that neither fragment is eaten away. */
        double cost = tried.losses[0] * (1 + 4 * tried.losses[0]) + tried.losses[1] * (1 + 4 * tried.losses[1]);
        if (i == 0 || cost < least) {
            least = cost;
            *conflict = tried;
        }
    }
}

/* The direction of least overlap in which the second hull's middle is not behind the first's. */
static direction find_way_apart(const fr_chunk *const chunks[2], fr_vec3 between)
{
    direction directions[DIRECTIONS];
    direction best = {.normal = fr_vec3_length(between) > 0 ? fr_vec3_unit(between) : fr_vec3_make(1, 0, 0)};
    best.high = fr_reach_along(fr_points_of(&chunks[0]->hull), best.normal);
    best.low = -fr_reach_along(fr_points_of(&chunks[1]->hull), fr_vec3_scale(best.normal, -1));
    for (int i = 0, count = find_directions(chunks, directions); i < count; i++)
        if (fr_vec3_dot(directions[i].normal, between) >= 0 &&
            directions[i].high - directions[i].low < best.high - best.low)
            best = directions[i];
    return best;
}

fr_status fr_chunks_share(fr_splitter *self, fr_chunk *a, fr_chunk *b)
{
    const fr_chunk *chunks[2] = {a, b};
    fr_vec3 first = fr_collider_middle(&a->hull), second = fr_collider_middle(&b->hull);
    direction along = find_way_apart(chunks, fr_vec3_sub(second, first));
    double offset = fr_max((along.low + along.high) / 2, fr_vec3_dot(along.normal, first));
    fr_half_space kept[2];
    set_sides(along.normal, fr_min(offset, fr_vec3_dot(along.normal, second)), margin_of(chunks), kept);
    fr_chunk trimmed[2] = {*a, *b};
    for (int side = 0; side < 2; side++) {
        bool is_gone;
        FR_TRY(fr_chunk_trim(self, &trimmed[side], kept[side], &is_gone));
        if (is_gone || fr_hull_depth(&trimmed[side].hull) < FR_LEAST_HULL_DEPTH)
            return FR_OK;
    }
    *a = trimmed[0];
    *b = trimmed[1];
    return FR_OK;
}

fr_status fr_conflicts_find(fr_arena *arena, const fr_compound *compounds, fr_neighbours *pair)
{
    const fr_compound *a = &compounds[pair->fragments[0]], *b = &compounds[pair->fragments[1]];
    FR_LIST(fr_conflict) found = {0};
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; j < b->count; j++) {
            const fr_chunk *chunks[2] = {&a->chunks[i], &b->chunks[j]};
            if (!fr_chunks_overlap(chunks[0], chunks[1], LEAST_GAP))
                continue;
            fr_conflict conflict = {.chunks = {i, j}};
            choose_plane(chunks, (double[]){fr_max(a->volume, 1), fr_max(b->volume, 1)}, &conflict);
            if (!fr_list_push(arena, &found, conflict))
                return FR_ERR_MEMORY;
        }
    pair->conflicts = found.items;
    pair->conflict_count = (uint32_t)found.count;
    return FR_OK;
}
