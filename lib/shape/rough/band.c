/* Each point of the band takes a mean of its neighbours' shifts. The weights are mean value coordinates (Floater,
 * 2003), which keep a point among its neighbours however uneven the triangles are. */
#include "shape/rough/band.h"

#include "mesh/edges.h"

#define WIDTH 3 /* Of the band, in lengths of the crack's shift. */
#define MOST_SWEEPS 64
#define RELAXATIONS 24

typedef struct node {
    fr_vec3 shift;
    fr_vec3 freedom[3]; /* What the surface leaves of a shift along each axis. */
    double margin;      /* How much further the band reaches. */
    uint32_t first_link, triangle;
} node;

typedef struct neighbour {
    uint32_t point, next;
    double weight;
} neighbour;

typedef struct band {
    fr_arena *arena;
    fr_outer_surface *outer;
    node *nodes;
    uint32_t *leaders;
    FR_LIST(uint32_t) members;
    FR_LIST(neighbour) links;
} band;

static fr_vec3 rest_of(const band *b, uint32_t point)
{
    return fr_point_vector(b->outer->surface.points.items[point]);
}

static bool spread(band *b, uint32_t from, uint32_t to)
{
    if (b->outer->is_on_crack[to] || b->nodes[from].margin <= b->nodes[to].margin)
        return false;
    double margin = b->nodes[from].margin - fr_vec3_length(fr_vec3_sub(rest_of(b, from), rest_of(b, to)));
    if (margin <= b->nodes[to].margin)
        return false;
    b->nodes[to].margin = margin;
    b->nodes[to].shift = fr_vec3_scale(b->nodes[from].shift, margin / b->nodes[from].margin);
    b->leaders[to] = b->leaders[from];
    return true;
}

static fr_status find_members(band *b)
{
    const fr_solid *surface = &b->outer->surface;
    bool grows = true;
    for (int sweep = 0; grows && sweep < MOST_SWEEPS; sweep++) {
        FR_TRY(fr_context_check(b->arena->context));
        grows = false;
        for (uint32_t edge = 0; edge < 3 * surface->triangles.count; edge++)
            grows |= spread(b, fr_edge_point(surface, edge), fr_edge_point(surface, fr_edge_next(edge)));
    }
    for (uint32_t p = 0; p < surface->points.count; p++) {
        if (b->leaders[p] == p)
            continue;
        node *n = &b->nodes[p];
        n->triangle = fr_surface_nearest(b->outer->field->solid, rest_of(b, p), FR_ROUGH_SLACK).triangle;
        if (n->triangle == FR_NONE)
            continue;
        for (int k = 0; k < 3; k++)
            n->freedom[k] = fr_rough_surface_slide(b->outer->field->surface, n->triangle, rest_of(b, p),
                                                   2 * FR_ROUGH_SLACK, fr_vec3_make(k == 0, k == 1, k == 2));
        if (!fr_list_push(b->arena, &b->members, p))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

/* Links the point at which an edge starts to the other two of its triangle. */
static fr_status link_corner(band *b, uint32_t edge)
{
    const fr_solid *surface = &b->outer->surface;
    uint32_t point = fr_edge_point(surface, edge);
    if (b->leaders[point] == point)
        return FR_OK;
    const uint32_t ends[2] = {fr_edge_point(surface, fr_edge_next(edge)),
                              fr_edge_point(surface, fr_edge_previous(edge))};
    const fr_vec3 sides[2] = {fr_vec3_sub(rest_of(b, ends[0]), rest_of(b, point)),
                              fr_vec3_sub(rest_of(b, ends[1]), rest_of(b, point))};
    fr_vec3 first = fr_vec3_unit(sides[0]), second = fr_vec3_unit(sides[1]);
    double half_tangent =
        fr_vec3_length(fr_vec3_sub(first, second)) / fr_max(fr_vec3_length(fr_vec3_add(first, second)), 1e-6);
    for (int k = 0; k < 2; k++) {
        neighbour link = {ends[k], b->nodes[point].first_link, half_tangent / fr_vec3_length(sides[k])};
        b->nodes[point].first_link = (uint32_t)b->links.count;
        if (!fr_list_push(b->arena, &b->links, link))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

static void relax(const band *b, node *n)
{
    fr_vec3 sum = {{0, 0, 0}};
    double total = 1e-30;
    for (uint32_t i = n->first_link; i != FR_NONE; i = b->links.items[i].next) {
        sum = fr_vec3_step(sum, b->nodes[b->links.items[i].point].shift, b->links.items[i].weight);
        total += b->links.items[i].weight;
    }
    for (int k = 0; k < 3; k++)
        n->shift.at[k] = fr_vec3_dot(n->freedom[k], sum) / total;
}

fr_status fr_band_move(fr_arena *scratch, fr_outer_surface *outer, uint32_t **leaders)
{
    size_t count = outer->surface.points.count;
    band b = {scratch, outer, fr_arena_array(scratch, count, sizeof *b.nodes),
              .leaders = fr_arena_array(scratch, count, sizeof *b.leaders)};
    if (!b.nodes || !b.leaders)
        return FR_ERR_MEMORY;
    *leaders = b.leaders;
    for (uint32_t p = 0; p < count; p++) {
        fr_vec3 shift = fr_vec3_sub(fr_point_vector(outer->moved[p]), rest_of(&b, p));
        b.nodes[p] = (node){.shift = shift, .margin = WIDTH * fr_vec3_length(shift), .first_link = FR_NONE};
        b.leaders[p] = p;
    }
    if (!outer->field->surface)
        return FR_OK;
    FR_TRY(find_members(&b));
    for (uint32_t edge = 0; edge < 3 * outer->surface.triangles.count; edge++)
        FR_TRY(link_corner(&b, edge));
    for (int round = 0; round < RELAXATIONS; round++)
        for (size_t i = 0; i < b.members.count; i++)
            relax(&b, &b.nodes[b.members.items[i]]);
    for (size_t i = 0; i < b.members.count; i++) {
        uint32_t p = b.members.items[i];
        outer->moved[p] = fr_rough_surface_land(outer->field->surface, b.nodes[p].triangle,
                                                outer->surface.points.items[p], b.nodes[p].shift);
    }
    return FR_OK;
}
