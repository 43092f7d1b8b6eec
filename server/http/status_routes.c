/* /readyz and /metrics. Neither waits for the disk, so both answer under any load. */
#include <stdlib.h>

#include "http/reply.h"
#include "http/routes.h"
#include "http/server.h"

static bool is_ready(const request *self, problem *error)
{
    if (http_server_is_refusing(self->server))
        return problem_shutting_down(error);
    const service *app = self->app;
    if (!app->dispatcher->is_ready(app->dispatcher, error))
        return false;
    return app->store->is_ready(app->store) ||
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
    const service *app = self->app;
    metrics_gauges now = {.workers = app->limits->role == ROLE_API ? 0 : app->limits->workers,
                          .cache_bytes = app->store->stored_bytes(app->store),
                          .cache_capacity_bytes = app->limits->cache_bytes};
    app->dispatcher->count(app->dispatcher, &now.queued, &now.running);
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
