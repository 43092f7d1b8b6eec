#include "http/delivery.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "http/header_lists.h"
#include "http/hot_results.h"
#include "http/reply.h"
#include "http/watchdog.h"

#define TAG_SIZE (FR_HASH_SIZE + sizeof "\"-gzip\"")

/* After this long, a request gets the plain result. Some HTTP libraries give up after 5 seconds of silence. */
#define COPY_WAIT_SECONDS 4

/* ---- The coding ---- */

static void tag_of(const request *self, content_coding coding, char tag[TAG_SIZE])
{
    snprintf(tag, TAG_SIZE, "\"%s%s\"", self->key, CODINGS[coding].tag_suffix);
}

/* The status that the preconditions give to a download in this coding, in the order of RFC 9110, section 13.2.2. */
static unsigned conditional_status(const request *self, content_coding coding)
{
    if (!request_header(self, "If-Match") && !request_header(self, "If-None-Match"))
        return 200;
    char tag[TAG_SIZE];
    tag_of(self, coding, tag);
    if (!request_admits_tag(self, tag))
        return 412;
    return request_holds_tag(self, tag) ? 304 : 200;
}

/* Only GET has ranges. */
static const char *range_of(const request *self)
{
    return strcmp(self->trace.method, "GET") == 0 ? request_header(self, "Range") : NULL;
}

/* Finds an accepted coding that gets this status. `coding` is tried first, and stays if there is none. */
static bool find_coding(const request *self, const accepted_codings *accepted, unsigned status, content_coding *coding)
{
    if (conditional_status(self, *coding) == status)
        return true;
    for (content_coding other = 0; other < CODING_COUNT; other++) {
        if (accepted_codings_allow(accepted, other) && conditional_status(self, other) == status) {
            *coding = other;
            return true;
        }
    }
    return false;
}

static content_coding coding_of_download(const request *self, const accepted_codings *accepted)
{
    content_coding coding = accepted_codings_best(accepted);
    if (request_header(self, "If-None-Match") && find_coding(self, accepted, 304, &coding))
        return coding;
    /* A program whose library asks for a coding and undoes it unseen counts its offsets in plain bytes. */
    if (range_of(self) && accepted_codings_allow(accepted, CODING_IDENTITY))
        return CODING_IDENTITY;
    find_coding(self, accepted, 200, &coding);
    return coding;
}

static void negotiate(request *self, bool is_download)
{
    accepted_codings accepted = request_accepted_codings(self);
    self->delivery.is_download = is_download;
    self->delivery.takes_plain = accepted_codings_allow(&accepted, CODING_IDENTITY);
    self->delivery.coding = is_download ? coding_of_download(self, &accepted) : accepted_codings_best(&accepted);
}

/* ---- Replies ---- */

static struct MHD_Response *with_result_headers(const request *self, struct MHD_Response *response)
{
    char tag[TAG_SIZE];
    tag_of(self, self->delivery.coding, tag);
    if (self->delivery.coding != CODING_IDENTITY)
        response = response_with_header(response, "Content-Encoding", CODINGS[self->delivery.coding].name);
    return response_with_header(response_with_header(response, "Vary", "Accept-Encoding"), "ETag", tag);
}

static void answer_computed(request *self, const blob *content)
{
    const phase_times *times = self->delivery.is_miss ? &self->delivery.times : NULL;
    char text[160];
    struct MHD_Response *response = with_result_headers(self, response_of_blob(content, 0, content->size));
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
    struct MHD_Response *response = response_with_header(response_of_problem(&error), "Vary", "Accept-Encoding");
    request_answer(self, error.status, response_with_header(response, "Content-Range", text));
}

static struct MHD_Response *with_download_headers(const request *self, struct MHD_Response *response)
{
    response = response_with_header(with_result_headers(self, response), "X-Cache", "hit");
    /* Ranges are offered only if they would be of the bytes that this reply's Content-Length counts. */
    if (self->delivery.coding == CODING_IDENTITY || !self->delivery.takes_plain)
        response = response_with_header(response, "Accept-Ranges", "bytes");
    return response_with_header(response, "Cache-Control", "max-age=31536000, immutable");
}

static void answer_download(request *self, const blob *content)
{
    char tag[TAG_SIZE];
    tag_of(self, self->delivery.coding, tag);
    unsigned status = conditional_status(self, self->delivery.coding);
    if (status == 412) {
        close(content->fd);
        problem error;
        problem_set(&error, 412, "precondition_failed", "If-Match does not name %s, the tag of this reply.", tag);
        reply_problem(self, &error);
        return;
    }
    const char *condition = request_header(self, "If-Range");
    bool ranged = status == 200 && (!condition || strcmp(condition, tag) == 0);
    uint64_t first, count;
    range_verdict range = header_range(ranged ? range_of(self) : NULL, content->size, &first, &count);
    if (range == RANGE_BEYOND) {
        close(content->fd);
        refuse_range(self, content->size);
        return;
    }
    /* libmicrohttpd leaves out the body of a 304 and of a reply to HEAD. */
    struct MHD_Response *response = with_download_headers(self, response_of_blob(content, first, count));
    if (range == RANGE_PART) {
        char text[96];
        snprintf(text, sizeof text, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, first, first + count - 1, content->size);
        request_answer(self, 206, response_with_header(response, "Content-Range", text));
    } else {
        request_answer(self, status, response);
    }
}

/* ---- From a thread that may hand the request on ---- */

static bool open_at_once(const request *self, content_coding coding, blob *out)
{
    blob_store *store = self->app->store;
    problem ignored;
    return store->open_at_once(store, CODINGS[coding].kind, self->key, out, &ignored) == BLOB_FOUND;
}

static void answer_with_copy(void *user, const blob *copy)
{
    request *self = user;
    if (copy)
        close(self->delivery.result.fd);
    else
        self->delivery.coding = CODING_IDENTITY;
    blob content = copy ? *copy : self->delivery.result;
    if (self->delivery.is_download)
        answer_download(self, &content);
    else
        answer_computed(self, &content);
}

static void deliver(request *self, const blob *result)
{
    assert(self->state == REQUEST_DEFERRED);
    delivery *plan = &self->delivery;
    plan->result = *result;
    blob copy;
    if (plan->coding == CODING_IDENTITY) {
        answer_with_copy(self, NULL);
    } else if (open_at_once(self, plan->coding, &copy)) {
        answer_with_copy(self, &copy);
    } else {
        watchdog_enter(self, CLIENT_SERVED); /* Its wait for the computation is over. */
        watchdog_release_body(self);
        double deadline = plan->takes_plain ? clock_seconds() + COPY_WAIT_SECONDS : HUGE_VAL;
        plan->waiter = (copy_waiter){.finished = answer_with_copy, .user = self, .deadline = deadline};
        compressor_submit(self->compressor, self->key, result, plan->coding, &plan->waiter);
    }
}

void deliver_computed(request *self, const blob *result, const phase_times *times)
{
    negotiate(self, false);
    self->delivery.is_miss = times != NULL;
    if (times)
        self->delivery.times = *times;
    deliver(self, result);
}

void deliver_download(request *self, const blob *result)
{
    negotiate(self, true);
    deliver(self, result);
}

/* ---- From an event thread ---- */

static bool answer_from_memory(request *self)
{
    if (range_of(self) || conditional_status(self, self->delivery.coding) != 200)
        return false;
    blob content;
    struct MHD_Response *response = hot_results_respond(self->hot, self->key, self->delivery.coding, &content);
    if (!response)
        return false;
    response = response_with_header(response, "Content-Type", content.media_type);
    request_answer(self, 200, with_download_headers(self, response));
    return true;
}

bool deliver_download_at_once(request *self)
{
    negotiate(self, true);
    if (answer_from_memory(self))
        return true;
    content_coding coding = self->delivery.coding;
    blob content;
    /* The result is opened even if its copy is sent: that counts as its use, and shows that it is still stored. */
    if (!open_at_once(self, CODING_IDENTITY, &content))
        return false;
    if (coding != CODING_IDENTITY) {
        close(content.fd);
        if (!open_at_once(self, coding, &content))
            return false;
    }
    hot_results_note(self->hot, self->key, coding, &content);
    answer_download(self, &content);
    return true;
}
