#include "base/metrics.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BOUND_COUNT = 16,
    PHASE_COUNT = 4,
    STATUS_LIMIT = 600
};

static const double BOUNDS[BOUND_COUNT] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                           0.5,   1,      2.5,   5,    10,    30,   120, 600};
static const char *const PHASE_NAMES[PHASE_COUNT] = {"queue", "read", "cut", "write"};

typedef _Atomic uint64_t counter;

typedef struct histogram {
    counter buckets[BOUND_COUNT + 1]; /* Not cumulative. The last has no bound. */
    counter microseconds;
} histogram;

typedef struct route_counters {
    const char *_Atomic method;
    const char *_Atomic pattern; /* NULL until the first request. It is set after `method`. */
    counter statuses[STATUS_LIMIT];
    histogram durations;
} route_counters;

static route_counters routes[METRICS_MOST_ROUTES];
static histogram phases[PHASE_COUNT];
static counter hits, misses, evictions, compressions, dropped_lines;
static counter prepared_hits, prepared_misses, prepared_bytes;

static void observe(histogram *self, double seconds)
{
    unsigned bucket = 0;
    while (bucket < BOUND_COUNT && seconds > BOUNDS[bucket])
        bucket++;
    self->buckets[bucket]++;
    self->microseconds += seconds > 0 ? (uint64_t)(seconds * 1e6) : 0;
}

void metrics_count_request(metrics_route route, unsigned status, double seconds)
{
    route_counters *row = &routes[route.slot];
    if (!row->pattern) {
        row->method = route.method;
        row->pattern = route.pattern;
    }
    row->statuses[status < STATUS_LIMIT ? status : 0]++;
    observe(&row->durations, seconds);
}

void metrics_count_result(bool cached)
{
    (*(cached ? &hits : &misses))++;
}

void metrics_count_eviction(void)
{
    evictions++;
}

void metrics_count_compression(void)
{
    compressions++;
}

void metrics_count_prepared(bool reused)
{
    (*(reused ? &prepared_hits : &prepared_misses))++;
}

void metrics_set_prepared_bytes(uint64_t bytes)
{
    prepared_bytes = bytes;
}

void metrics_count_phases(double queue, double read, double cut, double write)
{
    const double seconds[PHASE_COUNT] = {queue, read, cut, write};
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        observe(&phases[phase], seconds[phase]);
}

void metrics_count_dropped_line(void)
{
    dropped_lines++;
}

static void print_heading(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP fractured_%s %s\n# TYPE fractured_%s %s\n", name, help, name, type);
}

static void print_single(FILE *out, const char *name, const char *type, uint64_t value, const char *help)
{
    print_heading(out, name, type, help);
    fprintf(out, "fractured_%s %" PRIu64 "\n", name, value);
}

static void print_histogram(FILE *out, const char *name, const char *labels, const histogram *self)
{
    uint64_t total = 0;
    for (int bucket = 0; bucket < BOUND_COUNT; bucket++) {
        total += self->buckets[bucket];
        fprintf(out, "fractured_%s_bucket{%s,le=\"%g\"} %" PRIu64 "\n", name, labels, BOUNDS[bucket], total);
    }
    total += self->buckets[BOUND_COUNT];
    fprintf(out, "fractured_%s_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n", name, labels, total);
    fprintf(out, "fractured_%s_sum{%s} %.6f\n", name, labels, (double)self->microseconds * 1e-6);
    fprintf(out, "fractured_%s_count{%s} %" PRIu64 "\n", name, labels, total);
}

static void print_requests(FILE *out)
{
    print_heading(out, "http_requests_total", "counter", "Requests that have ended. Code 0 means no reply.");
    for (const route_counters *row = routes; row < routes + METRICS_MOST_ROUTES; row++)
        for (unsigned status = 0; row->pattern && status < STATUS_LIMIT; status++)
            if (row->statuses[status])
                fprintf(out, "fractured_http_requests_total{method=\"%s\",route=\"%s\",code=\"%u\"} %" PRIu64 "\n",
                        row->method, row->pattern, status, (uint64_t)row->statuses[status]);

    print_heading(out, "http_request_duration_seconds", "histogram", "From the headers to the end of the reply.");
    for (const route_counters *row = routes; row < routes + METRICS_MOST_ROUTES; row++) {
        if (!row->pattern)
            continue;
        char labels[128];
        snprintf(labels, sizeof labels, "method=\"%s\",route=\"%s\"", row->method, row->pattern);
        print_histogram(out, "http_request_duration_seconds", labels, &row->durations);
    }
}

/* Prints nothing where /proc cannot be read. */
static void print_resident_memory(FILE *out)
{
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return;
    char line[128];
    const char *pages = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    if (pages)
        print_single(out, "resident_memory_bytes", "gauge", strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE),
                     "The memory that the process holds.");
}

void metrics_print(FILE *out, const metrics_gauges *now)
{
    print_single(out, "queue_depth", "gauge", now->queued, "Computations that wait for a worker.");
    print_single(out, "running", "gauge", now->running, "Computations under way.");
    print_single(out, "workers", "gauge", now->workers, "Threads that compute.");
    print_resident_memory(out);
    print_single(out, "cache_bytes", "gauge", now->cache_bytes, "Stored meshes and results.");
    print_single(out, "cache_capacity_bytes", "gauge", now->cache_capacity_bytes, "The value of --cache-size.");
    print_single(out, "cache_hits_total", "counter", hits, "Submissions answered without a computation of their own.");
    print_single(out, "cache_misses_total", "counter", misses, "Submissions whose result was computed for them.");
    print_single(out, "cache_evictions_total", "counter", evictions, "Files removed to keep within --cache-size.");
    print_single(out, "compressions_total", "counter", compressions, "Compressed copies of results that were stored.");
    print_single(out, "prepared_bytes", "gauge", prepared_bytes, "Repaired meshes in memory that no job is using.");
    print_single(out, "prepared_hits_total", "counter", prepared_hits, "Computations that found their mesh repaired.");
    print_single(out, "prepared_misses_total", "counter", prepared_misses, "Computations that looked for it in vain.");
    print_single(out, "log_dropped_lines_total", "counter", dropped_lines, "Lines for which stderr was too slow.");
    print_heading(out, "phase_duration_seconds", "histogram", "The phases of computations that succeeded.");
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        char labels[32];
        snprintf(labels, sizeof labels, "phase=\"%s\"", PHASE_NAMES[phase]);
        print_histogram(out, "phase_duration_seconds", labels, &phases[phase]);
    }
    print_requests(out);
}
