/* The durable record of jobs. Every operation may be called from any thread, and a change is on stable storage when
 * it returns. */
#ifndef SERVER_STORE_JOB_QUEUE_H
#define SERVER_STORE_JOB_QUEUE_H

#include <uuid/uuid.h>

#include "base/problem.h"

#define JOB_ID_SIZE 37

/* These numbers are stored. */
typedef enum job_status {
    JOB_QUEUED = 0,
    JOB_RUNNING = 1,
    JOB_SUCCEEDED = 2,
    JOB_FAILED = 3,
    JOB_CANCELLED = 4,
    JOB_STATUS_COUNT,
} job_status;

typedef struct job_record {
    int64_t sequence; /* Rises with each job added. */
    char id[JOB_ID_SIZE];
    char key[FR_HASH_SIZE];
    job_status status;
    bool cached;
    unsigned crashes; /* How often a process died while it ran the job. The queue keeps the count. */
    double progress;
    int64_t created_ms, started_ms, finished_ms; /* Since 1970, or 0. */
    const char *report;                          /* Borrowed JSON, or NULL. */
    problem error;
} job_record;

/* All that is needed to do a job again. The texts are borrowed. */
typedef struct job_input {
    const char *recipe;
    size_t recipe_size;
    const char *mesh_hash; /* Empty for a box. */
    bool fresh;
} job_input;

typedef struct job_filter {
    const char *id;    /* NULL for any. */
    job_status status; /* JOB_STATUS_COUNT for any. */
    int64_t before;    /* A sequence number. */
    unsigned limit;
} job_filter;

/* A visitor must not call the queue. It returns false if memory is short. */
typedef bool (*job_visitor)(void *user, const job_record *job);
typedef void (*job_adopter)(void *user, const job_record *job, const job_input *input);

typedef struct job_queue job_queue;

struct job_queue {
    /* `input` is NULL for a job that has ended already. */
    bool (*add)(job_queue *self, const job_record *job, const job_input *input, problem *error);

    /* Takes back a job that nobody was told of. */
    bool (*remove)(job_queue *self, const char *id, problem *error);

    /* Marks the queued jobs that have this key as running. */
    bool (*start)(job_queue *self, const char *key, int64_t now_ms, problem *error);

    /* Ends the job or puts it back in the queue. An empty key leaves the key alone. A job that has ended never changes.
     */
    bool (*update)(job_queue *self, const job_record *job, problem *error);

    /* Visits jobs, newest first. */
    bool (*list)(job_queue *self, const job_filter *filter, job_visitor visit, void *user, problem *error);

    /* Hands over the unfinished jobs that no process is working on, oldest first. Those that were left running are
     * queued again, with one more crash. */
    bool (*adopt)(job_queue *self, job_adopter take, void *user, problem *error);

    /* Hands over one job again, if it is unfinished. */
    bool (*load)(job_queue *self, const char *id, job_adopter take, void *user, problem *error);

    /* For a clean stop: puts this process's running jobs back in the queue, and makes `start` do nothing. */
    bool (*release)(job_queue *self, problem *error);

    /* Removes the records that ended before `before_ms`, and those beyond the `most` that ended last. */
    bool (*expire)(job_queue *self, int64_t before_ms, uint64_t most, problem *error);

    /* Whether changes can be expected to work. It does not wait for storage. */
    bool (*is_ready)(job_queue *self);

    void (*destroy)(job_queue *self);
};

/* Keeps jobs in a database under `folder`. Its format version stands for the whole folder, so open it first. */
job_queue *sqlite_queue_open(const char *folder, problem *error);

static inline void job_make_id(char id[JOB_ID_SIZE])
{
    uuid_t random;
    uuid_generate_random(random);
    uuid_unparse_lower(random, id);
}

static inline bool job_has_ended(const job_record *job)
{
    return job->status != JOB_QUEUED && job->status != JOB_RUNNING;
}

#endif
