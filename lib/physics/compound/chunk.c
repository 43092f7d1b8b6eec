/* Splits closed triangles by a plane and into islands, and measures and trims their hulls. */
#include "base/random.h"
#include "base/union_find.h"
#include "physics/compound/compound.h"

/* A hull is drawn in by this share, and by at least so many steps, which covers all rounding. */
#define MARGIN 0.001
#define LEAST_MARGIN 4

/* Islands under the first share of their fragment are left out, as long as together they stay under the second. */
#define NEGLIGIBLE_ISLAND 0.004
#define NEGLIGIBLE_ISLANDS 0.015

fr_vec3 fr_collider_middle(const fr_collider *mesh)
{
    fr_vec3 sum = {{0, 0, 0}};
    for (uint32_t p = 0; p < mesh->point_count; p++)
        sum = fr_vec3_add(sum, fr_point_vector(mesh->points[p]));
    return fr_vec3_scale(sum, 1.0 / mesh->point_count);
}

double fr_hull_depth(const fr_collider *hull)
{
    fr_vec3 middle = fr_collider_middle(hull);
    double least = INFINITY;
    for (uint32_t t = 0; t < hull->triangle_count; t++) {
        fr_vec3 normal = fr_collider_normal(hull, t);
        double height = fr_vec3_dot(normal, fr_vec3_sub(fr_collider_corner(hull, t, 0), middle));
        if (height > 0)
            least = fr_min(least, height * height / fr_vec3_dot(normal, normal));
    }
    return least < INFINITY ? sqrt(least) : 0;
}

fr_bounds fr_collider_bounds(const fr_collider *mesh)
{
    fr_bounds bounds = fr_bounds_empty();
    for (uint32_t p = 0; p < mesh->point_count; p++)
        fr_bounds_add(&bounds, fr_point_vector(mesh->points[p]));
    return bounds;
}

fr_status fr_chunk_set_hull(fr_arena *arena, fr_chunk *chunk, const fr_collider *hull)
{
    fr_collider copy = *hull;
    copy.points = fr_arena_array(arena, hull->point_count, sizeof *copy.points);
    copy.triangles = fr_arena_copy(arena, hull->triangles, hull->triangle_count, sizeof *copy.triangles);
    if (!copy.points || !copy.triangles)
        return FR_ERR_MEMORY;
    fr_vec3 middle = fr_collider_middle(hull);
    double depth = fr_hull_depth(hull), scale = depth < 2 * LEAST_MARGIN ? 1 : 1 - fr_max(MARGIN, LEAST_MARGIN / depth);
    for (uint32_t p = 0; p < hull->point_count; p++)
        copy.points[p] =
            fr_nearest_point(fr_vec3_step(middle, fr_vec3_sub(fr_point_vector(hull->points[p]), middle), scale));
    chunk->hull = copy;
    chunk->bounds = fr_collider_bounds(&copy);
    return FR_OK;
}

static double six_volumes(fr_vec3 apex, fr_vec3 a, fr_vec3 b, fr_vec3 c)
{
    return fr_vec3_dot(fr_vec3_sub(a, apex), fr_vec3_cross(fr_vec3_sub(b, apex), fr_vec3_sub(c, apex)));
}

double fr_collider_volume(const fr_collider *mesh)
{
    double sum = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        sum += six_volumes(fr_point_vector(mesh->points[0]), fr_collider_corner(mesh, t, 0),
                           fr_collider_corner(mesh, t, 1), fr_collider_corner(mesh, t, 2));
    return sum / 6;
}

/* Copies the triangles of one island, or of all, and finds their hull. */
static fr_status add_chunk(fr_splitter *self, fr_arena *arena, const fr_collider *mesh, uint32_t island, double volume,
                           fr_compound *out)
{
    fr_chunk chunk = {.volume = volume};
    fr_collider *shape = &chunk.shape;
    shape->points = fr_arena_array(arena, mesh->point_count, sizeof *shape->points);
    shape->triangles = fr_arena_array(arena, mesh->triangle_count, sizeof *shape->triangles);
    if (!shape->points || !shape->triangles)
        return FR_ERR_MEMORY;
    uint32_t *numbers = memset(self->numbers.items, 0xff, mesh->point_count * sizeof *numbers);
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        fr_corners corners = mesh->triangles[t];
        if (island != FR_NONE && self->islands.items[corners.at[0]] != island)
            continue;
        for (int k = 0; k < 3; k++) {
            if (numbers[corners.at[k]] == FR_NONE)
                shape->points[numbers[corners.at[k]] = shape->point_count++] = mesh->points[corners.at[k]];
            corners.at[k] = numbers[corners.at[k]];
        }
        shape->triangles[shape->triangle_count++] = corners;
    }
    FR_TRY(fr_hull_make(&self->hull, shape->points, shape->point_count, self->most_vertices, arena, &chunk.hull));
    chunk.hull_volume = self->hull.volume / 6;
    double left_out = fr_max(self->hull.left_out / 6, volume - chunk.hull_volume);
    chunk.misfit = chunk.hull_volume + 3 * left_out - volume;
    out->chunks[out->count++] = chunk;
    return FR_OK;
}

fr_status fr_chunks_add(fr_splitter *self, fr_arena *arena, const fr_collider *mesh, uint32_t most, fr_compound *out)
{
    size_t count = mesh->point_count;
    if (mesh->triangle_count == 0)
        return FR_OK;
    if (!fr_list_reserve(self->arena, &self->islands, count) || !fr_list_reserve(self->arena, &self->numbers, count) ||
        !fr_list_reserve(self->arena, &self->volumes, count))
        return FR_ERR_MEMORY;
    uint32_t *islands = self->islands.items, notable = 0;
    double *volumes = memset(self->volumes.items, 0, count * sizeof *volumes), total = 0, negligible = 0;
    fr_union_find_reset(islands, count);
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        fr_union_find_join(islands, mesh->triangles[t].at[0], mesh->triangles[t].at[1]);
        fr_union_find_join(islands, mesh->triangles[t].at[0], mesh->triangles[t].at[2]);
    }
    for (uint32_t p = 0; p < count; p++)
        islands[p] = islands[islands[p]];
    fr_vec3 apex = fr_collider_corner(mesh, 0, 0);
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        volumes[islands[mesh->triangles[t].at[0]]] +=
            six_volumes(apex, fr_collider_corner(mesh, t, 0), fr_collider_corner(mesh, t, 1),
                        fr_collider_corner(mesh, t, 2)) /
            6;
    for (uint32_t p = 0; p < count; p++)
        total += volumes[p];
    out->volume = out->volume > 0 ? out->volume : total;
    double least = NEGLIGIBLE_ISLAND * out->volume;
    for (uint32_t p = 0; p < count; p++) {
        notable += volumes[p] > least;
        negligible += volumes[p] > least ? 0 : fabs(volumes[p]); /* A cavity counts too, and stays with its host. */
    }
    if (notable > most || negligible > NEGLIGIBLE_ISLANDS * out->volume || (notable == 0 && !(total < out->volume)))
        return add_chunk(self, arena, mesh, FR_NONE, total, out);
    for (uint32_t p = 0; p < count; p++)
        if (volumes[p] > least)
            FR_TRY(add_chunk(self, arena, mesh, p, volumes[p], out));
    return FR_OK;
}

/* The number, among the crossings, of the one on an edge. */
static uint32_t find_crossing(fr_splitter *self, uint32_t a, uint32_t b)
{
    fr_directed_edge edge = {a < b ? a : b, a < b ? b : a};
    uint32_t *slot = fr_hash_table_slot(&self->crossings, fr_scramble((uint64_t)edge.from << 32 | edge.to));
    while (*slot != FR_NONE && memcmp(&self->crossed.items[*slot], &edge, sizeof edge) != 0)
        slot = fr_hash_table_next(&self->crossings, slot);
    if (*slot == FR_NONE) {
        const double *heights = self->heights.items;
        fr_vec3 from = fr_point_vector(self->points.items[edge.from]),
                to = fr_point_vector(self->points.items[edge.to]);
        fr_vec3 place =
            fr_vec3_step(from, fr_vec3_sub(to, from), heights[edge.from] / (heights[edge.from] - heights[edge.to]));
        *slot = (uint32_t)self->crossed.count++;
        self->crossed.items[*slot] = edge;
        self->places.items[*slot] = place;
        self->points.items[self->points.count++] = fr_nearest_point(place);
    }
    return *slot;
}

static void add_to_side(fr_splitter *self, int side, uint32_t a, uint32_t b, uint32_t c)
{
    self->sides[side].items[self->sides[side].count++] = (fr_corners){{a, b, c}};
}

/* Sorts the triangles to the two sides, and lists the rim of the cap behind. Crossings follow the mesh's points. */
static fr_status split_surface(fr_splitter *self, const fr_collider *mesh, fr_half_space plane)
{
    fr_arena *scratch = self->arena;
    uint32_t count = mesh->point_count;
    size_t crossing = 0;
    if (!fr_list_reserve(scratch, &self->heights, count))
        return FR_ERR_MEMORY;
    double *heights = self->heights.items;
    for (uint32_t p = 0; p < count; p++)
        heights[p] = fr_vec3_dot(plane.normal, fr_point_vector(mesh->points[p])) - plane.offset;
    for (const fr_corners *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++)
        crossing += ((heights[t->at[0]] > 0) + (heights[t->at[1]] > 0) + (heights[t->at[2]] > 0)) % 3 != 0;
    size_t room = mesh->triangle_count + 4 * crossing; /* The sweep makes up to three triangles for each edge. */
    self->points.count = self->crossed.count = self->rim.count = self->sides[0].count = self->sides[1].count = 0;
    if (!fr_list_reserve(scratch, &self->points, count + 2 * crossing) ||
        !fr_list_reserve(scratch, &self->places, 2 * crossing) ||
        !fr_list_reserve(scratch, &self->crossed, 2 * crossing) || !fr_list_reserve(scratch, &self->rim, crossing) ||
        !fr_list_reserve(scratch, &self->sides[0], room) || !fr_list_reserve(scratch, &self->sides[1], room))
        return FR_ERR_MEMORY;
    FR_TRY(fr_hash_table_reset(&self->crossings, scratch, 2 * crossing));
    while (self->points.count < count) {
        self->points.items[self->points.count] = mesh->points[self->points.count];
        self->points.count++;
    }
    for (const fr_corners *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        bool is_front[3] = {heights[t->at[0]] > 0, heights[t->at[1]] > 0, heights[t->at[2]] > 0};
        if (is_front[0] == is_front[1] && is_front[1] == is_front[2]) {
            add_to_side(self, is_front[0], t->at[0], t->at[1], t->at[2]);
            continue;
        }
        int lone = (is_front[0] == is_front[2]) + 2 * (is_front[0] == is_front[1]), side = is_front[lone];
        uint32_t a = t->at[lone], b = t->at[(lone + 1) % 3], c = t->at[(lone + 2) % 3];
        uint32_t p = find_crossing(self, a, b), q = find_crossing(self, c, a);
        add_to_side(self, side, a, count + p, count + q);
        add_to_side(self, !side, count + p, b, c);
        add_to_side(self, !side, count + p, c, count + q);
        self->rim.items[self->rim.count++] = side ? (fr_directed_edge){p, q} : (fr_directed_edge){q, p};
    }
    return FR_OK;
}

fr_status fr_chunks_add_halves(fr_splitter *self, fr_arena *arena, const fr_collider *mesh, fr_half_space plane,
                               uint32_t most, fr_compound *out)
{
    FR_TRY(split_surface(self, mesh, plane));
    self->sweep.triangles.count = 0;
    if (self->rim.count)
        FR_TRY(fr_sweep_fill(&self->sweep, self->places.items, sizeof(fr_vec3), self->crossed.count, plane.normal,
                             self->rim.items, self->rim.count));
    for (size_t t = 0; t < self->sweep.triangles.count; t++) {
        const uint32_t *at = self->sweep.triangles.items[t].at, first = mesh->point_count;
        add_to_side(self, 0, first + at[0], first + at[1], first + at[2]);
        add_to_side(self, 1, first + at[2], first + at[1], first + at[0]);
    }
    uint32_t end = out->count + most;
    for (int side = 0; side < 2; side++) {
        fr_collider half = {self->points.items, self->sides[side].items, (uint32_t)self->points.count,
                            (uint32_t)self->sides[side].count};
        FR_TRY(fr_chunks_add(self, arena, &half, end - out->count - (side == 0), out));
    }
    return FR_OK;
}

/* Cones from a point of the plane need no cap. */
double fr_volume_beyond(const fr_collider *mesh, fr_half_space plane)
{
    fr_vec3 first = fr_point_vector(mesh->points[0]);
    fr_vec3 apex = fr_vec3_step(first, plane.normal, plane.offset - fr_vec3_dot(plane.normal, first));
    double sum = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        fr_vec3 at[3] = {fr_collider_corner(mesh, t, 0), fr_collider_corner(mesh, t, 1),
                         fr_collider_corner(mesh, t, 2)};
        double heights[3];
        int beyond = 0;
        for (int k = 0; k < 3; k++)
            beyond += (heights[k] = fr_vec3_dot(plane.normal, at[k]) - plane.offset) > 0;
        if (beyond == 0)
            continue;
        int lone = ((heights[0] > 0) == (heights[2] > 0)) + 2 * ((heights[0] > 0) == (heights[1] > 0));
        double own = heights[lone % 3], tip = 0; /* The share of the triangle on the lone corner's side. */
        if (beyond < 3)
            tip = own / (own - heights[(lone + 1) % 3]) * own / (own - heights[(lone + 2) % 3]);
        sum += (beyond == 1 ? tip : 1 - tip) * six_volumes(apex, at[0], at[1], at[2]);
    }
    return sum / 6;
}

fr_status fr_chunk_trim(fr_splitter *self, fr_chunk *chunk, fr_half_space plane, bool *is_gone)
{
    FR_TRY(split_surface(self, &chunk->hull, plane));
    *is_gone = self->sides[0].count == 0;
    if (*is_gone || self->sides[1].count == 0)
        return FR_OK;
    uint32_t count = 0;
    for (size_t p = 0; p < self->points.count; p++)
        if (p >= chunk->hull.point_count || self->heights.items[p] <= 0)
            self->points.items[count++] = self->points.items[p];
    fr_collider trimmed;
    FR_TRY(fr_hull_make(&self->hull, self->points.items, count, self->most_vertices, self->arena, &trimmed));
    *is_gone = fr_hull_depth(&trimmed) < fr_min(FR_LEAST_HULL_DEPTH, fr_hull_depth(&chunk->hull) / 2);
    if (!*is_gone)
        chunk->hull = trimmed;
    return FR_OK;
}
