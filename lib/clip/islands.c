#include "clip/islands.h"

#include "base/union_find.h"

static size_t triangle_count(const fr_draft *draft)
{
    return draft->shaded.count + draft->flat.count;
}

static fr_vec3 corner_of(const fr_draft *draft, const fr_draft_triangle *triangle, int k)
{
    return fr_point_vector(draft->vertices.items[triangle->points.at[k]].rounded);
}

/* Points each triangle's two higher corners at its lowest, whatever they pointed at before. */
static void link_corners(uint32_t *parents, const fr_draft_triangles *list)
{
    for (size_t t = 0; t < list->count; t++) {
        const uint32_t *at = list->items[t].points.at;
        uint32_t low = at[0] < at[1] ? at[0] : at[1], high = at[0] ^ at[1] ^ low, lowest = low < at[2] ? low : at[2];
        parents[high] = parents[low ^ at[2] ^ lowest] = lowest;
    }
}

/* Joins the sets that the triangles span, and returns how many of `set_count` are left. Paths are kept so short that
 * two steps nearly always reach the root. */
static uint32_t join_corners(uint32_t *parents, const fr_draft_triangles *list, uint32_t set_count)
{
    for (size_t t = 0; t < list->count && set_count > 1; t++) {
        const uint32_t *at = list->items[t].points.at;
        uint32_t first = parents[parents[at[0]]];
        if (((first ^ parents[parents[at[1]]]) | (first ^ parents[parents[at[2]]])) == 0)
            continue;
        uint32_t a = fr_union_find_root(parents, parents[at[0]]), b = fr_union_find_root(parents, parents[at[1]]),
                 c = fr_union_find_root(parents, parents[at[2]]), low = a < b ? a : b;
        parents[a] = parents[b] = parents[c] = low < c ? low : c;
        set_count -= (a != b) + ((c != a) & (c != b));
    }
    return set_count;
}

/* Numbers the shells in the order of their first points, and returns how many there are. A first pass, which reads
 * nothing that it writes, leaves only a few sets to be joined. */
static uint32_t label_shells(fr_island_set *set, const fr_draft *draft)
{
    uint32_t *labels = set->island_of_point.items, set_count = 0, count = 0;
    fr_union_find_reset(labels, draft->vertices.count);
    link_corners(labels, &draft->flat);
    link_corners(labels, &draft->shaded);
    for (uint32_t v = 0; v < draft->vertices.count; v++) {
        set_count += labels[v] == v;
        labels[v] = labels[labels[v]];
    }
    if (join_corners(labels, &draft->shaded, join_corners(labels, &draft->flat, set_count)) == 1)
        return 1;
    /* A parent's index is below its child's, so the parent is labelled first. */
    for (uint32_t v = 0; v < draft->vertices.count; v++)
        labels[v] = labels[v] == v ? count++ : labels[labels[v]];
    return count;
}

/* Lists the triangles by island, moving each to its host and leaving dust out. */
static void sort_triangles(fr_island_set *set, size_t count)
{
    fr_island *islands = set->islands.items;
    uint32_t *labels = set->island_of_triangle.items, end = 0;
    for (size_t i = 0; i < set->islands.count; i++)
        islands[i].count = 0;
    for (size_t t = 0; t < count; t++) {
        labels[t] = labels[t] == FR_NONE ? FR_NONE : islands[labels[t]].host;
        if (labels[t] != FR_NONE)
            islands[labels[t]].count++;
    }
    for (size_t i = 0; i < set->islands.count; i++) {
        islands[i].first = end;
        end += islands[i].count;
        islands[i].count = 0;
    }
    for (uint32_t t = 0; t < count; t++)
        if (labels[t] != FR_NONE)
            set->order.items[islands[labels[t]].first + islands[labels[t]].count++] = t;
}

/* Takes the triangles in runs that lie together in one of the draft's lists. */
static void measure(fr_island *island, const fr_draft *draft, const fr_mass_point *places, const uint32_t *triangles)
{
    fr_mass mass = {.origin = places[fr_draft_triangle_at(draft, triangles[0])->points.at[0]]};
    for (uint32_t first = 0, end; first < island->count; first = end) {
        uint32_t start = triangles[first], left = island->count - first;
        if (start < draft->shaded.count && left > draft->shaded.count - start)
            left = (uint32_t)draft->shaded.count - start;
        end = first + (triangles[first + left - 1] == start + left - 1 ? left : 1);
        while (end < first + left && triangles[end] == start + (end - first))
            end++;
        fr_mass_add(&mass, places, &fr_draft_triangle_at(draft, start)->points, sizeof(fr_draft_triangle), end - first);
    }
    island->volume = fr_mass_volume(&mass);
    island->area = fr_mass_area(&mass);
    island->moment = fr_mass_moment(&mass);
}

static void find_bounds(fr_island_set *set, const fr_draft *draft)
{
    for (size_t i = 0; i < set->islands.count; i++)
        set->islands.items[i].bounds = fr_bounds_empty();
    for (size_t v = 0; v < draft->vertices.count; v++)
        fr_bounds_add(&set->islands.items[set->island_of_point.items[v]].bounds,
                      fr_point_vector(draft->vertices.items[v].rounded));
}

static bool island_holds(const fr_island_set *set, const fr_draft *draft, const fr_island *island, fr_vec3 point)
{
    fr_winding winding = fr_winding_begin(point);
    for (uint32_t i = island->first; i < island->first + island->count; i++) {
        const uint32_t *at = fr_draft_triangle_at(draft, set->order.items[i])->points.at;
        const fr_draft_vertex *vertices = draft->vertices.items;
        fr_point corners[3] = {vertices[at[0]].rounded, vertices[at[1]].rounded, vertices[at[2]].rounded};
        fr_winding_add(&winding, corners, (const uint32_t[]){0, 1, 2});
    }
    return winding.number > 0;
}

/* The smallest island around a cavity. What no island holds is a fold of a surface that crosses itself, and goes to
 * the largest. */
static uint32_t find_host(const fr_island_set *set, const fr_draft *draft, const fr_island *cavity, uint32_t largest)
{
    const fr_island *islands = set->islands.items;
    fr_vec3 probe = corner_of(draft, fr_draft_triangle_at(draft, set->order.items[cavity->first]), 0);
    uint32_t host = largest;
    for (uint32_t i = 0; i < set->islands.count; i++)
        if (islands[i].host == i && islands[i].volume > 0 && islands[i].volume < islands[host].volume &&
            fr_bounds_hold(&islands[i].bounds, &cavity->bounds) && island_holds(set, draft, &islands[i], probe))
            host = i;
    return host;
}

static void assign_cavities(fr_island_set *set, const fr_draft *draft, uint32_t largest)
{
    fr_island *islands = set->islands.items;
    find_bounds(set, draft);
    for (uint32_t i = 0; i < set->islands.count; i++)
        if (islands[i].host == i && islands[i].volume < 0)
            islands[i].host = find_host(set, draft, &islands[i], largest);
    for (uint32_t i = 0; i < set->islands.count; i++)
        if (islands[i].host != i && islands[i].host != FR_NONE) {
            fr_island *host = &islands[islands[i].host];
            host->volume += islands[i].volume;
            host->area += islands[i].area;
            host->moment = fr_vec3_add(host->moment, islands[i].moment);
        }
}

/* Drops each island that is thinner than dust or, with `inverted_too`, inside out. Returns whether there was one. */
static bool drop_dust(fr_island_set *set, double dust, bool inverted_too)
{
    bool dropped = false;
    for (uint32_t i = 0; i < set->islands.count; i++) {
        fr_island *island = &set->islands.items[i];
        double volume = inverted_too ? island->volume : fabs(island->volume);
        if (island->host == i && island->count && volume <= dust * island->area) {
            set->dust_volume += island->volume;
            island->host = FR_NONE;
            dropped = true;
        }
    }
    return dropped;
}

fr_status fr_islands_find(fr_island_set *set, const fr_draft *draft, bool split, double dust)
{
    fr_arena *arena = draft->arena;
    size_t count = triangle_count(draft);
    if (!fr_list_reserve(arena, &set->order, count) || !fr_list_reserve(arena, &set->island_of_triangle, count) ||
        !fr_list_reserve(arena, &set->island_of_point, draft->vertices.count) ||
        !fr_list_reserve(arena, &set->places, draft->vertices.count))
        return FR_ERR_MEMORY;
    for (size_t v = 0; v < draft->vertices.count; v++)
        set->places.items[v] = fr_mass_point_make(draft->vertices.items[v].rounded);
    uint32_t shell_count = split ? label_shells(set, draft) : 1;
    if (!fr_list_resize(arena, &set->islands, shell_count))
        return FR_ERR_MEMORY;
    fr_island *islands = set->islands.items;
    for (uint32_t i = 0; i < shell_count; i++)
        islands[i] = (fr_island){.host = i};
    if (shell_count == 1) {
        fr_union_find_reset(set->order.items, count);
        memset(set->island_of_triangle.items, 0, count * sizeof *set->island_of_triangle.items);
        islands[0].count = (uint32_t)count;
    } else {
        for (size_t t = 0; t < count; t++)
            set->island_of_triangle.items[t] = set->island_of_point.items[fr_draft_triangle_at(draft, t)->points.at[0]];
        sort_triangles(set, count);
    }

    uint32_t largest = 0;
    bool hollow = false;
    for (uint32_t i = 0; i < shell_count; i++) {
        if (islands[i].count)
            measure(&islands[i], draft, set->places.items, set->order.items + islands[i].first);
        set->area += islands[i].area;
        largest = islands[i].volume > islands[largest].volume ? i : largest;
        hollow |= islands[i].volume < 0;
    }
    bool changed = drop_dust(set, dust, false);
    if (hollow && islands[largest].host == largest && islands[largest].volume > 0)
        assign_cavities(set, draft, largest);
    if (changed || hollow)
        sort_triangles(set, count);
    if (hollow && drop_dust(set, dust, true))
        sort_triangles(set, count);
    return FR_OK;
}
