/* The grammar of header values. Wherever a header's text is taken, NULL means that it is absent. */
#ifndef SERVER_HTTP_HEADERS_H
#define SERVER_HTTP_HEADERS_H

#include "fracture.h"

typedef struct span {
    const char *text;
    size_t size;
} span;

span span_of(const char *text);
span span_trim(span self);

/* Takes from `rest` all before the first separator that is not in quotes, and trims it. */
span span_take(span *rest, char separator);

/* Ignores case. */
bool span_is(span self, const char *word);

/* Takes digits only. A number too large becomes UINT64_MAX. */
bool span_to_number(span self, uint64_t *out);

/* Takes a decimal number that is not negative. */
bool span_to_real(span self, double *out);

/* Finds `name` or `name=value` in a list. The value comes without its quotes or parameters. */
bool header_find(span list, char separator, const char *name, span *value);

bool header_has_media_type(const char *content_type, const char *media_type);

/* The `q` among the parameters of one item of a list, or 1. */
double header_item_quality(span parameters);

/* What Accept says of one media type. A zeroed one stands for a type that no range covers. */
typedef struct media_weight {
    double quality;
    enum {
        COVERED_BY_NONE,
        COVERED_BY_ANY_TYPE,
        COVERED_BY_ANY_SUBTYPE,
        COVERED_BY_NAME
    } precedence;
} media_weight;

/* Adds one line of Accept. Of the ranges that cover the type, the first of the most specific counts. */
void header_weigh_type(const char *accept, const char *media_type, media_weight *weight);

/* Whether a list of entity tags has `*` or the quoted tag. A weak tag counts only if `weakly`. */
bool header_matches_tag(const char *list, const char *tag, bool weakly);

typedef enum range_verdict {
    RANGE_WHOLE, /* Also for several ranges or a malformed one, which a server may ignore. */
    RANGE_PART,
    RANGE_BEYOND,
} range_verdict;

range_verdict header_range(const char *range, uint64_t size, uint64_t *first, uint64_t *count);

#endif
