/* The embedded job queue. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "store/job_queue.h"
#include "store/write_health.h"

#define FORMAT_VERSION 1

#define CURE_FOR_DAMAGE                                                                                                \
    "With fractured stopped, move jobs.db and any jobs.db-wal and jobs.db-shm out of that folder, then start again. "  \
    "Stored results and meshes stay. The records of jobs are lost, so send unfinished jobs again."

/* No record expires this soon after its end, so that those who waited for it get their answer. */
#define EXPIRY_GRACE_MS 1000

/* Statuses are job_status values: those below 2 are unfinished. Inputs have a table of their own because a recipe can
 * be megabytes of sites, which neither listing nor a change of status should touch. */
static const char SCHEMA[] =
    "PRAGMA auto_vacuum = FULL;"
    "BEGIN;"
    "CREATE TABLE jobs (sequence INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, key TEXT NOT NULL,"
    " status INTEGER NOT NULL, cached INTEGER NOT NULL, progress REAL NOT NULL, created_ms INTEGER NOT NULL,"
    " started_ms INTEGER NOT NULL, finished_ms INTEGER NOT NULL, report TEXT, error_status INTEGER NOT NULL,"
    " error_code TEXT NOT NULL, error_parameter TEXT NOT NULL, error_detail TEXT NOT NULL,"
    " crashes INTEGER NOT NULL);"
    "CREATE INDEX jobs_by_end ON jobs (finished_ms) WHERE finished_ms > 0;"
    "CREATE INDEX jobs_by_status ON jobs (status, sequence);"
    "CREATE TABLE inputs (sequence INTEGER PRIMARY KEY, recipe TEXT NOT NULL, mesh_hash TEXT NOT NULL,"
    " fresh INTEGER NOT NULL);"
    "CREATE TRIGGER job_ended AFTER UPDATE OF status ON jobs WHEN new.status >= 2"
    " BEGIN DELETE FROM inputs WHERE sequence = new.sequence; END;"
    "CREATE TRIGGER job_removed AFTER DELETE ON jobs BEGIN DELETE FROM inputs WHERE sequence = old.sequence; END;"
    "PRAGMA user_version = 1;"
    "COMMIT;";

/* The columns of `jobs`, whose numbers also serve as those of parameters. */
enum {
    SEQUENCE,
    ID,
    KEY,
    STATUS,
    CACHED,
    PROGRESS,
    CREATED_MS,
    STARTED_MS,
    FINISHED_MS,
    REPORT,
    ERROR_STATUS,
    ERROR_CODE,
    ERROR_PARAMETER,
    ERROR_DETAIL,
    CRASHES,
    JOINED_RECIPE,
    JOINED_MESH_HASH,
    JOINED_FRESH,
};

typedef enum statement_name {
    ADD_JOB,
    ADD_INPUT,
    REMOVE_JOB,
    START_JOBS,
    UPDATE_JOB,
    LIST_BY_ID,
    LIST_BY_STATUS,
    LIST_ALL,
    NEXT_UNFINISHED,
    UNFINISHED_BY_ID,
    REQUEUE_RUNNING,
    EXPIRE_JOBS,
    STATEMENT_COUNT,
} statement_name;

static const char *const STATEMENTS[STATEMENT_COUNT] = {
    [ADD_JOB] = "INSERT INTO jobs VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, 0)",
    [ADD_INPUT] = "INSERT INTO inputs VALUES (last_insert_rowid(), ?1, ?2, ?3)",
    [REMOVE_JOB] = "DELETE FROM jobs WHERE id = ?1",
    [START_JOBS] = "UPDATE jobs SET status = 1, started_ms = ?2 WHERE status = 0 AND key = ?1",
    [UPDATE_JOB] = ("UPDATE jobs SET key = iif(?2 = '', key, ?2), status = ?3, cached = ?4, progress = ?5,"
                    " started_ms = CASE WHEN ?3 = 0 THEN 0 WHEN started_ms > 0 THEN started_ms ELSE ?7 END,"
                    " finished_ms = ?8, report = ?9, error_status = ?10, error_code = ?11, error_parameter = ?12,"
                    " error_detail = ?13 WHERE id = ?1 AND status < 2 AND NOT (status = ?3 AND key = ?2)"),
    [LIST_BY_ID] = "SELECT * FROM jobs WHERE sequence < ?1 AND id = ?3 LIMIT ?2",
    [LIST_BY_STATUS] = "SELECT * FROM jobs WHERE sequence < ?1 AND status = ?3 ORDER BY sequence DESC LIMIT ?2",
    [LIST_ALL] = "SELECT * FROM jobs WHERE sequence < ?1 ORDER BY sequence DESC LIMIT ?2",
    [NEXT_UNFINISHED] = ("SELECT jobs.*, recipe, mesh_hash, fresh FROM inputs JOIN jobs USING (sequence)"
                         " WHERE sequence > ?1 ORDER BY sequence LIMIT 1"),
    [UNFINISHED_BY_ID] = "SELECT jobs.*, recipe, mesh_hash, fresh FROM inputs JOIN jobs USING (sequence) WHERE id = ?1",
    [REQUEUE_RUNNING] = "UPDATE jobs SET status = 0, started_ms = 0, crashes = crashes + ?1 WHERE status = 1",
    [EXPIRE_JOBS] = ("DELETE FROM jobs WHERE sequence IN (SELECT sequence FROM jobs WHERE finished_ms > 0 AND"
                     " finished_ms <= min(?3, max(?1, ifnull((SELECT finished_ms FROM jobs WHERE finished_ms > 0"
                     " ORDER BY finished_ms DESC LIMIT 1 OFFSET ?2), 0))) ORDER BY finished_ms LIMIT 1000)"),
};

typedef struct sqlite_queue {
    job_queue base;
    pthread_mutex_t lock;
    write_health health;
    bool released;
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENT_COUNT];
} sqlite_queue;

static bool fail(int code, problem *error)
{
    /* SQLite reports a quota, or a lack of space that shows only in a sync, as a mere I/O error. */
    bool no_room = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    if (code == SQLITE_FULL || (no_room && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN)))
        return problem_from_errno(error, no_room ? errno : ENOSPC, "write to jobs.db under --data");
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return problem_set(error, 503, "storage_unavailable", "jobs.db under --data is damaged: %s. " CURE_FOR_DAMAGE,
                           sqlite3_errstr(code));
    return problem_set(error, 503, "storage_unavailable", "Cannot use jobs.db under --data: %s.", sqlite3_errstr(code));
}

/* Ends an operation: releases the lock and turns SQLite's code into a problem. */
static bool leave(sqlite_queue *self, int code, problem *error)
{
    pthread_mutex_unlock(&self->lock);
    return code == SQLITE_OK || fail(code, error);
}

static bool leave_change(sqlite_queue *self, int code, problem *error)
{
    write_health_note(&self->health, code == SQLITE_OK);
    return leave(self, code, error);
}

static sqlite_queue *enter(job_queue *base)
{
    sqlite_queue *self = (sqlite_queue *)base;
    pthread_mutex_lock(&self->lock);
    errno = 0;
    return self;
}

static int execute(sqlite3_stmt *statement)
{
    int code = sqlite3_step(statement);
    sqlite3_reset(statement);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

static void bind_text(sqlite3_stmt *statement, int number, const char *text)
{
    sqlite3_bind_text(statement, number, text, -1, SQLITE_STATIC);
}

static int execute_with_job(sqlite3_stmt *statement, const job_record *job)
{
    bind_text(statement, ID, job->id);
    bind_text(statement, KEY, job->key);
    sqlite3_bind_int(statement, STATUS, (int)job->status);
    sqlite3_bind_int(statement, CACHED, job->cached);
    sqlite3_bind_double(statement, PROGRESS, job->progress);
    sqlite3_bind_int64(statement, CREATED_MS, job->created_ms);
    sqlite3_bind_int64(statement, STARTED_MS, job->started_ms);
    sqlite3_bind_int64(statement, FINISHED_MS, job->finished_ms);
    bind_text(statement, REPORT, job->report);
    sqlite3_bind_int(statement, ERROR_STATUS, (int)job->error.status);
    bind_text(statement, ERROR_CODE, job->error.code);
    bind_text(statement, ERROR_PARAMETER, job->error.parameter);
    bind_text(statement, ERROR_DETAIL, job->error.detail);
    return execute(statement);
}

static void copy_text(sqlite3_stmt *row, int column, char *out, size_t capacity)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    snprintf(out, capacity, "%s", text ? text : "");
}

static job_record job_of(sqlite3_stmt *row)
{
    unsigned status = (unsigned)sqlite3_column_int(row, STATUS);
    job_record job = {
        .sequence = sqlite3_column_int64(row, SEQUENCE),
        .status = status < JOB_STATUS_COUNT ? (job_status)status : JOB_FAILED,
        .cached = sqlite3_column_int(row, CACHED) != 0,
        .crashes = (unsigned)sqlite3_column_int(row, CRASHES),
        .progress = sqlite3_column_double(row, PROGRESS),
        .created_ms = sqlite3_column_int64(row, CREATED_MS),
        .started_ms = sqlite3_column_int64(row, STARTED_MS),
        .finished_ms = sqlite3_column_int64(row, FINISHED_MS),
        .report = (const char *)sqlite3_column_text(row, REPORT),
        .error.status = (unsigned)sqlite3_column_int(row, ERROR_STATUS),
    };
    copy_text(row, ID, job.id, sizeof job.id);
    copy_text(row, KEY, job.key, sizeof job.key);
    copy_text(row, ERROR_CODE, job.error.code, sizeof job.error.code);
    copy_text(row, ERROR_PARAMETER, job.error.parameter, sizeof job.error.parameter);
    copy_text(row, ERROR_DETAIL, job.error.detail, sizeof job.error.detail);
    return job;
}

static int add_input(sqlite3_stmt *statement, const job_input *input)
{
    int code = sqlite3_bind_text64(statement, 1, input->recipe, input->recipe_size, SQLITE_STATIC, SQLITE_UTF8);
    bind_text(statement, 2, input->mesh_hash);
    sqlite3_bind_int(statement, 3, input->fresh);
    return code == SQLITE_OK ? execute(statement) : code;
}

static int run_script(const sqlite_queue *self, const char *script)
{
    return sqlite3_exec(self->database, script, NULL, NULL, NULL);
}

static bool add(job_queue *base, const job_record *job, const job_input *input, problem *error)
{
    sqlite_queue *self = enter(base);
    int code = run_script(self, "BEGIN IMMEDIATE");
    if (code == SQLITE_OK)
        code = execute_with_job(self->statements[ADD_JOB], job);
    if (code == SQLITE_OK && input)
        code = add_input(self->statements[ADD_INPUT], input);
    if (code == SQLITE_OK)
        code = run_script(self, "COMMIT");
    if (code != SQLITE_OK)
        run_script(self, "ROLLBACK");
    return leave_change(self, code, error);
}

static bool remove_job(job_queue *base, const char *id, problem *error)
{
    sqlite_queue *self = enter(base);
    bind_text(self->statements[REMOVE_JOB], 1, id);
    return leave_change(self, execute(self->statements[REMOVE_JOB]), error);
}

static bool start(job_queue *base, const char *key, int64_t now_ms, problem *error)
{
    sqlite_queue *self = enter(base);
    if (self->released)
        return leave(self, SQLITE_OK, error);
    bind_text(self->statements[START_JOBS], 1, key);
    sqlite3_bind_int64(self->statements[START_JOBS], 2, now_ms);
    return leave_change(self, execute(self->statements[START_JOBS]), error);
}

static bool update(job_queue *base, const job_record *job, problem *error)
{
    sqlite_queue *self = enter(base);
    return leave_change(self, execute_with_job(self->statements[UPDATE_JOB], job), error);
}

static bool list(job_queue *base, const job_filter *filter, job_visitor visit, void *user, problem *error)
{
    sqlite_queue *self = enter(base);
    sqlite3_stmt *rows = self->statements[LIST_ALL];
    if (filter->id) {
        rows = self->statements[LIST_BY_ID];
        bind_text(rows, 3, filter->id);
    } else if (filter->status != JOB_STATUS_COUNT) {
        rows = self->statements[LIST_BY_STATUS];
        sqlite3_bind_int(rows, 3, (int)filter->status);
    }
    sqlite3_bind_int64(rows, 1, filter->before);
    sqlite3_bind_int64(rows, 2, filter->limit);
    int code = sqlite3_step(rows);
    while (code == SQLITE_ROW) {
        job_record job = job_of(rows);
        code = visit(user, &job) ? sqlite3_step(rows) : SQLITE_NOMEM;
    }
    sqlite3_reset(rows);
    return leave(self, code == SQLITE_DONE ? SQLITE_OK : code, error);
}

/* Runs a bound query for one unfinished job and releases the lock before `take` sees it. Returns SQLITE_ROW if there
 * was one, whose number it leaves in `sequence`. */
static int hand_over(sqlite_queue *self, sqlite3_stmt *row, job_adopter take, void *user, int64_t *sequence)
{
    job_record job = {0};
    buffer recipe = {0};
    char mesh_hash[FR_HASH_SIZE];
    bool fresh = false;
    int code = sqlite3_step(row);
    if (code == SQLITE_ROW) {
        job = job_of(row);
        job.report = NULL;
        fresh = sqlite3_column_int(row, JOINED_FRESH) != 0;
        copy_text(row, JOINED_MESH_HASH, mesh_hash, FR_HASH_SIZE);
        const unsigned char *text = sqlite3_column_text(row, JOINED_RECIPE);
        if (!text || !buffer_append(&recipe, text, (size_t)sqlite3_column_bytes(row, JOINED_RECIPE)))
            code = SQLITE_NOMEM;
    }
    sqlite3_reset(row);
    pthread_mutex_unlock(&self->lock);
    if (code == SQLITE_ROW)
        take(user, &job, &(job_input){recipe.bytes, recipe.size, mesh_hash, fresh});
    buffer_free(&recipe);
    *sequence = job.sequence;
    return code;
}

static bool requeue_running(sqlite_queue *self, bool crashed, problem *error)
{
    sqlite3_bind_int(self->statements[REQUEUE_RUNNING], 1, crashed);
    return leave_change(self, execute(self->statements[REQUEUE_RUNNING]), error);
}

/* One daemon has the folder, so at its start every unfinished job is an orphan. */
static bool adopt(job_queue *base, job_adopter take, void *user, problem *error)
{
    if (!requeue_running(enter(base), true, error))
        return false;
    int code = SQLITE_ROW;
    for (int64_t sequence = 0; code == SQLITE_ROW;) {
        sqlite_queue *self = enter(base);
        sqlite3_bind_int64(self->statements[NEXT_UNFINISHED], 1, sequence);
        code = hand_over(self, self->statements[NEXT_UNFINISHED], take, user, &sequence);
    }
    return code == SQLITE_DONE || fail(code, error);
}

static bool load(job_queue *base, const char *id, job_adopter take, void *user, problem *error)
{
    sqlite_queue *self = enter(base);
    int64_t sequence;
    bind_text(self->statements[UNFINISHED_BY_ID], 1, id);
    int code = hand_over(self, self->statements[UNFINISHED_BY_ID], take, user, &sequence);
    return code == SQLITE_ROW || code == SQLITE_DONE || fail(code, error);
}

static bool release(job_queue *base, problem *error)
{
    sqlite_queue *self = enter(base);
    self->released = true;
    return requeue_running(self, false, error);
}

/* Works in batches, between which others get the lock. */
static bool expire(job_queue *base, int64_t before_ms, uint64_t most, problem *error)
{
    int64_t latest_ms = clock_unix_ms() - EXPIRY_GRACE_MS;
    for (bool more = true; more;) {
        sqlite_queue *self = enter(base);
        sqlite3_stmt *statement = self->statements[EXPIRE_JOBS];
        sqlite3_bind_int64(statement, 1, before_ms);
        sqlite3_bind_int64(statement, 2, (int64_t)most);
        sqlite3_bind_int64(statement, 3, latest_ms);
        int code = execute(statement);
        more = sqlite3_changes(self->database) > 0 && !self->released;
        if (!leave(self, code, error))
            return false;
    }
    return true;
}

static bool is_ready(job_queue *base)
{
    return write_health_is_good(&((sqlite_queue *)base)->health);
}

static void destroy(job_queue *base)
{
    sqlite_queue *self = (sqlite_queue *)base;
    for (int i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(self->statements[i]);
    sqlite3_close(self->database);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

static int read_version(const sqlite_queue *self, int *version)
{
    sqlite3_stmt *row;
    int code = sqlite3_prepare_v2(self->database, "PRAGMA user_version", -1, &row, NULL);
    if (code == SQLITE_OK && sqlite3_step(row) == SQLITE_ROW)
        *version = sqlite3_column_int(row, 0);
    return code == SQLITE_OK ? sqlite3_finalize(row) : code;
}

/* Where SQLite cannot keep a log, it stays in its old mode and reports no error. */
static int start_log(const sqlite_queue *self, bool *is_logging)
{
    sqlite3_stmt *row;
    int code = sqlite3_prepare_v2(self->database, "PRAGMA journal_mode = WAL", -1, &row, NULL);
    if (code == SQLITE_OK && sqlite3_step(row) == SQLITE_ROW)
        *is_logging = sqlite3_stricmp((const char *)sqlite3_column_text(row, 0), "wal") == 0;
    return code == SQLITE_OK ? sqlite3_finalize(row) : code;
}

/* The version in the file's header. Asking SQLite would replay the log, which changes the folder. */
static int peek_version(const char *path)
{
    static const char magic[] = "SQLite format 3";
    struct {
        char magic[sizeof magic], other_fields[44];
        uint32_t user_version;
    } header;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    bool known = read(fd, &header, sizeof header) == sizeof header && memcmp(header.magic, magic, sizeof magic) == 0;
    close(fd);
    return known ? (int)ntohl(header.user_version) : 0;
}

static bool open_database(sqlite_queue *self, const char *folder, problem *error)
{
    char *path = sqlite3_mprintf("%s%s/jobs.db", *folder == '/' ? "" : "./", folder);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (!path)
        return problem_out_of_memory(error);
    int version = peek_version(path);
    int code = version > FORMAT_VERSION ? SQLITE_CANTOPEN : sqlite3_open_v2(path, &self->database, flags, NULL);
    sqlite3_free(path);
    if (code == SQLITE_OK)
        code = read_version(self, &version);
    if (version > FORMAT_VERSION)
        return problem_set(error, 500, "store_version",
                           "%s has store format %d, but this fractured reads up to %d. Upgrade it or choose another "
                           "--data. If no newer one has used it, jobs.db is damaged. " CURE_FOR_DAMAGE,
                           folder, version, FORMAT_VERSION);
    /* The version is set before there is a log, so that it is in the header. */
    if (code == SQLITE_OK && version == 0)
        code = run_script(self, SCHEMA);
    if (code == SQLITE_OK)
        code = sqlite3_busy_timeout(self->database, 2000);
    bool is_logging = false;
    if (code == SQLITE_OK)
        code = start_log(self, &is_logging);
    if (code == SQLITE_OK && !is_logging)
        return problem_set(error, 500, "data_folder",
                           "SQLite cannot keep a write-ahead log in %s. Choose a --data on a local file system.",
                           folder);
    if (code == SQLITE_OK)
        code = run_script(self, "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4194304");
    for (int i = 0; i < STATEMENT_COUNT && code == SQLITE_OK; i++)
        code = sqlite3_prepare_v2(self->database, STATEMENTS[i], -1, &self->statements[i], NULL);
    /* The statements are sound, so a plain error means that the file does not have our tables. */
    return code == SQLITE_OK || fail(code == SQLITE_ERROR ? SQLITE_CORRUPT : code, error);
}

job_queue *sqlite_queue_open(const char *folder, problem *error)
{
    sqlite_queue *self = calloc(1, sizeof *self);
    if (!self) {
        problem_out_of_memory(error);
        return NULL;
    }
    self->base = (job_queue){add, remove_job, start, update, list, adopt, load, release, expire, is_ready, destroy};
    pthread_mutex_init(&self->lock, NULL);
    if (open_database(self, folder, error))
        return &self->base;
    destroy(&self->base);
    return NULL;
}
