#include "cluster/redis_queue.h"

#include <stdlib.h>
#include <string.h>

#define TAKE_WAIT_MS 500

/* A call outlasts this many leases without being renewed. */
#define CALL_LEASES 2

/* The build makes this from redis_queue.lua. */
extern const char redis_queue_script[];

/* The members of a job, as read_job in redis_queue.lua gives them. */
enum {
    ID,
    SEQUENCE,
    STATUS,
    PROGRESS,
    CREATED,
    STARTED,
    FINISHED,
    KEY,
    CACHED,
    REPORT,
    ERROR_STATUS,
    ERROR_CODE,
    ERROR_PARAMETER,
    ERROR_DETAIL,
    QUEUE_TIME,
    READ_TIME,
    CUT_TIME,
    WRITE_TIME,
};

/* The members of a task, as `claim` there gives them. */
enum {
    TASK,
    MESH,
    RECIPE,
    FRESH,
    CRASHES,
    QUEUED_SECONDS,
};

static const redisReply *element(const redisReply *reply, size_t index)
{
    return reply && reply->type == REDIS_REPLY_ARRAY && index < reply->elements ? reply->element[index] : NULL;
}

static const char *text_at(const redisReply *reply, size_t index)
{
    const redisReply *item = element(reply, index);
    return item && item->type == REDIS_REPLY_STRING ? item->str : "";
}

static double number_at(const redisReply *reply, size_t index)
{
    const redisReply *item = element(reply, index);
    return item && item->type == REDIS_REPLY_INTEGER ? (double)item->integer : strtod(text_at(reply, index), NULL);
}

/* `texts` ends in NULL. */
static void begin_request(redis_request *request, const char *const *texts)
{
    request->count = 0;
    redis_add_text(request, *texts++);
    redis_add_text(request, fr_engine_version());
    while (*texts)
        redis_add_text(request, *texts++);
}

#define BEGIN(request, ...) begin_request(request, (const char *const[]){__VA_ARGS__, NULL})

static lease_status ask(const redis_queue *self, const redis_request *request, problem *error)
{
    redisReply *reply = redis_run(self->server, request, false, error);
    lease_status verdict = !reply ? LEASE_UNREACHABLE : reply->integer ? LEASE_OK : LEASE_LOST;
    freeReplyObject(reply);
    return verdict;
}

static double milliseconds(double seconds)
{
    return (double)(int64_t)(1000 * seconds + 1);
}

bool redis_queue_open(redis_queue *self, const settings *limits, problem *error)
{
    *self = (redis_queue){.limits = limits, .server = redis_open(limits->redis_url, redis_queue_script, error)};
    job_make_id(self->node);
    return self->server != NULL;
}

bool redis_queue_expire(const redis_queue *self, uint64_t *queued, problem *error)
{
    redis_request request;
    BEGIN(&request, "tidy");
    redis_add_number(&request, milliseconds(self->limits->job_retention_seconds));
    redis_add_number(&request, (double)self->limits->max_job_records);
    redis_add_number(&request, self->limits->role != ROLE_API);
    redisReply *reply = redis_run(self->server, &request, true, error);
    *queued = (uint64_t)number_at(reply, 0);
    if (number_at(reply, 1) != 0)
        redis_full(error);
    freeReplyObject(reply);
    return reply != NULL;
}

/* ---- For nodes that take requests ---- */

bool redis_queue_add(const redis_queue *self, const char *id, const job_spec *spec, bool is_call, bool is_small,
                     problem *error)
{
    redis_request request;
    BEGIN(&request, "add", id, spec->key, spec->mesh_hash, fr_recipe_canonical(spec->recipe, NULL));
    redis_add_number(&request, spec->fresh);
    redis_add_number(&request, (double)self->limits->max_queue);
    redis_add_number(&request, is_call ? milliseconds(CALL_LEASES * self->limits->lease_seconds) : 0);
    redis_add_number(&request, is_small);
    lease_status verdict = ask(self, &request, error);
    return verdict == LEASE_LOST ? problem_queue_full(error) : verdict == LEASE_OK;
}

bool redis_queue_add_hit(const redis_queue *self, const char *id, const char *key, const char *report, problem *error)
{
    redis_request request;
    BEGIN(&request, "add_hit", id, key, report);
    return ask(self, &request, error) == LEASE_OK;
}

bool redis_queue_cancel(const redis_queue *self, const char *id, problem *error)
{
    redis_request request;
    BEGIN(&request, "cancel", id);
    return ask(self, &request, error) == LEASE_OK;
}

/* The record borrows its report from the reply. */
static cluster_job job_of(const redisReply *row)
{
    unsigned status = (unsigned)number_at(row, STATUS);
    cluster_job job = {
        .record = {.sequence = (int64_t)number_at(row, SEQUENCE),
                   .status = status < JOB_STATUS_COUNT ? (job_status)status : JOB_FAILED,
                   .cached = number_at(row, CACHED) != 0,
                   .progress = number_at(row, PROGRESS),
                   .created_ms = (int64_t)number_at(row, CREATED),
                   .started_ms = (int64_t)number_at(row, STARTED),
                   .finished_ms = (int64_t)number_at(row, FINISHED),
                   .report = *text_at(row, REPORT) ? text_at(row, REPORT) : NULL},
        .times = {number_at(row, QUEUE_TIME), number_at(row, READ_TIME), number_at(row, CUT_TIME),
                  number_at(row, WRITE_TIME)},
    };
    snprintf(job.record.id, sizeof job.record.id, "%s", text_at(row, ID));
    snprintf(job.record.key, sizeof job.record.key, "%s", text_at(row, KEY));
    problem *error = &job.record.error;
    error->status = (unsigned)number_at(row, ERROR_STATUS);
    snprintf(error->code, sizeof error->code, "%s", text_at(row, ERROR_CODE));
    snprintf(error->parameter, sizeof error->parameter, "%s", text_at(row, ERROR_PARAMETER));
    snprintf(error->detail, sizeof error->detail, "%s", text_at(row, ERROR_DETAIL));
    return job;
}

bool redis_queue_list(const redis_queue *self, const job_filter *filter, job_visitor visit, void *user, problem *error)
{
    redis_request request;
    char status[2] = {filter->status < JOB_STATUS_COUNT ? (char)('0' + filter->status) : '\0'};
    if (filter->id) {
        BEGIN(&request, "get", filter->id);
    } else {
        BEGIN(&request, "list", status);
        redis_add_number(&request, (double)filter->before);
        redis_add_number(&request, filter->limit);
    }
    redisReply *reply = redis_run(self->server, &request, false, error);
    bool sound = reply != NULL;
    for (size_t i = 0; sound && element(reply, i); i++) {
        cluster_job job = job_of(element(reply, i));
        sound = !job.record.sequence || visit(user, &job.record) || problem_out_of_memory(error);
    }
    freeReplyObject(reply);
    return sound;
}

bool redis_queue_get(const redis_queue *self, const char *id, cluster_job *out, problem *error)
{
    redis_request request;
    BEGIN(&request, "get", id);
    redisReply *reply = redis_run(self->server, &request, false, error);
    *out = job_of(element(reply, 0));
    out->record.report = NULL;
    freeReplyObject(reply);
    return reply != NULL;
}

bool redis_queue_find_ended(const redis_queue *self, const char *ids, bool renews,
                            void (*visit)(void *user, const char *id), void *user, problem *error)
{
    redis_request request;
    BEGIN(&request, "find_ended", ids);
    redis_add_number(&request, renews ? milliseconds(CALL_LEASES * self->limits->lease_seconds) : 0);
    redisReply *reply = redis_run(self->server, &request, false, error);
    for (size_t i = 0; element(reply, i); i++)
        visit(user, text_at(reply, i));
    freeReplyObject(reply);
    return reply != NULL;
}

/* ---- For workers ---- */

static redisReply *begin_next(const redis_queue *self, const char *token, problem *error)
{
    char stream[64];
    snprintf(stream, sizeof stream, "fracture:1:tasks:%s", fr_engine_version());
    redis_request request = {0};
    const char *const opening[] = {"XREADGROUP", "GROUP", "workers", self->node, "COUNT", "1", "BLOCK"};
    for (size_t i = 0; i < sizeof opening / sizeof *opening; i++)
        redis_add_text(&request, opening[i]);
    redis_add_number(&request, TAKE_WAIT_MS);
    redis_add_text(&request, "STREAMS");
    redis_add_text(&request, stream);
    redis_add_text(&request, ">");
    redisReply *streams = redis_call(self->server, &request, error), *task = NULL;
    const redisReply *entry = element(element(element(streams, 0), 1), 0);
    if (entry) {
        BEGIN(&request, "begin", self->node, token, text_at(entry, 0), text_at(element(entry, 1), 1));
        task = redis_run(self->server, &request, false, error);
    }
    freeReplyObject(streams);
    return task;
}

bool redis_queue_take(const redis_queue *self, task_choice choice, unsigned crashes_held, task_lease *lease,
                      job_spec *spec, problem *refusal)
{
    job_make_id(lease->token);
    redis_request request;
    BEGIN(&request, choice == TASK_SMALL ? "take_small" : "reclaim", self->node, lease->token);
    redis_add_number(&request, milliseconds(self->limits->lease_seconds));
    redis_add_number(&request, crashes_held);
    redisReply *task = choice == TASK_NEXT ? begin_next(self, lease->token, refusal)
                                           : redis_run(self->server, &request, false, refusal);
    bool taken = element(task, TASK) != NULL;
    if (taken) {
        snprintf(lease->task, sizeof lease->task, "%s", text_at(task, TASK));
        lease->crashes = (unsigned)number_at(task, CRASHES);
        lease->queued_seconds = number_at(task, QUEUED_SECONDS);
        job_input input = {text_at(task, RECIPE), strlen(text_at(task, RECIPE)), text_at(task, MESH),
                           number_at(task, FRESH) != 0};
        job_spec_restore(spec, &input, self->limits->job_memory_bytes, refusal);
    }
    freeReplyObject(task);
    return taken;
}

lease_status redis_queue_renew(const redis_queue *self, const task_lease *lease, double progress)
{
    redis_request request;
    BEGIN(&request, "renew", lease->task, lease->token, self->node);
    redis_add_number(&request, progress);
    return ask(self, &request, &(problem){0});
}

lease_status redis_queue_release(const redis_queue *self, const task_lease *lease)
{
    redis_request request;
    BEGIN(&request, "hand_back", lease->task, lease->token, lease->proved_large ? "1" : "0");
    return ask(self, &request, &(problem){0});
}

lease_status redis_queue_finish(const redis_queue *self, const task_lease *lease, const cluster_job *ended)
{
    const job_record *record = &ended->record;
    redis_request request;
    BEGIN(&request, "finish", lease->task, lease->token, record->key, record->cached ? "1" : "");
    redis_add_text(&request, record->report);
    redis_add_number(&request, record->error.status);
    redis_add_text(&request, record->error.code);
    redis_add_text(&request, record->error.parameter);
    redis_add_text(&request, record->error.detail);
    const double times[] = {ended->times.queue, ended->times.read, ended->times.cut, ended->times.write};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++)
        redis_add_number(&request, times[i]);
    return ask(self, &request, &(problem){0});
}
