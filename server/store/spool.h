/* Brings a new file to stable storage while the caller makes its bytes. One thread writes them. Another syncs the
 * file's name and then what has been written so far, which leaves little for the last wait. */
#ifndef SERVER_STORE_SPOOL_H
#define SERVER_STORE_SPOOL_H

#include "fracture.h"

typedef struct spool spool;

/* Borrows `fd`, and the `folder` that holds it, until it is freed. `witness` is given every byte before it is written,
 * on any thread, and its refusal counts as ENOMEM. */
spool *spool_create(int fd, int folder, fr_sink witness);

/* These return 0 or the errno value of the first failure, which may concern earlier bytes. */
int spool_append(spool *self, const void *bytes, size_t size);

/* Afterwards the witness has seen all that was appended. */
int spool_drain(spool *self);

/* Drains, adds `last` unseen by the witness, and waits for the disk. */
int spool_finish(spool *self, const void *last, size_t size);

/* Accepts NULL. */
void spool_free(spool *self);

#endif
