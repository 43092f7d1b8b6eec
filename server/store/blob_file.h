/* One blob on disk: its content, its note, and a trailer whose checksum covers both. A hole may precede
 * them, if part of the content was written ahead. */
#ifndef SERVER_STORE_BLOB_FILE_H
#define SERVER_STORE_BLOB_FILE_H

#include "base/pool.h"
#include "store/blob_store.h"

typedef struct blob_file_writer blob_file_writer;

/* Functions that return an int give 0 or an errno value. The writer borrows `fd` and its `folder` until it is freed.
 * The checksum takes in `key`, so that a file under another's name counts as damaged. */
blob_file_writer *blob_file_writer_create(int fd, int folder, const char *key, const char *media_type);
int blob_file_writer_append(blob_file_writer *self, const void *bytes, size_t size);

/* As a blob store's `write_ahead` and `place`. */
void blob_file_writer_write_ahead(blob_file_writer *self, size_t hole, const void *bytes, size_t size, bool is_sure);
void blob_file_writer_place(blob_file_writer *self, uint64_t offset);

/* Ends the file and waits until the disk has it, with its name. `note` may be NULL. */
int blob_file_writer_finish(blob_file_writer *self, const buffer *note, blob *out);
void blob_file_writer_free(blob_file_writer *self);

/* Reads the whole file. EBADMSG means that it is damaged. */
int blob_file_verify(int fd, uint64_t file_size, const char *key, blob *out);

/* Appends a span of an open blob to `out`. */
bool blob_read(const blob *self, uint64_t offset, uint64_t size, buffer *out, problem *error);

/* Closes `fd`, unless it is negative, on a thread of `closer`; or at once if that is NULL or has fallen behind. */
void close_later(pool *closer, int fd);

#endif
