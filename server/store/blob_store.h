/* Bytes named by a hash. Every operation may be called from any thread. */
#ifndef SERVER_STORE_BLOB_STORE_H
#define SERVER_STORE_BLOB_STORE_H

#include "base/buffer.h"
#include "base/problem.h"

#define BLOB_MEDIA_TYPE_SIZE 48

/* What is written ahead lies behind a hole of whole units, and is of no use unless the bytes before it fit in that. */
#define BLOB_HOLE_UNIT_BYTES ((size_t)128 << 10)
#define BLOB_MOST_HOLE_BYTES ((size_t)4 << 20)

typedef enum blob_kind {
    BLOB_MESH,        /* An upload with its side files. */
    BLOB_MESH_REPORT, /* What the engine says of an upload. */
    BLOB_RESULT,
    BLOB_RESULT_GZIP,
    BLOB_RESULT_ZSTD,
    BLOB_KIND_COUNT,
} blob_kind;

/* A compressed copy has its result's key. It can be stored only beside that result, and is removed with it. */
static inline bool blob_is_copy(blob_kind kind)
{
    return kind > BLOB_RESULT;
}

/* An open blob stays readable after it is evicted. The content lies in the file from `start` on, and a short note
 * about it follows. Whoever gets one closes `fd`. */
typedef struct blob {
    int fd;
    uint64_t start, size, note_size;
    char media_type[BLOB_MEDIA_TYPE_SIZE];
} blob;

typedef enum blob_lookup {
    BLOB_FOUND,
    BLOB_ABSENT, /* Never stored, evicted or damaged. */
    BLOB_SLOW,   /* Only `open` can tell. */
    BLOB_FAILED,
} blob_lookup;

typedef struct blob_store blob_store;
typedef struct blob_writer blob_writer;

struct blob_store {
    /* Gives only blobs that are known to be whole, which can take a pass over their bytes. */
    blob_lookup (*open)(blob_store *self, blob_kind kind, const char *key, blob *out, problem *error);

    /* The same for a thread that may not wait. */
    blob_lookup (*open_at_once)(blob_store *self, blob_kind kind, const char *key, blob *out, problem *error);

    /* A writer ends in `commit`, even one that fails, or in `discard`. A committed blob is on stable storage, and
     * nobody sees it before. */
    blob_writer *(*create)(blob_store *self, blob_kind kind, const char *key, const char *media_type, problem *error);
    bool (*append)(blob_writer *writer, const void *bytes, size_t size, problem *error);
    bool (*commit)(blob_writer *writer, const buffer *note, blob *out, problem *error);
    void (*discard)(blob_writer *writer);

    /* Adds to a stretch of the content, so that the store can begin on it: first bytes that are sure, and then a guess.
     * All the content is still appended, after `place` has said where in it that stretch begins. Those appends mend a
     * wrong guess, and report any failure. The size of the `hole` is the same each time. */
    void (*write_ahead)(blob_writer *writer, size_t hole, const void *bytes, size_t size, bool is_sure);
    void (*place)(blob_writer *writer, uint64_t offset);

    /* Shields a name from eviction, whether or not it is stored yet. Pins add up. */
    bool (*pin)(blob_store *self, blob_kind kind, const char *key, problem *error);
    void (*unpin)(blob_store *self, blob_kind kind, const char *key);

    /* Whether writes can be expected to work, and the room that the blobs take. Neither waits for storage. */
    bool (*is_ready)(blob_store *self);
    uint64_t (*stored_bytes)(blob_store *self);

    void (*destroy)(blob_store *self);
};

/* Keeps blobs as files under `folder`, evicting the least recently used beyond `capacity_bytes`. */
blob_store *disk_store_open(const char *folder, uint64_t capacity_bytes, problem *error);

#endif
