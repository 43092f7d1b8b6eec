/* Who may ask: tokens, the origins of web pages, and host names. All is decided on the headers. */
#ifndef SERVER_HTTP_ACCESS_H
#define SERVER_HTTP_ACCESS_H

#include "http/request.h"

/* Returns false after answering a stranger or a preflight. */
bool access_admit(request *self, const char *method, const char *path);

/* Whether to let the body of an answered request go by first. A client that is still sending would see a reset
 * instead of an early reply. */
bool access_awaits_body(const request *self);

/* Adds what browsers need to know of any reply. */
struct MHD_Response *access_label(const request *self, struct MHD_Response *response);

#endif
