#include "http/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "http/headers.h"

static bool resolve(const char *address, struct addrinfo **out, problem *error)
{
    const char *colon = strrchr(address, ':');
    uint64_t port;
    if (!colon || colon == address || !span_to_number(span_of(colon + 1), &port) || port > UINT16_MAX)
        return problem_set(error, 500, "listen", "--listen needs HOST:PORT, such as 127.0.0.1:8080, not \"%s\".",
                           address);
    int brackets = *address == '[' && colon[-1] == ']';
    char host[256];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(host, colon + 1, &hints, out);
    return !failure || problem_set(error, 500, "listen", "Cannot find the host \"%s\" of --listen: %s.", host,
                                   gai_strerror(failure));
}

/* A name such as localhost has both kinds of address, and every client can reach IPv4. */
static const struct addrinfo *prefer_ipv4(const struct addrinfo *found)
{
    for (const struct addrinfo *each = found; each; each = each->ai_next)
        if (each->ai_family == AF_INET)
            return each;
    return found;
}

static bool is_loopback(const struct addrinfo *place)
{
    if (place->ai_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)place->ai_addr)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
               IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)place->ai_addr)->sin6_addr);
}

static bool cannot_listen(const char *where, problem *error)
{
    return problem_set(error, 500, "listen", "Cannot listen on %s: %s. Choose another address with --listen.", where,
                       strerror(errno));
}

static bool bind_to(listener *out, const struct addrinfo *place)
{
    int on = 1;
    out->fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[64], port[8];
    if (out->fd < 0 || setsockopt(out->fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(out->fd, place->ai_addr, place->ai_addrlen) != 0 ||
        getsockname(out->fd, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    snprintf(out->url, sizeof out->url, place->ai_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
    return true;
}

bool listener_bind(listener *out, const char *address, bool beyond_loopback, problem *error)
{
    struct addrinfo *found = NULL;
    if (!resolve(address, &found, error) || !found)
        return false;
    const struct addrinfo *place = prefer_ipv4(found);
    bool bound = false;
    out->on_loopback = is_loopback(place);
    if (beyond_loopback || out->on_loopback)
        bound = bind_to(out, place) || cannot_listen(address, error);
    else
        problem_set(error, 500, "listen",
                    "%s is beyond loopback, where anyone who reaches it could use the service. Add --token-file, or "
                    "--no-auth if that is intended.",
                    address);
    freeaddrinfo(found);
    return bound;
}

bool listener_open(listener *self, problem *error)
{
    /* Loopback has no congestion, yet where BBR is the default it paces each reply with timers. Reno does not. */
    if (self->on_loopback)
        setsockopt(self->fd, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
    return listen(self->fd, SOMAXCONN) == 0 || cannot_listen(self->url, error);
}
