/* The counters of the process, and their Prometheus text. Counting takes no lock and no memory. */
#ifndef SERVER_BASE_METRICS_H
#define SERVER_BASE_METRICS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define METRICS_MOST_ROUTES 32

/* What is measured at the moment of asking. */
typedef struct metrics_gauges {
    uint64_t queued, running, workers, cache_bytes, cache_capacity_bytes;
} metrics_gauges;

/* Labels are constants, never a client's text. A `slot`, below METRICS_MOST_ROUTES, always has the same labels. */
typedef struct metrics_route {
    unsigned slot;
    const char *method, *pattern;
} metrics_route;

/* `status` is 0 for a request that got no reply. */
void metrics_count_request(metrics_route route, unsigned status, double seconds);
void metrics_count_result(bool cached);
void metrics_count_eviction(void);
void metrics_count_compression(void);
void metrics_count_prepared(bool reused);
void metrics_set_prepared_bytes(uint64_t bytes);
void metrics_count_phases(double queue, double read, double cut, double write);
void metrics_count_dropped_line(void);

void metrics_print(FILE *out, const metrics_gauges *now);

#endif
