/* A zip archive as USDZ wants it: files are stored as they are, each at a multiple of 64 bytes and after its length.
 * Zip libraries seek back to write that length, or put it after the file, and a result is a stream. */
#ifndef FR_WRITE_ARCHIVE_H
#define FR_WRITE_ARCHIVE_H

#include "write/measured.h"

typedef struct fr_archive_entry {
    const char *name;
    uint32_t crc, size, offset;
} fr_archive_entry;

/* Start from one that is zero but for its writer. */
typedef struct fr_archive {
    fr_writer *writer;
    FR_LIST(fr_archive_entry) entries;
    uint64_t size; /* So far. */
} fr_archive;

/* Names are short, in ASCII, and are copied. Past the format's limits these fail with `result_too_large`. */
fr_status fr_archive_add(fr_archive *archive, const char *name, const void *bytes, size_t size);
fr_status fr_archive_add_written(fr_archive *archive, const char *name, fr_text_maker make, void *user);
fr_status fr_archive_end(fr_archive *archive);

#endif
