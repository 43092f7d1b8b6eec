/* The playground's files, which the build embeds (.make/web.mk). */
#ifndef SERVER_HTTP_PLAYGROUND_H
#define SERVER_HTTP_PLAYGROUND_H

#include <stddef.h>

typedef struct playground_file {
    const char *name; /* Empty for the page itself, and NULL after the last file. */
    const char *media_type;
    size_t size;
    const char *bytes;
} playground_file;

extern const playground_file playground_files[];

#endif
