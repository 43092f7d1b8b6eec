/* Carries a stream of bytes, in chunks, to a sink that runs on a thread of its own. The sender waits only when it is
 * 2 MiB ahead. Without a thread the sender runs the sink, and the work only takes longer. */
#ifndef SERVER_BASE_CONVEYOR_H
#define SERVER_BASE_CONVEYOR_H

#include "base/pool.h"

#define CONVEYOR_CHUNK_BYTES ((size_t)128 << 10)

typedef struct conveyor conveyor;

/* `prelude` may be NULL. It runs on that thread, before the sink gets any bytes. NULL means that memory is short. */
conveyor *conveyor_create(fr_sink sink, pool_item *prelude, const char *thread_name);

/* Both return false once the sink has refused any bytes, and it then gets no more. */
bool conveyor_send(conveyor *self, const void *bytes, size_t size);

/* Ends the thread. Afterwards the sink has had all that was sent. */
bool conveyor_drain(conveyor *self);

/* Drops what the sink has not had yet. Accepts NULL. */
void conveyor_free(conveyor *self);

#endif
