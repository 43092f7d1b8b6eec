/* /v1/fracture and /v1/results. */
#include <string.h>

#include "base/hash.h"
#include "http/delivery.h"
#include "http/reply.h"
#include "http/routes.h"
#include "http/submission.h"
#include "http/watchdog.h"

static void on_computed(void *user, const outcome *result)
{
    blob product;
    if (reply_claim_product(user, result, &product))
        deliver_computed(user, &product, result->cached ? NULL : &result->times);
}

/* Returns true if the request is answered, or in the hands of the scheduler. */
static bool fulfil(request *self, job_spec *spec, problem *error)
{
    blob_store *store = self->app->store;
    memcpy(self->key, spec->key, FR_HASH_SIZE);
    blob product;
    blob_lookup found = job_spec_find_product(spec, store, &product, error);
    if (found == BLOB_FOUND)
        deliver_computed(self, &product, NULL);
    if (found != BLOB_ABSENT)
        return found == BLOB_FOUND;
    if (*spec->mesh_hash && !spec->upload.count && !bundle_require(store, spec->mesh_hash, error))
        return false;
    self->subscriber = (waiter){.finished = on_computed, .user = self};
    return watchdog_submit(self, spec, error);
}

void serve_fracture(request *self)
{
    job_spec spec = {0};
    problem error;
    if (!submission_read(self, SUBMIT_FOR_RESULT, &spec, &error) || !fulfil(self, &spec, &error))
        reply_problem(self, &error);
    job_spec_free(&spec);
}

static void reply_not_cached(request *self)
{
    problem error;
    problem_set(&error, 404, "result_not_found", "No result is cached as %s. Send its job again.", self->subject);
    reply_problem(self, &error);
}

static void serve_result_slowly(request *self)
{
    blob_store *store = self->app->store;
    blob result;
    problem error;
    blob_lookup found = store->open(store, BLOB_RESULT, self->key, &result, &error);
    if (found == BLOB_FOUND)
        deliver_download(self, &result);
    else if (found == BLOB_ABSENT)
        reply_not_cached(self);
    else
        reply_problem(self, &error);
}

/* Programs take the key from an ETag, often unaware that their HTTP library asked for a coding. So any tag will do. */
static bool parse_key(const char *text, char key[FR_HASH_SIZE])
{
    size_t size = strcspn(text, "-");
    for (int coding = 0; coding < CODING_COUNT; coding++)
        if (strcmp(text + size, CODINGS[coding].tag_suffix) == 0)
            return hash_parse(text, size, key);
    return false;
}

void serve_result(request *self)
{
    if (!parse_key(self->subject, self->key))
        reply_not_cached(self);
    else if (!deliver_download_at_once(self))
        request_defer(self, serve_result_slowly);
}
