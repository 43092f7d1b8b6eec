/* /v1/meshes. */
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "http/patrol.h"
#include "http/reply.h"
#include "http/routes.h"
#include "http/submission.h"

static void reply_report(request *self, const blob *report)
{
    struct MHD_Response *response = response_of_blob(report, 0, report->size);
    char location[96];
    snprintf(location, sizeof location, "/v1/meshes/%s", self->key);
    if (self->creates)
        request_answer(self, 201, response_with_header(response, "Location", location));
    else
        request_answer(self, 200, response);
}

static void on_described(void *user, const outcome *result)
{
    blob report;
    if (reply_claim_product(user, result, &report))
        reply_report(user, &report);
}

/* Returns true if the request is answered, or in the hands of the scheduler. */
static bool describe(request *self, order *wanted, problem *error)
{
    blob_store *store = self->parts->store;
    memcpy(self->key, wanted->mesh_hash, FR_HASH_SIZE);
    self->creates = !bundle_require(store, wanted->mesh_hash, error);
    if (self->creates && !wanted->upload.count)
        return false;
    /* A report can outlive its mesh in the cache, and must not then stand in for storing it. */
    wanted->stores = self->creates;
    blob report;
    blob_lookup found = order_find_product(wanted, store, &report, error);
    if (found == BLOB_FOUND)
        reply_report(self, &report);
    if (found != BLOB_ABSENT)
        return found == BLOB_FOUND;
    self->party = (waiter){.finished = on_described, .user = self};
    return patrol_await_order(self, wanted, error);
}

void serve_mesh_upload(request *self)
{
    order wanted = {0};
    problem error;
    if (!submission_read(self, SUBMIT_FOR_STORAGE, &wanted, &error) || !describe(self, &wanted, &error))
        reply_problem(self, &error);
    order_free(&wanted);
}

void serve_mesh(request *self)
{
    order wanted = {0};
    problem error;
    bool named = hash_parse(self->subject, strlen(self->subject), wanted.mesh_hash) ||
                 problem_unknown_mesh(&error, self->subject);
    if (!named || !order_seal(&wanted, &error) || !describe(self, &wanted, &error))
        reply_problem(self, &error);
    order_free(&wanted);
}
