#include "http/trace.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>

#include "base/clock.h"
#include "http/routes.h"

/* Percent-encodes whatever JSON or a terminal would take for more than text, and cuts off what does not fit. */
static void copy_as_text(char *out, size_t capacity, const char *text)
{
    size_t size = 0;
    for (; *text && size + sizeof "%00" <= capacity; text++) {
        unsigned char byte = (unsigned char)*text;
        if (isgraph(byte) && !strchr("\"\\%", byte))
            out[size++] = *text;
        else
            size += (size_t)snprintf(out + size, capacity - size, "%%%02X", byte);
    }
    out[size] = '\0';
}

static bool is_sane_id(const char *id, size_t capacity)
{
    size_t size = 0;
    while (isalnum((unsigned char)id[size]) || (id[size] && strchr("-_.:/+=", id[size])))
        size++;
    return size && size < capacity && !id[size];
}

/* Each thread counts up from a random start. */
static void make_id(char *out, size_t capacity)
{
    static _Thread_local uint64_t next;
    if (!next && getrandom(&next, sizeof next, GRND_NONBLOCK) != sizeof next)
        next = (uint64_t)(clock_seconds() * 1e9) << 16;
    snprintf(out, capacity, "%016" PRIx64, next++);
}

static void name_client(struct MHD_Connection *connection, char *out, socklen_t capacity)
{
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    const struct sockaddr *peer = info ? info->client_addr : NULL;
    if (peer && peer->sa_family == AF_INET)
        inet_ntop(AF_INET, &((const struct sockaddr_in *)peer)->sin_addr, out, capacity);
    else if (peer && peer->sa_family == AF_INET6)
        inet_ntop(AF_INET6, &((const struct sockaddr_in6 *)peer)->sin6_addr, out, capacity);
}

void trace_begin(request *self, const char *method, const char *path)
{
    request_trace *trace = &self->trace;
    trace->began = clock_seconds();
    trace->route = route_label(route_find(method, path, NULL, 0));
    copy_as_text(trace->method, sizeof trace->method, method);
    copy_as_text(trace->path, sizeof trace->path, path);
    name_client(self->connection, trace->client, sizeof trace->client);
    const char *offered = request_header(self, "X-Request-Id");
    if (offered && is_sane_id(offered, sizeof trace->id))
        copy_as_text(trace->id, sizeof trace->id, offered);
    else
        make_id(trace->id, sizeof trace->id);
}

/* Appends a member to `members`, unless there is no value. */
static void add_member(char *members, size_t capacity, const char *name, const char *value)
{
    size_t used = strlen(members);
    if (value && *value)
        snprintf(members + used, capacity - used, ",\"%s\":\"%s\"", name, value);
}

void trace_end(const request *self, bool complete)
{
    const request_trace *trace = &self->trace;
    double seconds = clock_seconds() - trace->began;
    unsigned status = self->response ? self->status : 0;
    metrics_count_request(trace->route, status, seconds);

    char date[CLOCK_DATE_SIZE], extras[320] = "", line[1024];
    clock_format_date(clock_unix_ms(), date);
    add_member(extras, sizeof extras, "error", trace->error);
    if (self->response) {
        add_member(extras, sizeof extras, "cache", MHD_get_response_header(self->response, "X-Cache"));
        add_member(extras, sizeof extras, "location", MHD_get_response_header(self->response, "Location"));
    }
    add_member(extras, sizeof extras, "key", self->key);
    int size = snprintf(line, sizeof line,
                        "{\"time\":\"%s\",\"request_id\":\"%s\",\"client\":\"%s\",\"method\":\"%s\",\"path\":\"%s\","
                        "\"status\":%u,\"duration_ms\":%.3f,\"received_bytes\":%" PRIu64 ",\"complete\":%s%s}\n",
                        date, trace->id, trace->client, trace->method, trace->path, status, seconds * 1e3,
                        self->received_bytes, complete ? "true" : "false", extras);
    if (size < 0 || (size_t)size >= sizeof line || !logger_write(self->parts->log, line, (size_t)size))
        metrics_count_dropped_line();
}
