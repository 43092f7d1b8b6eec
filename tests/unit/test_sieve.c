#include "base/random.h"
#include "cell/grid.h"
#include "clip/sieve.h"
#include "support/suite.h"

#define BAND 4096

static double draw(fr_random *random, double reach)
{
    return fr_round((2 * fr_random_unit(random) - 1) * reach);
}

static fr_vec3 draw_vector(fr_random *random, double reach)
{
    fr_vec3 vector;
    for (int k = 0; k < 3; k++)
        vector.at[k] = draw(random, reach);
    return vector;
}

/* How many corners are higher than `level`. The heights are whole numbers that a double holds. */
static int count_above(const fr_plane *plane, const fr_point corners[3], double level)
{
    int count = 0;
    for (int k = 0; k < 3; k++)
        count += fr_vec3_dot(plane->normal, fr_point_vector(corners[k])) - plane->offset > level;
    return count;
}

/* All planes pass through one spot far from the origin, with triangles around it at distances of every size. */
START_TEST(the_sieve_agrees_with_exact_heights)
{
    fr_random random = fr_random_make(1, "sieve", (uint64_t)_i);
    size_t face_count = (size_t)_i + 1;
    int inside = 0, outside = 0;
    for (int round = 0; round < 500; round++) {
        fr_vec3 spot = draw_vector(&random, FR_GRID_REACH * 0.9);
        fr_outline_face walls[FR_SIEVE_FACES];
        double bands[FR_SIEVE_FACES];
        uint32_t faces[FR_SIEVE_FACES];
        for (uint32_t f = 0; f < face_count; f++) {
            fr_vec3 normal = draw_vector(&random, FR_GRID_REACH);
            walls[f].plane = (fr_plane){.normal = normal, .offset = fr_vec3_dot(normal, spot)};
            bands[f] = BAND;
            faces[f] = f;
        }
        fr_point points[3 * FR_SIEVE_TRIANGLES];
        fr_triangle triangles[FR_SIEVE_TRIANGLES];
        uint32_t count = FR_SIEVE_TRIANGLES - (uint32_t)round % 3;
        for (uint32_t t = 0; t < count; t++) {
            fr_vec3 middle = fr_vec3_add(spot, draw_vector(&random, 1 << t % 20));
            for (uint32_t k = 0; k < 3; k++) {
                fr_vec3 at = fr_vec3_add(middle, draw_vector(&random, 1));
                points[3 * t + k] = (fr_point){{(int32_t)at.x, (int32_t)at.y, (int32_t)at.z}};
                triangles[t].points[k] = 3 * t + k;
            }
        }

        fr_outline outline = {.faces = {walls, face_count, face_count}};
        fr_sieved sieved = fr_sieve(&outline, bands, faces, face_count, points, triangles, count);
        bool sound =
            (sieved.inside & sieved.doubtful) == 0 && (uint64_t)(sieved.inside | sieved.doubtful) >> count == 0;
        for (size_t t = 0; t < count; t++) {
            bool is_inside = sieved.inside >> t & 1, is_outside = !((sieved.inside | sieved.doubtful) >> t & 1);
            bool beyond = false;
            for (size_t f = 0; f < face_count; f++) {
                bool behind = count_above(&walls[f].plane, &points[3 * t], -2 * BAND) == 0;
                sound &= behind || (!is_inside && sieved.near[f] >> t & 1);
                beyond |= count_above(&walls[f].plane, &points[3 * t], 2 * BAND) == 3;
            }
            sound &= beyond || !is_outside;
            inside += is_inside;
            outside += is_outside;
        }
        ck_assert_msg(sound, "round %d", round);
    }
    ck_assert_int_gt(inside, 0);
    ck_assert_int_gt(outside, 2000);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sieve");
    TCase *cases = tcase_create("sieve");
    tcase_add_loop_test(cases, the_sieve_agrees_with_exact_heights, 0, FR_SIEVE_FACES);
    suite_add_tcase(suite, cases);
    return suite;
}
