#include "support/shapes.h"

#include <stdlib.h>

void test_points_add(test_points *points, fr_vec3 point)
{
    if (points->count == points->capacity) {
        points->capacity = 2 * points->capacity + 64;
        points->items = test_resize(points->items, points->capacity, sizeof *points->items);
    }
    points->items[points->count++] = point;
}

void test_points_transform(test_points *points, test_transform transform)
{
    for (size_t i = 0; i < points->count; i++) {
        fr_vec3 point = points->items[i];
        for (int k = 0; k < 3; k++)
            points->items[i].at[k] = fr_vec3_dot(transform.rows[k], point) + transform.shift.at[k];
    }
}

fr_bounds test_points_bounds(const test_points *points)
{
    fr_bounds bounds = fr_bounds_empty();
    for (size_t i = 0; i < points->count; i++)
        fr_bounds_add(&bounds, points->items[i]);
    return bounds;
}

void test_points_free(test_points *points)
{
    free(points->items);
    *points = (test_points){0};
}

test_transform test_scaling(double x, double y, double z)
{
    return (test_transform){.rows = {fr_vec3_make(x, 0, 0), fr_vec3_make(0, y, 0), fr_vec3_make(0, 0, z)}};
}

test_transform test_rotation(double x, double y, double z, double w)
{
    double s = 2 / (x * x + y * y + z * z + w * w);
    return (test_transform){.rows = {fr_vec3_make(1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)),
                                     fr_vec3_make(s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)),
                                     fr_vec3_make(s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y))}};
}

fr_vec3 test_circle_point(int index, int count)
{
    /* Walks round a diamond, which is then pushed out to the circle. */
    double quarters = 4.0 * (index % count) / count;
    double x = fabs(quarters - 2) - 1, height = 1 - fabs(x);
    return fr_vec3_unit(fr_vec3_make(x, quarters <= 2 ? height : -height, 0));
}

static bool same_point(fr_vec3 a, fr_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* At a ball's poles a quad has only three corners, so one of its halves is left out. */
static void add_quad(test_points *mesh, const fr_vec3 corners[4])
{
    for (int half = 1; half <= 2; half++) {
        fr_vec3 a = corners[0], b = corners[half], c = corners[half + 1];
        if (same_point(a, b) || same_point(b, c) || same_point(c, a))
            continue;
        test_points_add(mesh, a);
        test_points_add(mesh, b);
        test_points_add(mesh, c);
    }
}

static void add_box_side(test_points *mesh, fr_vec3 low, fr_vec3 high, int axis, bool upper)
{
    int u = (axis + (upper ? 1 : 2)) % 3, v = 3 - axis - u;
    low.at[axis] = upper ? high.at[axis] : low.at[axis];
    fr_vec3 corners[4] = {low, low, low, low};
    corners[1].at[u] = corners[2].at[u] = high.at[u];
    corners[2].at[v] = corners[3].at[v] = high.at[v];
    add_quad(mesh, corners);
}

void test_mesh_add_box(test_points *mesh, fr_vec3 low, fr_vec3 high)
{
    for (int side = 0; side < 6; side++)
        add_box_side(mesh, low, high, side / 2, side % 2);
}

void test_mesh_add_voxels(test_points *mesh, const bool *filled, int side)
{
    const int strides[3] = {1, side, side * side};
    for (int voxel = 0; voxel < side * side * side; voxel++) {
        const int at[3] = {voxel % side, voxel / side % side, voxel / side / side};
        fr_vec3 low = fr_vec3_make(at[0], at[1], at[2]), high = fr_vec3_add(low, fr_vec3_make(1, 1, 1));
        for (int face = 0; filled[voxel] && face < 6; face++) {
            int axis = face / 2, step = face % 2 ? 1 : -1, next = at[axis] + step;
            if (next < 0 || next == side || !filled[voxel + step * strides[axis]])
                add_box_side(mesh, low, high, axis, step > 0);
        }
    }
}

/* Sweeps the line from `from` to `to`, given as (distance from the axis, height), round the z axis at `center`. */
static void add_band(test_points *mesh, fr_vec3 center, fr_vec3 from, fr_vec3 to, int segment_count)
{
    for (int segment = 0; segment < segment_count; segment++) {
        fr_vec3 corners[4];
        for (int k = 0; k < 4; k++) {
            fr_vec3 profile = k < 2 ? from : to;
            corners[k] =
                fr_vec3_step(center, test_circle_point(segment + (k == 1 || k == 2), segment_count), profile.x);
            corners[k].z += profile.y;
        }
        add_quad(mesh, corners);
    }
}

void test_mesh_add_ball(test_points *mesh, fr_vec3 center, double radius, int segment_count)
{
    int band_count = (segment_count + 1) / 2;
    fr_vec3 from = fr_vec3_make(0, -radius, 0);
    for (int band = 1; band <= band_count; band++) {
        fr_vec3 turn = test_circle_point(band, 2 * band_count);
        fr_vec3 to = fr_vec3_make(radius * turn.y, -radius * turn.x, 0);
        add_band(mesh, center, from, to, segment_count);
        from = to;
    }
}

void test_mesh_add_torus(test_points *mesh, double ring_radius, double tube_radius, int segment_count)
{
    int band_count = segment_count / 2 + 2;
    fr_vec3 middle = fr_vec3_make(ring_radius, 0, 0);
    for (int band = 0; band < band_count; band++)
        add_band(mesh, fr_vec3_make(0, 0, 0), fr_vec3_step(middle, test_circle_point(band, band_count), tube_radius),
                 fr_vec3_step(middle, test_circle_point(band + 1, band_count), tube_radius), segment_count);
}

void test_mesh_add_hollow_ball(test_points *mesh, double radius, double cavity_radius, int segment_count)
{
    test_mesh_add_ball(mesh, fr_vec3_make(0, 0, 0), radius, segment_count);
    size_t cavity = mesh->count;
    test_mesh_add_ball(mesh, fr_vec3_make(0, 0, 0), cavity_radius, segment_count);
    test_mesh_turn(mesh, cavity);
}

void test_mesh_turn(test_points *mesh, size_t first)
{
    for (size_t i = first; i < mesh->count; i += 3) {
        fr_vec3 corner = mesh->items[i];
        mesh->items[i] = mesh->items[i + 1];
        mesh->items[i + 1] = corner;
    }
}

test_buffer test_mesh_obj(const test_points *mesh, bool with_uvs)
{
    test_buffer file = {0};
    for (size_t i = 0; i < mesh->count; i++) {
        fr_vec3 corner = mesh->items[i];
        test_buffer_print(&file, "v %.17g %.17g %.17g\n", corner.x, corner.y, corner.z);
        if (with_uvs)
            test_buffer_print(&file, "vt %.6f %.6f\n", corner.x + corner.z, corner.y);
        if (i % 3 == 2)
            test_buffer_print(&file, "%s", with_uvs ? "f -3/-3 -2/-2 -1/-1\n" : "f -3 -2 -1\n");
    }
    return file;
}
