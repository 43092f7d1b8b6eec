#include "shape/rough/wall.h"

#include <string.h>

#include "base/numbering.h"
#include "cell/grid.h"
#include "geometry/delaunay.h"
#include "mesh/ray.h"
#include "shape/rough/field.h"

#define ROW_HEIGHT 0.8660254037844386
#define GRID_WIDTH 1.25 /* In spacings. The triangles that a coarse grid saves go to the cracks. */
#define CLEARANCE 0.5   /* Between the grid and the outline, in grid widths. */
#define SLACK 1e-9

typedef struct mesher {
    fr_arena arena;
    fr_triangulation mesh; /* Its `changed` triangles may hold a free node of the grid. */
    const fr_solid *solid;
    double spacing;
    fr_vec3 across, up;
    FR_LIST(fr_point) points;
    FR_LIST(fr_vec2) places; /* In the plane, in grid widths. */
    fr_numbering taken;      /* Nodes that are used, or too near the outline. */
} mesher;

static fr_vec2 place_at(const mesher *s, uint32_t edge)
{
    return s->places.items[s->mesh.starts.items[edge]];
}

static fr_status add_point(mesher *s, fr_point point)
{
    fr_vec3 v = fr_point_vector(point);
    fr_vec2 place = {fr_vec3_dot(v, s->across), fr_vec3_dot(v, s->up)};
    return fr_list_push(&s->arena, &s->points, point) && fr_list_push(&s->arena, &s->places, place) ? FR_OK
                                                                                                    : FR_ERR_MEMORY;
}

static fr_status load(mesher *s, const fr_fragment *fragment, const fr_face *face)
{
    fr_vec3 normal = fr_vec3_unit(fr_face_normal(face)), aside = {{0, 0, 0}};
    aside.at[(fr_vec3_dominant(normal) + 1) % 3] = 1;
    s->across = fr_vec3_scale(fr_vec3_unit(fr_vec3_cross(normal, aside)), 1 / (GRID_WIDTH * s->spacing));
    s->up = fr_vec3_cross(normal, s->across);

    fr_numbering numbering = {0};
    for (uint32_t t = face->first; t < face->first + face->count; t++) {
        uint32_t at[3];
        for (int k = 0; k < 3; k++) {
            const fr_point *point = &fragment->points[fragment->triangles[t].at[k]];
            FR_TRY(fr_numbering_find(&numbering, &s->arena, point, sizeof *point, &at[k]));
            if (at[k] == s->points.count)
                FR_TRY(add_point(s, *point));
        }
        if (at[0] == at[1] || at[1] == at[2] || at[2] == at[0])
            continue;
        FR_TRY(fr_triangulation_grow(&s->mesh, 3));
        memcpy(s->mesh.starts.items + s->mesh.starts.count - 3, at, sizeof at);
    }
    if (s->mesh.starts.count == 0)
        return FR_OK;
    fr_indexed_mesh view = {s->mesh.starts.items, 3, s->mesh.starts.count / 3, .point_count = s->points.count};
    return fr_edges_cancel(&s->arena, &view, s->mesh.opposites.items);
}

static bool is_on_surface(const mesher *s, fr_point point)
{
    return fr_surface_distance(s->solid, fr_point_vector(point), FR_ROUGH_SLACK) < FR_ROUGH_SLACK;
}

static bool needs_halving(const mesher *s, fr_point a, fr_point b)
{
    return fr_wall_edge_is_long(a, b, FR_OUTLINE_EDGE * s->spacing) ||
           (fr_wall_edge_is_long(a, b, FR_CRACK_EDGE * s->spacing) && is_on_surface(s, fr_wall_edge_middle(a, b)));
}

/* A split moves edges only to the end of the list, so the loop still meets them. */
static fr_status halve_outline(mesher *s)
{
    for (uint32_t e = 0; e < s->mesh.starts.count; e++) {
        while (s->mesh.opposites.items[e] == FR_NONE) {
            fr_point a = s->points.items[s->mesh.starts.items[e]],
                     b = s->points.items[s->mesh.starts.items[fr_edge_next(e)]];
            if (!needs_halving(s, a, b))
                break;
            FR_TRY(fr_triangulation_split_border(&s->mesh, e, (uint32_t)s->points.count));
            FR_TRY(add_point(s, fr_wall_edge_middle(a, b)));
        }
    }
    return FR_OK;
}

/* The in-circle test, with a margin for rounding. Each flip then truly lowers the triangles' lift onto a paraboloid,
 * so flipping ends. */
static bool wants_flip(void *user, uint32_t edge, uint32_t opposite)
{
    const mesher *s = user;
    fr_vec2 a = place_at(s, edge), b = place_at(s, opposite);
    fr_vec2 c = place_at(s, fr_edge_previous(edge)), d = place_at(s, fr_edge_previous(opposite));
    double ab = fr_orient2d(d, a, b), bc = fr_orient2d(d, b, c), ca = fr_orient2d(d, c, a);
    double aa = fr_vec2_squared_distance(d, a), bb = fr_vec2_squared_distance(d, b),
           cc = fr_vec2_squared_distance(d, c);
    double lift = aa * bc + bb * ca + cc * ab;
    return bc > 0 && ca > 0 && lift > 0 && lift * lift > 1e-24 * aa * bb * cc * (aa + bb + cc);
}

static double row_indent(int32_t row)
{
    return row % 2 ? 0.5 : 0;
}

static fr_vec2 node_place(int32_t column, int32_t row)
{
    return (fr_vec2){column + row_indent(row), row * ROW_HEIGHT};
}

static fr_status take_node(mesher *s, int32_t column, int32_t row)
{
    uint32_t number;
    return fr_numbering_intern(&s->taken, &s->arena, (int32_t[]){column, row}, 2 * sizeof(int32_t), &number);
}

static int32_t round_up(double value)
{
    return -(int32_t)floor(-value);
}

/* Takes the nodes that are too near an edge of the outline. */
static fr_status clear_around(mesher *s, fr_vec2 a, fr_vec2 b)
{
    fr_vec3 side = fr_vec3_make(b.x - a.x, b.y - a.y, 0);
    double low = fr_min(a.x, b.x) - CLEARANCE, high = fr_max(a.x, b.x) + CLEARANCE, top = fr_max(a.y, b.y) + CLEARANCE;
    for (int32_t row = round_up((fr_min(a.y, b.y) - CLEARANCE) / ROW_HEIGHT); row * ROW_HEIGHT <= top; row++) {
        for (int32_t column = round_up(low - row_indent(row)); column + row_indent(row) <= high; column++) {
            fr_vec2 node = node_place(column, row);
            if (fr_vec3_length(fr_vec3_off_segment(fr_vec3_make(node.x - a.x, node.y - a.y, 0), side)) < CLEARANCE)
                FR_TRY(take_node(s, column, row));
        }
    }
    return FR_OK;
}

static fr_status insert(mesher *s, uint32_t triangle, fr_vec2 place)
{
    uint32_t first = 3 * triangle, point = (uint32_t)s->points.count;
    fr_vec3 sum = {{0, 0, 0}};
    double total = 0;
    for (uint32_t k = 0; k < 3; k++) {
        double weight = fr_orient2d(place, place_at(s, first + (k + 1) % 3), place_at(s, first + (k + 2) % 3));
        sum = fr_vec3_step(sum, fr_point_vector(s->points.items[s->mesh.starts.items[first + k]]), fr_max(weight, 0));
        total += fr_max(weight, 0);
    }
    sum = fr_vec3_round(fr_vec3_scale(sum, 1 / total));
    FR_TRY(add_point(s, (fr_point){{(int32_t)sum.x, (int32_t)sum.y, (int32_t)sum.z}}));
    s->places.items[point] = place;
    FR_TRY(fr_triangulation_split_triangle(&s->mesh, triangle, point));
    return fr_triangulation_flip(&s->mesh, wants_flip, s);
}

/* Counts through a range from its middle outward, which keeps insertions balanced. */
static int32_t from_middle(int32_t low, int32_t count, int32_t i)
{
    return low + count / 2 + (i % 2 ? -(i + 1) / 2 : i / 2);
}

/* How many nodes of a row a triangle holds, from `*first` on. */
static int32_t cross_row(const fr_vec2 corners[3], int32_t row, int32_t *first)
{
    double y = row * ROW_HEIGHT, low = INFINITY, high = -INFINITY;
    for (int k = 0; k < 3; k++) {
        fr_vec2 a = corners[k], b = corners[(k + 1) % 3];
        if (a.y == b.y || (a.y - y) * (b.y - y) > 0)
            continue;
        double x = a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y) - row_indent(row);
        low = fr_min(low, x);
        high = fr_max(high, x);
    }
    if (low > high)
        return 0;
    *first = round_up(low - SLACK);
    return (int32_t)floor(high + SLACK) - *first + 1;
}

/* Inserts one free node, if the triangle holds any. */
static fr_status fill(mesher *s, uint32_t triangle)
{
    const fr_vec2 corners[3] = {place_at(s, 3 * triangle), place_at(s, 3 * triangle + 1),
                                place_at(s, 3 * triangle + 2)};
    if (fr_orient2d(corners[0], corners[1], corners[2]) <= SLACK)
        return FR_OK;
    int32_t low = round_up(fr_min(fr_min(corners[0].y, corners[1].y), corners[2].y) / ROW_HEIGHT);
    int32_t rows = (int32_t)floor(fr_max(fr_max(corners[0].y, corners[1].y), corners[2].y) / ROW_HEIGHT) - low + 1;
    for (int32_t i = 0; i < rows; i++) {
        int32_t row = from_middle(low, rows, i), first = 0, columns = cross_row(corners, row, &first);
        for (int32_t j = 0; j < columns; j++) {
            int32_t column = from_middle(first, columns, j);
            size_t taken = s->taken.keys.count;
            FR_TRY(take_node(s, column, row));
            if (s->taken.keys.count > taken)
                return insert(s, triangle, node_place(column, row));
        }
    }
    return FR_OK;
}

static int count_borders_beside(const mesher *s, uint32_t edge)
{
    const uint32_t *opposites = s->mesh.opposites.items;
    return (opposites[fr_edge_next(edge)] == FR_NONE) + (opposites[fr_edge_previous(edge)] == FR_NONE);
}

/* A blunt triangle on two edges of the outline would lie flat on the surface once the crack wanders. */
static bool removes_ear(void *user, uint32_t edge, uint32_t opposite)
{
    const mesher *s = user;
    fr_vec2 a = place_at(s, edge), b = place_at(s, opposite);
    fr_vec2 c = place_at(s, fr_edge_previous(edge)), d = place_at(s, fr_edge_previous(opposite));
    return count_borders_beside(s, edge) == 2 && count_borders_beside(s, opposite) == 0 &&
           fr_vec2_squared_distance(a, b) > fr_vec2_squared_distance(a, c) + fr_vec2_squared_distance(b, c) &&
           fr_orient2d(d, b, c) > 0 && fr_orient2d(d, c, a) > 0;
}

static fr_status remove_ears(mesher *s)
{
    for (uint32_t e = 0; e < s->mesh.starts.count; e++)
        if (s->mesh.opposites.items[e] != FR_NONE && count_borders_beside(s, e) == 2)
            FR_TRY(fr_triangulation_queue(&s->mesh, e));
    return fr_triangulation_flip(&s->mesh, removes_ear, s);
}

static fr_status refine(mesher *s)
{
    FR_TRY(halve_outline(s));
    for (uint32_t e = 0; e < s->mesh.starts.count; e++) {
        if (s->mesh.opposites.items[e] == FR_NONE)
            FR_TRY(clear_around(s, place_at(s, e), place_at(s, fr_edge_next(e))));
        else if (e < s->mesh.opposites.items[e])
            FR_TRY(fr_triangulation_queue(&s->mesh, e));
    }
    FR_TRY(fr_triangulation_flip(&s->mesh, wants_flip, s));
    s->mesh.lists_changes = true;
    for (uint32_t e = 0; e < s->mesh.starts.count; e += 3)
        if (!fr_list_push(&s->arena, &s->mesh.changed, e / 3))
            return FR_ERR_MEMORY;
    while (s->mesh.changed.count > 0)
        FR_TRY(fill(s, s->mesh.changed.items[--s->mesh.changed.count]));
    return remove_ears(s);
}

static fr_status make(mesher *s, fr_arena *arena, const fr_fragment *fragment, const fr_face *face, fr_wall_mesh *wall)
{
    FR_TRY(load(s, fragment, face));
    FR_TRY(refine(s));
    wall->point_count = (uint32_t)s->points.count;
    wall->triangle_count = (uint32_t)(s->mesh.starts.count / 3);
    wall->points = fr_arena_copy(arena, s->points.items, wall->point_count, sizeof *wall->points);
    wall->moved = fr_arena_copy(arena, s->points.items, wall->point_count, sizeof *wall->moved);
    wall->triangles = fr_arena_copy(arena, s->mesh.starts.items, wall->triangle_count, sizeof *wall->triangles);
    wall->is_stuck = fr_arena_zeroed(arena, wall->point_count, sizeof *wall->is_stuck);
    return wall->is_stuck && wall->points && wall->moved && wall->triangles ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_wall_mesh_make(fr_arena *arena, const fr_fragment *fragment, const fr_face *face, const fr_solid *solid,
                            double spacing, fr_wall_mesh *wall)
{
    mesher s = {.arena = fr_arena_make(arena->context), .mesh.arena = &s.arena, .solid = solid, .spacing = spacing};
    fr_status status = make(&s, arena, fragment, face, wall);
    fr_arena_release(&s.arena);
    return status;
}
