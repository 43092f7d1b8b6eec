#include "store/s3_transfer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "store/s3_verdict.h"

#define CONNECT_MS 2000L
#define STALL_SECONDS 3.0
#define SETTLING_BYTES_PER_SECOND 20e6 /* A store may send nothing while it finalises a large upload. */

#define EMPTY_HASH "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
#define SEAL_HEADER "x-amz-meta-seal"
#define NOTE_HEADER "x-amz-meta-note-size"

typedef struct transfer {
    CURL *handle;
    const s3_address *address;
    const atomic_bool *stopping;
    s3_request *request;
    problem *error;
    bool failed_here; /* `error` is set, and the bucket is not at fault. */
    uint64_t read_bytes;
    size_t document_size;
    curl_off_t moved_bytes;
    double moved_at;
} transfer;

/* ---- What libcurl calls ---- */

static size_t on_header(char *bytes, size_t unit, size_t count, void *user)
{
    s3_reply *reply = &((transfer *)user)->request->reply;
    char line[256];
    snprintf(line, sizeof line, "%.*s", (int)(unit * count), bytes);
    line[strcspn(line, "\r\n")] = '\0';
    /* An interim reply, or a proxy's own, may have come first. */
    if (strncmp(line, "HTTP/", 5) == 0)
        *reply = (s3_reply){.label.note_size = S3_UNKNOWN_SIZE, .size = S3_UNKNOWN_SIZE, .is_framed = line[5] != '1'};
    char *value = strchr(line, ':');
    if (!value)
        return unit * count;
    *value++ = '\0';
    value += strspn(value, " \t");
    if (strcasecmp(line, "content-type") == 0)
        snprintf(reply->label.media_type, sizeof reply->label.media_type, "%s", value);
    else if (strcasecmp(line, SEAL_HEADER) == 0)
        snprintf(reply->label.seal, sizeof reply->label.seal, "%s", value);
    else if (strcasecmp(line, NOTE_HEADER) == 0)
        reply->label.note_size = strtoull(value, NULL, 10);
    else if (strcasecmp(line, "content-length") == 0)
        reply->size = strtoull(value, NULL, 10);
    else if (strcasecmp(line, "content-encoding") == 0)
        reply->is_encoded = true;
    else if (strcasecmp(line, "etag") == 0)
        snprintf(reply->etag, sizeof reply->etag, "%s", value);
    else if (strcasecmp(line, "x-amz-bucket-region") == 0)
        snprintf(reply->region, sizeof reply->region, "%s", value);
    reply->is_framed |= reply->size != S3_UNKNOWN_SIZE || strcasecmp(line, "transfer-encoding") == 0;
    return unit * count;
}

static size_t on_body(char *bytes, size_t unit, size_t count, void *user)
{
    transfer *self = user;
    s3_request *request = self->request;
    size_t size = unit * count;
    long status = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    if (status == 200 && request->receive) {
        self->failed_here = !request->receive(request->user, bytes, size, self->error);
        return self->failed_here ? 0 : size;
    }
    /* S3 sends any amount of white space to keep a connection open while it works. */
    for (size_t i = 0; i < size && self->document_size < sizeof request->reply.document - 1; i++)
        if ((unsigned char)bytes[i] > ' ')
            request->reply.document[self->document_size++] = bytes[i];
    return size;
}

static size_t on_read(char *bytes, size_t unit, size_t count, void *user)
{
    transfer *self = user;
    const s3_body *body = &self->request->body;
    uint64_t left = body->size - self->read_bytes;
    size_t size = left < unit * count ? left : unit * count;
    ssize_t got = (ssize_t)size;
    if (body->bytes)
        memcpy(bytes, body->bytes + self->read_bytes, size);
    else if (size)
        got = pread(body->fd, bytes, size, (off_t)(body->offset + self->read_bytes));
    if (got < 0 || (size && !got)) {
        self->failed_here = true;
        problem_from_errno(self->error, got ? errno : EBADMSG, "read from the cache");
        return CURL_READFUNC_ABORT;
    }
    self->read_bytes += (uint64_t)got;
    return (size_t)got;
}

/* An upload starts over if a kept connection turns out to be closed. */
static int on_seek(void *user, curl_off_t offset, int origin)
{
    ((transfer *)user)->read_bytes = (uint64_t)offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

static bool is_stopped(const transfer *self)
{
    return *self->stopping && !self->request->cleans_up;
}

static int on_progress(void *user, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)to_get;
    transfer *self = user;
    double now = clock_seconds();
    if (got + sent != self->moved_bytes) {
        self->moved_bytes = got + sent;
        self->moved_at = now;
    }
    double settling = sent == to_send ? (double)sent + (double)self->request->joined_bytes : 0;
    return is_stopped(self) || now - self->moved_at > STALL_SECONDS + settling / SETTLING_BYTES_PER_SECOND;
}

/* ---- The request ---- */

static bool add_header(struct curl_slist **headers, const char *name, const char *value)
{
    char line[sizeof(s3_address)];
    snprintf(line, sizeof line, "%s: %s", name, value);
    struct curl_slist *longer = curl_slist_append(*headers, line);
    if (longer)
        *headers = longer;
    return longer != NULL;
}

static bool list_headers(const transfer *self, struct curl_slist **headers)
{
    const s3_request *request = self->request;
    const char *token = self->address->token;
    if ((*token && !add_header(headers, "x-amz-security-token", token)) ||
        !add_header(headers, "x-amz-content-sha256", request->body.size ? request->body.hash : EMPTY_HASH))
        return false;
    const s3_metadata *label = request->label;
    if (!label)
        return request->method != S3_POST || add_header(headers, "content-type", "application/xml");
    char note_size[24];
    snprintf(note_size, sizeof note_size, "%" PRIu64, label->note_size);
    return add_header(headers, "content-type", label->media_type) && add_header(headers, SEAL_HEADER, label->seal) &&
           add_header(headers, NOTE_HEADER, note_size);
}

static void set_callbacks(transfer *self)
{
    CURL *handle = self->handle;
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, self);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, on_read);
    curl_easy_setopt(handle, CURLOPT_READDATA, self);
    curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, on_seek);
    curl_easy_setopt(handle, CURLOPT_SEEKDATA, self);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, self);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
}

static bool set_options(const transfer *self, struct curl_slist *headers)
{
    static const char *const METHODS[] = {"GET", "HEAD", "PUT", "POST", "DELETE"};
    CURL *handle = self->handle;
    const s3_address *address = self->address;
    const s3_request *request = self->request;
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_MS);
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* Or a timeout would still wait for the name server. */
    if (request->method == S3_HEAD)
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    if (request->method == S3_PUT || request->method == S3_POST) {
        curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, (curl_off_t)request->body.size);
    }
    if (*address->ca_bundle) {
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
        if (curl_easy_setopt(handle, CURLOPT_CAINFO, address->ca_bundle))
            return false;
    }
    char url[S3_URL_SIZE + S3_NAME_SIZE + S3_QUERY_SIZE], scheme[sizeof address->region + 16];
    snprintf(url, sizeof url, "%s/%s%s%s", address->url, request->name, request->query ? "?" : "",
             request->query ? request->query : "");
    snprintf(scheme, sizeof scheme, "aws:amz:%s:s3", address->region);
    return !curl_easy_setopt(handle, CURLOPT_URL, url) && !curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, scheme) &&
           !curl_easy_setopt(handle, CURLOPT_USERNAME, address->key_id) &&
           !curl_easy_setopt(handle, CURLOPT_PASSWORD, address->secret) &&
           !curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, METHODS[request->method]);
}

static s3_verdict judge(const transfer *self, CURLcode code)
{
    if (self->failed_here)
        return S3_FAILED_HERE;
    if (code == CURLE_OUT_OF_MEMORY) {
        problem_out_of_memory(self->error);
        return S3_FAILED_HERE;
    }
    if (code != CURLE_OK && is_stopped(self)) {
        problem_shutting_down(self->error);
        return S3_FAILED_HERE;
    }
    long status = 0, verify_result = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(self->handle, CURLINFO_SSL_VERIFYRESULT, &verify_result);
    /* A proxy that finds a body too large may hang up without reading it. */
    if (code == CURLE_OK || status == 413)
        return s3_verdict_of_reply(self->request, status, self->address->region, self->error);
    return s3_verdict_of_failure(code, verify_result, self->error);
}

s3_verdict s3_transfer(CURL *handle, const s3_address *address, const atomic_bool *stopping, s3_request *request,
                       problem *error)
{
    transfer self = {handle, address, stopping, request, error, .moved_at = clock_seconds()};
    if (request->restart)
        request->restart(request->user);
    struct curl_slist *headers = NULL;
    set_callbacks(&self);
    bool prepared = list_headers(&self, &headers) && set_options(&self, headers);
    s3_verdict verdict = judge(&self, prepared ? curl_easy_perform(handle) : CURLE_OUT_OF_MEMORY);
    curl_easy_reset(handle);
    curl_slist_free_all(headers);
    return verdict;
}
