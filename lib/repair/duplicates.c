/* Drops duplicate faces. They are judged a connected patch at a time, by the balance of its edge groups: the edges
 * that run one way less those that run the other, which is 0 on a closed surface. */
#include <stdlib.h>
#include <string.h>

#include "base/union_find.h"
#include "repair/sides.h"

typedef struct duplicate_search {
    fr_repairer *work;
    fr_arena *scratch;
    fr_edge_groups groups;
    uint32_t *backs;     /* For each triangle, the one that it has its back to, or FR_NONE. */
    uint32_t *originals; /* For each duplicate, the earlier triangle that it repeats. */
    bool *is_dropped;    /* For each triangle. */
    FR_LIST(uint32_t) patch;
} duplicate_search;

/* The votes of the edge groups on the border of a patch of two-sided triangles. */
typedef struct verdict {
    bool has_boundary;
    int64_t support; /* The groups that need both sides, less those that do not. */
    int64_t front;   /* The groups that need the front alone, less those that need the back alone. */
} verdict;

static int direction(const fr_solid *solid, uint32_t edge)
{
    return fr_edge_rises(solid, edge) ? 1 : -1;
}

/* Marks each duplicate that points the same way as an earlier one, and links the first to point each way. Each triangle
 * is met at the group of its two lowest points. `firsts` has room for two at each point. */
static bool mark_duplicates(duplicate_search *search, uint32_t *firsts)
{
    const fr_solid *solid = search->work->solid;
    const fr_edge_groups *groups = &search->groups;
    bool has_any = false;
    for (uint32_t i = 0; i < 3 * solid->triangles.count; i++) {
        uint32_t edge = groups->edges[i], apex = fr_edge_point(solid, fr_edge_previous(edge));
        if (apex < fr_edge_point(solid, edge) || apex < fr_edge_end(solid, edge))
            continue;
        size_t slot = 2 * (size_t)apex + fr_edge_rises(solid, edge);
        uint32_t same = firsts[slot], back = firsts[slot ^ 1];
        if (same != FR_NONE && groups->of_edge[same] == groups->of_edge[edge]) {
            has_any = search->is_dropped[edge / 3] = true;
            search->originals[edge / 3] = same / 3;
            continue;
        }
        firsts[slot] = edge;
        if (back != FR_NONE && groups->of_edge[back] == groups->of_edge[edge]) {
            search->backs[edge / 3] = back / 3;
            search->backs[back / 3] = edge / 3;
            has_any = true;
        }
    }
    return has_any;
}

/* Unmarks the patches of duplicates without which the surface would be more open. */
static fr_status keep_needed_duplicates(duplicate_search *search)
{
    const fr_solid *solid = search->work->solid;
    size_t count = solid->triangles.count;
    uint32_t *patches = fr_arena_array(search->scratch, count, sizeof *patches);
    int32_t *needs = fr_arena_zeroed(search->scratch, count, sizeof *needs);
    if (!patches || !needs)
        return FR_ERR_MEMORY;
    fr_union_find_reset(patches, count);
    for (uint32_t j = 0; j < search->groups.count; j++) {
        FR_TRY(fr_context_tick(search->work->context, j, SIZE_MAX));
        const uint32_t *edges = fr_group_edges(&search->groups, j);
        uint32_t first = FR_NONE;
        int with = 0, without = 0;
        for (uint32_t i = 0; i < fr_group_size(&search->groups, j); i++) {
            with += direction(solid, edges[i]);
            if (!search->is_dropped[edges[i] / 3])
                without += direction(solid, edges[i]);
            else if (first == FR_NONE)
                first = edges[i] / 3;
            else
                fr_union_find_join(patches, first, edges[i] / 3);
        }
        if (first != FR_NONE)
            needs[first] += abs(without) - abs(with);
    }
    for (uint32_t t = 0; t < count; t++)
        if (patches[t] != t)
            needs[fr_union_find_root(patches, t)] += needs[t];
    for (uint32_t t = 0; t < count; t++)
        search->is_dropped[t] &= needs[fr_union_find_root(patches, t)] <= 0;
    return FR_OK;
}

/* What is left of an edge group without the marked duplicates. */
typedef struct group_tally {
    int32_t balance;
    int32_t own_balance; /* Of the front of the patch that is being judged. */
    uint32_t size;
    uint32_t two_sided[4]; /* Its first edges that have backs. */
    uint32_t two_sided_count;
} group_tally;

static group_tally *find_tallies(const duplicate_search *search)
{
    const fr_solid *solid = search->work->solid;
    group_tally *tallies = fr_arena_zeroed(search->scratch, search->groups.count, sizeof *tallies);
    for (uint32_t edge = 0; tallies && edge < 3 * solid->triangles.count; edge++) {
        group_tally *group = &tallies[search->groups.of_edge[edge]];
        if (search->is_dropped[edge / 3])
            continue;
        group->balance += direction(solid, edge);
        group->size++;
        if (search->backs[edge / 3] != FR_NONE && group->two_sided_count < 4)
            group->two_sided[group->two_sided_count++] = edge;
    }
    return tallies;
}

static fr_status add_to_patch(duplicate_search *search, bool *is_seen, uint32_t t)
{
    is_seen[t] = is_seen[search->backs[t]] = true;
    return fr_list_push(search->scratch, &search->patch, t) ? FR_OK : FR_ERR_MEMORY;
}

/* Lists the side of a two-sided patch that `seed` is on, which is called its front. */
static fr_status walk_patch(duplicate_search *search, group_tally *tallies, bool *is_seen, uint32_t seed)
{
    const fr_solid *solid = search->work->solid;
    search->patch.count = 0;
    FR_TRY(add_to_patch(search, is_seen, seed));
    for (uint32_t i = 0; i < 3 * search->patch.count; i++) {
        FR_TRY(fr_context_tick(search->work->context, i, SIZE_MAX));
        uint32_t edge = 3 * search->patch.items[i / 3] + i % 3;
        group_tally *group = &tallies[search->groups.of_edge[edge]];
        if (group->size != 4 || group->two_sided_count != 4) {
            group->own_balance += direction(solid, edge);
            continue;
        }
        for (int k = 0; k < 4; k++) {
            uint32_t other = group->two_sided[k];
            if (!is_seen[other / 3] && direction(solid, other) != direction(solid, edge))
                FR_TRY(add_to_patch(search, is_seen, other / 3));
        }
    }
    return FR_OK;
}

/* A group through which the patch goes on, as where a fin stands on it, is no part of its border. */
static verdict count_votes(const duplicate_search *search, group_tally *tallies)
{
    verdict votes = {0};
    for (size_t i = 0; i < 3 * search->patch.count; i++) {
        group_tally *group = &tallies[search->groups.of_edge[3 * (size_t)search->patch.items[i / 3] + i % 3]];
        if (group->own_balance == 0)
            continue;
        votes.has_boundary |= group->size == 2;
        votes.support += group->balance == 0 ? 1 : -1;
        votes.front -= (int64_t)group->balance * group->own_balance;
        group->own_balance = 0;
    }
    return votes;
}

/* Whether the patch curves towards its front, as the inside of a box or a bowl does. Then its volume, as seen from its
 * centroid, is negative by more than snapping can account for. */
static bool is_concave(const duplicate_search *search)
{
    const fr_solid *solid = search->work->solid;
    fr_vec3 origin = fr_triangle_corner(solid, search->patch.items[0], 0), moment = {0}, normals = {0};
    double six_volumes = 0, two_areas = 0;
    for (size_t i = 0; i < search->patch.count; i++) {
        uint32_t t = search->patch.items[i];
        fr_vec3 normal = fr_triangle_normal(solid, t), middle = {0};
        for (int k = 0; k < 3; k++)
            middle = fr_vec3_step(middle, fr_vec3_sub(fr_triangle_corner(solid, t, k), origin), 1.0 / 3);
        six_volumes += fr_vec3_dot(middle, normal);
        two_areas += fr_vec3_length(normal);
        moment = fr_vec3_step(moment, middle, fr_vec3_length(normal));
        normals = fr_vec3_add(normals, normal);
    }
    return two_areas > 0 && six_volumes - fr_vec3_dot(moment, normals) / two_areas < -3 * two_areas;
}

/* A wall keeps both sides. Any other patch keeps the one that its neighbours need, or else its outside. */
static fr_status judge_patch(const duplicate_search *search, verdict votes, bool *is_back)
{
    const fr_triangle *triangles = search->work->solid->triangles.items;
    bool is_wall = votes.support > 0 && !votes.has_boundary;
    bool is_reversed = votes.front ? votes.front < 0 : is_concave(search);
    for (size_t i = 0; i < search->patch.count; i++) {
        FR_TRY(fr_context_tick(search->work->context, i, SIZE_MAX));
        uint32_t front = is_reversed ? search->backs[search->patch.items[i]] : search->patch.items[i];
        is_back[search->backs[front]] = !is_wall;
        FR_TRY(fr_sides_record(search->work, triangles[front], triangles[search->backs[front]], is_wall));
    }
    return FR_OK;
}

/* Marks in `is_back` one side of each two-sided patch that is not a wall. */
static fr_status find_backs(duplicate_search *search, bool *is_back)
{
    size_t count = search->work->solid->triangles.count;
    group_tally *tallies = NULL;
    bool *is_seen = fr_arena_zeroed(search->scratch, count, sizeof *is_seen);
    if (!is_seen)
        return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < count; t++) {
        if (search->backs[t] == FR_NONE || is_seen[t])
            continue;
        tallies = tallies ? tallies : find_tallies(search);
        if (!tallies)
            return FR_ERR_MEMORY;
        FR_TRY(walk_patch(search, tallies, is_seen, t));
        FR_TRY(judge_patch(search, count_votes(search, tallies), is_back));
    }
    return FR_OK;
}

fr_status fr_duplicates_drop(fr_repairer *work, fr_arena *scratch)
{
    const fr_solid *solid = work->solid;
    size_t count = solid->triangles.count, kept = 0;
    duplicate_search search = {.work = work, .scratch = scratch};
    FR_TRY(fr_edges_group(scratch, FR_SOLID_MESH(solid), &search.groups));
    uint32_t *firsts = fr_arena_array(scratch, solid->points.count, 2 * sizeof *firsts);
    bool *is_back = fr_arena_zeroed(scratch, count, sizeof *is_back);
    search.backs = fr_arena_array(scratch, count, sizeof *search.backs);
    search.is_dropped = fr_arena_zeroed(scratch, count, sizeof *search.is_dropped);
    search.originals = fr_arena_array(scratch, count, sizeof *search.originals);
    if (!firsts || !is_back || !search.originals || !search.backs || !search.is_dropped)
        return FR_ERR_MEMORY;
    memset(firsts, 0xff, solid->points.count * 2 * sizeof *firsts);
    memset(search.backs, 0xff, count * sizeof *search.backs);
    if (!mark_duplicates(&search, firsts))
        return FR_OK;
    FR_TRY(keep_needed_duplicates(&search));
    for (uint32_t t = 0; t < count; t++)
        if (search.is_dropped[t])
            FR_TRY(fr_sides_merge(work, search.originals[t], t));
    FR_TRY(find_backs(&search, is_back));
    FR_TRY(fr_repair_drop(work, scratch, search.is_dropped, FR_DEFECT_DUPLICATE));
    for (size_t t = 0; t < count; t++)
        if (!search.is_dropped[t])
            is_back[kept++] = is_back[t];
    FR_TRY(fr_repair_drop(work, scratch, is_back, FR_DEFECT_BACK_FACE));
    return solid->triangles.count < count ? fr_repair_pair_edges(work) : FR_OK;
}
