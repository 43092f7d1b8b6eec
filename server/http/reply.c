#include "http/reply.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct MHD_Response *response_with_header(struct MHD_Response *response, const char *name, const char *value)
{
    if (!response || MHD_add_response_header(response, name, value) == MHD_YES)
        return response;
    MHD_destroy_response(response);
    return NULL;
}

struct MHD_Response *response_of_constant(const void *bytes, size_t size, const char *media_type)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_PERSISTENT);
    return response_with_header(response, "Content-Type", media_type);
}

struct MHD_Response *response_of_json(cJSON *json, const char *media_type)
{
    char *text = json ? cJSON_PrintUnformatted(json) : NULL;
    cJSON_Delete(json);
    if (!text)
        return NULL;
    size_t size = strlen(text);
    text[size] = '\n'; /* In place of the terminator, for those who read it in a terminal. */
    struct MHD_Response *response = MHD_create_response_from_buffer(size + 1, text, MHD_RESPMEM_MUST_COPY);
    cJSON_free(text);
    return response_with_header(response_with_header(response, "Content-Type", media_type), "Cache-Control",
                                "no-store");
}

cJSON *problem_to_json(const problem *error)
{
    cJSON *json = cJSON_CreateObject();
    if (cJSON_AddStringToObject(json, "type", "about:blank") &&
        cJSON_AddStringToObject(json, "title", MHD_get_reason_phrase_for(error->status)) &&
        cJSON_AddNumberToObject(json, "status", error->status) && cJSON_AddStringToObject(json, "code", error->code) &&
        cJSON_AddStringToObject(json, "detail", error->detail) &&
        (!*error->parameter || cJSON_AddStringToObject(json, "parameter", error->parameter)))
        return json;
    cJSON_Delete(json);
    return NULL;
}

struct MHD_Response *response_of_problem(const problem *error)
{
    struct MHD_Response *response = response_of_json(problem_to_json(error), "application/problem+json");
    bool passing = error->status == 429 || error->status == 503;
    return passing ? response_with_header(response, "Retry-After", "1") : response;
}

void reply_problem(request *self, const problem *error)
{
    snprintf(self->trace.error, sizeof self->trace.error, "%s", error->code);
    request_answer(self, error->status, response_of_problem(error));
}

struct MHD_Response *response_of_blob(const blob *content, uint64_t first, uint64_t count)
{
    struct MHD_Response *response = MHD_create_response_from_fd_at_offset64(count, content->fd, content->start + first);
    if (!response)
        close(content->fd);
    return response_with_header(response, "Content-Type", content->media_type);
}

bool reply_claim_product(request *self, const outcome *result, blob *out)
{
    problem error = result->error;
    if (!error.status) {
        *out = result->product;
        out->fd = fcntl(result->product.fd, F_DUPFD_CLOEXEC, 0);
        if (out->fd >= 0)
            return true;
        problem_from_errno(&error, errno, "open the result");
    }
    reply_problem(self, &error);
    return false;
}

void problem_untagged(problem *error)
{
    problem_set(error, 412, "precondition_failed",
                "Only a stored result has an ETag. Leave If-Match and If-None-Match out of this request.");
}
