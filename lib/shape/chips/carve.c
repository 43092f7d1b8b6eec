/* Triangles are split where the cone's rays and sides meet them. The patch of surface within the cone and a fan from
 * its rim to the apex close the chip, and the same fan, turned over, closes the rest. A trial that comes near a tie is
 * given up, so the signs that count are never in doubt. */
#include "shape/chips/carve.h"

#include <string.h>

#include "base/random.h"
#include "clip/mass.h"

#define CLEARANCE 4 /* In steps: a point is on a side of the cone, or at least this far from it. */

fr_status fr_carver_begin(fr_carver *self, fr_arena *scratch, const fr_layout *layout, const fr_fragment *fragment)
{
    *self = (fr_carver){.scratch = scratch, .layout = layout, .first_scar = fragment->face_count};
    self->known_points = fragment->point_count;
    self->known_attributes = (size_t)fragment->row_count * layout->stride;
    if (!fr_list_resize(scratch, &self->points, self->known_points) ||
        !fr_list_resize(scratch, &self->attributes, self->known_attributes) ||
        !fr_list_resize(scratch, &self->faces, fragment->face_count) ||
        !fr_list_reserve(scratch, &self->triangles, fragment->triangle_count))
        return FR_ERR_MEMORY;
    memcpy(self->points.items, fragment->points, self->known_points * sizeof(fr_point));
    if (self->known_attributes)
        memcpy(self->attributes.items, fragment->attributes, self->known_attributes * sizeof(float));
    for (uint32_t f = 0; f < fragment->face_count; f++) {
        fr_face face = self->faces.items[f] = fragment->faces[f];
        bool is_flat = fr_face_is_flat(fragment, &face);
        self->shaded_face_count += !is_flat;
        for (uint32_t t = face.first; t < face.first + face.count; t++)
            self->triangles.items[self->triangles.count++] =
                (fr_carved_triangle){fragment->triangles[t], is_flat ? (fr_corners){{0}} : fragment->rows[t], f};
    }
    return FR_OK;
}

/* From the apex. */
static fr_vec3 offset_of(const fr_carver *self, uint32_t point)
{
    return fr_vec3_sub(fr_point_vector(self->points.items[point]), fr_point_vector(self->cone.apex));
}

static unsigned sides_of(const fr_carver *self, uint32_t point)
{
    return point < self->known_points ? 0 : self->sides.items[point - self->known_points];
}

static double height_over(const fr_carver *self, int side, uint32_t point)
{
    return sides_of(self, point) >> side & 1 ? 0 : fr_vec3_dot(self->normals[side], offset_of(self, point));
}

static fr_vec3 normal_of(const fr_carver *self, const fr_carved_triangle *triangle)
{
    const uint32_t *at = triangle->points.at;
    return fr_vec3_normal(offset_of(self, at[0]), offset_of(self, at[1]), offset_of(self, at[2]));
}

static bool is_near(const fr_carver *self, const fr_carved_triangle *triangle)
{
    fr_bounds bounds = fr_bounds_empty();
    for (int k = 0; k < 3; k++)
        fr_bounds_add(&bounds, fr_point_vector(self->points.items[triangle->points.at[k]]));
    if (fr_bounds_squared_distance(&bounds, fr_point_vector(self->cone.apex)) > self->cone.reach * self->cone.reach)
        return false;
    for (int side = 0; side < FR_CONE_SIDES; side++) {
        int outside = 0;
        while (outside < 3 && height_over(self, side, triangle->points.at[outside]) > CLEARANCE)
            outside++;
        if (outside == 3)
            return false;
    }
    return true;
}

static fr_status gather_near(fr_carver *self)
{
    self->points.count = self->known_points;
    self->attributes.count = self->known_attributes;
    self->sides.count = self->taken.count = self->near.count = self->chip.count = 0;
    for (uint32_t t = 0; t < self->triangles.count; t++)
        if (is_near(self, &self->triangles.items[t]) &&
            (!fr_list_push(self->scratch, &self->taken, t) ||
             !fr_list_push(self->scratch, &self->near, self->triangles.items[t])))
            return FR_ERR_MEMORY;
    return FR_OK;
}

/* Adds a point of the rim. `fits` turns false if it is out of reach, or all but on another. */
static fr_status add_point(fr_carver *self, fr_vec3 offset, unsigned sides, bool *fits)
{
    *fits &= fr_vec3_length(offset) < self->cone.reach - CLEARANCE;
    for (size_t other = self->known_points; other < self->points.count; other++)
        *fits &= fr_vec3_length(fr_vec3_sub(offset_of(self, (uint32_t)other), offset)) > CLEARANCE;
    fr_point point = fr_nearest_point(fr_vec3_add(fr_point_vector(self->cone.apex), offset));
    return fr_list_push(self->scratch, &self->points, point) &&
                   fr_list_push(self->scratch, &self->sides, (uint8_t)sides)
               ? FR_OK
               : FR_ERR_MEMORY;
}

/* Replaces a near triangle by one for each corner with weight, which has the latest point in that corner's place. */
static fr_status split_triangle(fr_carver *self, size_t index, const double weights[3], bool *fits)
{
    fr_carved_triangle whole = self->near.items[index];
    size_t stride = self->layout->stride, row = self->attributes.count / stride;
    if (whole.face < self->shaded_face_count) {
        if (!fr_list_resize(self->scratch, &self->attributes, (row + 1) * stride))
            return FR_ERR_MEMORY;
        float *all = self->attributes.items;
        const float *rows[3] = {all + whole.rows.at[0] * stride, all + whole.rows.at[1] * stride,
                                all + whole.rows.at[2] * stride};
        fr_layout_blend(self->layout, rows, weights, all + row * stride);
    }
    *fits &= whole.face < self->first_scar;
    for (int k = 0; k < 3; k++) {
        if (weights[k] == 0)
            continue;
        fr_carved_triangle part = whole;
        part.points.at[k] = (uint32_t)self->points.count - 1;
        part.rows.at[k] = (uint32_t)row;
        *fits &= fr_vec3_dot(normal_of(self, &part), normal_of(self, &whole)) > 0;
        if (index == self->near.count && !fr_list_resize(self->scratch, &self->near, index + 1))
            return FR_ERR_MEMORY;
        self->near.items[index] = part;
        index = self->near.count;
    }
    return FR_OK;
}

/* Splits the one triangle through which a ray leaves. */
static fr_status pierce(fr_carver *self, int ray, bool *fits)
{
    size_t hit = 0, hit_count = 0;
    double weights[3] = {0};
    fr_vec3 place = {{0, 0, 0}};
    for (size_t t = 0; t < self->near.count; t++) {
        fr_vec3 at[3];
        double shares[3];
        for (int k = 0; k < 3; k++)
            at[k] = offset_of(self, self->near.items[t].points.at[k]);
        for (int k = 0; k < 3; k++)
            shares[k] = fr_vec3_dot(self->cone.rays[ray], fr_vec3_cross(at[(k + 1) % 3], at[(k + 2) % 3]));
        if (shares[0] <= 0 || shares[1] <= 0 || shares[2] <= 0)
            continue;
        for (int k = 0; k < 3; k++) {
            weights[k] = shares[k] / (shares[0] + shares[1] + shares[2]);
            place = fr_vec3_step(place, at[k], weights[k]);
        }
        hit = t;
        hit_count++;
    }
    *fits = hit_count == 1 && fr_vec3_dot(place, self->cone.rays[ray]) > 0;
    if (!*fits)
        return FR_OK;
    FR_TRY(add_point(self, place, 1U << ray | 1U << (ray + FR_CONE_SIDES - 1) % FR_CONE_SIDES, fits));
    return split_triangle(self, hit, weights, fits);
}

/* Splits the triangles on both sides of an edge at the latest point, which is `share` of the way along it. */
static fr_status split_edge(fr_carver *self, uint32_t from, uint32_t to, double share, bool *fits)
{
    int split_count = 0;
    for (size_t t = 0, count = self->near.count; t < count; t++) {
        double weights[3];
        int end_count = 0;
        for (int k = 0; k < 3; k++) {
            uint32_t point = self->near.items[t].points.at[k];
            weights[k] = (point == from) * (1 - share) + (point == to) * share;
            end_count += point == from || point == to;
        }
        if (end_count == 2)
            FR_TRY(split_triangle(self, t, weights, fits));
        split_count += end_count == 2;
    }
    *fits &= split_count == 2;
    return FR_OK;
}

/* Splits an edge if it passes out through a side, between that side's rays. */
static fr_status cross_edge(fr_carver *self, int side, uint32_t from, uint32_t to, bool *fits)
{
    double below = height_over(self, side, from), above = height_over(self, side, to);
    if (below >= 0 || above <= 0)
        return FR_OK;
    double share = below / (below - above);
    fr_vec3 start = offset_of(self, from), place = fr_vec3_step(start, fr_vec3_sub(offset_of(self, to), start), share);
    for (int other = 0; other < FR_CONE_SIDES; other++)
        if (other != side && fr_vec3_dot(self->normals[other], place) > 0)
            return FR_OK;
    *fits &= below < -CLEARANCE && above > CLEARANCE;
    FR_TRY(add_point(self, place, 1U << side, fits));
    return split_edge(self, from, to, share, fits);
}

static fr_status split_along_cone(fr_carver *self, bool *fits)
{
    for (int ray = 0; ray < FR_CONE_SIDES && *fits; ray++)
        FR_TRY(pierce(self, ray, fits));
    for (int side = 0; side < FR_CONE_SIDES; side++)
        for (size_t edge = 0; edge < 3 * self->near.count && *fits; edge++) {
            const uint32_t *at = self->near.items[edge / 3].points.at;
            FR_TRY(cross_edge(self, side, at[edge % 3], at[(edge + 1) % 3], fits));
        }
    return FR_OK;
}

static bool is_within(const fr_carver *self, const fr_carved_triangle *triangle)
{
    for (int k = 0; k < 3; k++)
        for (int side = 0; side < FR_CONE_SIDES; side++)
            if (height_over(self, side, triangle->points.at[k]) > 0)
                return false;
    return true;
}

static uint64_t hash_edge(uint32_t from, uint32_t to)
{
    return fr_scramble((uint64_t)from << 32 | to) - fr_scramble((uint64_t)to << 32 | from);
}

/* Joins the triangle's edges on the rim to the apex, which is the last point. The others, added to `balance`, must
 * cancel each other. */
static fr_status add_fan(fr_carver *self, fr_corners points, uint64_t *balance)
{
    for (int k = 0; k < 3; k++) {
        uint32_t from = points.at[k], to = points.at[(k + 1) % 3];
        unsigned shared = sides_of(self, from) & sides_of(self, to);
        if (!shared) {
            *balance += hash_edge(from, to);
            continue;
        }
        fr_carved_triangle blade = {.points = {{to, from, (uint32_t)self->points.count - 1}},
                                    .face = (uint32_t)self->faces.count + (uint32_t)__builtin_ctz(shared)};
        if (!fr_list_push(self->scratch, &self->chip, blade))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

/* Moves the patch from `near` to `chip`, and closes it. The apex must see all of it from behind. */
static fr_status close_chip(fr_carver *self, double *volume)
{
    size_t kept = 0;
    double sixfold = 0;
    for (size_t t = 0; t < self->near.count; t++) {
        fr_carved_triangle triangle = self->near.items[t];
        if (!is_within(self, &triangle)) {
            self->near.items[kept++] = triangle;
            continue;
        }
        fr_vec3 normal = normal_of(self, &triangle), corner = offset_of(self, triangle.points.at[0]);
        if (triangle.face >= self->first_scar || fr_vec3_length(corner) > self->cone.reach ||
            fr_vec3_dot(normal, corner) <= CLEARANCE * fr_vec3_length(normal))
            return FR_OK;
        sixfold += fr_vec3_dot(normal, corner);
        if (!fr_list_push(self->scratch, &self->chip, triangle))
            return FR_ERR_MEMORY;
    }
    self->near.count = kept;
    if (!fr_list_push(self->scratch, &self->points, self->cone.apex))
        return FR_ERR_MEMORY;
    uint64_t balance = 0;
    for (size_t t = 0, count = self->chip.count; t < count; t++)
        FR_TRY(add_fan(self, self->chip.items[t].points, &balance));
    *volume = balance ? 0 : sixfold / 6;
    return FR_OK;
}

fr_status fr_carver_try(fr_carver *carver, const fr_cone *cone, double *volume)
{
    *volume = 0;
    carver->cone = *cone;
    for (int k = 0; k < FR_CONE_SIDES; k++)
        carver->normals[k] = fr_vec3_unit(fr_vec3_cross(cone->rays[(k + 1) % FR_CONE_SIDES], cone->rays[k]));
    bool fits = true;
    FR_TRY(gather_near(carver));
    FR_TRY(split_along_cone(carver, &fits));
    return fits ? close_chip(carver, volume) : FR_OK;
}

/* Adds a face for each side of the cone, which looks out of it or, with a `sign` of -1, into it. */
static fr_status add_faces(fr_carver *self, double sign, uint32_t neighbour)
{
    for (int k = 0; k < FR_CONE_SIDES; k++) {
        fr_vec3 normal = fr_vec3_scale(self->normals[k], sign);
        fr_face face = {0, 0, FR_MATERIAL_INTERIOR, neighbour, {(float)normal.x, (float)normal.y, (float)normal.z}};
        if (!fr_list_push(self->scratch, &self->faces, face))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

fr_status fr_carver_take(fr_carver *self, uint32_t number)
{
    fr_carved_triangles *mesh = &self->triangles;
    size_t first_face = self->faces.count;
    FR_TRY(add_faces(self, 1, FR_NONE));
    FR_TRY(add_faces(self, -1, number));
    if (!fr_list_reserve(self->scratch, mesh, mesh->count + self->near.count + self->chip.count))
        return FR_ERR_MEMORY;
    for (size_t i = self->taken.count; i-- > 0;)
        mesh->items[self->taken.items[i]] = mesh->items[--mesh->count];
    for (size_t t = 0; t < self->near.count; t++)
        mesh->items[mesh->count++] = self->near.items[t];
    for (size_t t = 0; t < self->chip.count; t++) {
        const fr_carved_triangle *blade = &self->chip.items[t];
        const uint32_t *at = blade->points.at;
        if (blade->face >= first_face)
            mesh->items[mesh->count++] =
                (fr_carved_triangle){.points = {{at[1], at[0], at[2]}}, .face = blade->face + FR_CONE_SIDES};
    }
    self->known_points = self->points.count;
    self->known_attributes = self->attributes.count;
    return FR_OK;
}

/* Lays out the faces that have triangles. `starts` is zeroed, and gets the first triangle of each of the carver's. */
static void pack_faces(const fr_carver *self, const fr_carved_triangles *triangles, uint32_t *starts, fr_fragment *out)
{
    for (size_t t = 0; t < triangles->count; t++)
        starts[triangles->items[t].face]++;
    for (uint32_t f = 0; f < self->faces.count; f++) {
        fr_face face = self->faces.items[f];
        face.count = starts[f];
        face.first = starts[f] = out->triangle_count;
        out->triangle_count += face.count;
        out->shaded_triangle_count += f < self->shaded_face_count ? face.count : 0;
        if (face.count)
            out->faces[out->face_count++] = face;
    }
}

/* Numbers items from 0 in the order of first use. `numbers` is zeroed, and holds each number plus 1. */
static uint32_t renumber(fr_corners *corners, uint32_t count, uint32_t *numbers)
{
    uint32_t used = 0;
    for (size_t c = 0; c < 3 * (size_t)count; c++) {
        uint32_t *item = &corners[c / 3].at[c % 3];
        numbers[*item] = numbers[*item] ? numbers[*item] : ++used;
        *item = numbers[*item] - 1;
    }
    return used;
}

/* Copies the items that `corners` use, which it numbers anew. NULL without memory. */
static void *pack_items(fr_arena *scratch, fr_arena *arena, const void *items, size_t count, size_t size,
                        fr_corners *corners, uint32_t triangle_count, uint32_t *used)
{
    uint32_t *numbers = fr_arena_zeroed(scratch, count, sizeof *numbers);
    if (!numbers)
        return NULL;
    *used = renumber(corners, triangle_count, numbers);
    char *packed = fr_arena_array(arena, *used, size);
    for (size_t i = 0; packed && i < count; i++)
        if (numbers[i])
            memcpy(packed + (numbers[i] - 1) * size, (const char *)items + i * size, size);
    return packed;
}

static fr_status measure(fr_arena *scratch, double step, fr_fragment *out)
{
    fr_mass_point *points = fr_arena_array(scratch, out->point_count, sizeof *points);
    if (!points)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < out->point_count; i++)
        points[i] = fr_mass_point_make(out->points[i]);
    fr_mass mass = {.origin = fr_mass_point_make(out->points[0])};
    fr_mass_add(&mass, points, out->triangles, sizeof *out->triangles, out->triangle_count);
    out->volume = fr_mass_volume(&mass) * step * step * step;
    if (out->volume > 0)
        out->pivot = fr_nearest_point(fr_vec3_scale(fr_mass_moment(&mass), 1 / fr_mass_volume(&mass)));
    return FR_OK;
}

fr_status fr_carver_pack(const fr_carver *carver, const fr_carved_triangles *triangles, double step, fr_arena *arena,
                         fr_fragment *out)
{
    fr_arena *scratch = carver->scratch;
    uint32_t *starts = fr_arena_zeroed(scratch, carver->faces.count, sizeof *starts);
    out->faces = fr_arena_array(arena, carver->faces.count, sizeof *out->faces);
    if (!starts || !out->faces)
        return FR_ERR_MEMORY;
    out->triangle_count = out->shaded_triangle_count = out->face_count = 0;
    pack_faces(carver, triangles, starts, out);
    out->triangles = fr_arena_array(arena, out->triangle_count, sizeof *out->triangles);
    out->rows = fr_arena_array(arena, out->shaded_triangle_count, sizeof *out->rows);
    if (!out->triangles || !out->rows)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < triangles->count; i++) {
        uint32_t t = starts[triangles->items[i].face]++;
        out->triangles[t] = triangles->items[i].points;
        if (t < out->shaded_triangle_count)
            out->rows[t] = triangles->items[i].rows;
    }
    size_t stride = carver->layout->stride;
    out->points = pack_items(scratch, arena, carver->points.items, carver->points.count, sizeof(fr_point),
                             out->triangles, out->triangle_count, &out->point_count);
    out->attributes = pack_items(scratch, arena, carver->attributes.items, carver->attributes.count / stride,
                                 stride * sizeof(float), out->rows, out->shaded_triangle_count, &out->row_count);
    return out->points && out->attributes ? measure(scratch, step, out) : FR_ERR_MEMORY;
}
