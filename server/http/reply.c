#include "http/reply.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "http/gzip.h"
#include "http/hot_results.h"

#define TAG_SIZE (FR_HASH_SIZE + sizeof "\"-gzip\"")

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
    struct MHD_Response *response = MHD_create_response_from_fd_at_offset64(count, content->fd, first);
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

static bool is_compressed(const request *self, const blob *result)
{
    return gzip_suits(result) && gzip_is_wanted(self);
}

static void tag_of(const request *self, const blob *result, char tag[TAG_SIZE])
{
    snprintf(tag, TAG_SIZE, "\"%s%s\"", self->key, is_compressed(self, result) ? "-gzip" : "");
}

static struct MHD_Response *with_result_headers(const request *self, const blob *result, struct MHD_Response *response)
{
    char tag[TAG_SIZE];
    tag_of(self, result, tag);
    if (gzip_suits(result))
        response = response_with_header(response, "Vary", "Accept-Encoding");
    return response_with_header(response, "ETag", tag);
}

static struct MHD_Response *response_of_result(request *self, const blob *result, uint64_t first, uint64_t count)
{
    return with_result_headers(self, result,
                               is_compressed(self, result) ? gzip_response(self, result)
                                                           : response_of_blob(result, first, count));
}

void reply_computed(request *self, const blob *result, const phase_times *times)
{
    char text[160];
    struct MHD_Response *response = response_of_result(self, result, 0, result->size);
    metrics_count_result(!times);
    snprintf(text, sizeof text, "/v1/results/%s", self->key);
    response = response_with_header(response, "Content-Location", text);
    response = response_with_header(response, "X-Cache", times ? "miss" : "hit");
    if (times) {
        snprintf(text, sizeof text, "queue;dur=%.3f, read;dur=%.3f, cut;dur=%.3f, write;dur=%.3f", times->queue * 1e3,
                 times->read * 1e3, times->cut * 1e3, times->write * 1e3);
        response = response_with_header(response, "Server-Timing", text);
    }
    request_answer(self, 200, response);
}

static void refuse_range(request *self, uint64_t size)
{
    problem error;
    problem_set(&error, 416, "bad_range", "The range starts beyond the result, which has %" PRIu64 " bytes.", size);
    char text[64];
    snprintf(text, sizeof text, "bytes */%" PRIu64, size);
    request_answer(self, error.status, response_with_header(response_of_problem(&error), "Content-Range", text));
}

static struct MHD_Response *with_download_headers(struct MHD_Response *response)
{
    response = response_with_header(response, "X-Cache", "hit");
    response = response_with_header(response, "Accept-Ranges", "bytes");
    return response_with_header(response, "Cache-Control", "max-age=31536000, immutable");
}

bool reply_hot_download(request *self)
{
    if (request_header(self, "Range") || request_header(self, "If-None-Match"))
        return false;
    blob result;
    struct MHD_Response *response = hot_results_respond(self->hot, self->key, &result);
    if (!response)
        return false;
    if (is_compressed(self, &result)) {
        MHD_destroy_response(response);
        return false;
    }
    response = response_with_header(response, "Content-Type", result.media_type);
    request_answer(self, 200, with_download_headers(with_result_headers(self, &result, response)));
    return true;
}

void reply_download(request *self, const blob *result)
{
    char tag[TAG_SIZE];
    tag_of(self, result, tag);
    bool unchanged = header_matches_tag(request_header(self, "If-None-Match"), tag);
    const char *condition = request_header(self, "If-Range");
    bool ranged = !unchanged && (!condition || strcmp(condition, tag) == 0);
    uint64_t first, count;
    range_verdict range = header_range(ranged ? request_header(self, "Range") : NULL, result->size, &first, &count);
    if (range == RANGE_BEYOND) {
        close(result->fd);
        refuse_range(self, result->size);
        return;
    }
    /* libmicrohttpd leaves out the body of a 304 and of a reply to HEAD. */
    struct MHD_Response *response = response_of_result(self, result, first, count);
    /* libmicrohttpd 0.9.75 sends a last chunk even where there is no body. Without chunks, it closes instead. */
    if (response && is_compressed(self, result) && (unchanged || strcmp(self->trace.method, "HEAD") == 0))
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    response = with_download_headers(response);
    if (range == RANGE_PART) {
        char text[96];
        snprintf(text, sizeof text, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, first, first + count - 1, result->size);
        request_answer(self, 206, response_with_header(response, "Content-Range", text));
    } else {
        request_answer(self, unchanged ? 304 : 200, response);
    }
}
