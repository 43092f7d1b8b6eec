/* The same request gives the same bytes: on any thread count, with any compiler, and until the engine's version rises.
 *
 * When a change is meant to alter the bytes, raise fr_engine_version() and run `make pin`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/checker.h"
#include "support/heap.h"
#include "support/suite.h"

/* Defines PINNED_ENGINE and pinned_hashes, in the order of `scenes`. */
#include "pinned_hashes.h"

static void make_torus(test_points *mesh)
{
    test_mesh_add_torus(mesh, 2, 0.7, 48);
}

static void make_hollow_ball(test_points *mesh)
{
    test_mesh_add_hollow_ball(mesh, 1, 0.8, 16);
    test_points_transform(mesh, test_rotation(1, 2, 3, 4));
}

static void make_voxels(test_points *mesh)
{
    bool filled[27];
    for (int i = 0; i < 27; i++)
        filled[i] = i % 4 != 1;
    test_mesh_add_voxels(mesh, filled, 3);
}

static const struct scene {
    void (*make)(test_points *mesh); /* NULL for a box. */
    const char *parameters;
} scenes[] = {
    {NULL, "{\"box\":[1,2,3]}"},
    {NULL, "{\"box\":[4,3,0.01],\"count\":2000,\"seed\":3,\"format\":\"glb\"}"},
    {make_torus, "{\"count\":300,\"seed\":1,\"format\":\"glb\"}"},
    {make_torus, "{\"count\":3,\"islands\":\"keep\",\"format\":\"obj\"}"},
    {make_hollow_ball, "{\"count\":40,\"interior_uv_scale\":2.5,\"density\":7,\"format\":\"json\"}"},
    {make_voxels, "{\"sites\":[[0,0,0],[2,0,0],[0,2,0],[2,2,2],[1,1,3],[2,0,0],[-4,1,1]],\"name\":\"ties\"}"},
    {make_torus, "{\"pattern\":\"impact\",\"count\":60,\"center\":[2,0,0],\"radius\":0.8,\"min_distance\":0.2}"},
    {make_hollow_ball, "{\"pattern\":\"sphere\",\"count\":40,\"radius\":0.9,\"steps\":2,\"size_variation\":0.5}"},
    {NULL, "{\"box\":[3,2,0.1],\"pattern\":\"disk\",\"cells\":\"prism\",\"axis\":[1,2,9],\"relax\":3}"},
    {make_torus, "{\"points\":[[-2,0,0],[0,2,0],[2,0,0]],\"count\":30,\"stretch\":[1,4,1]}"},
    {NULL, "{\"box\":[3,2,0.1],\"pattern\":\"radial\",\"cells\":\"triangle\"}"},
    {make_voxels, "{\"pattern\":\"grid\",\"jitter\":0.5}"},
    {make_torus, "{\"pattern\":\"slice\",\"jitter\":0.5}"},
    {make_voxels, "{\"pattern\":\"brick\"}"},
    {make_hollow_ball, "{\"planes\":[[1,2,3,0.1],[0,1,0,0]]}"},
    {NULL, "{\"box\":[3,2,0.1],\"count\":30,\"animate\":\"explode\",\"rebuild\":true}"},
    {make_torus, "{\"count\":20,\"physics\":true,\"bonds\":true,\"anchor\":\"bottom\",\"clusters\":3}"},
    {make_voxels, "{\"count\":8,\"roughness\":0.06,\"roughness_size\":0.5}"},
};

enum {
    SCENE_COUNT = sizeof scenes / sizeof *scenes
};

static void hash_output(const struct scene *scene, const fr_call *call, char hash[FR_HASH_SIZE])
{
    test_points mesh = {0};
    if (scene->make)
        scene->make(&mesh);
    test_buffer file = test_mesh_obj(&mesh, true);
    test_job job = test_job_run(scene->make ? &file : NULL, scene->parameters, call);
    test_fault fault;
    ck_assert_msg(test_check_fragments(&job, &fault), "%s", fault.text);
    ck_assert_int_eq(fr_files_hash(&(fr_file){NULL, job.output.bytes, job.output.size}, 1, hash, NULL), FR_OK);
    test_job_free(&job);
    test_buffer_free(&file);
    test_points_free(&mesh);
}

START_TEST(threads_and_allocator_do_not_change_the_bytes)
{
    char alone[FR_HASH_SIZE], together[FR_HASH_SIZE];
    fr_call call = fr_call_default();
    call.threads = 1;
    hash_output(&scenes[_i], &call, alone);

    test_heap heap = {0};
    call = test_heap_call(&heap);
    call.threads = 4;
    hash_output(&scenes[_i], &call, together);
    ck_assert_str_eq(alone, together);
}
END_TEST

START_TEST(the_bytes_are_those_pinned_for_this_engine)
{
    ck_assert_msg(strcmp(fr_engine_version(), PINNED_ENGINE) == 0 &&
                      sizeof pinned_hashes / sizeof *pinned_hashes == SCENE_COUNT,
                  "The hashes are for another engine version or other scenes: run `make pin`.");
    char hash[FR_HASH_SIZE];
    hash_output(&scenes[_i], NULL, hash);
    ck_assert_msg(strcmp(hash, pinned_hashes[_i]) == 0,
                  "%s gives other bytes. If it is meant to, raise fr_engine_version() and run `make pin`.",
                  scenes[_i].parameters);
}
END_TEST

START_TEST(print_new_hashes)
{
    printf("/* Written by `make pin`. */\n#define PINNED_ENGINE \"%s\"\n\n", fr_engine_version());
    printf("static const char *const pinned_hashes[] = {\n");
    for (int i = 0; i < SCENE_COUNT; i++) {
        char hash[FR_HASH_SIZE];
        hash_output(&scenes[i], NULL, hash);
        printf("    \"%s\",\n", hash);
    }
    printf("};\n");
    ck_assert_int_eq(fflush(stdout), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pinned output");
    TCase *bytes = tcase_create("bytes");
    if (getenv("TEST_PRINT_HASHES")) {
        tcase_add_test(bytes, print_new_hashes);
    } else {
        tcase_add_loop_test(bytes, threads_and_allocator_do_not_change_the_bytes, 0, SCENE_COUNT);
        tcase_add_loop_test(bytes, the_bytes_are_those_pinned_for_this_engine, 0, SCENE_COUNT);
    }
    suite_add_tcase(suite, bytes);
    return suite;
}
