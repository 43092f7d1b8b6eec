#include "support/bucket.h"

#include <arpa/inet.h>
#include <check.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static enum MHD_Result answer(struct MHD_Connection *connection, unsigned status, struct MHD_Response *response)
{
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result answer_code(struct MHD_Connection *connection, unsigned status, const char *code)
{
    char text[128] = "";
    if (code)
        snprintf(text, sizeof text, "<Error><Code>%s</Code><Message>private</Message></Error>", code);
    return answer(connection, status, MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_COPY));
}

static void copy_header(struct MHD_Connection *connection, const char *name, char *out, size_t size)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    snprintf(out, size, "%s", value ? value : "");
}

static enum MHD_Result put_object(bucket *self, struct MHD_Connection *connection, const char *path, buffer *body)
{
    snprintf(self->path, sizeof self->path, "%s", path);
    copy_header(connection, "content-type", self->media_type, sizeof self->media_type);
    copy_header(connection, "x-amz-meta-seal", self->seal, sizeof self->seal);
    copy_header(connection, "x-amz-meta-note-size", self->note_size, sizeof self->note_size);
    copy_header(connection, "authorization", self->authorization, sizeof self->authorization);
    copy_header(connection, "x-amz-security-token", self->token, sizeof self->token);
    buffer_free(&self->body);
    self->body = *body;
    *body = (buffer){0};
    self->puts++;
    return answer_code(connection, 200, NULL);
}

static ssize_t read_body(void *user, uint64_t offset, char *out, size_t room)
{
    const bucket *self = user;
    if (offset && self->fault == BUCKET_CUTS_BODIES)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    size_t size = self->body.size - offset < room ? self->body.size - offset : room;
    memcpy(out, self->body.bytes + offset, size);
    return (ssize_t)size;
}

static enum MHD_Result serve_object(bucket *self, struct MHD_Connection *connection, const char *path,
                                    const char *method)
{
    self->gets += strcmp(method, "GET") == 0;
    self->heads += strcmp(method, "HEAD") == 0;
    if (strcmp(path, self->path) != 0)
        return answer_code(connection, 404, "NoSuchKey");
    if (strcmp(method, "DELETE") == 0) {
        *self->path = '\0';
        return answer_code(connection, 204, NULL);
    }
    struct MHD_Response *response = MHD_create_response_from_callback(self->body.size, 4096, read_body, self, NULL);
    MHD_add_response_header(response, "Content-Type", self->media_type);
    MHD_add_response_header(response, "X-Amz-Meta-Seal", self->seal);
    MHD_add_response_header(response, "X-Amz-Meta-Note-Size", self->note_size);
    return answer(connection, 200, response);
}

static enum MHD_Result serve(bucket *self, struct MHD_Connection *connection, const char *path, const char *method,
                             buffer *body)
{
    bucket_fault fault = self->fault;
    bool puts = strcmp(method, "PUT") == 0;
    self->requests += !strstr(path, "/probe");
    if (fault == BUCKET_MISSING)
        return answer_code(connection, 404, "NoSuchBucket");
    if (fault == BUCKET_WRONG_KEYS || (fault == BUCKET_READ_ONLY && puts))
        return answer_code(connection, 403, "AccessDenied");
    if (fault == BUCKET_BUSY)
        return answer_code(connection, 503, "SlowDown");
    if (strstr(path, "/probe"))
        return answer_code(connection, 404, "NoSuchKey");
    if (fault == BUCKET_BUSY_ONCE) {
        self->fault = BUCKET_WELL;
        return answer_code(connection, 503, "SlowDown");
    }
    if (fault == BUCKET_SILENT) {
        self->silences++;
        while (self->fault == BUCKET_SILENT)
            usleep(5000);
        return MHD_NO;
    }
    return puts ? put_object(self, connection, path, body) : serve_object(self, connection, path, method);
}

static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path, const char *method,
                                  const char *version, const char *bytes, size_t *size, void **body)
{
    (void)version;
    if (!*body) {
        *body = calloc(1, sizeof(buffer));
        return *body ? MHD_YES : MHD_NO;
    }
    if (!*size)
        return serve(user, connection, path, method, *body);
    bool kept = buffer_append(*body, bytes, *size);
    *size = 0;
    return kept ? MHD_YES : MHD_NO;
}

static void on_end(void *user, struct MHD_Connection *connection, void **body, enum MHD_RequestTerminationCode why)
{
    (void)user, (void)connection, (void)why;
    if (*body)
        buffer_free(*body);
    free(*body);
}

static enum MHD_Result on_connection(void *user, const struct sockaddr *address, socklen_t size)
{
    (void)address, (void)size;
    ((bucket *)user)->connections++;
    return MHD_YES;
}

void bucket_start(bucket *self)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(self->port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    self->daemon = MHD_start_daemon(MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_THREAD_PER_CONNECTION, self->port,
                                    on_connection, self, on_request, self, MHD_OPTION_SOCK_ADDR, &address,
                                    MHD_OPTION_NOTIFY_COMPLETED, on_end, NULL, MHD_OPTION_END);
    ck_assert_ptr_nonnull(self->daemon);
    self->port = MHD_get_daemon_info(self->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

void bucket_stop(bucket *self)
{
    self->fault = BUCKET_WELL;
    MHD_stop_daemon(self->daemon);
}
