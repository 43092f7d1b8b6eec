/* The perturbed copy, and the exact signs on it. Coordinates differ by less than 2^40. */
#include "boolean/arrangement.h"

#define JITTER_BITS 12 /* An eighth of a step in all. */

/* Covers the error of a new point's position and of the dot product, in fine units. */
#define FILTER_ERROR 0x1p-6

static inline void fine_normal(fr_vec3 a, fr_vec3 b, fr_vec3 c, fr_wide normal[3])
{
    int64_t ux = (int64_t)(b.x - a.x), uy = (int64_t)(b.y - a.y), uz = (int64_t)(b.z - a.z);
    int64_t vx = (int64_t)(c.x - a.x), vy = (int64_t)(c.y - a.y), vz = (int64_t)(c.z - a.z);
    normal[0] = (fr_wide)uy * vz - (fr_wide)uz * vy;
    normal[1] = (fr_wide)uz * vx - (fr_wide)ux * vz;
    normal[2] = (fr_wide)ux * vy - (fr_wide)uy * vx;
}

fr_wide fr_fine_height(fr_vec3 a, fr_vec3 b, fr_vec3 c, fr_vec3 point)
{
    fr_wide normal[3];
    fine_normal(a, b, c, normal);
    return normal[0] * (int64_t)(point.x - a.x) + normal[1] * (int64_t)(point.y - a.y) +
           normal[2] * (int64_t)(point.z - a.z);
}

fr_wide fr_exact_height(const fr_arrangement *self, uint32_t point, uint32_t triangle)
{
    const fr_vec3 *at = self->positions.items;
    const uint32_t *corners = fr_arranged_corners(self, triangle);
    return fr_fine_height(at[corners[0]], at[corners[1]], at[corners[2]], at[point]);
}

/* A crossing is the mean of its edge's ends, each weighted by the other's distance from the crossed triangle. */
static int crossing_side(const fr_arrangement *self, const fr_new_point *made, uint32_t triangle)
{
    uint32_t ends[2] = {fr_edge_point(self->mesh, made->edge), fr_edge_end(self->mesh, made->edge)};
    fr_wide weights[2], heights[2];
    for (int k = 0; k < 2; k++) {
        fr_wide distance = fr_exact_height(self, ends[!k], made->triangles[0]);
        weights[k] = distance < 0 ? -distance : distance;
        heights[k] = fr_exact_height(self, ends[k], triangle);
    }
    return fr_exact_dot_sign(weights, heights, 2);
}

/* In the first triangle's barycentric coordinates each other plane is a line, and the point is where two meet. */
static int triple_point_side(const fr_arrangement *self, const fr_new_point *made, uint32_t triangle)
{
    const uint32_t *corners = fr_arranged_corners(self, made->triangles[0]);
    fr_wide heights[3], u[3], v[3];
    for (int k = 0; k < 3; k++) {
        heights[k] = fr_exact_height(self, corners[k], triangle);
        u[k] = fr_exact_height(self, corners[k], made->triangles[1]);
        v[k] = fr_exact_height(self, corners[k], made->triangles[2]);
    }
    int weight_sign = fr_exact_dot_sign((fr_wide[]){u[1], -u[2]}, (fr_wide[]){v[2], v[1]}, 2);
    return weight_sign * fr_exact_determinant_sign(heights, u, v);
}

int fr_point_side_exactly(fr_arrangement *self, uint32_t point, uint32_t triangle)
{
    const fr_new_point *made = fr_new_point_at(self, point);
    if (!made) {
        const uint32_t *corners = fr_arranged_corners(self, triangle);
        bool is_corner = point == corners[0] || point == corners[1] || point == corners[2];
        return is_corner ? 0 : fr_strict_sign(self, fr_exact_height(self, point, triangle));
    }
    if (made->edge == FR_NONE)
        return fr_strict_sign(self, triple_point_side(self, made, triangle));
    if (made->edge / 3 == triangle || self->opposites[made->edge] / 3 == triangle)
        return 0;
    return fr_strict_sign(self, crossing_side(self, made, triangle));
}

/* Triangles that all face along their point's mitre, and go round it once, cannot cross. Each edge that passes a plane
 * through the mitre counts a lap, and each triangle that faces away counts two. */
static void count_laps(fr_arrangement *self, uint32_t triangle, const fr_quadric *mitres)
{
    const uint32_t *corners = fr_arranged_corners(self, triangle);
    const fr_vec3 *at = self->positions.items;
    fr_plane_filter plane = self->planes[triangle];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        fr_vec3 mitre = mitres[corners[k]].pull, across = fr_vec3_cross(mitre, fr_vec3_make(0.36, 0.48, 0.8));
        double from = fr_vec3_dot(across, fr_vec3_sub(at[corners[(k + 1) % 3]], at[corners[k]]));
        double to = fr_vec3_dot(across, fr_vec3_sub(at[corners[(k + 2) % 3]], at[corners[k]]));
        self->laps[corners[k]] +=
            (uint32_t)((from < 0) & (to >= 0)) + 2U * (fr_vec3_dot(plane.normal, mitre) <= plane.error);
    }
}

fr_status fr_arrangement_perturb(fr_arrangement *self, uint64_t seed)
{
    const fr_solid *mesh = self->mesh;
    fr_quadric *mitres = fr_arena_zeroed(self->arena, mesh->points.count, sizeof *mitres);
    double *growths = fr_arena_zeroed(self->arena, mesh->points.count, sizeof *growths);
    self->planes = fr_arena_array(self->arena, mesh->triangles.count, sizeof *self->planes);
    self->laps = fr_arena_zeroed(self->arena, mesh->points.count, sizeof *self->laps);
    if (!mitres || !growths || !self->laps || !self->planes ||
        !fr_list_resize(self->arena, &self->positions, mesh->points.count))
        return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < mesh->triangles.count; t++) /* Apart from the sums, which would wait for each root. */
        self->planes[t].normal = fr_steady_normal(mesh, t);
    for (uint32_t t = 0; t < mesh->triangles.count; t++) {
        fr_quadric face = fr_quadric_of_plane(self->planes[t].normal, 1);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            fr_quadric_add(&mitres[fr_arranged_corners(self, t)[k]], &face);
            growths[fr_arranged_corners(self, t)[k]] = self->operands[self->operand_of[t]].growth;
        }
        FR_TRY(fr_arrangement_spend(self, 4));
    }
    for (size_t p = 0; p < mesh->points.count; p++) {
        fr_vec3 mitre = mitres[p].pull = fr_quadric_solve(&mitres[p]);
        double scale = growths[p] / fr_max(1, fr_vec3_length(mitre) / FR_LONGEST_MITRE);
        fr_vec3 place = fr_vec3_step(fr_point_vector(mesh->points.items[p]), mitre, scale);
        uint64_t bits = fr_scramble(fr_scramble(seed + 1) + p);
        for (int k = 0; k < 3; k++, bits >>= JITTER_BITS)
            self->positions.items[p].at[k] = (double)((int64_t)(place.at[k] * FR_FINE) +
                                                      (int64_t)(bits % (1 << JITTER_BITS)) - (1 << (JITTER_BITS - 1)));
    }
    for (uint32_t t = 0; t < mesh->triangles.count; t++) {
        const uint32_t *corners = fr_arranged_corners(self, t);
        const fr_vec3 *at = self->positions.items;
        fr_wide exact[3];
        fine_normal(at[corners[0]], at[corners[1]], at[corners[2]], exact);
        fr_vec3 normal = {{fr_wide_to_double(exact[0]), fr_wide_to_double(exact[1]), fr_wide_to_double(exact[2])}};
        self->planes[t] = (fr_plane_filter){normal, FILTER_ERROR * (fabs(normal.x) + fabs(normal.y) + fabs(normal.z))};
        count_laps(self, t, mitres);
    }
    return FR_OK;
}
