/* /readyz and /metrics. Neither waits for the disk, so both answer under any load. */
#include <stdlib.h>

#include "http/reply.h"
#include "http/routes.h"
#include "http/server.h"

static bool is_ready(const request *self, problem *error)
{
    if (http_server_is_refusing(self->server))
        return problem_shutting_down(error);
    const service *parts = self->parts;
    if (!parts->desk->is_ready(parts->desk))
        return problem_set(error, 503, "storage_unavailable", "Jobs cannot be recorded. Check the storage.");
    return parts->store->is_ready(parts->store) ||
           problem_set(error, 503, "storage_unavailable", "Results cannot be stored. Check the storage.");
}

void serve_readiness(request *self)
{
    static const char body[] = "{\"status\":\"ready\"}\n";
    problem error;
    if (is_ready(self, &error))
        request_answer(self, 200, response_of_constant(body, sizeof body - 1, "application/json"));
    else
        reply_problem(self, &error);
}

void serve_metrics(request *self)
{
    const service *parts = self->parts;
    metrics_gauges now = {.workers = parts->limits->role == ROLE_API ? 0 : parts->limits->workers,
                          .cache_bytes = parts->store->stored_bytes(parts->store),
                          .cache_capacity_bytes = parts->limits->cache_bytes};
    parts->desk->count(parts->desk, &now.queued, &now.running);
    char *text = NULL;
    size_t size = 0;
    struct MHD_Response *response = NULL;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        metrics_print(out, &now);
        bool whole = !ferror(out);
        if (fclose(out) == 0 && whole && text)
            response = MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_COPY);
    }
    free(text);
    request_answer(self, 200, response_with_header(response, "Content-Type", "text/plain; version=0.0.4"));
}
