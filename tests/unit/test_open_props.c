/* Closing low, open props such as rubble heaps and floor tiles must not hide what a viewer shows of them. */
#include "mesh/bvh.h"
#include "mesh/ray.h"
#include "repair/sampling.h"
#include "support/box_model.h"
#include "support/shapes.h"
#include "support/suite.h"

enum {
    MOST_CELLS = 14,
    PLACES = 500,
    VIEWS = 12
};

static double between(fr_random *random, double low, double high)
{
    return low + (high - low) * fr_random_unit(random);
}

static void add_quad(test_points *mesh, fr_vec3 a, fr_vec3 b, fr_vec3 c, fr_vec3 d)
{
    const fr_vec3 corners[] = {a, b, c, a, c, d};
    for (int k = 0; k < 6; k++)
        test_points_add(mesh, corners[k]);
}

/* A square of side 2 that is open underneath: a heap, or a tile with upright sides. It may have a hollow that sinks
 * below its rim, and the rim may be uneven. */
static void add_ground(test_points *mesh, fr_random *random, bool is_tile)
{
    int cells = (int)between(random, 4, MOST_CELLS + 1);
    double height = between(random, 0.02, is_tile ? 0.15 : 0.5), bumps = between(random, 0, is_tile ? 0.01 : 0.08);
    double warp = fr_max(0, between(random, -0.1, 0.2)), depth = fr_max(0, between(random, -0.3, 0.5));
    double radius = between(random, 0.3, 0.9), hollow_x = between(random, -0.4, 0.4);
    fr_vec3 grid[MOST_CELLS + 1][MOST_CELLS + 1];
    for (int i = 0; i <= cells; i++)
        for (int j = 0; j <= cells; j++) {
            int inset = is_tile;
            double x = fr_min(fr_max(2.0 * (i - inset) / (cells - 2 * inset) - 1, -1), 1);
            double z = fr_min(fr_max(2.0 * (j - inset) / (cells - 2 * inset) - 1, -1), 1);
            double y = is_tile ? height : height * (1 - x * x) * (1 - z * z);
            y -= depth * fr_max(0, 1 - ((x - hollow_x) * (x - hollow_x) + z * z) / (radius * radius));
            if (i % cells == 0 || j % cells == 0) {
                y = between(random, -warp, is_tile ? 0 : warp) / 2;
                x += 0.002 * i;
                z += 0.002 * j;
            }
            grid[i][j] = fr_vec3_make(x, y + (i % cells && j % cells ? between(random, -bumps, bumps) : 0), z);
        }
    for (int i = 0; i < cells; i++)
        for (int j = 0; j < cells; j++)
            add_quad(mesh, grid[i][j], grid[i][j + 1], grid[i + 1][j + 1], grid[i + 1][j]);
}

/* A tilted brick or stone, which may lack its underside. */
static void add_thing(test_points *mesh, fr_random *random)
{
    test_points thing = {0};
    if (fr_random_unit(random) < 0.5)
        test_mesh_add_box(&thing, fr_vec3_make(-1, -1, -1), fr_vec3_make(1, 1, 1));
    else
        test_mesh_add_ball(&thing, fr_vec3_make(0, 0, 0), 1, 6);
    bool is_open = fr_random_unit(random) < 0.7;
    double size = between(random, 0.08, 0.35), flatness = between(random, 0.2, 1), turn[3];
    for (int k = 0; k < 3; k++)
        turn[k] = between(random, -1, 1) * (k == 1 ? 1 : 0.25);
    test_transform place = test_rotation(turn[0], turn[1], turn[2], 1);
    for (int k = 0; k < 3; k++)
        place.shift.at[k] = k == 1 ? between(random, 0, 0.2) : between(random, -0.8, 0.8);
    test_points kept = {0};
    for (size_t i = 0; i < thing.count; i++) {
        const fr_vec3 *corners = thing.items + i / 3 * 3;
        if (!is_open || fr_vec3_unit(fr_vec3_normal(corners[0], corners[1], corners[2])).y > -0.3)
            test_points_add(&kept, thing.items[i]);
    }
    test_points_transform(&kept, test_scaling(size, size * flatness, size));
    test_points_transform(&kept, place);
    for (size_t i = 0; i < kept.count; i++)
        test_points_add(mesh, kept.items[i]);
    test_points_free(&kept);
    test_points_free(&thing);
}

/* In turn a heap, a tile, and things with no ground. */
static test_points make_prop(int seed)
{
    fr_random random = fr_random_make((uint64_t)seed, "prop", 0);
    test_points mesh = {0};
    if (seed % 3 < 2)
        add_ground(&mesh, &random, seed % 3 == 1);
    for (int left = (int)between(&random, 0, 12) + (seed % 3 == 2); left > 0; left--)
        add_thing(&mesh, &random);
    return mesh;
}

/* Whether a face of the mesh hides `point` from an eye far off in `direction`. Backs are not drawn. */
static bool is_covered(const test_points *mesh, fr_vec3 point, fr_vec3 direction)
{
    for (size_t i = 0; i < mesh->count; i += 3) {
        fr_vec3 a = fr_vec3_sub(mesh->items[i], point), b = fr_vec3_sub(mesh->items[i + 1], point);
        fr_vec3 c = fr_vec3_sub(mesh->items[i + 2], point), across = fr_vec3_cross(a, b);
        if (fr_vec3_dot(across, direction) >= 0 && fr_vec3_dot(fr_vec3_cross(b, c), direction) >= 0 &&
            fr_vec3_dot(fr_vec3_cross(c, a), direction) >= 0 && fr_vec3_dot(across, c) > 0)
            return true;
    }
    return false;
}

/* Of the lines of sight from above the horizon that end on the mesh, the share that the solid cuts short. */
static double hidden_share(const test_points *mesh, const fr_solid *solid)
{
    fr_random random = fr_random_make(0, "view", 0);
    double area = 0, seen = 0, hidden = 0;
    for (const fr_vec3 *at = mesh->items; at < mesh->items + mesh->count; at += 3)
        area += fr_vec3_length(fr_vec3_normal(at[0], at[1], at[2]));
    double due = area / PLACES / 2;
    for (const fr_vec3 *at = mesh->items; at < mesh->items + mesh->count; at += 3) {
        fr_vec3 normal = fr_vec3_normal(at[0], at[1], at[2]);
        due -= fr_vec3_length(normal);
        normal = fr_vec3_unit(normal);
        while (due < 0) {
            fr_vec3 point = fr_vec3_step(fr_sample_triangle(&random, at[0], at[1], at[2]), normal, 1e-5);
            for (int view = 0; view < VIEWS; view++) {
                fr_vec3 direction = fr_sample_direction(&random, normal);
                if (direction.y <= 0 || is_covered(mesh, point, direction))
                    continue;
                fr_vec3 origin = fr_lattice_from_world(&solid->lattice, point);
                seen++;
                hidden += fr_ray_cast(solid, 0, origin, direction, INFINITY).triangle != FR_NONE;
            }
            due += area / PLACES;
        }
    }
    return hidden / seen;
}

static fr_solid *repair(const test_points *mesh, box_model *storage)
{
    fr_model *model = box_model_begin(storage);
    ck_assert(fr_list_push(&model->arena, &model->materials, fr_material_plain("")));
    for (uint32_t i = 0; i < mesh->count; i++)
        if (!fr_list_push(&model->arena, &model->positions, mesh->items[i]) ||
            (i % 3 == 0 && !fr_list_push(&model->arena, &model->triangles, (fr_triangle){.points = {i, i + 1, i + 2}})))
            ck_abort_msg("no memory for a prop");
    return box_model_repair(model);
}

/* The first eight have a hollow that a patch over the rim would cover. */
static const int seeds[] = {3, 57, 76, 654, 669, 820, 840, 844, 0, 1, 2, 4, 5, 6};

START_TEST(closing_hides_little_of_a_prop)
{
    test_points mesh = make_prop(seeds[_i]);
    box_model storage;
    fr_solid *solid = repair(&mesh, &storage);
    ck_assert_double_lt(hidden_share(&mesh, solid), 0.04);
    fr_solid_free(solid);
    fr_model_free(&storage.model);
    test_points_free(&mesh);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("open props");
    TCase *all = tcase_create("all");
    tcase_add_loop_test(all, closing_hides_little_of_a_prop, 0, sizeof seeds / sizeof *seeds);
    suite_add_tcase(suite, all);
    return suite;
}
