#include "store/s3_client.h"

#include <errno.h>
#include <math.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <stdlib.h>

#include "store/write_health.h"

/* Before 7.87, libcurl signs every request as if its body were empty. */
#define OLDEST_CURL 0x075700
#if LIBCURL_VERSION_NUM < OLDEST_CURL
#error "Fracture needs libcurl 7.87 or later, since older ones sign uploads to S3 wrongly."
#endif

#define FIRST_BACKOFF_SECONDS 0.1
#define LONGEST_BACKOFF_SECONDS 2.0
#define PROBE_SECONDS 2.0
#define PROBE_SECONDS_WHILE_AWAY 0.25
#define MOST_IDLE_HANDLES 32

/* No object has this name. A 404 for it proves that the bucket exists, the keys work, and missing objects are not
 * reported as 403. */
#define PROBE_NAME "probe"

/* An empty object, written only to tell whether a failed write would have failed for any object. */
#define WRITE_PROBE_NAME "v1/write-probe"

/* A request is given up once it has had both the attempts and the time. */
typedef struct retry_policy {
    int attempts;
    double seconds;
} retry_policy;

static const retry_policy FOR_REQUESTS = {3, 5}, FOR_PROBES = {2, 2}, ONCE = {1, 0};

struct s3_client {
    s3_address address;
    atomic_bool stopping, reached;
    write_health writes, write_probes;
    pthread_t prober;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    problem outage;                /* While it is set, only the probe is sent. */
    CURL *idle[MOST_IDLE_HANDLES]; /* Each keeps its connection. */
    size_t idle_count;
};

/* ---- Attempts ---- */

static CURL *take_handle(s3_client *self)
{
    pthread_mutex_lock(&self->lock);
    CURL *handle = self->idle_count ? self->idle[--self->idle_count] : NULL;
    pthread_mutex_unlock(&self->lock);
    return handle ? handle : curl_easy_init();
}

static void return_handle(s3_client *self, CURL *handle)
{
    pthread_mutex_lock(&self->lock);
    bool kept = self->idle_count < MOST_IDLE_HANDLES;
    if (kept)
        self->idle[self->idle_count++] = handle;
    pthread_mutex_unlock(&self->lock);
    if (!kept)
        curl_easy_cleanup(handle);
}

static s3_verdict attempt(s3_client *self, s3_request *request, problem *error)
{
    CURL *handle = take_handle(self);
    if (!handle) {
        problem_out_of_memory(error);
        return S3_FAILED_HERE;
    }
    s3_verdict verdict = s3_transfer(handle, &self->address, &self->stopping, request, error);
    return_handle(self, handle);
    return verdict;
}

static bool may_send(s3_client *self, problem *error)
{
    if (self->stopping)
        return problem_shutting_down(error);
    pthread_mutex_lock(&self->lock);
    bool away = self->outage.status != 0;
    if (away)
        *error = self->outage;
    pthread_mutex_unlock(&self->lock);
    return !away;
}

/* Exponential backoff with full jitter. A stop or an outage ends the wait. */
static void back_off(s3_client *self, int failures, double most_seconds)
{
    uint16_t random = UINT16_MAX;
    RAND_bytes((unsigned char *)&random, sizeof random);
    double ceiling = fmin(ldexp(FIRST_BACKOFF_SECONDS, failures - 1), LONGEST_BACKOFF_SECONDS);
    struct timespec due = clock_moment(clock_seconds() + fmin(ceiling * random / UINT16_MAX, most_seconds));
    pthread_mutex_lock(&self->lock);
    for (int waited = 0; !self->stopping && !self->outage.status && waited != ETIMEDOUT;)
        waited = pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC, &due);
    pthread_mutex_unlock(&self->lock);
}

/* No wait runs past the policy's time, so that a shorter fault is outlasted and a longer one reported promptly. */
static s3_verdict send_with_retries(s3_client *self, s3_request *request, retry_policy policy, problem *error)
{
    double deadline = clock_seconds() + policy.seconds;
    for (int attempts = 1;; attempts++) {
        problem failure = {0};
        s3_verdict verdict = attempt(self, request, &failure);
        double left = deadline - clock_seconds();
        if (verdict == S3_TRANSIENT && (attempts < policy.attempts || left > 0)) {
            back_off(self, attempts, left > 0 ? left : INFINITY);
            if (may_send(self, &failure))
                continue;
        }
        if (failure.status)
            *error = failure;
        return verdict;
    }
}

/* ---- The breaker ---- */

/* Only the probe declares an outage, so trouble with one object does not keep the others back. */
static void probe(s3_client *self)
{
    problem outage = {0};
    s3_request request = {.method = S3_GET, .name = PROBE_NAME};
    s3_verdict verdict = send_with_retries(self, &request, FOR_PROBES, &outage);
    if (verdict == S3_FAILED_HERE)
        return;
    if (verdict == S3_PERMANENT) {
        problem refusal = outage;
        problem_set(&outage, 503, "storage_unavailable", "%s", refusal.detail);
    }
    pthread_mutex_lock(&self->lock);
    self->outage = outage;
    self->reached = !outage.status;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static void probe_writes(s3_client *self)
{
    problem ignored;
    if (!may_send(self, &ignored))
        return;
    s3_request request = {.method = S3_PUT, .name = WRITE_PROBE_NAME};
    s3_verdict verdict = send_with_retries(self, &request, FOR_PROBES, &ignored);
    if (self->reached)
        write_health_note(&self->write_probes, verdict != S3_TRANSIENT && verdict != S3_DENIED);
}

static void await_next_probe(s3_client *self)
{
    double start = clock_seconds();
    pthread_mutex_lock(&self->lock);
    for (int waited = 0; !self->stopping && waited != ETIMEDOUT;) {
        struct timespec due = clock_moment(start + (self->reached ? PROBE_SECONDS : PROBE_SECONDS_WHILE_AWAY));
        waited = pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC, &due);
    }
    pthread_mutex_unlock(&self->lock);
}

static void *keep_probing(void *user)
{
    s3_client *self = user;
    while (!self->stopping) {
        probe(self);
        await_next_probe(self);
    }
    return NULL;
}

blob_lookup s3_client_send(s3_client *self, s3_request *request, problem *error)
{
    bool is_parting = request->cleans_up && self->stopping && self->reached;
    if (!is_parting && !may_send(self, error))
        return BLOB_FAILED;
    s3_verdict verdict = send_with_retries(self, request, is_parting ? ONCE : FOR_REQUESTS, error);
    /* The caller must know whether the whole bucket fails or only this request. */
    problem outage;
    bool writes = request->method == S3_PUT || request->method == S3_POST;
    if ((verdict == S3_TRANSIENT || verdict == S3_DENIED) && may_send(self, &outage)) {
        probe(self);
        if (writes)
            probe_writes(self);
    }
    if (writes && verdict == S3_DONE)
        write_health_note(&self->write_probes, true);
    if (writes && (verdict == S3_DONE || (verdict == S3_DENIED && self->reached)))
        write_health_note(&self->writes, verdict == S3_DONE); /* A full bucket may still take an empty object. */
    return verdict == S3_DONE ? BLOB_FOUND : verdict == S3_ABSENT ? BLOB_ABSENT : BLOB_FAILED;
}

bool s3_client_passes_probes(s3_client *self)
{
    return self->reached && write_health_is_good(&self->write_probes);
}

bool s3_client_is_ready(s3_client *self)
{
    return s3_client_passes_probes(self) && write_health_is_good(&self->writes);
}

/* ---- Start and end ---- */

static void release(s3_client *self)
{
    for (size_t i = 0; i < self->idle_count; i++)
        curl_easy_cleanup(self->idle[i]);
    curl_global_cleanup();
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    OPENSSL_cleanse(&self->address, sizeof self->address);
    free(self);
}

s3_client *s3_client_create(const char *bucket_url, problem *error)
{
    const curl_version_info_data *curl = curl_version_info(CURLVERSION_NOW);
    if (curl->version_num < OLDEST_CURL) {
        problem_set(error, 500, "s3", "--s3 needs libcurl 7.87 or later, since %s signs uploads wrongly. Upgrade it.",
                    curl->version);
        return NULL;
    }
    s3_client *self = calloc(1, sizeof *self);
    if (!self || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        free(self);
        problem_out_of_memory(error);
        return NULL;
    }
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    if (s3_address_read(&self->address, bucket_url, error)) {
        if (pthread_create(&self->prober, NULL, keep_probing, self) == 0)
            return self;
        problem_set(error, 500, "threads", "Cannot start the bucket's thread. Raise the limit on processes.");
    }
    release(self);
    return NULL;
}

void s3_client_stop(s3_client *self)
{
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

void s3_client_destroy(s3_client *self)
{
    s3_client_stop(self);
    pthread_join(self->prober, NULL);
    release(self);
}
