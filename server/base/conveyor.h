/* Carries a stream of bytes, in chunks, to a sink that runs on a thread of its own. The sender waits only when it is
 * 2 MiB ahead. Without a thread the sender runs the sink, and the work only takes longer. */
#ifndef SERVER_BASE_CONVEYOR_H
#define SERVER_BASE_CONVEYOR_H

#include "fracture.h"

typedef struct conveyor conveyor;

/* NULL means that memory is short. */
conveyor *conveyor_create(fr_sink sink, const char *thread_name);

/* Both return false once the sink has refused any bytes, and it then gets no more. */
bool conveyor_send(conveyor *self, const void *bytes, size_t size);

/* Ends the thread. Afterwards the sink has had all that was sent. */
bool conveyor_drain(conveyor *self);

/* Drops what the sink has not had yet. Accepts NULL. */
void conveyor_free(conveyor *self);

#endif
