/* Computing on a server. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "console.h"
#include "http.h"
#include "task.h"

#define SHORTEST_POLL_SECONDS 0.1

/* A cache that is too small for a job would otherwise be fed for ever. */
enum {
    MOST_ROUNDS = 4
};

typedef struct exchange {
    http_client client;
    task *work;
    const source *input;
    cJSON *job;
    char job_path[96];
    bool lacks_mesh, lacks_result; /* Why the round failed, if another may mend it. */
} exchange;

static bool refuse(exchange *self, long status, const cJSON *problem)
{
    const char *code = json_text(problem, "code"), *detail = json_text(problem, "detail");
    const char *server = self->client.settings->server;
    failure *error = &self->work->error;
    self->lacks_mesh = self->work->mesh && strcmp(code, "mesh_not_found") == 0;
    self->lacks_result = status == 410;
    if (*detail && (status == 400 || status == 413 || status == 415 || status == 422))
        return fail(error, status == 400 ? FAULT_USAGE : FAULT_WORK, "%s", detail);
    const char *cure = status == 401                            ? " Set FRACTURE_TOKEN, or give --token-file."
                       : self->lacks_mesh || self->lacks_result ? " Its cache may be too small for this job."
                                                                : "";
    return fail(error, FAULT_SERVER, "The server at %s answered %ld: %s%s", server, status,
                *detail ? detail : "It gave no reason.", cure);
}

/* If `answer` is not NULL, the body of a success replaces it. */
static bool ask(exchange *self, http_request request, cJSON **answer)
{
    http_reply reply;
    if (!http_send(&self->client, &request, &reply, &self->work->error))
        return false;
    bool succeeded =
        reply.status == 200 || (!request.download && reply.status / 100 == 2) || refuse(self, reply.status, reply.json);
    if (succeeded && answer) {
        cJSON_Delete(*answer);
        *answer = reply.json;
    } else {
        cJSON_Delete(reply.json);
    }
    return succeeded;
}

static bool upload(exchange *self)
{
    cJSON *stored = NULL;
    bool sent = ask(self, (http_request){"POST", "/v1/meshes", .upload = self->input}, &stored);
    if (sent && strcmp(json_text(stored, "sha256"), self->input->hash) != 0)
        sent = fail(&self->work->error, FAULT_SERVER,
                    "The server at %s stored the mesh under another hash. A side file's name may hold a quote or a "
                    "line break, which a form cannot carry.",
                    self->client.settings->server);
    cJSON_Delete(stored);
    return sent;
}

static bool submit(exchange *self)
{
    size_t size;
    const char *recipe = fr_recipe_canonical(self->work->recipe, &size);
    char *json = self->work->mesh
                     ? text_format("{\"mesh\":\"%s\"%s%s", self->input->hash, recipe[1] == '}' ? "" : ",", recipe + 1)
                     : must(strdup(recipe));
    /* A box is no mesh to store, so its side files go with the job. */
    const source *files = self->work->mesh || !self->input->count ? NULL : self->input;
    bool accepted =
        ask(self, (http_request){"POST", "/v1/jobs", json, .upload = files, .outlasts_signal = true}, &self->job);
    free(json);
    if (!accepted)
        return false;
    const char *id = json_text(self->job, "id");
    if (!*id || id[strspn(id, "0123456789abcdef-")])
        return fail(&self->work->error, FAULT_SERVER, "The answer of %s is no job. Is that a Fracture server?",
                    self->client.settings->server);
    snprintf(self->job_path, sizeof self->job_path, "/v1/jobs/%s", id);
    return true;
}

static bool job_is(const exchange *self, const char *status)
{
    return strcmp(json_text(self->job, "status"), status) == 0;
}

static void cancel(exchange *self)
{
    http_reply reply;
    failure unheard = {0};
    if (!http_send(&self->client, &(http_request){"DELETE", self->job_path, .outlasts_signal = true}, &reply,
                   &unheard) ||
        reply.status != 200)
        console_warn(self->work->output, "The server did not confirm that %s is cancelled.", self->job_path);
    cJSON_Delete(reply.json);
}

static bool await_job(exchange *self)
{
    bool draws = !self->client.settings->in_build && console_shows_progress();
    char path[128];
    snprintf(path, sizeof path, "%s?wait=%s", self->job_path, draws ? "0.2" : "20");
    for (double next_poll = 0; job_is(self, "queued") || job_is(self, "running");) {
        if (draws)
            console_progress(json_text(self->job, "status")[0] == 'q' ? "queued" : "running",
                             json_number(self->job, "progress"));
        http_pause(next_poll - clock_seconds());
        next_poll = clock_seconds() + SHORTEST_POLL_SECONDS;
        if (!ask(self, (http_request){.method = "GET", .path = path}, &self->job)) {
            if (interrupted())
                cancel(self);
            return false;
        }
    }
    const cJSON *problem = json_member(self->job, "error");
    if (job_is(self, "failed"))
        return refuse(self, (long)json_number(problem, "status"), problem);
    return job_is(self, "succeeded") ||
           fail(&self->work->error, FAULT_SERVER, "The job %s ended on the server as \"%s\".", self->job_path,
                json_text(self->job, "status"));
}

static bool download(exchange *self, output *file)
{
    char path[128];
    snprintf(path, sizeof path, "%s/result", self->job_path);
    return ask(self, (http_request){"GET", path, .download = file}, NULL);
}

/* The job names the mesh by its hash. The mesh follows only if the server says that it lacks it. */
static bool run_rounds(exchange *self, output *file)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool uploads = self->lacks_mesh;
        self->lacks_mesh = self->lacks_result = false;
        self->work->error = (failure){0};
        if ((!uploads || upload(self)) && submit(self) && await_job(self) && download(self, file))
            return true;
        if (interrupted())
            return fail_interrupted(&self->work->error);
        if (!self->lacks_mesh && !self->lacks_result)
            break;
    }
    return false;
}

cJSON *remote_fracture(task *work, const task_settings *settings, const source *input, output *file)
{
    exchange self = {.client = http_open(settings), .work = work, .input = input};
    cJSON *report = NULL;
    if (run_rounds(&self, file)) {
        work->hit = cJSON_IsTrue(json_member(self.job, "cached"));
        report = cJSON_DetachItemFromObjectCaseSensitive(self.job, "report");
        report = report ? report : must(cJSON_CreateObject());
    }
    cJSON_Delete(self.job);
    http_close(&self.client);
    return report;
}
