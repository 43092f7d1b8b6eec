/* What each request leaves behind: its id, a line of the log, and its share of the metrics. */
#ifndef SERVER_HTTP_TRACE_H
#define SERVER_HTTP_TRACE_H

#include "base/metrics.h"

struct request;

/* The texts need no escaping in JSON or in a header. */
typedef struct request_trace {
    double began;
    metrics_route route;
    char id[65], method[24], path[256], client[48];
    char error[64]; /* The code of the problem that was sent, if any. */
} request_trace;

void trace_begin(struct request *self, const char *method, const char *path);

/* `complete` says whether all of the reply was sent. */
void trace_end(const struct request *self, bool complete);

#endif
