/* The same request gives the same bytes: on any thread count, with any compiler, and until the engine's version rises.
 *
 * After adding a scene, run `make pin`. When a change is meant to alter the bytes, raise fr_engine_version() first. */
#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/checker.h"
#include "support/heap.h"
#include "support/suite.h"

/* Found from the project's root. It holds the models' files, and hashes.txt in the form that tests/pin.py describes. */
#define FOLDER "tests/unit/pinned/"

enum {
    MOST_FILES = 4
};

static void make_torus(test_points *mesh)
{
    test_mesh_add_torus(mesh, 2, 0.7, 48);
}

static void make_hollow_ball(test_points *mesh)
{
    test_mesh_add_hollow_ball(mesh, 1, 0.8, 16);
    test_points_transform(mesh, test_rotation(1, 2, 3, 4));
}

static void make_askew_pane(test_points *mesh)
{
    test_mesh_add_box(mesh, fr_vec3_make(0, 0, 0), fr_vec3_make(2, 2, 0.05));
    test_points_transform(mesh, test_rotation(1, 2, 3, 4));
}

static void make_voxels(test_points *mesh)
{
    bool filled[27];
    for (int i = 0; i < 27; i++)
        filled[i] = i % 4 != 1;
    test_mesh_add_voxels(mesh, filled, 3);
}

static void make_pegged_ball(test_points *mesh)
{
    test_mesh_add_ball(mesh, fr_vec3_make(0, 0, 0), 1, 16);
    test_mesh_add_box(mesh, fr_vec3_make(0.5, -0.2, -0.3), fr_vec3_make(2, 0.2, 0.3));
}

/* Balls that lie apart, of which the last two are crumbs. */
static void make_grains(test_points *mesh)
{
    for (int i = 0; i < 5; i++)
        test_mesh_add_ball(mesh, fr_vec3_make(i, 1.5 * i, 0), 1.0 / (1 + i * i * i), 8);
}

/* A generated mesh, or a file and its side files, or with neither the recipe's box. */
static const struct model {
    const char *name;
    void (*make)(test_points *mesh);
    const char *files[MOST_FILES];
} box = {.name = "box"}, torus = {"torus", .make = make_torus}, voxels = {"voxels", .make = make_voxels},
  hollow_ball = {"hollow_ball", .make = make_hollow_ball}, pegged_ball = {"pegged_ball", .make = make_pegged_ball},
  askew_pane = {"askew_pane", .make = make_askew_pane}, grains = {"grains", .make = make_grains},
  gltf_crate = {"crate.gltf", .files = {"crate.gltf", "paint.png"}},
  cards = {"cards.obj", .files = {"cards.obj", "cards.mtl"}}, pair = {"pair.obj", .files = {"pair.obj", "pair.mtl"}},
  gem = {"gem.obj", .files = {"gem.obj"}}, toon = {"toon.obj", .files = {"toon.obj", "pair.mtl"}},
  drawn_gem = {"gem.obj+cracks.png", .files = {"gem.obj", "cracks.png"}},
  cut_gem = {"gem.obj+pair.obj", .files = {"gem.obj", "pair.obj"}},
  skinned = {"skinned.gltf", .files = {"skinned.gltf"}},
  obj_crate = {"crate.obj", .files = {"crate.obj", "crate.mtl", "paint.png", "paint_normal.png"}};

static const struct scene {
    const struct model *model;
    const char *parameters;
    enum {
        WHOLE,  /* The fragments add up to the solid, so test_check_fragments() applies. */
        PARTIAL /* They leave some out, round off a curved surface, or are of several levels. */
    } fragments;
} scenes[] = {
    {&box, "{\"box\":[1,2,3]}", WHOLE},
    {&box, "{\"box\":[4,3,0.01],\"count\":2000,\"seed\":3,\"format\":\"glb\"}", WHOLE},
    {&torus, "{\"count\":300,\"seed\":1,\"format\":\"glb\"}", WHOLE},
    {&torus, "{\"count\":3,\"islands\":\"keep\",\"format\":\"obj\"}", WHOLE},
    {&hollow_ball, "{\"count\":40,\"interior_uv_scale\":2.5,\"density\":7,\"format\":\"json\"}", WHOLE},
    {&voxels, "{\"sites\":[[0,0,0],[2,0,0],[0,2,0],[2,2,2],[1,1,3],[2,0,0],[-4,1,1]],\"name\":\"ties\"}", WHOLE},
    {&torus, "{\"pattern\":\"impact\",\"count\":60,\"center\":[2,0,0],\"radius\":0.8,\"min_distance\":0.2}", WHOLE},
    {&hollow_ball, "{\"pattern\":\"sphere\",\"count\":40,\"radius\":0.9,\"steps\":2,\"size_variation\":0.5}", WHOLE},
    {&box, "{\"box\":[3,2,0.1],\"pattern\":\"disk\",\"cells\":\"prism\",\"axis\":[1,2,9],\"relax\":3}", WHOLE},
    {&torus, "{\"points\":[[-2,0,0],[0,2,0],[2,0,0]],\"count\":30,\"stretch\":[1,4,1]}", WHOLE},
    {&box, "{\"box\":[3,2,0.1],\"pattern\":\"radial\",\"cells\":\"triangle\"}", WHOLE},
    {&box, "{\"box\":[3,2,0.1],\"pattern\":\"shatter\",\"gap\":0.01}", PARTIAL},
    {&hollow_ball, "{\"pattern\":\"shatter\",\"count\":30}", WHOLE},
    {&voxels, "{\"pattern\":\"grid\",\"jitter\":0.5}", WHOLE},
    {&torus, "{\"pattern\":\"slice\",\"jitter\":0.5}", WHOLE},
    {&voxels, "{\"pattern\":\"brick\"}", WHOLE},
    {&hollow_ball, "{\"planes\":[[1,2,3,0.1],[0,1,0,0]]}", WHOLE},
    {&box, "{\"box\":[3,2,0.1],\"count\":30,\"animate\":\"explode\",\"rebuild\":true}", WHOLE},
    {&torus, "{\"count\":20,\"physics\":true,\"bonds\":true,\"anchor\":\"bottom\",\"clusters\":3}", WHOLE},
    {&voxels, "{\"count\":5,\"chipping\":0.5,\"bonds\":true}", WHOLE},
    {&voxels, "{\"count\":8,\"roughness\":0.06,\"roughness_size\":0.5}", WHOLE},
    {&torus, "{\"count\":6,\"roughness\":0.15,\"roughness_size\":0.8}", PARTIAL},
    {&torus, "{\"count\":5,\"levels\":[{\"count\":3},{\"pattern\":\"slice\",\"divisions\":2}],\"bonds\":true}",
     PARTIAL},
    {&hollow_ball, "{\"count\":4,\"levels\":[{\"count\":3}],\"physics\":true,\"format\":\"json\"}", PARTIAL},
    {&torus, "{\"count\":20,\"gap\":0.05,\"bonds\":true}", PARTIAL},
    {&box, "{\"box\":[3,2,0.1],\"pattern\":\"brick\",\"gap\":0.02}", PARTIAL},
    {&voxels, "{\"count\":30,\"merge_small\":0.5,\"remove\":0.2,\"layout\":\"merged\"}", PARTIAL},
    {&torus, "{\"count\":4,\"levels\":[{\"count\":2}],\"layout\":\"bodies\",\"friction\":0.4}", PARTIAL},
    {&torus, "{\"count\":5,\"layout\":\"ucx\",\"animate\":\"explode\",\"restitution\":0.2}", PARTIAL},
    {&voxels, "{\"count\":6,\"layout\":\"merged\",\"physics\":true}", PARTIAL},
    {&box, "{\"box\":[3,2,0.1],\"pattern\":\"impact\",\"cells\":\"prism\",\"extent\":0.9,\"hinges\":true}", WHOLE},
    {&voxels, "{\"preset\":\"concrete\"}", WHOLE},
    {&voxels, "{\"preset\":\"stone\"}", WHOLE},
    {&voxels, "{\"pattern\":\"weak\",\"count\":9}", WHOLE},
    {&voxels, "{\"preset\":\"wood\"}", WHOLE},
    {&torus, "{\"count\":6,\"grain\":[1,2,3],\"splinters\":0.3,\"layout\":\"bodies\"}", PARTIAL},
    {&voxels, "{\"preset\":\"brick\"}", WHOLE},
    {&torus, "{\"grain\":[1,2,3],\"stretch\":[1,2,1],\"piece_size\":0.8}", WHOLE},
    {&torus, "{\"count\":3,\"levels\":[{\"grain\":\"auto\",\"piece_size\":0.9}]}", PARTIAL},
    {&box, "{\"box\":[3,2,0.4],\"preset\":\"stone\",\"count\":12,\"center\":[0.5,0.3,0.2]}", WHOLE},
    {&box, "{\"box\":[3,2,0.4],\"preset\":\"brick\",\"count\":12,\"center\":[0.5,0.3,0.2]}", WHOLE},
    {&box, "{\"box\":[3,2,0.1],\"preset\":\"glass\"}", WHOLE},
    {&askew_pane, "{\"preset\":\"glass\",\"piece_size\":0.25}", WHOLE},
    {&askew_pane, "{\"preset\":\"wood\"}", WHOLE},
    {&hollow_ball, "{\"preset\":\"glass\"}", WHOLE},
    {&box, "{\"box\":[3,2,0.1],\"preset\":\"ceramic\"}", WHOLE},
    {&hollow_ball, "{\"preset\":\"ceramic\"}", WHOLE},
    {&box, "{\"box\":[3,2,0.1],\"preset\":\"metal\"}", PARTIAL},
    {&hollow_ball, "{\"preset\":\"metal\"}", PARTIAL},
    {&pegged_ball, "{\"count\":12,\"overlaps\":\"separate\",\"bonds\":true}", WHOLE},
    {&grains, "{\"count\":12,\"layout\":\"bodies\",\"bonds\":true,\"anchor\":\"bottom\"}", WHOLE},
    {&grains, "{\"count\":4,\"levels\":[{\"count\":5}],\"layout\":\"bodies\",\"bonds\":true,\"gap\":0.02}", PARTIAL},
    {&voxels, "{\"count\":1}", WHOLE},
    {&cards, "{\"count\":6}", PARTIAL},
    {&obj_crate, "{\"count\":6,\"format\":\"zip\"}", WHOLE},
    {&voxels, "{\"count\":12,\"hollow\":0.15}", WHOLE},
    {&drawn_gem, "{\"stencil\":\"cracks.png\",\"bonds\":true}", WHOLE},
    {&drawn_gem, "{\"stencil\":\"cracks.png\",\"gap\":0.02}", PARTIAL},
    {&cut_gem, "{\"cutter\":\"pair.obj\",\"layout\":\"bodies\",\"bonds\":true}", PARTIAL},
    {&pair, "{\"count\":8,\"layout\":\"merged\"}", PARTIAL},
    {&toon, "{\"count\":5}", WHOLE},
    {&gltf_crate, "{\"count\":12}", WHOLE},
    {&gltf_crate, "{\"count\":6,\"interior_material\":\"core\",\"interior_color\":\"#804020\",\"format\":\"glb\"}",
     WHOLE},
    {&gltf_crate, "{\"count\":6,\"format\":\"json\"}", WHOLE},
    {&grains,
     "{\"count\":6,\"keep\":\"part:1\",\"bonds\":true,\"levels\":[{\"count\":2}],\"parts\":[{\"select\":\"part:0\","
     "\"preset\":\"wood\",\"count\":5}]}",
     PARTIAL},
    {&grains, "{\"count\":6,\"exclude\":\"part:1\"}", PARTIAL},
    {&gltf_crate, "{\"count\":6,\"unit\":\"in\",\"up\":\"z\"}", WHOLE},
    {&gem, "{\"count\":5}", WHOLE},
    {&skinned, "{\"count\":6}", WHOLE},
    {&obj_crate, "{\"count\":12}", WHOLE},
    {&obj_crate,
     "{\"count\":6,\"interior_texture\":\"paint.png\",\"interior_normal\":\"paint_normal.png\",\"format\":\"usdz\"}",
     WHOLE},
    {&obj_crate, "{\"count\":6,\"interior_material\":\"paint\",\"format\":\"glb\"}", WHOLE},
    {&obj_crate, "{\"count\":6,\"format\":\"obj\"}", WHOLE},
};

enum {
    SCENE_COUNT = sizeof scenes / sizeof *scenes
};

static test_buffer read_file(const char *name)
{
    char path[128];
    (void)snprintf(path, sizeof path, FOLDER "%s", name);
    return test_buffer_read(path);
}

/* Returns the number of files. */
static size_t load_model(const struct model *model, test_buffer contents[MOST_FILES])
{
    size_t count = 0;
    if (model->make) {
        test_points mesh = {0};
        model->make(&mesh);
        contents[count++] = test_mesh_obj(&mesh, true);
        test_points_free(&mesh);
    }
    for (; count < MOST_FILES && model->files[count]; count++)
        contents[count] = read_file(model->files[count]);
    return count;
}

/* Runs the scene and returns its line of hashes.txt. The line names the input by its hash, so that a scene whose model
 * is edited counts as another scene. */
static test_buffer run_scene(const struct scene *scene, const fr_call *call)
{
    test_buffer contents[MOST_FILES], line = {0};
    fr_file files[MOST_FILES];
    size_t count = load_model(scene->model, contents);
    for (size_t i = 0; i < count; i++)
        files[i] = (fr_file){scene->model->files[i], contents[i].bytes, contents[i].size};

    test_job job = test_job_run_files(files, count, scene->parameters, call);
    ck_assert_msg(job.status == FR_OK, "%s: %s", scene->parameters, job.error.message);
    test_fault fault;
    ck_assert_msg(scene->fragments == PARTIAL || test_check_fragments(&job, &fault), "%s", fault.text);

    char input[FR_HASH_SIZE] = "", output[FR_HASH_SIZE];
    ck_assert(!count || fr_files_hash(files, count, input, NULL) == FR_OK);
    ck_assert_int_eq(fr_files_hash(&(fr_file){NULL, job.output.bytes, job.output.size}, 1, output, NULL), FR_OK);
    test_buffer_print(&line, "%s %s%s%.8s %s\n", output, scene->model->name, count ? "@" : "", input,
                      scene->parameters);
    test_job_free(&job);
    for (size_t i = 0; i < count; i++)
        test_buffer_free(&contents[i]);
    return line;
}

static void expect_pinned(const struct scene *scene, const fr_call *call)
{
    test_buffer pinned = read_file("hashes.txt"), line = run_scene(scene, call);
    const char *name = line.bytes + FR_HASH_SIZE;
    ck_assert_msg(strstr(pinned.bytes, name), "Run `make pin` for the new scene %s", name);
    ck_assert_msg(strstr(pinned.bytes, line.bytes),
                  "The bytes have changed. If they are meant to, raise fr_engine_version() and run `make pin`: %s",
                  name);
    test_buffer_free(&line);
    test_buffer_free(&pinned);
}

START_TEST(one_thread_gives_the_pinned_bytes)
{
    fr_call call = fr_call_default();
    call.threads = 1;
    expect_pinned(&scenes[_i], &call);
}
END_TEST

START_TEST(four_threads_and_another_allocator_give_the_pinned_bytes)
{
    test_heap heap = {0};
    fr_call call = test_heap_call(&heap);
    call.threads = 4;
    expect_pinned(&scenes[_i], &call);
}
END_TEST

START_TEST(the_hashes_are_for_this_engine_and_these_scenes)
{
    test_buffer pinned = read_file("hashes.txt"), heading = {0};
    test_buffer_print(&heading, "engine %s\n", fr_engine_version());
    ck_assert_msg(strncmp(pinned.bytes, heading.bytes, heading.size) == 0,
                  "Run `make pin` for the new engine version.");
    int line_count = 0;
    for (size_t i = heading.size; i < pinned.size; i++)
        line_count += pinned.bytes[i] == '\n';
    ck_assert_msg(line_count == SCENE_COUNT, "There are %d hashes for %d scenes.", line_count, SCENE_COUNT);
    test_buffer_free(&heading);
    test_buffer_free(&pinned);
}
END_TEST

START_TEST(every_preset_has_a_scene)
{
    test_buffer text = {0};
    fr_sink sink = test_buffer_sink(&text);
    ck_assert_int_eq(fr_presets_describe(&sink, NULL), FR_OK);
    cJSON *document = cJSON_Parse(text.bytes), *presets = cJSON_GetObjectItem(document, "presets"), *preset;
    ck_assert_int_gt(cJSON_GetArraySize(presets), 0);
    cJSON_ArrayForEach(preset, presets)
    {
        char member[64];
        (void)snprintf(member, sizeof member, "\"preset\":\"%s\"",
                       cJSON_GetStringValue(cJSON_GetObjectItem(preset, "name")));
        bool found = false;
        for (int i = 0; i < SCENE_COUNT; i++)
            found = found || strstr(scenes[i].parameters, member);
        ck_assert_msg(found, "No scene has %s.", member);
    }
    cJSON_Delete(document);
    test_buffer_free(&text);
}
END_TEST

START_TEST(print_hashes)
{
    printf("engine %s\n", fr_engine_version());
    for (int i = 0; i < SCENE_COUNT; i++) {
        test_buffer line = run_scene(&scenes[i], NULL);
        printf("%s", line.bytes);
        test_buffer_free(&line);
    }
    ck_assert_int_eq(fflush(stdout), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pinned output");
    TCase *bytes = tcase_create("bytes"), *alone = tcase_create("one thread");
    tcase_set_tags(alone, "one_thread");
    if (getenv("TEST_PRINT_HASHES")) {
        tcase_add_test(bytes, print_hashes);
    } else {
        tcase_add_test(bytes, the_hashes_are_for_this_engine_and_these_scenes);
        tcase_add_test(bytes, every_preset_has_a_scene);
        tcase_add_loop_test(alone, one_thread_gives_the_pinned_bytes, 0, SCENE_COUNT);
        tcase_add_loop_test(bytes, four_threads_and_another_allocator_give_the_pinned_bytes, 0, SCENE_COUNT);
    }
    suite_add_tcase(suite, alone);
    suite_add_tcase(suite, bytes);
    return suite;
}
