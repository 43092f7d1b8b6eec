#include "cell/cell.h"

#include <string.h>

/* With three normals no nearer to coplanar than this, doubles place their vertex within FR_CELL_ERROR. */
#define WORST_CONDITION 1024

/* x, y, z and a positive divisor, by Cramer's rule. */
static void locate_exactly(const fr_cell *cell, uint32_t vertex, fr_wide place[4])
{
    const uint32_t *planes = cell->vertices.items[vertex].planes;
    place[0] = place[1] = place[2] = place[3] = 0;
    for (int i = 0; i < 3; i++) {
        const fr_plane *plane = &cell->planes.items[planes[i]];
        /* The products have 50 bits, so doubles hold them and their differences exactly. */
        fr_vec3 across = fr_vec3_cross(cell->planes.items[planes[(i + 1) % 3]].normal,
                                       cell->planes.items[planes[(i + 2) % 3]].normal);
        for (int k = 0; k < 3; k++)
            place[k] += (fr_wide)(int64_t)plane->offset * (int64_t)across.at[k];
        place[3] += (fr_wide)(int64_t)plane->normal.x * (int64_t)across.x;
    }
}

static void locate(fr_cell *cell, uint32_t vertex)
{
    const uint32_t *planes = cell->vertices.items[vertex].planes;
    const fr_plane *a = &cell->planes.items[planes[0]], *b = &cell->planes.items[planes[1]],
                   *c = &cell->planes.items[planes[2]];
    fr_vec3 bc = fr_vec3_cross(b->normal, c->normal), ca = fr_vec3_cross(c->normal, a->normal),
            ab = fr_vec3_cross(a->normal, b->normal);
    fr_vec3 sum = fr_vec3_step(fr_vec3_step(fr_vec3_scale(bc, a->offset), ca, b->offset), ab, c->offset);
    double divisor = fr_vec3_dot(a->normal, bc);
    double size = fr_vec3_sum_of_sizes(a->normal) * fr_vec3_sum_of_sizes(b->normal) * fr_vec3_sum_of_sizes(c->normal);
    if (divisor * WORST_CONDITION < size) {
        fr_wide place[4];
        locate_exactly(cell, vertex, place);
        sum = fr_vec3_make(fr_wide_to_double(place[0]), fr_wide_to_double(place[1]), fr_wide_to_double(place[2]));
        divisor = fr_wide_to_double(place[3]);
    }
    double factor = 1 / divisor;
    cell->x[vertex] = sum.x * factor;
    cell->y[vertex] = sum.y * factor;
    cell->z[vertex] = sum.z * factor;
}

int fr_cell_vertex_side(const fr_cell *cell, uint32_t vertex, const int64_t normal[3], fr_wide offset)
{
    fr_vec3 rough = fr_vec3_make((double)normal[0], (double)normal[1], (double)normal[2]);
    double height = fr_vec3_dot(rough, fr_cell_position(cell, vertex)) - fr_wide_to_double(offset);
    if (fabs(height) > 2 * FR_CELL_ERROR * fr_vec3_sum_of_sizes(rough))
        return height > 0 ? 1 : -1;
    fr_wide place[4], form[4] = {normal[0], normal[1], normal[2], -offset};
    locate_exactly(cell, vertex, place);
    return fr_exact_dot_sign(place, form, 4);
}

int fr_cell_plane_side(const fr_cell *cell, uint32_t vertex, const fr_plane *plane)
{
    int64_t normal[3] = {(int64_t)plane->normal.x, (int64_t)plane->normal.y, (int64_t)plane->normal.z};
    return fr_cell_vertex_side(cell, vertex, normal, (int64_t)plane->offset);
}

static bool make_room(fr_cell *cell, size_t vertex_count)
{
    if (vertex_count <= cell->room)
        return true;
    size_t room = 2 * vertex_count + 64;
    double *space = fr_arena_array(cell->arena, room, 4 * sizeof *space);
    uint32_t *lost = fr_arena_array(cell->arena, room, sizeof *lost);
    if (!space || !lost || !fr_list_reserve(cell->arena, &cell->vertices, room))
        return false;
    cell->lost = lost;
    double **columns[] = {&cell->x, &cell->y, &cell->z};
    for (size_t k = 0; k < 3; k++) {
        if (cell->vertices.count)
            memcpy(space + k * room, *columns[k], cell->vertices.count * sizeof *space);
        *columns[k] = space + k * room;
    }
    cell->heights = space + 3 * room;
    cell->room = room;
    return true;
}

fr_status fr_cell_reset(fr_cell *cell, const fr_bounds *box)
{
    cell->vertices.count = 0;
    cell->tied = false;
    if (!make_room(cell, 8) || !fr_list_resize(cell->arena, &cell->planes, 6))
        return FR_ERR_MEMORY;
    for (int face = 0; face < 6; face++) {
        int axis = face / 2, high = face % 2;
        fr_plane *plane = &cell->planes.items[face];
        *plane = (fr_plane){.offset = high ? box->high.at[axis] : -box->low.at[axis], .neighbour = FR_NONE};
        plane->normal.at[axis] = high ? 1 : -1;
    }
    for (uint32_t v = 0; v < 8; v++) {
        uint32_t x = v & 1, y = v >> 1 & 1, z = v >> 2;
        if ((x + y + z) % 2)
            cell->vertices.items[v] = (fr_cell_vertex){{x, 2 + y, 4 + z}, {v ^ 4, v ^ 1, v ^ 2}};
        else
            cell->vertices.items[v] = (fr_cell_vertex){{x, 4 + z, 2 + y}, {v ^ 2, v ^ 1, v ^ 4}};
        cell->x[v] = x ? box->high.x : box->low.x;
        cell->y[v] = y ? box->high.y : box->low.y;
        cell->z[v] = z ? box->high.z : box->low.z;
    }
    cell->vertices.count = 8;
    return FR_OK;
}

/* Fills `heights` with numbers of the right sign and `lost` with the vertices outside, and counts those on the plane.
 */
static size_t classify(fr_cell *cell, const fr_plane *plane, size_t *on_count)
{
    const double *restrict x = cell->x, *restrict y = cell->y, *restrict z = cell->z;
    double *restrict heights = cell->heights;
    fr_vec3 normal = plane->normal;
    double offset = plane->offset, doubt = 2 * FR_CELL_ERROR * fr_vec3_sum_of_sizes(normal);
    size_t count = cell->vertices.count, near_count = 0, lost_count = 0;
    for (size_t v = 0; v < count; v++)
        heights[v] = normal.x * x[v] + normal.y * y[v] + normal.z * z[v] - offset;
    for (size_t v = 0; v < count; v++) {
        cell->lost[near_count] = (uint32_t)v;
        near_count += heights[v] >= -doubt;
    }
    for (size_t i = 0; i < near_count; i++) {
        uint32_t v = cell->lost[i];
        if (heights[v] <= doubt)
            heights[v] = fr_cell_plane_side(cell, v, plane);
        *on_count += heights[v] == 0;
        cell->lost[lost_count] = v;
        lost_count += heights[v] > 0;
    }
    return lost_count;
}

static void find_crossings(fr_cell *cell, size_t lost_count)
{
    fr_cell_crossing *crossing = cell->crossings.items;
    for (size_t i = 0; i < lost_count; i++) {
        const fr_cell_vertex *lost = &cell->vertices.items[cell->lost[i]];
        for (int k = 0; k < 3; k++) {
            *crossing = (fr_cell_crossing){lost->links[k], {lost->planes[k], lost->planes[k == 2 ? 0 : k + 1]}, 0};
            crossing += cell->heights[lost->links[k]] <= 0;
        }
    }
    cell->crossings.count = (size_t)(crossing - cell->crossings.items);
}

/* Points the link that leaves `vertex` with `plane` on its right at `target`. */
static void relink(fr_cell_vertex *vertex, uint32_t plane, uint32_t target)
{
    vertex->links[(vertex->planes[1] == plane) + 2 * (vertex->planes[2] == plane)] = target;
}

/* Puts a vertex on each crossing, in the places of lost vertices while there are any, and joins them in a ring. */
static void add_ring(fr_cell *cell, size_t lost_count)
{
    fr_cell_vertex *vertices = cell->vertices.items;
    uint32_t plane = (uint32_t)cell->planes.count - 1;
    for (size_t i = 0; i < cell->crossings.count; i++) {
        fr_cell_crossing *crossing = &cell->crossings.items[i];
        uint32_t made = crossing->made = i < lost_count ? cell->lost[i] : (uint32_t)cell->vertices.count++;
        vertices[made] = (fr_cell_vertex){{crossing->planes[0], crossing->planes[1], plane}, {crossing->kept}};
        relink(&vertices[crossing->kept], crossing->planes[1], made);
        cell->made_on_plane.items[crossing->planes[0]] = made;
        locate(cell, made);
    }
    for (size_t i = 0; i < cell->crossings.count; i++) {
        const fr_cell_crossing *crossing = &cell->crossings.items[i];
        uint32_t next = cell->made_on_plane.items[crossing->planes[1]];
        vertices[crossing->made].links[1] = next;
        vertices[next].links[2] = crossing->made;
    }
}

static void fill_gap(fr_cell *cell, uint32_t gap)
{
    uint32_t last = (uint32_t)--cell->vertices.count;
    if (last == gap)
        return;
    fr_cell_vertex moved = cell->vertices.items[gap] = cell->vertices.items[last];
    cell->x[gap] = cell->x[last];
    cell->y[gap] = cell->y[last];
    cell->z[gap] = cell->z[last];
    for (int k = 0; k < 3; k++)
        relink(&cell->vertices.items[moved.links[k]], moved.planes[(k + 1) % 3], gap);
}

fr_status fr_cell_cut(fr_cell *cell, const fr_plane *plane)
{
    /* A ring has at most one vertex for each face, and a cell has at most half as many faces as vertices, and two. */
    if (!make_room(cell, cell->vertices.count * 3 / 2 + 2))
        return FR_ERR_MEMORY;
    size_t on_count = 0, lost_count = classify(cell, plane, &on_count);
    if (lost_count == 0)
        return FR_OK;
    if (lost_count + on_count == cell->vertices.count) {
        cell->vertices.count = 0;
        return FR_OK;
    }
    cell->tied |= on_count > 0;
    if (!fr_list_push(cell->arena, &cell->planes, *plane) ||
        !fr_list_reserve(cell->arena, &cell->made_on_plane, cell->planes.count) ||
        !fr_list_reserve(cell->arena, &cell->crossings, 3 * lost_count + 1))
        return FR_ERR_MEMORY;
    find_crossings(cell, lost_count);
    add_ring(cell, lost_count);
    while (lost_count > cell->crossings.count)
        fill_gap(cell, cell->lost[--lost_count]);
    return FR_OK;
}
