#include "http/headers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

span span_of(const char *text)
{
    return text ? (span){text, strlen(text)} : (span){"", 0};
}

span span_trim(span self)
{
    while (self.size && isspace((unsigned char)self.text[0]))
        self = (span){self.text + 1, self.size - 1};
    while (self.size && isspace((unsigned char)self.text[self.size - 1]))
        self.size--;
    return self;
}

/* A backslash escapes nothing: browsers and curl write a quote in a file name as %22, and Windows paths as they are. */
span span_take(span *rest, char separator)
{
    size_t size = 0;
    for (bool quoted = false; size < rest->size && (quoted || rest->text[size] != separator); size++)
        quoted ^= rest->text[size] == '"';
    span taken = {rest->text, size};
    size += size < rest->size;
    *rest = (span){rest->text + size, rest->size - size};
    return span_trim(taken);
}

bool span_is(span self, const char *word)
{
    return self.size == strlen(word) && strncasecmp(self.text, word, self.size) == 0;
}

bool span_to_number(span self, uint64_t *out)
{
    *out = 0;
    for (size_t i = 0; i < self.size; i++) {
        if (!isdigit((unsigned char)self.text[i]))
            return false;
        *out = *out >= UINT64_MAX / 10 ? UINT64_MAX : *out * 10 + (uint64_t)(self.text[i] - '0');
    }
    return self.size > 0;
}

bool span_to_real(span self, double *out)
{
    char text[32] = {0};
    if (!self.size || self.size >= sizeof text)
        return false;
    memcpy(text, self.text, self.size);
    char *rest;
    *out = strtod(text, &rest);
    return strspn(text, "0123456789.") == self.size && !*rest;
}

bool header_find(span list, char separator, const char *name, span *value)
{
    while (list.size) {
        span item = span_take(&list, separator);
        item = span_take(&item, ';');
        if (!span_is(span_take(&item, '='), name))
            continue;
        item = span_trim(item);
        bool quoted = item.size >= 2 && item.text[0] == '"' && item.text[item.size - 1] == '"';
        *value = quoted ? (span){item.text + 1, item.size - 2} : item;
        return true;
    }
    return false;
}

bool header_has_media_type(const char *content_type, const char *media_type)
{
    span rest = span_of(content_type);
    return span_is(span_take(&rest, ';'), media_type);
}

double header_item_quality(span parameters)
{
    span value;
    double quality;
    return header_find(parameters, ';', "q", &value) && span_to_real(value, &quality) ? quality : 1;
}

void header_weigh_type(const char *accept, const char *media_type, media_weight *weight)
{
    size_t type_size = strcspn(media_type, "/") + 1;
    for (span list = span_of(accept); list.size;) {
        span item = span_take(&list, ','), range = span_take(&item, ';');
        media_weight found = {header_item_quality(item), COVERED_BY_NONE};
        if (span_is(range, media_type))
            found.precedence = COVERED_BY_NAME;
        else if (range.size == type_size + 1 && range.text[type_size] == '*' &&
                 strncasecmp(range.text, media_type, type_size) == 0)
            found.precedence = COVERED_BY_ANY_SUBTYPE;
        else if (span_is(range, "*/*"))
            found.precedence = COVERED_BY_ANY_TYPE;
        if (found.precedence > weight->precedence)
            *weight = found;
    }
}

bool header_matches_tag(const char *list, const char *tag, bool weakly)
{
    for (span rest = span_of(list); rest.size;) {
        span item = span_take(&rest, ',');
        if (span_is(item, "*"))
            return true;
        if (weakly && item.size > 2 && memcmp(item.text, "W/", 2) == 0)
            item = (span){item.text + 2, item.size - 2};
        if (item.size && item.size == strlen(tag) && memcmp(item.text, tag, item.size) == 0)
            return true;
    }
    return false;
}

range_verdict header_range(const char *range, uint64_t size, uint64_t *first, uint64_t *count)
{
    *first = 0;
    *count = size;
    span rest = span_of(range);
    if (!span_is(span_take(&rest, '='), "bytes") || !memchr(rest.text, '-', rest.size))
        return RANGE_WHOLE;
    span from = span_take(&rest, '-'), to = span_trim(rest);
    uint64_t low = 0, high = UINT64_MAX;
    if ((from.size && !span_to_number(from, &low)) || ((to.size || !from.size) && !span_to_number(to, &high)) ||
        high < low)
        return RANGE_WHOLE;
    if (!from.size) { /* The last `high` bytes. */
        low = high < size ? size - high : 0;
        high = UINT64_MAX;
    }
    if (low >= size)
        return RANGE_BEYOND;
    *first = low;
    *count = (high < size ? high + 1 : size) - low;
    return RANGE_PART;
}
