/* /v1/jobs. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "http/delivery.h"
#include "http/header_lists.h"
#include "http/reply.h"
#include "http/routes.h"
#include "http/submission.h"
#include "http/watchdog.h"

enum {
    CANCEL_WAIT_SECONDS = 5,
    DEFAULT_PAGE_SIZE = 100,
    MOST_PAGE_SIZE = 1000,
};

static const char *const STATUS_NAMES[JOB_STATUS_COUNT] = {"queued", "running", "succeeded", "failed", "cancelled"};

/* ---- Jobs as JSON ---- */

static bool add_time(cJSON *json, const char *name, int64_t unix_ms)
{
    if (!unix_ms)
        return true;
    char text[CLOCK_DATE_SIZE];
    clock_format_date(unix_ms, text);
    return cJSON_AddStringToObject(json, name, text) != NULL;
}

static bool add_outcome(cJSON *json, const job_record *job)
{
    if (job->status == JOB_FAILED)
        return cJSON_AddItemToObjectCS(json, "error", problem_to_json(&job->error));
    if (job->status != JOB_SUCCEEDED)
        return true;
    char url[96];
    snprintf(url, sizeof url, "/v1/jobs/%s/result", job->id);
    return cJSON_AddStringToObject(json, "result", url) && cJSON_AddRawToObject(json, "report", job->report);
}

static cJSON *job_to_json(const job_record *job)
{
    cJSON *json = cJSON_CreateObject();
    if (cJSON_AddStringToObject(json, "id", job->id) &&
        cJSON_AddStringToObject(json, "status", STATUS_NAMES[job->status]) &&
        cJSON_AddNumberToObject(json, "progress", job->progress) && cJSON_AddStringToObject(json, "key", job->key) &&
        cJSON_AddBoolToObject(json, "cached", job->cached) && add_time(json, "created", job->created_ms) &&
        add_time(json, "started", job->started_ms) && add_time(json, "finished", job->finished_ms) &&
        add_outcome(json, job))
        return json;
    cJSON_Delete(json);
    return NULL;
}

/* ---- Queries ---- */

typedef struct job_query {
    bool lists; /* Whether the route is the list, or else one job. */
    job_filter filter;
    double wait_seconds;
    problem *error;
} job_query;

static bool parse_status(span text, job_status *out)
{
    for (int status = 0; status < JOB_STATUS_COUNT; status++) {
        *out = (job_status)status;
        if (span_is(text, STATUS_NAMES[status]))
            return true;
    }
    return false;
}

/* Returns what the value should have been, or NULL if it is fine. */
static const char *parse_argument(job_query *query, const char *name, span value)
{
    uint64_t number;
    bool whole = span_to_number(value, &number);
    if (strcmp(name, "wait") == 0)
        return span_to_real(value, &query->wait_seconds) ? NULL : "a number of seconds";
    if (strcmp(name, "status") == 0)
        return parse_status(value, &query->filter.status) ? NULL : "queued, running, succeeded, failed or cancelled";
    if (strcmp(name, "limit") == 0) {
        query->filter.limit = (unsigned)number;
        return whole && number >= 1 && number <= MOST_PAGE_SIZE ? NULL : "a whole number from 1 to 1000";
    }
    query->filter.before = (int64_t)number;
    return whole && number <= INT64_MAX ? NULL : "the `next` of an earlier page";
}

static enum MHD_Result read_argument(void *user, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    job_query *query = user;
    if (!*name && !value)
        return MHD_YES;
    bool known = query->lists ? !strcmp(name, "status") || !strcmp(name, "limit") || !strcmp(name, "cursor")
                              : !strcmp(name, "wait");
    const char *expected = known ? parse_argument(query, name, span_of(value)) : NULL;
    if (known && !expected)
        return MHD_YES;
    if (known)
        problem_set(query->error, 400, "bad_parameter", "`%s` must be %s.", name, expected);
    else
        problem_set(query->error, 400, "unknown_parameter", "This route takes %s, not `%.60s`.",
                    query->lists ? "`status`, `limit` and `cursor`" : "`wait`", name);
    problem_blame(query->error, name);
    return MHD_NO;
}

/* Answers the request and returns false if the query is wrong. */
static bool read_query(request *self, bool lists, job_query *out)
{
    problem error = {0};
    *out = (job_query){lists, {NULL, JOB_STATUS_COUNT, INT64_MAX, DEFAULT_PAGE_SIZE}, 0, &error};
    MHD_get_connection_values(self->connection, MHD_GET_ARGUMENT_KIND, read_argument, out);
    out->error = NULL;
    if (error.status)
        reply_problem(self, &error);
    return !error.status;
}

/* ---- One job ---- */

typedef struct found_job {
    job_record record; /* Without its report. */
    cJSON *json;
} found_job;

static bool keep_job(void *user, const job_record *job)
{
    found_job *found = user;
    found->record = *job;
    found->record.report = NULL;
    found->json = job_to_json(job);
    return found->json != NULL;
}

/* Some tools print a UUID in capitals. A second call writes nothing, since the watchdog may be reading. */
static const char *job_id(request *self)
{
    for (char *letter = self->subject; *letter; letter++)
        if (isupper((unsigned char)*letter))
            *letter = (char)tolower((unsigned char)*letter);
    return self->subject;
}

/* Answers the request and returns false if the job cannot be had. */
static bool find_job(request *self, found_job *out)
{
    *out = (found_job){0};
    job_filter filter = {job_id(self), JOB_STATUS_COUNT, INT64_MAX, 1};
    problem error;
    if (self->app->dispatcher->list(self->app->dispatcher, &filter, keep_job, out, &error)) {
        if (out->json)
            return true;
        problem_set(&error, 404, "job_not_found", "There is no job %s. GET /v1/jobs lists them.", self->subject);
    }
    cJSON_Delete(out->json);
    reply_problem(self, &error);
    return false;
}

static void reply_job(void *user)
{
    request *self = user;
    found_job job;
    if (!find_job(self, &job))
        return;
    if (self->crowded_out && !job_has_ended(&job.record)) {
        cJSON_Delete(job.json);
        problem_too_many_waiters(&self->refusal);
        reply_problem(self, &self->refusal);
        return;
    }
    struct MHD_Response *response = response_of_json(job.json, "application/json");
    if (self->creates) {
        char location[64];
        snprintf(location, sizeof location, "/v1/jobs/%s", job.record.id);
        response = response_with_header(response, "Location", location);
    }
    request_answer(self, self->creates && !job_has_ended(&job.record) ? 202 : 200, response);
}

static bool withdraw_watcher(request *self)
{
    return self->app->dispatcher->unwatch(self->app->dispatcher, self->subject, &self->watcher);
}

/* Returns false, with the request unanswered, if too many are waiting. */
static bool watch_job(request *self, double seconds)
{
    double longest = self->app->limits->max_wait_seconds;
    double deadline = clock_seconds() + (seconds < longest ? seconds : longest);
    const char *id = job_id(self);
    self->watcher = (job_watcher){.wake = reply_job, .user = self, .deadline = deadline};
    watchdog_release_body(self);
    if (seconds > 0 && !watchdog_admit_waiter(self, withdraw_watcher))
        return false;
    self->app->dispatcher->watch(self->app->dispatcher, id, &self->watcher);
    return true;
}

/* For a request that has taken effect, and so is not to be refused. */
static void reply_job_within(request *self, double seconds)
{
    if (!watch_job(self, seconds))
        reply_job(self);
}

/* RFC 7240 has a server ignore a preference that it cannot read. */
static double preferred_wait(const request *self)
{
    span value;
    double seconds;
    return request_list_find(self, "Prefer", "wait", &value) && span_to_real(value, &seconds) ? seconds : 0;
}

void serve_job_creation(request *self)
{
    job_spec spec = {0};
    problem error;
    self->creates = submission_read(self, SUBMIT_FOR_JOB, &spec, &error) &&
                    self->app->dispatcher->create(self->app->dispatcher, &spec, self->subject, &error);
    job_spec_free(&spec);
    if (self->creates)
        reply_job_within(self, preferred_wait(self));
    else
        reply_problem(self, &error);
}

void serve_job(request *self)
{
    job_query query;
    if (read_query(self, false, &query) && !watch_job(self, query.wait_seconds)) {
        self->crowded_out = true;
        reply_job(self);
    }
}

void serve_job_cancellation(request *self)
{
    problem error;
    if (!request_admits_tag(self, "") || request_holds_tag(self, "")) {
        found_job job;
        if (find_job(self, &job)) {
            cJSON_Delete(job.json);
            problem_untagged(&error);
            reply_problem(self, &error);
        }
        return;
    }
    /* A job that was just ending is given a moment, so that the reply shows how it ended. */
    if (self->app->dispatcher->cancel(self->app->dispatcher, job_id(self), &error))
        reply_job_within(self, CANCEL_WAIT_SECONDS);
    else
        reply_problem(self, &error);
}

static bool open_result(blob_store *store, const job_record *job, blob *out, problem *error)
{
    if (job->status == JOB_FAILED) {
        *error = job->error;
        return false;
    }
    if (job->status == JOB_CANCELLED)
        return problem_set(error, 409, "job_cancelled", "The job was cancelled, so it has no result. Send it again.");
    if (!job_has_ended(job))
        return problem_set(error, 409, "job_not_finished", "The job is still %s. GET /v1/jobs/%s?wait=60 waits for it.",
                           STATUS_NAMES[job->status], job->id);
    blob_lookup found = store->open(store, BLOB_RESULT, job->key, out, error);
    if (found == BLOB_ABSENT)
        problem_set(error, 410, "result_gone", "The result is no longer in the cache. Send the job again.");
    return found == BLOB_FOUND;
}

void serve_job_result(request *self)
{
    found_job job;
    if (!find_job(self, &job))
        return;
    cJSON_Delete(job.json);
    memcpy(self->key, job.record.key, FR_HASH_SIZE);
    blob result;
    problem error;
    if (open_result(self->app->store, &job.record, &result, &error))
        deliver_download(self, &result);
    else
        reply_problem(self, &error);
}

/* ---- The list ---- */

typedef struct job_page {
    cJSON *items;
    unsigned room;
    int64_t last_sequence;
    bool has_more;
} job_page;

static bool add_to_page(void *user, const job_record *job)
{
    job_page *page = user;
    page->has_more = page->room == 0;
    if (page->has_more)
        return true;
    page->room--;
    page->last_sequence = job->sequence;
    return cJSON_AddItemToArray(page->items, job_to_json(job));
}

static bool fill_page(const request *self, job_filter filter, cJSON *json, problem *error)
{
    job_page page = {.items = cJSON_AddArrayToObject(json, "jobs"), .room = filter.limit};
    if (!page.items)
        return problem_out_of_memory(error);
    filter.limit++; /* Fetching one extra row tells whether another page follows. */
    if (!self->app->dispatcher->list(self->app->dispatcher, &filter, add_to_page, &page, error))
        return false;
    char cursor[24];
    snprintf(cursor, sizeof cursor, "%" PRId64, page.last_sequence);
    return (page.has_more ? cJSON_AddStringToObject(json, "next", cursor) : cJSON_AddNullToObject(json, "next")) ||
           problem_out_of_memory(error);
}

void serve_job_list(request *self)
{
    job_query query;
    if (!read_query(self, true, &query))
        return;
    cJSON *json = cJSON_CreateObject();
    problem error;
    if (fill_page(self, query.filter, json, &error)) {
        request_answer(self, 200, response_of_json(json, "application/json"));
    } else {
        cJSON_Delete(json);
        reply_problem(self, &error);
    }
}
