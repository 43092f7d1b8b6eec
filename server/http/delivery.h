/* Answers with the result named `self->key`, in the coding that the request wants. Those that are given the result take
 * its descriptor. */
#ifndef SERVER_HTTP_DELIVERY_H
#define SERVER_HTTP_DELIVERY_H

#include "http/request.h"

/* Answers POST /v1/fracture, which must be deferred. `times` is NULL for a hit. */
void deliver_computed(request *self, const blob *result, const phase_times *times);

/* Answers a deferred GET, heeding conditions and ranges. */
void deliver_download(request *self, const blob *result);

/* The same on an event thread, from memory or the store. False, with the request unanswered, if that would take a wait
 * or there is no such result. */
bool deliver_download_at_once(request *self);

#endif
