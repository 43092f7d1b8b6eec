/* A sink that passes its bytes on as base64. */
#ifndef FR_WRITE_BASE64_H
#define FR_WRITE_BASE64_H

#include "base/output.h"

typedef struct fr_base64 {
    fr_output *text;
    unsigned char waiting[3]; /* The start of a group of three bytes. */
    size_t waiting_count;
    char pairs[4096][2]; /* The two characters for any 12 bits. */
} fr_base64;

fr_sink fr_base64_begin(fr_base64 *encoder, fr_output *text);

/* Writes the last group, with its padding. */
void fr_base64_end(fr_base64 *encoder);

#endif
