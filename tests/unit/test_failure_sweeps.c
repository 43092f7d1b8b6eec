/* Every way in which a sound job can be stopped, tried at every point where it can be. */
#include <string.h>

#include "mesh/result.h"
#include "support/heap.h"
#include "support/job.h"
#include "support/suite.h"

static const char *const recipes[] = {
    "{\"count\":5,\"format\":\"glb\"}",
    "{\"sites\":[[0,0,0],[1,1,0],[0,0,0],[9,0,1]],\"format\":\"gltf\"}",
    "{\"count\":3,\"islands\":\"keep\",\"format\":\"json\"}",
    "{\"box\":[1,2,3],\"count\":4,\"format\":\"obj\"}",
    "{\"box\":[1,1,0.3],\"count\":2,\"hollow\":0.1}",
    "{\"box\":[2,1,1],\"count\":2,\"chipping\":0.3,\"physics\":true,\"bonds\":true}",
    "{\"box\":[2,1,1],\"count\":2,\"levels\":[{\"count\":2}],\"roughness\":0.1,\"roughness_size\":1,\"bonds\":true}",
    "{\"box\":[1,1,1],\"pattern\":\"shatter\",\"count\":2,\"radius\":9}",
    "{\"box\":[2,1,1],\"count\":2,\"grain\":\"x\",\"splinters\":0.01,\"physics\":true}",
    /* From here on the mesh needs repair. */
    "{\"pattern\":\"impact\",\"count\":4,\"relax\":1,\"min_distance\":0.1,\"size_variation\":1}",
    ("{\"pattern\":\"radial\",\"rings\":1,\"spokes\":3,\"cells\":\"triangle\",\"layout\":\"merged\",\"repair\":"
     "\"thicken\"}"),
    "{\"brick\":[4,3,9],\"merge_small\":0.5,\"gap\":0.01,\"bonds\":true,\"remove\":0.2}",
    ("{\"planes\":[[1,0,0,0.1],[0,1,1,0]],\"physics\":true,\"clusters\":2,\"anchor\":\"rim\",\"animate\":\"bullet\","
     "\"duration\":0.2}"),
    "{\"pattern\":\"slice\",\"divisions\":[2,1,1],\"levels\":[{\"count\":2}],\"bonds\":true}",
    "{\"count\":2,\"islands\":\"keep\",\"roughness\":0.1,\"roughness_size\":2}",
    ("{\"points\":[[-2,0,0],[2,0,0]],\"count\":5,\"cells\":\"prism\",\"extent\":1.5,\"animate\":\"peel\",\"rebuild\":"
     "true}"),
    /* From here on its parts overlap. */
    "{\"count\":3,\"overlaps\":\"unite\"}",
    "{\"count\":3,\"overlaps\":\"separate\",\"bonds\":true}",
    /* Its mesh has a crumb, and loose pieces whose hulls overlap. */
    "{\"count\":1,\"layout\":\"bodies\",\"hulls\":2,\"bonds\":true,\"format\":\"glb\"}",
};

enum {
    RECIPE_COUNT = sizeof recipes / sizeof *recipes,
    SAMPLES = 60,
    BOX_RECIPE = 3,
    FIRST_OPEN_RECIPE = 9,
    THICKENED_RECIPE = 10,
    FIRST_HEAP_RECIPE = RECIPE_COUNT - 3,
    BODIES_RECIPE = RECIPE_COUNT - 1,
};

/* The heap comes first, so that the allocator and `keep_going` can share one `user`. */
typedef struct trial {
    test_heap heap;
    size_t cancelled_poll; /* Counted from 1. */
    atomic_size_t poll_count;
    atomic_bool saw_bad_progress;
} trial;

static test_buffer closed_file, open_file, heap_file, ring_file;
static test_job undisturbed;

static void make_file(void)
{
    test_points mesh = {0};
    test_mesh_add_hollow_ball(&mesh, 1, 0.5, 4);
    test_mesh_add_torus(&mesh, 2, 0.5, 4);
    closed_file = test_mesh_obj(&mesh, true);
    test_mesh_turn(&mesh, mesh.count - 9);
    mesh.count -= 3;
    for (int k = 0; k < 6; k++) /* A triangle with two sides. */
        test_points_add(&mesh, fr_vec3_make(k == 1 || k == 5, k == 2 || k == 4, 2));
    open_file = test_mesh_obj(&mesh, true);
    /* Three parts meet in a point, two are flush, and two share only an edge. */
    mesh.count = 0;
    test_mesh_add_ball(&mesh, fr_vec3_make(1, 1, 2), 1.5, 4);
    test_mesh_add_box(&mesh, fr_vec3_make(0, 0, 0), fr_vec3_make(2, 2, 2));
    test_mesh_add_box(&mesh, fr_vec3_make(1.5, 0, 1), fr_vec3_make(3, 1.5, 3));
    test_mesh_add_box(&mesh, fr_vec3_make(-1, -1, 0), fr_vec3_make(0, 0, 2));
    heap_file = test_mesh_obj(&mesh, true);
    /* A box and a speck float in the hole of a ring. */
    mesh.count = 0;
    test_mesh_add_torus(&mesh, 2, 0.5, 4);
    test_mesh_add_box(&mesh, fr_vec3_make(-0.4, -0.4, -0.4), fr_vec3_make(0.4, 0.4, 0.4));
    test_mesh_add_box(&mesh, fr_vec3_make(0.45, 0, 0), fr_vec3_make(0.46, 0.01, 0.01));
    ring_file = test_mesh_obj(&mesh, false);
    test_points_free(&mesh);
}

static void free_file(void)
{
    test_buffer_free(&closed_file);
    test_buffer_free(&open_file);
    test_buffer_free(&heap_file);
    test_buffer_free(&ring_file);
    test_job_free(&undisturbed);
    undisturbed = (test_job){0};
}

static test_job run_recipe(int recipe, const fr_call *call)
{
    return test_job_run(recipe < BOX_RECIPE          ? &closed_file
                        : recipe < FIRST_OPEN_RECIPE ? NULL
                        : recipe < FIRST_HEAP_RECIPE ? &open_file
                        : recipe < BODIES_RECIPE     ? &heap_file
                                                     : &ring_file,
                        recipes[recipe], call);
}

static void check_bytes(const test_job *job)
{
    ck_assert_uint_eq(job->output.size, undisturbed.output.size);
    ck_assert(memcmp(job->output.bytes, undisturbed.output.bytes, job->output.size) == 0);
}

static bool keep_going(void *user, double progress)
{
    trial *run = user;
    if (!(progress >= 0 && progress <= 1))
        run->saw_bad_progress = true;
    return ++run->poll_count != run->cancelled_poll;
}

/* Loop tests take each recipe on one thread, and then on three. */
static fr_status attempt(int variant, trial *run, size_t budget)
{
    int recipe = variant % RECIPE_COUNT;
    fr_call call = test_heap_call(&run->heap);
    call.keep_going = keep_going;
    call.memory_budget = budget;
    call.threads = variant < RECIPE_COUNT ? 1 : 3;
    if (!undisturbed.result)
        undisturbed = run_recipe(recipe, NULL);
    /* Each solid's making is swept once, by the first recipe that has it. A budget is for the whole job. */
    bool is_whole = budget || recipe == 0 || (recipe >= BOX_RECIPE && recipe <= THICKENED_RECIPE) ||
                    (recipe >= FIRST_HEAP_RECIPE && recipe < BODIES_RECIPE);
    test_job job = is_whole ? run_recipe(recipe, &call) : test_job_recut(undisturbed.solid, recipes[recipe], &call);

    fr_status status = job.status;
    if (status == FR_OK)
        check_bytes(&job);
    else
        ck_assert_msg(job.error.status == status && job.error.code[0] && job.error.message[0],
                      "status %d came without its reason", status);
    test_job_free(&job);
    ck_assert_uint_eq(run->heap.live_bytes, 0);
    ck_assert(!run->saw_bad_progress);
    return status;
}

START_TEST(each_allocation_may_be_refused)
{
    for (size_t request = 1;; request++) {
        trial run = {.heap.refused_request = request};
        fr_status status = attempt(_i, &run, 0);
        bool refused = test_heap_has_refused(&run.heap);
        ck_assert_msg(status == (refused ? FR_ERR_MEMORY : FR_OK), "request %zu: status %d", request, status);
        if (!refused) {
            ck_assert_uint_gt(request, 4);
            break;
        }
    }
}
END_TEST

START_TEST(each_poll_may_cancel)
{
    for (size_t poll = 1;; poll++) {
        trial run = {.cancelled_poll = poll};
        fr_status status = attempt(_i, &run, 0);
        bool cancelled = run.poll_count >= poll;
        ck_assert_msg(status == (cancelled ? FR_ERR_CANCELLED : FR_OK), "poll %zu: status %d", poll, status);
        if (!cancelled) {
            ck_assert_uint_gt(poll, 1);
            break;
        }
    }
}
END_TEST

START_TEST(no_budget_is_overdrawn)
{
    /* A recipe has a budget of its own, so what it holds comes on top. */
    test_heap recipe_heap = {0};
    fr_call call = test_heap_call(&recipe_heap);
    test_buffer no_mesh = {0};
    test_buffer_print(&no_mesh, "%s", "no mesh");
    test_job unread = test_job_run(&no_mesh, recipes[_i % RECIPE_COUNT], &call);
    size_t recipe_bytes = recipe_heap.live_bytes;
    test_job_free(&unread);
    test_buffer_free(&no_mesh);

    size_t budget = 16;
    for (;; budget += budget / 8) {
        trial run = {0};
        fr_status status = attempt(_i, &run, budget);
        ck_assert_uint_le(run.heap.peak_bytes, budget + recipe_bytes);
        if (status == FR_OK)
            break;
        ck_assert_int_eq(status, FR_ERR_MEMORY);
        ck_assert_uint_lt(budget, 64 << 20);
    }
    ck_assert_uint_gt(budget, 1000);
}
END_TEST

static bool take_until_full(void *room, const void *bytes, size_t size)
{
    (void)bytes;
    size_t *left = room;
    if (size > *left)
        return false;
    *left -= size;
    return true;
}

START_TEST(a_sink_may_fill_up)
{
    test_job job = run_recipe(_i, NULL);
    ck_assert_int_eq(job.status, FR_OK);
    for (size_t eighths = 0; eighths <= 8; eighths++) {
        test_heap heap = {0};
        fr_call call = test_heap_call(&heap);
        size_t room = job.output.size * eighths / 8;
        fr_status status = fr_result_write(job.result, &call, &(fr_sink){take_until_full, &room}, NULL);
        ck_assert_int_eq(status, eighths == 8 ? FR_OK : FR_ERR_WRITE);
        ck_assert_uint_eq(heap.live_bytes, 0);
    }
    test_job_free(&job);
}
END_TEST

/* These make too many requests to refuse each one. */
static const char *const long_recipes[] = {
    "{\"cutter\":\"pair.obj\",\"bonds\":true,\"format\":\"zip\"}",
    "{\"stencil\":\"cracks.png\",\"gap\":0.02,\"interior_texture\":\"cracks.png\"}",
    "{\"pattern\":\"weak\",\"count\":2}",
    "{\"pattern\":\"hit\",\"count\":14,\"crater\":0.3,\"interior_finish\":\"stone\",\"format\":\"usdz\"}",
};

START_TEST(a_sample_of_allocations_may_be_refused)
{
    static const char *const paths[] = {"tests/unit/pinned/gem.obj", "tests/unit/pinned/pair.obj",
                                        "tests/unit/pinned/cracks.png"};
    test_buffer contents[3];
    fr_file files[3];
    for (int i = 0; i < 3; i++) {
        contents[i] = test_buffer_read(paths[i]);
        files[i] = (fr_file){paths[i], contents[i].bytes, contents[i].size};
    }
    /* The first run refuses nothing, and counts. */
    for (size_t request = 0, count = 0; request <= count; request += 1 + count / SAMPLES) {
        test_heap heap = {.refused_request = request};
        fr_call call = test_heap_call(&heap);
        test_job job = test_job_run_files(files, 3, long_recipes[_i], &call);
        ck_assert_msg(job.status == (request ? FR_ERR_MEMORY : FR_OK), "request %zu: %s", request, job.error.message);
        count = request ? count : heap.request_count;
        test_job_free(&job);
        ck_assert_uint_eq(heap.live_bytes, 0);
    }
    for (int i = 0; i < 3; i++)
        test_buffer_free(&contents[i]);
}
END_TEST

START_TEST(the_recipe_for_bodies_has_a_crumb_a_conflict_and_a_loose_bond)
{
    test_job job = run_recipe(BODIES_RECIPE, NULL);
    ck_assert_int_eq(job.status, FR_OK);
    ck_assert_uint_eq(job.result->fragments.count, 2);
    ck_assert_str_eq(job.result->warnings.items[job.result->warnings.count - 1].code, "colliders_trimmed");
    ck_assert(job.result->bonds.count == 1 && job.result->bonds.items[0].is_loose);
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("failure sweeps");
    TCase *sweeps = tcase_create("sweeps");
    tcase_set_timeout(sweeps, 120);
    tcase_add_checked_fixture(sweeps, make_file, free_file);
    tcase_add_loop_test(sweeps, each_allocation_may_be_refused, 0, 2 * RECIPE_COUNT);
    tcase_add_loop_test(sweeps, each_poll_may_cancel, 0, 2 * RECIPE_COUNT);
    tcase_add_loop_test(sweeps, no_budget_is_overdrawn, 0, RECIPE_COUNT + BOX_RECIPE + 1);
    tcase_add_loop_test(sweeps, a_sink_may_fill_up, 0, RECIPE_COUNT);
    tcase_add_loop_test(sweeps, a_sample_of_allocations_may_be_refused, 0, sizeof long_recipes / sizeof *long_recipes);
    tcase_add_test(sweeps, the_recipe_for_bodies_has_a_crumb_a_conflict_and_a_loose_bond);
    suite_add_tcase(suite, sweeps);
    return suite;
}
