/* `fractured --check`: a health check for places that have no HTTP client, such as the container image. */
#ifndef SERVER_HTTP_HEALTH_CHECK_H
#define SERVER_HTTP_HEALTH_CHECK_H

#include <stdbool.h>

/* Whether the daemon on `address`, a value of --listen, answers /healthz with 200. If not, the reason is printed. */
bool health_check(const char *address);

#endif
