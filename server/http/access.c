#include "http/access.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "http/reply.h"

#define MOST_AWAITED_BYTES (16 << 20)

static const char ALLOWED_HEADERS[] =
    "Accept, Authorization, Cache-Control, Content-Type, If-Match, If-None-Match, If-Range, Prefer, Range, "
    "X-Request-Id";
static const char EXPOSED_HEADERS[] = "Accept-Ranges, Allow, Content-Location, Content-Range, ETag, Location, "
                                      "Retry-After, Server-Timing, WWW-Authenticate, X-Cache, X-Request-Id";

/* The host of HOST or HOST:PORT. */
static span without_port(const char *authority)
{
    const char *colon = strrchr(authority, ':');
    uint64_t port;
    return colon && span_to_number(span_of(colon + 1), &port) ? (span){authority, (size_t)(colon - authority)}
                                                              : span_of(authority);
}

/* Guards against DNS rebinding: a page whose name resolves to 127.0.0.1 passes as same-origin, and only Host shows
 * it. */
static bool is_local_host(const char *authority, const char *listen)
{
    span host = without_port(authority);
    char name[256];
    if ((size_t)snprintf(name, sizeof name, "%.*s", (int)host.size, host.text) >= sizeof name)
        return false;
    const char *last_label = strrchr(name, '.');
    struct in_addr address;
    return strcasecmp(last_label ? last_label + 1 : name, "localhost") == 0 || span_is(host, "[::1]") ||
           span_is(without_port(listen), name) ||
           (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

/* The scheme may be https, behind a proxy. */
static bool is_own_origin(const char *origin, const char *host)
{
    const char *separator = strstr(origin, "://");
    span scheme = {origin, separator ? (size_t)(separator - origin) : 0};
    return host && separator && (span_is(scheme, "http") || span_is(scheme, "https")) &&
           strcasecmp(separator + 3, host) == 0;
}

static bool is_listed_origin(const settings *limits, const char *origin)
{
    for (unsigned i = 0; i < limits->cors_origins.count; i++)
        for (span list = span_of(limits->cors_origins.values[i]); list.size;) {
            span item = span_take(&list, ',');
            if (span_is(item, "*") || span_is(item, origin))
                return true;
        }
    return false;
}

static bool check_host(const request *self, problem *error)
{
    const char *host = request_header(self, "Host");
    const service *app = self->app;
    return !host || !app->on_loopback || app->limits->token_file || is_local_host(host, app->limits->listen) ||
           problem_set(error, 403, "foreign_host",
                       "Without tokens this daemon answers only to localhost, not to %.100s. Use that name, or start "
                       "it with --token-file.",
                       host);
}

static bool check_origin(const request *self, problem *error)
{
    const char *origin = request_header(self, "Origin");
    return !origin || is_own_origin(origin, request_header(self, "Host")) ||
           is_listed_origin(self->app->limits, origin) ||
           problem_set(error, 403, "foreign_origin",
                       "Pages from %.100s may not call this daemon. Start it with --cors-origin to allow them.",
                       origin);
}

static void answer_preflight(request *self)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT);
    response = response_with_header(response, "Access-Control-Allow-Methods", "GET, HEAD, POST, DELETE");
    response = response_with_header(response, "Access-Control-Allow-Headers", ALLOWED_HEADERS);
    request_answer(self, 204, response_with_header(response, "Access-Control-Max-Age", "7200"));
}

static bool admit_bearer(request *self)
{
    span credentials = span_of(request_header(self, "Authorization"));
    bool offered = span_is(span_take(&credentials, ' '), "Bearer");
    if (offered && token_set_has(&self->app->tokens, span_trim(credentials)))
        return true;
    problem error;
    problem_set(&error, 401, "unauthorized", "%s Send `Authorization: Bearer TOKEN` with a token from --token-file.",
                offered ? "The token is not known." : "This route needs a token.");
    reply_problem(self, &error);
    self->response = response_with_header(self->response, "WWW-Authenticate",
                                          offered ? "Bearer realm=\"fractured\", error=\"invalid_token\""
                                                  : "Bearer realm=\"fractured\"");
    return false;
}

bool access_admit(request *self, const char *method, const char *path)
{
    problem error;
    if (!check_host(self, &error) || !check_origin(self, &error)) {
        reply_problem(self, &error);
        return false;
    }
    if (strcmp(method, "OPTIONS") == 0 && request_header(self, "Origin") &&
        request_header(self, "Access-Control-Request-Method")) {
        answer_preflight(self);
        return false;
    }
    return !self->app->limits->token_file || strncmp(path, "/v1", 3) != 0 || admit_bearer(self);
}

bool access_awaits_body(const request *self)
{
    uint64_t length;
    span_to_number(span_of(request_header(self, "Content-Length")), &length);
    return length <= MOST_AWAITED_BYTES && !request_header(self, "Transfer-Encoding") &&
           !request_header(self, "Expect");
}

struct MHD_Response *access_add_headers(const request *self, struct MHD_Response *response)
{
    const settings *limits = self->app->limits;
    response = response_with_header(response, "X-Content-Type-Options", "nosniff");
    if (!limits->cors_origins.count)
        return response;
    response = response_with_header(response, "Vary", "Origin");
    const char *origin = request_header(self, "Origin");
    if (!origin || !*origin || !is_listed_origin(limits, origin))
        return response;
    response = response_with_header(response, "Access-Control-Allow-Origin", origin);
    return response_with_header(response, "Access-Control-Expose-Headers", EXPOSED_HEADERS);
}
