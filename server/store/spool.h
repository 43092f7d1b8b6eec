/* Brings a new file to stable storage while the caller writes it. A thread syncs the file's name and then what has been
 * written so far, which leaves little for the last wait. */
#ifndef SERVER_STORE_SPOOL_H
#define SERVER_STORE_SPOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct spool spool;

/* Borrows `fd`, and the `folder` that holds it, until it is freed. NULL means that memory is short. */
spool *spool_create(int fd, int folder);

/* Adds to a stretch that will be appended later: first bytes that are sure, and then a guess. It goes behind a `hole`
 * in the file, and what is right is not written again. */
void spool_write_ahead(spool *self, size_t hole, const void *bytes, size_t size, bool is_sure);

/* Comes before any append, and says how many bytes will precede that stretch. Returns where in the file they start. */
uint64_t spool_place(spool *self, uint64_t lead);

/* These return 0 or the errno value of the first failure, which may concern earlier bytes. */
int spool_append(spool *self, const void *bytes, size_t size);

/* Puts all that was appended in the file, where it can be read. */
int spool_flush(spool *self);

/* How many of the bytes written ahead have stayed as they were: all, or else 0. */
uint64_t spool_kept_bytes(const spool *self);

/* Waits for the disk. */
int spool_finish(spool *self);

/* Accepts NULL. */
void spool_free(spool *self);

#endif
