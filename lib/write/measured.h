/* Text whose length a container states before it. A short text is held. A long one is counted and then made again,
 * which takes no longer than filling that much new memory. */
#ifndef FR_WRITE_MEASURED_H
#define FR_WRITE_MEASURED_H

#include "write/writer.h"

/* Streams to `writer->output`, and gives the same bytes each time. */
typedef fr_status (*fr_text_maker)(fr_writer *writer, void *user);

typedef struct fr_text_block {
    const char *bytes;
    size_t size;
} fr_text_block;

typedef struct fr_measured {
    fr_arena arena; /* The caller makes and releases it. */
    fr_text_maker make;
    void *user;
    uint32_t *crc; /* If not NULL, the text is added to this CRC-32. */
    uint64_t bytes;
    FR_LIST(fr_text_block) blocks;
} fr_measured;

/* Runs `make` with its output sent to `sink`, which must poll for cancellation as the writer's own does. */
fr_status fr_write_redirected(fr_writer *writer, fr_text_maker make, void *user, const fr_sink *sink);

fr_status fr_measure(fr_writer *writer, fr_measured *text);
fr_status fr_measured_write(fr_writer *writer, const fr_measured *text);

#endif
