/* A forecast begins a GLB's geometry while the cut goes on, and has no effect on the result. */
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "support/heap.h"
#include "support/job.h"
#include "support/suite.h"

#define GLB "{\"format\":\"glb\",\"count\":400"
#define AWAITED_BYTES 40000

typedef struct follower {
    test_heap heap; /* First, since the call's `user` serves both. */
    bool declines, cancels;
    size_t budget;
    size_t offer_count;
    fr_forecast *forecast;
    pthread_t thread;
    test_buffer bytes;
    atomic_size_t size;
    atomic_bool has_ended;
} follower;

static bool collect(void *user, const void *bytes, size_t size)
{
    follower *self = user;
    test_buffer_add(&self->bytes, bytes, size);
    self->size += size;
    return true;
}

static void *follow(void *user)
{
    follower *self = user;
    fr_forecast_write(self->forecast, &(fr_sink){collect, self});
    self->has_ended = true;
    return NULL;
}

static bool take(void *user, fr_forecast *forecast, size_t cell_count)
{
    follower *self = user;
    ck_assert(cell_count == 400 || cell_count == 20);
    self->offer_count++;
    if (self->declines)
        return false;
    self->forecast = forecast;
    ck_assert_int_eq(pthread_create(&self->thread, NULL, follow, self), 0);
    return true;
}

/* Holds the cut back near its end, until the follower has had its chance. */
static bool keep_going(void *user, double progress)
{
    follower *self = user;
    if (!self->forecast || progress < 0.85)
        return true;
    while (self->size < AWAITED_BYTES && !self->has_ended)
        sched_yield();
    return !self->cancels;
}

static test_job run_torus(const char *parameters, bool has_uvs, int steps)
{
    test_points mesh = {0};
    test_mesh_add_torus(&mesh, 1, 0.6, steps);
    test_buffer file = test_mesh_obj(&mesh, has_uvs);
    test_job job = test_job_run(&file, parameters, NULL);
    ck_assert_msg(job.status == FR_OK, "%s", job.error.message);
    test_buffer_free(&file);
    test_points_free(&mesh);
    return job;
}

static test_job run_plainly(const char *parameters, bool has_uvs)
{
    return run_torus(parameters, has_uvs, 24);
}

/* Cuts the job's solid again. A cut that succeeds must give the job's bytes. */
static fr_status run_followed(const test_job *job, follower *self, unsigned threads)
{
    fr_call call = test_heap_call(&self->heap);
    call.keep_going = keep_going;
    call.threads = threads;
    call.memory_budget = self->budget;
    fr_result *result;
    fr_status status = fr_solid_fracture_with_forecast(job->solid, job->recipe, &call, take, &result, NULL);
    if (self->forecast)
        ck_assert_int_eq(pthread_join(self->thread, NULL), 0);
    fr_forecast_free(self->forecast);
    test_buffer output = {0};
    fr_sink sink = test_buffer_sink(&output);
    if (status == FR_OK)
        ck_assert(fr_result_write(result, NULL, &sink, NULL) == FR_OK && test_buffer_equal(&output, &job->output));
    test_buffer_free(&output);
    fr_result_free(result);
    ck_assert_uint_eq(self->heap.live_bytes, 0);
    return status;
}

static bool count_bytes(void *user, const void *bytes, size_t size)
{
    (void)bytes;
    *(size_t *)user += size;
    return true;
}

static const char *const FORESEEN[] = {GLB "}", GLB ",\"gap\":0.002}", GLB ",\"islands\":\"keep\"}",
                                       GLB ",\"pattern\":\"impact\",\"interior_uv_scale\":3}"};
#define FORESEEN_COUNT (int)(sizeof FORESEEN / sizeof *FORESEEN)

/* Without UVs, outer vertices have another size than inner ones. The last mesh gives primitives so large that their
 * indices follow their vertices. */
START_TEST(it_is_the_start_of_the_geometry)
{
    bool has_uvs = _i / 2 % 2;
    test_job job = _i / 4 < FORESEEN_COUNT ? run_plainly(FORESEEN[_i / 4], has_uvs)
                                           : run_torus("{\"format\":\"glb\",\"count\":20}", has_uvs, 170);
    follower self = {0};
    ck_assert_int_eq(run_followed(&job, &self, 1 + 2 * (unsigned)(_i % 2)), FR_OK);
    uint32_t text_size;
    memcpy(&text_size, job.output.bytes + 12, sizeof text_size);
    size_t start = 28 + (size_t)text_size;
    ck_assert(fr_model_write_images(job.model, &(fr_sink){count_bytes, &start}));
    ck_assert_uint_ge(self.bytes.size, AWAITED_BYTES);
    ck_assert_uint_lt(start + self.bytes.size, job.output.size);
    ck_assert(memcmp(job.output.bytes + start, self.bytes.bytes, self.bytes.size) == 0);
    test_buffer_free(&self.bytes);
    test_job_free(&job);
}
END_TEST

static const char *const UNFORESEEN[] = {"{\"format\":\"glb\",\"count\":10}",
                                         "{\"format\":\"obj\",\"count\":400}",
                                         GLB ",\"layout\":\"merged\"}",
                                         GLB ",\"merge_small\":0.5}",
                                         GLB ",\"remove\":0.1}",
                                         GLB ",\"chipping\":0.1}",
                                         GLB ",\"physics\":true}"};

START_TEST(none_is_offered_where_it_would_not_pay)
{
    test_job job = run_plainly(UNFORESEEN[_i], true);
    follower self = {0};
    ck_assert_int_eq(run_followed(&job, &self, 1), FR_OK);
    ck_assert_uint_eq(self.offer_count, 0);
    test_job_free(&job);
}
END_TEST

START_TEST(it_can_be_declined_and_ends_with_a_cancelled_cut)
{
    test_job job = run_plainly(GLB "}", true);
    follower self = {.declines = _i == 0, .cancels = _i == 1};
    ck_assert_int_eq(run_followed(&job, &self, 1), self.cancels ? FR_ERR_CANCELLED : FR_OK);
    ck_assert_uint_eq(self.offer_count, 1);
    test_buffer_free(&self.bytes);
    test_job_free(&job);
}
END_TEST

START_TEST(it_takes_none_of_the_cuts_budget)
{
    test_job job = run_plainly(GLB "}", true);
    size_t enough = 64 << 20;
    for (size_t step = enough / 2; step >= 1024; step /= 2)
        if (run_followed(&job, &(follower){.declines = true, .budget = enough - step}, 1) == FR_OK)
            enough -= step;
    follower self = {.budget = enough};
    ck_assert_int_eq(run_followed(&job, &self, 1), FR_OK);
    ck_assert_uint_eq(self.offer_count, 1);
    test_buffer_free(&self.bytes);
    test_job_free(&job);
}
END_TEST

/* The job succeeds if the memory was the forecast's. */
START_TEST(either_may_run_out_of_memory)
{
    test_job job = run_plainly(GLB "}", true);
    size_t survived = 0;
    for (size_t refused = 1, is_done = false; !is_done; refused += 1 + refused / 100 * 50) {
        follower self = {.heap.refused_request = refused};
        fr_status status = run_followed(&job, &self, 1);
        is_done = !test_heap_has_refused(&self.heap);
        ck_assert(status == FR_OK || (status == FR_ERR_MEMORY && !is_done));
        survived += status == FR_OK && !is_done;
        test_buffer_free(&self.bytes);
    }
    ck_assert_uint_gt(survived, 0);
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("forecast");
    TCase *tests = tcase_create("forecast");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, it_is_the_start_of_the_geometry, 0, 4 * (FORESEEN_COUNT + 1));
    tcase_add_loop_test(tests, none_is_offered_where_it_would_not_pay, 0, sizeof UNFORESEEN / sizeof *UNFORESEEN);
    tcase_add_loop_test(tests, it_can_be_declined_and_ends_with_a_cancelled_cut, 0, 2);
    tcase_add_test(tests, it_takes_none_of_the_cuts_budget);
    tcase_add_test(tests, either_may_run_out_of_memory);
    suite_add_tcase(suite, tests);
    return suite;
}
