/* The content codings of results, and which of them a request wants (RFC 9110, section 12.5.3). */
#ifndef SERVER_HTTP_CODING_H
#define SERVER_HTTP_CODING_H

#include "http/headers.h"
#include "store/blob_store.h"

typedef enum content_coding {
    CODING_IDENTITY,
    CODING_GZIP,
    CODING_ZSTD,
    CODING_COUNT,
} content_coding;

typedef struct coding_facts {
    const char *name;
    const char *tag_suffix; /* Follows the key in an ETag. */
    blob_kind kind;
} coding_facts;

extern const coding_facts CODINGS[CODING_COUNT];

/* What Accept-Encoding says. A zeroed one stands for a request without that header. */
typedef struct accepted_codings {
    struct coding_weight {
        bool is_given;
        double quality;
    } named[CODING_COUNT], others;
} accepted_codings;

/* Adds one header line. */
void accepted_codings_add(accepted_codings *self, const char *line);
bool accepted_codings_allow(const accepted_codings *self, content_coding coding);

/* Identity if nothing is acceptable. */
content_coding accepted_codings_best(const accepted_codings *self);

#endif
