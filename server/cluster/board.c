#include "cluster/board.h"

#include <stdlib.h>
#include <string.h>

#define TAKE_WAIT_MS 500

/* A call outlasts this many leases without being renewed. */
#define CALL_LEASES 2

/* The build makes this from board.lua. */
extern const char board_script[];

/* The members of a job, as read_job in board.lua gives them. */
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

/* The members of a task, as its operation `begin` gives them. */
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
static void begin_words(redis_words *words, const char *const *texts)
{
    words->count = 0;
    redis_add_text(words, *texts++);
    redis_add_text(words, fr_engine_version());
    while (*texts)
        redis_add_text(words, *texts++);
}

#define BEGIN(words, ...) begin_words(words, (const char *const[]){__VA_ARGS__, NULL})

static board_verdict ask(const board *self, const redis_words *words, problem *error)
{
    redisReply *reply = redis_run(self->server, words, false, error);
    board_verdict verdict = !reply ? BOARD_AWAY : reply->integer ? BOARD_DONE : BOARD_LOST;
    freeReplyObject(reply);
    return verdict;
}

static double milliseconds(double seconds)
{
    return (double)(int64_t)(1000 * seconds + 1);
}

bool board_open(board *self, const settings *limits, problem *error)
{
    *self = (board){.limits = limits, .server = redis_open(limits->redis_url, board_script, error)};
    job_make_id(self->node);
    return self->server != NULL;
}

bool board_tidy(const board *self, uint64_t *queued, problem *error)
{
    redis_words words;
    BEGIN(&words, "tidy");
    redis_add_number(&words, milliseconds(self->limits->job_retention_seconds));
    redis_add_number(&words, (double)self->limits->max_job_records);
    redis_add_number(&words, self->limits->role != ROLE_API);
    redisReply *reply = redis_run(self->server, &words, true, error);
    *queued = (uint64_t)number_at(reply, 0);
    freeReplyObject(reply);
    return reply != NULL;
}

/* ---- For nodes that take requests ---- */

bool board_add(const board *self, const char *id, const order *wanted, bool is_call, problem *error)
{
    redis_words words;
    BEGIN(&words, "add", id, wanted->key, wanted->mesh_hash, fr_recipe_canonical(wanted->recipe, NULL));
    redis_add_number(&words, wanted->fresh);
    redis_add_number(&words, (double)self->limits->max_queue);
    redis_add_number(&words, is_call ? milliseconds(CALL_LEASES * self->limits->lease_seconds) : 0);
    board_verdict verdict = ask(self, &words, error);
    return verdict == BOARD_LOST ? problem_queue_full(error) : verdict == BOARD_DONE;
}

bool board_add_hit(const board *self, const char *id, const char *key, const char *report, problem *error)
{
    redis_words words;
    BEGIN(&words, "add_hit", id, key, report);
    return ask(self, &words, error) == BOARD_DONE;
}

bool board_cancel(const board *self, const char *id, problem *error)
{
    redis_words words;
    BEGIN(&words, "cancel", id);
    return ask(self, &words, error) == BOARD_DONE;
}

/* The record borrows its report from the reply. */
static board_job job_of(const redisReply *row)
{
    unsigned status = (unsigned)number_at(row, STATUS);
    board_job job = {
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

bool board_list(const board *self, const job_filter *filter, job_visitor visit, void *user, problem *error)
{
    redis_words words;
    char status[2] = {filter->status < JOB_STATUS_COUNT ? (char)('0' + filter->status) : '\0'};
    if (filter->id) {
        BEGIN(&words, "get", filter->id);
    } else {
        BEGIN(&words, "list", status);
        redis_add_number(&words, (double)filter->before);
        redis_add_number(&words, filter->limit);
    }
    redisReply *reply = redis_run(self->server, &words, false, error);
    bool sound = reply != NULL;
    for (size_t i = 0; sound && element(reply, i); i++) {
        board_job job = job_of(element(reply, i));
        sound = !job.record.sequence || visit(user, &job.record) || problem_out_of_memory(error);
    }
    freeReplyObject(reply);
    return sound;
}

bool board_get(const board *self, const char *id, board_job *out, problem *error)
{
    redis_words words;
    BEGIN(&words, "get", id);
    redisReply *reply = redis_run(self->server, &words, false, error);
    *out = job_of(element(reply, 0));
    out->record.report = NULL;
    freeReplyObject(reply);
    return reply != NULL;
}

bool board_find_ended(const board *self, const char *ids, bool renews, void (*visit)(void *user, const char *id),
                      void *user, problem *error)
{
    redis_words words;
    BEGIN(&words, "find_ended", ids);
    redis_add_number(&words, renews ? milliseconds(CALL_LEASES * self->limits->lease_seconds) : 0);
    redisReply *reply = redis_run(self->server, &words, false, error);
    for (size_t i = 0; element(reply, i); i++)
        visit(user, text_at(reply, i));
    freeReplyObject(reply);
    return reply != NULL;
}

/* ---- For workers ---- */

static redisReply *begin_next(const board *self, const char *token, problem *error)
{
    char stream[64];
    snprintf(stream, sizeof stream, "fracture:1:tasks:%s", fr_engine_version());
    redis_words words = {0};
    const char *const opening[] = {"XREADGROUP", "GROUP", "workers", self->node, "COUNT", "1", "BLOCK"};
    for (size_t i = 0; i < sizeof opening / sizeof *opening; i++)
        redis_add_text(&words, opening[i]);
    redis_add_number(&words, TAKE_WAIT_MS);
    redis_add_text(&words, "STREAMS");
    redis_add_text(&words, stream);
    redis_add_text(&words, ">");
    redisReply *streams = redis_call(self->server, &words, error), *task = NULL;
    const redisReply *entry = element(element(element(streams, 0), 1), 0);
    if (entry) {
        BEGIN(&words, "begin", self->node, token, text_at(entry, 0), text_at(element(entry, 1), 1));
        task = redis_run(self->server, &words, false, error);
    }
    freeReplyObject(streams);
    return task;
}

bool board_take(const board *self, bool stale, unsigned crashes_held, board_lease *lease, order *wanted,
                problem *refusal)
{
    job_make_id(lease->token);
    redis_words words;
    BEGIN(&words, "reclaim", self->node, lease->token);
    redis_add_number(&words, milliseconds(self->limits->lease_seconds));
    redis_add_number(&words, crashes_held);
    redisReply *task =
        stale ? redis_run(self->server, &words, false, refusal) : begin_next(self, lease->token, refusal);
    bool taken = element(task, TASK) != NULL;
    if (taken) {
        snprintf(lease->task, sizeof lease->task, "%s", text_at(task, TASK));
        lease->crashes = (unsigned)number_at(task, CRASHES);
        lease->queued_seconds = number_at(task, QUEUED_SECONDS);
        job_input input = {text_at(task, RECIPE), strlen(text_at(task, RECIPE)), text_at(task, MESH),
                           number_at(task, FRESH) != 0};
        order_restore(wanted, &input, self->limits->job_memory_bytes, refusal);
    }
    freeReplyObject(task);
    return taken;
}

board_verdict board_renew(const board *self, const board_lease *lease, double progress)
{
    redis_words words;
    BEGIN(&words, "renew", lease->task, lease->token, self->node);
    redis_add_number(&words, progress);
    return ask(self, &words, &(problem){0});
}

board_verdict board_hand_back(const board *self, const board_lease *lease)
{
    redis_words words;
    BEGIN(&words, "hand_back", lease->task, lease->token);
    return ask(self, &words, &(problem){0});
}

board_verdict board_finish(const board *self, const board_lease *lease, const board_job *ended)
{
    const job_record *record = &ended->record;
    redis_words words;
    BEGIN(&words, "finish", lease->task, lease->token, record->key, record->cached ? "1" : "");
    redis_add_text(&words, record->report);
    redis_add_number(&words, record->error.status);
    redis_add_text(&words, record->error.code);
    redis_add_text(&words, record->error.parameter);
    redis_add_text(&words, record->error.detail);
    const double times[] = {ended->times.queue, ended->times.read, ended->times.cut, ended->times.write};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++)
        redis_add_number(&words, times[i]);
    return ask(self, &words, &(problem){0});
}
